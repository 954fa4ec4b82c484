// Where a diagonal linear network of depth 2 ends, among all the solutions of Xβ = y.
#pragma once

#include "core/support/types.h"

namespace pinnscope {

// The solution that minimizes the hyperbolic entropy of the start θ = (w₊, w₋). With both at α that
// is ¼Σ[β·asinh(β/2α²) − √(β² + 4α⁴)]. `samples` is Xᵀ. NaN if Xβ = y has no solution.
[[nodiscard]] Vector mirror_point(const Matrix& samples, const Vector& targets,
                                  const Vector& start);

}  // namespace pinnscope
