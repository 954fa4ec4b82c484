// Tells a problem in physical units from its own statement, and scales it by default.
#pragma once

#include "core/experiment/problem/compiled_problem.h"

namespace pinnscope {

// Whether a network learns badly with inputs or outputs of this size. What would be printed as 0.1
// is not under it.
[[nodiscard]] constexpr bool far_from_one(double size) { return size < 0.0995 || size > 20; }

// Such as "x runs from 0 to 1000"; empty if all is near 1. The exact solution counts only where the
// conditions or the source come from it.
[[nodiscard]] std::string sign_of_units(CompiledProblem& problem);

// Decides problem.scale for a valid experiment that leaves it open. Given weights keep theirs.
void choose_scaling(Experiment& experiment);

}  // namespace pinnscope
