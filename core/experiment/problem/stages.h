// The stages of compile_problem. Each reports its mistakes through `names`, and goes on.
#pragma once

#include "core/experiment/problem/names.h"

namespace pinnscope {

void compile_shapes(const Problem& problem, Names& names, CompiledProblem& compiled);
// 1 inside the shape and 0 outside, as a formula of the coordinates.
[[nodiscard]] Node indicator_of(const RegionShape& shape, Names& names, CompiledProblem& compiled);
void compile_terms(const Experiment& experiment, Names& names, CompiledProblem& compiled);

}  // namespace pinnscope
