// What the lab's lists and fields offer and say, in the window and in the browser alike.
#pragma once

#include "core/lab/edits.h"
#include "core/lab/scene.h"

namespace pinnscope {

struct Entry {
  std::string label, key;
  bool operator==(const Entry&) const = default;
};

struct Entries {
  std::vector<Entry> all;
  std::string chosen;  // a key
};

// The built-in ones by their titles, and any other that is running under the key "".
[[nodiscard]] Entries problem_entries(const std::string& title, const std::string& source);
// The windows of a march, the minimizers, any weights of its own under the key "", and "random".
[[nodiscard]] Entries start_entries(const Experiment& experiment,
                                    const std::optional<Geometry>& geometry);
void choose_start(Experiment& experiment, const Start& start);
[[nodiscard]] Entries nudge_entries(const Training& training);
void choose_nudge(Training& training, const std::string& key);
// Throws InputError rather than leave none.
void choose_method(Training& training, Method method, bool wanted);

// Those in force for SOAP if that runs without Adam, and else for Adam.
[[nodiscard]] Betas shown_betas(const Training& training);

// The notches of Sharpen are even in log(1 + c), and the last is the paper's c = 25.
inline constexpr int split_notches = 100;
[[nodiscard]] double split_at(int notch);
[[nodiscard]] int split_notch(double amount);

// Lines and planes through the domain. A key is the names of its coordinates, with a space between.
[[nodiscard]] Entries axes_entries(const Scene& scene);
// Whether a plot on show is over the domain, and that has more than one coordinate.
[[nodiscard]] bool shows_slice(const Scene& scene);
[[nodiscard]] std::string speed_text(int speed);

// The network's size, and what the setup had to decide.
[[nodiscard]] std::string model_summary(const Scene& scene);
[[nodiscard]] std::string floor_text(const Scene& scene, const StepSettings& settings);

enum class NumberKind : std::uint8_t { real, whole, whole_or_all };  // "all" is 0
// Empty for NaN.
[[nodiscard]] std::string field_text(double value, NumberKind kind, int digits = 4);
// Throws InputError, naming the field.
[[nodiscard]] double field_value(const std::string& field, const std::string& typed,
                                 NumberKind kind);

}  // namespace pinnscope
