// The loss at which the SDE says training settles: L(θ*) + tr(ηΣ + vI)/4.
#pragma once

#include <optional>

#include "core/dynamics/stepper.h"

namespace pinnscope {

// What the floor needs to know of a minimizer. Given that, it is arithmetic for any η and n.
struct NoiseModel {
  double loss = 0;            // L(θ*)
  double interior_trace = 0;  // tr Σ of the interior terms at a batch of 1
  double boundary_trace = 0;  // likewise for the boundary terms
  double sharpness = 0;       // at θ*
  Index parameters = 0;
  bool at_minimizer = false;  // if not, the floor is only a rough guide

  [[nodiscard]] double excess(const StepSettings& settings) const;
  [[nodiscard]] double floor(const StepSettings& settings) const { return loss + excess(settings); }

  // With the other settings as they are; nothing if the target is out of reach.
  // The step size is at most GD's limit at θ*.
  [[nodiscard]] std::optional<double> largest_step_size(StepSettings settings, double target) const;
  [[nodiscard]] std::optional<int> smallest_batch(StepSettings settings, double target) const;
};

// A small model first descends from `start` to the minimizer that it leads to; a large one is taken
// as it is.
[[nodiscard]] NoiseModel noise_model(const Objective& objective, const Vector& start,
                                     double sharpness);

}  // namespace pinnscope
