// laplace, div and grad are Cartesian, so they are wrong where a coordinate is an angle.
#pragma once

#include "core/experiment/problem/compiled_problem.h"

namespace pinnscope {

// Why `operation` is wrong here and what to write for it; empty if no coordinate is an angle.
[[nodiscard]] std::string angle_fault(const Problem& problem, const CompiledProblem& compiled,
                                      const std::string& operation);

}  // namespace pinnscope
