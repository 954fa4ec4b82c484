// Whether descent can still gain anything.
#pragma once

#include "core/model/objective.h"

namespace pinnscope {

// True at a minimizer or a saddle: the loss is negligible beside `loss_scale`, or a few iterations
// of L-BFGS hardly lower it. Away from such a point it costs a few gradients.
[[nodiscard]] bool is_stationary(const Objective& objective, const Vector& parameters,
                                 double loss_scale);

// The loss after a few iterations of L-BFGS, which end early once it is below `enough`.
[[nodiscard]] double loss_within_reach(const Objective& objective, const Vector& parameters,
                                       double enough = 0);

}  // namespace pinnscope
