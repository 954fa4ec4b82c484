// Experiments to and from TOML. Each reader validates, and throws InputError with all mistakes.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/experiment/experiment.h"

namespace pinnscope {

// Format 1 is never scaled unless it says so, has no default conditions beside a transform or data,
// and takes Cartesian operators with any coordinates.
inline constexpr int experiment_format = 2;

// Follows the numbers in a .npy file of weights that were trained under automatic scaling. NumPy
// does not read that far.
inline constexpr std::string_view scaled_weights_mark = "\npinnscope: scale = \"automatic\"\n";

struct StoredWeights {
  std::vector<double> parameters;
  bool scaled = false;  // the file has that mark
};
[[nodiscard]] StoredWeights load_weights(const std::filesystem::path& path);

// Each override is "dotted.key=value", as --set takes it.
[[nodiscard]] Experiment parse_experiment(const Source& source,
                                          std::span<const std::string> overrides = {});

// A path or a built-in name.
[[nodiscard]] Experiment load_experiment(const std::string& name_or_path,
                                         std::span<const std::string> overrides = {});

[[nodiscard]] Experiment with_overrides(const Experiment& experiment,
                                        std::span<const std::string> overrides);

// The experiment with what its file leaves open decided as in a stored run of it.
[[nodiscard]] Experiment as_stored(Experiment experiment, const Experiment& stored);

// A file that needs no other, and that parse_experiment turns into an equal Experiment.
[[nodiscard]] std::string to_toml(const Experiment& experiment);

// The overrides that turn `base` into `wanted`.
[[nodiscard]] std::vector<std::string> overrides_between(const Experiment& base,
                                                         const Experiment& wanted);

}  // namespace pinnscope
