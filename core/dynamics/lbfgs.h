// L-BFGS as a tool, apart from its use as a method.
#pragma once

#include "core/dynamics/stepper.h"

namespace pinnscope {

// With a far longer memory than the method's, which takes fewer iterations. It is for states that
// are never stored, since they grow to tens of megabytes.
[[nodiscard]] std::unique_ptr<Stepper> make_polisher(const Objective& objective,
                                                     const StepRule& rule);

// Whether it has found that no step lowers the loss.
[[nodiscard]] bool lbfgs_stalled(const State& state);

}  // namespace pinnscope
