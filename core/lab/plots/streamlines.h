// Lines to lay over a map.
#pragma once

#include "core/experiment/experiment.h"
#include "core/figure/figure.h"
#include "core/support/types.h"

namespace pinnscope {

// Evenly spaced, each with an arrowhead. `velocity` has a row (u, v) for each of side × side nodes,
// with x varying fastest, and NaN where there is no flow.
[[nodiscard]] Series trace_streamlines(const Matrix& velocity, Index side, const Interval& x,
                                       const Interval& y);

// Joins each of these points, which lie along curves in any order, to the next along its curve.
[[nodiscard]] Series outline_through(const Matrix& points);

}  // namespace pinnscope
