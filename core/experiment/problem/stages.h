// The stages of compile_problem. Each reports its mistakes through `names`, and goes on.
#pragma once

#include "core/experiment/problem/names.h"

namespace pinnscope {

void compile_shapes(const Problem& problem, Names& names, CompiledProblem& compiled);
void compile_terms(const Experiment& experiment, Names& names, CompiledProblem& compiled);

}  // namespace pinnscope
