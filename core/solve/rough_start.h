// Where the start of a diffusion has a jump or a kink, or disagrees with a face. From there a layer
// spreads that is infinitely thin at first, so no network of the coordinates alone can follow it.
#pragma once

#include "core/experiment/problem/compiled_problem.h"

namespace pinnscope {

struct RoughPlace {
  int axis = 0;
  double place = 0, diffusivity = 0;
  bool jumps = false;  // in the value, and not only in the slope
};

// Of an unscaled initial-value problem.
[[nodiscard]] std::vector<RoughPlace> rough_places(CompiledProblem& problem);

}  // namespace pinnscope
