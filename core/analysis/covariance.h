// Σ, the covariance of a batch's gradient.
#pragma once

#include "core/dynamics/stepper.h"

namespace pinnscope {

// M × M, so for small models.
[[nodiscard]] Matrix covariance(const Objective& objective, const Vector& parameters,
                                const StepSettings& settings);

struct CovarianceSize {
  double norm = 0;           // ‖ηΣ‖_F
  double trace = 0;          // tr Σ
  bool estimate = false;     // from a sample of the points, without bias in ‖Σ‖² and in the trace
  double low = 0, high = 0;  // of the norm, at about 95%; both are the norm if that is exact
};

[[nodiscard]] CovarianceSize covariance_size(const Objective& objective, const Vector& parameters,
                                             const StepSettings& settings);
[[nodiscard]] double covariance_size_cost(const Objective& objective,
                                          const StepSettings& settings);  // as point_cost
// ‖ηΣ‖_F from the first few points of that step's batch. Its square has no bias, but scatters.
[[nodiscard]] double quick_covariance_norm(const Objective& objective, const Vector& parameters,
                                           const StepSettings& settings, const RandomStream& random,
                                           std::int64_t step);
[[nodiscard]] double quick_covariance_cost(const Objective& objective,
                                           const StepSettings& settings);

// Whether the model is too large for its covariance norm to be exact.
[[nodiscard]] bool covariance_is_estimated(const Objective& objective,
                                           const StepSettings& settings);

}  // namespace pinnscope
