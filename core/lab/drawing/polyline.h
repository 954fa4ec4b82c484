// Lines cut down to what can be seen. Qt's SVG has no clipping, so this also keeps files inside
// their axes.
#pragma once

#include "core/lab/drawing/sheet.h"

namespace pinnscope::drawing {

// The stretches of `line` that lie in `area`. A point with a NaN breaks the line.
[[nodiscard]] std::vector<Points> clipped(const Points& line, const Box& area);

// For x ascending: only the highest and lowest point in each column of this width, and the ends.
[[nodiscard]] Points thinned(const Points& line, double column);

// Without the points that lie within `tolerance` of a straight stretch.
[[nodiscard]] Points straightened(const Points& line, double tolerance);

// For x ascending: the line within `area`, running along the top or bottom edge where it is beyond.
[[nodiscard]] Points confined(const Points& line, const Box& area);

}  // namespace pinnscope::drawing
