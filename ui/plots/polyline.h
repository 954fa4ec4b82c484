// Lines cut down to what can be seen. Qt's SVG has no clipping, so this also keeps files inside
// their axes.
#pragma once

#include <QPolygonF>
#include <QRectF>
#include <vector>

namespace pinnscope {

// The stretches of `line` that lie in `area`. A point with a NaN breaks the line.
[[nodiscard]] std::vector<QPolygonF> clipped(const QPolygonF& line, const QRectF& area);

// For x ascending: only the highest and lowest point in each column of this width, and the ends.
[[nodiscard]] QPolygonF thinned(const QPolygonF& line, double column);

// Without the points that lie within `tolerance` of a straight stretch.
[[nodiscard]] QPolygonF straightened(const QPolygonF& line, double tolerance);

// For x ascending: the line within `area`, running along the top or bottom edge where it is beyond.
[[nodiscard]] QPolygonF confined(const QPolygonF& line, const QRectF& area);

}  // namespace pinnscope
