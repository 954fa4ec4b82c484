// The part of the central flow that stands by itself: how large the oscillation has to be.
#pragma once

#include "core/support/types.h"

namespace pinnscope {

// The X ⪰ 0 that minimizes ⟨A, X⟩ + ½|Σ X_ij·T_ij|². Column i(i + 1)/2 + j of `slopes` is T_ij, for
// j ≤ i.
[[nodiscard]] Matrix oscillation_covariance(const Matrix& slack, const Matrix& slopes);

}  // namespace pinnscope
