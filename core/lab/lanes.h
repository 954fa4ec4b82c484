// What each step size would do to each method, from the step on show.
#pragma once

#include "core/judge/look_ahead.h"
#include "core/lab/live_run.h"

namespace pinnscope {

// A method without noise has a limit, which the sharpness gives. Any other is tried out.
struct Lane {
  Method method = Method::gd;
  double limit = not_measured;  // of the step size in use, after any schedule
  LookAhead ahead;              // without forks if there is a limit
};

// Each method that is running, or the one that it models, once. None of those without a step size.
[[nodiscard]] std::vector<Method> methods_with_lanes(const Training& training);

// From each one's first run that is still going. At a minimizer, whose own limits say what will
// happen, only those that have none there.
[[nodiscard]] std::vector<Lane> lanes_of(const Moment& moment);

}  // namespace pinnscope
