// Why many functions solve a problem.
#pragma once

#include "core/accuracy/error_estimate.h"

namespace pinnscope {

// What the problem lacks and how to give it, as sentences; empty if nothing is plainly missing.
// Some problems do without a condition on a face, as on an axis, so most causes only explain a
// freedom that the estimate has `found`.
[[nodiscard]] std::string missing_constraint(const Fields& fields, const ErrorEstimate& estimate,
                                             bool found);

}  // namespace pinnscope
