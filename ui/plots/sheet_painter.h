// Paints what the core has drawn.
#pragma once

#include <QImage>
#include <QRectF>

#include "core/lab/drawing/sheet.h"
#include "ui/plots/theme.h"

class QPainter;

namespace pinnscope {

enum class Medium : std::uint8_t {
  screen,  // has to be fast
  image,
  vectors,
};

// The rectangle of a panel's axes, and the values that it spans.
struct PlotArea {
  QRectF rect;
  Ranges ranges;

  [[nodiscard]] double x_of(double x) const {
    return rect.left() + ranges.x.share(x) * rect.width();
  }
  [[nodiscard]] double y_of(double y) const {
    return rect.bottom() - ranges.y.share(y) * rect.height();
  }
  [[nodiscard]] QPointF shares_at(QPointF point) const {
    return {(point.x() - rect.left()) / rect.width(), (rect.bottom() - point.y()) / rect.height()};
  }
  [[nodiscard]] QPointF values_at(QPointF point) const {
    const QPointF shares = shares_at(point);
    return {ranges.x.value(shares.x()), ranges.y.value(shares.y())};
  }
};

[[nodiscard]] inline drawing::Box box_of(const QRectF& rect) {
  return {rect.left(), rect.top(), rect.width(), rect.height()};
}
[[nodiscard]] QImage image_of(const std::vector<std::uint32_t>& colours, int columns);

// An empty one, which measures text in the theme's font.
[[nodiscard]] drawing::Sheet sheet_for(const Theme& theme);
// Paints what `draw` adds to such a sheet.
void paint_sheet(QPainter& painter, const Theme& theme, Medium medium,
                 const std::function<void(drawing::Sheet&)>& draw);

}  // namespace pinnscope
