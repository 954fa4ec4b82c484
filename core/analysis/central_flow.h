// What the central flow predicts of the GD that it models.
#pragma once

#include "core/dynamics/stepper.h"

namespace pinnscope {

// A prediction that is off by more than this share has lost track.
inline constexpr double tracking_tolerance = 0.25;

struct Oscillation {
  double mean_loss = 0;  // L(θ) + tr X/η: GD's loss, averaged over time
  double size = 0;       // √tr X: GD's root-mean-square distance from θ
  int modes = 0;         // that oscillate
  // The mean of the true loss at ± the oscillation. The model holds while this is near `mean_loss`.
  double probed_loss = 0;
};

// At a state of the method `central`, for its next step.
[[nodiscard]] Oscillation predicted_oscillation(const Objective& objective, const State& state,
                                                const StepSettings& settings);

// The mean of the predicted loss over the last `steps` steps, of which 200 are kept; NaN for none.
[[nodiscard]] double recent_predicted_loss(const State& state, std::int64_t steps);

// The X ⪰ 0 that minimizes ⟨A, X⟩ + ½|Σ X_ij·T_ij|². Column i(i + 1)/2 + j of `slopes` is T_ij, for
// j ≤ i.
[[nodiscard]] Matrix oscillation_covariance(const Matrix& slack, const Matrix& slopes);

}  // namespace pinnscope
