// Makes a problem in physical units train as its dimensionless form would.
#pragma once

#include "core/experiment/problem/compiled_problem.h"

namespace pinnscope {

// Gives each output an offset and a size, and divides each residual by its natural size. It looks
// at points of its own, so that θ keeps its meaning when the training points change.
void scale_automatically(const Problem& problem, CompiledProblem& compiled);

}  // namespace pinnscope
