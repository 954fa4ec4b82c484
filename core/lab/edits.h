// The experiments that the lab offers, and the edits that take more than setting a key.
#pragma once

#include <optional>

#include "core/dynamics/stepper.h"

namespace pinnscope {

inline constexpr const char* opening_name = "poisson-1d";
inline constexpr double visible_nudge = 0.2;  // max|Δu|
inline constexpr double tiny_nudge = 1e-8;
inline constexpr double small_kick = 0.002;  // max|Δu|
inline constexpr double visible_kick = 0.05;

// Just past GD's limit at the flat minimizer, from a start that can be seen.
[[nodiscard]] Experiment opening_example();

// The three teaching problems first.
[[nodiscard]] std::vector<std::string> built_in_names();

// A built-in experiment. One with minimizers is set up to be watched: like `current` if that starts
// at a minimizer too, and otherwise like the opening example.
[[nodiscard]] Experiment built_in_like(const std::string& name, const Experiment& current);

// To be run again from the start with these settings, and with no changes on the way.
[[nodiscard]] Experiment restarted(Experiment experiment, const StepSettings& settings);

// Starts at a minimizer that was just found, a little below GD's limit and with a small nudge.
[[nodiscard]] Experiment watching_minimizer(const Experiment& experiment, const Vector& parameters,
                                            bool small_model);

// The start as a member of the family that split_neuron makes from `root`.
struct Split {
  std::vector<double> root;
  double amount = 0;  // c
};

// Found from the parameters themselves, so it holds after any edit, undo or file. Nothing for a
// random start, or a model that has no neurons.
[[nodiscard]] std::optional<Split> split_of(const Experiment& experiment);
[[nodiscard]] Experiment with_split(Experiment experiment, double amount);

}  // namespace pinnscope
