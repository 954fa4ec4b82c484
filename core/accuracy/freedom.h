// Why many functions solve a problem.
#pragma once

#include "core/accuracy/error_estimate.h"

namespace pinnscope {

// What the problem lacks and how to give it, as sentences; empty if nothing is plainly missing.
// Some problems do without what this asks for, as on an axis, so it only explains a freedom that
// the estimate has found.
[[nodiscard]] std::string missing_constraint(const Fields& fields, const ErrorEstimate& estimate);

}  // namespace pinnscope
