// How far an estimated covariance norm may be from the true one.
#pragma once

#include "core/analysis/covariance.h"

namespace pinnscope {

struct CovarianceInterval {
  CovarianceSize size;
  double low = 0, high = 0;  // of the norm, at about 95%; both are the norm if that is exact
};

[[nodiscard]] CovarianceInterval covariance_interval(const Objective& objective,
                                                     const Vector& parameters,
                                                     const StepSettings& settings);

// Whether the model is too large for its covariance norm to be exact.
[[nodiscard]] bool covariance_is_estimated(const Objective& objective,
                                           const StepSettings& settings);

}  // namespace pinnscope
