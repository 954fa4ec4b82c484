// The methods without a step size as tools, apart from their use in a run.
#pragma once

#include "core/dynamics/stepper.h"

namespace pinnscope {

// A method's stepper, for states that are never stored. L-BFGS then has a far longer memory, which
// takes fewer iterations but grows to tens of megabytes.
[[nodiscard]] std::unique_ptr<Stepper> make_polisher(const Objective& objective,
                                                     const StepRule& rule, Method method);

// The one that gains most in a given time: the larger the model, the less of its curvature is kept.
[[nodiscard]] Method best_second_order(const Objective& objective);

}  // namespace pinnscope
