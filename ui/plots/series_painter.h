// Draws a panel's series and markers inside its axes.
#pragma once

#include <QRectF>

#include "ui/plots/ranges.h"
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

void draw_series(QPainter& painter, const Panel& panel, const PlotArea& area, const Theme& theme,
                 Medium medium);

// Measured cells get pale colours, since the predictions drawn over them are the point.
[[nodiscard]] bool is_pale(const ColourMap& map);

// Dashes cannot be seen in a noisy curve, so in print such a one carries a few symbols.
[[nodiscard]] bool carries_symbols(const Series& series, const Theme& theme);

// The pieces that legends share with the plot.
void draw_symbol(QPainter& painter, QPointF centre, const Look& look, const Theme& theme,
                 bool hollow);
// One point of a cloud. In print it is a dot or a cross, so that clouds differ in greyscale.
void draw_speck(QPainter& painter, QPointF centre, const Look& look, const Theme& theme);
void draw_bar(QPainter& painter, const QRectF& bar, const Look& look);
[[nodiscard]] QColor band_colour(const Look& look, const Theme& theme);
[[nodiscard]] QPen marker_pen(const Style& style, const Theme& theme);

}  // namespace pinnscope
