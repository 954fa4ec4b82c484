// Experiments to and from TOML. Each reader validates, and throws InputError with all mistakes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/experiment/experiment.h"

namespace pinnscope {

inline constexpr int experiment_format = 1;

// Each override is "dotted.key=value", as --set takes it.
[[nodiscard]] Experiment parse_experiment(const Source& source,
                                          std::span<const std::string> overrides = {});

// A path or a built-in name.
[[nodiscard]] Experiment load_experiment(const std::string& name_or_path,
                                         std::span<const std::string> overrides = {});

[[nodiscard]] Experiment with_overrides(const Experiment& experiment,
                                        std::span<const std::string> overrides);

// A file that needs no other, and that parse_experiment turns into an equal Experiment.
[[nodiscard]] std::string to_toml(const Experiment& experiment);

// The overrides that turn `base` into `wanted`.
[[nodiscard]] std::vector<std::string> overrides_between(const Experiment& base,
                                                         const Experiment& wanted);

}  // namespace pinnscope
