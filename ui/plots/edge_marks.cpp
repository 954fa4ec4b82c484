#include "ui/plots/edge_marks.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

namespace pinnscope {
namespace {

bool is_main(const Series& series) {
  return !series.style.faded && series.style.role != Style::Role::guide &&
         series.shape != Series::Shape::path && series.shape != Series::Shape::bars &&
         series.shape != Series::Shape::cloud;
}

// In place of the ticks that it would touch.
void insert_tick(double value, const QString& sign, const Range& range, double room, Ticks& ticks) {
  for (qsizetype i = ticks.major.size(); i-- > 0;) {
    if (std::abs(range.share(ticks.major[i]) - range.share(value)) >= room) continue;
    ticks.major.removeAt(i);
    ticks.labels.removeAt(i);
  }
  const qsizetype at = std::ranges::lower_bound(ticks.major, value) - ticks.major.begin();
  ticks.major.insert(at, value);
  QString number = typeset_number(value, 2);
  if (number.startsWith("1×")) number.remove(0, 2);
  ticks.labels.insert(at, sign + number);
}

// `side` is 1 for the top and −1 for the bottom.
void draw_edge(QPainter& painter, const Panel& panel, const PlotArea& area, const Typeset& type,
               int side) {
  const QRectF& rect = area.rect;
  const double edge = side > 0 ? rect.top() : rect.bottom(), size = 0.45 * type.theme.font_size;
  std::optional<double> furthest;
  double last_arrow = rect.left();
  for (int number = 0; const Series& series : panel.series) {
    if (!is_main(series)) continue;
    double next = rect.left() + size * (1 + 2 * (number++ % 3));
    painter.setPen(Qt::NoPen);
    painter.setBrush(type.theme.colour(series.style));
    for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
      const double y = drawn_value(panel.y, series.y[i]), x = area.x_of(series.x[i]);
      if (!(side * (edge - area.y_of(y)) > 1) || x < rect.left() || x > rect.right()) continue;
      if (!furthest || side * y > side * *furthest) furthest = y;
      const double at =
          std::clamp(x, rect.left() + size, std::max(rect.left() + size, rect.right() - size));
      if (at < next) continue;
      painter.drawPolygon(QPolygonF{{at, edge},
                                    {at - size / 1.3, edge + side * 1.3 * size},
                                    {at + size / 1.3, edge + side * 1.3 * size}});
      next = at + 6 * size;
      last_arrow = std::max(last_arrow, at);
    }
  }
  if (!furthest) return;
  const QString text = QString(side > 0 ? "off the plot, up to %1" : "off the plot, down to %1")
                           .arg(typeset_number(*furthest, 2));
  const double width = type.plain.width(text) + 4, line = type.plain.line_height();
  if (width > rect.width() || rect.height() < 3 * line) return;
  const QRectF box(std::clamp(last_arrow - width / 2, rect.left() + 1,
                              std::max(rect.left() + 1, rect.right() - width)),
                   side > 0 ? edge + 1.5 * size : edge - 1.5 * size - line, width, line);
  QColor backing = type.theme.paper;
  backing.setAlphaF(0.75F);
  painter.fillRect(box, backing);
  type.plain.draw(painter, {text}, box.topLeft() + QPointF(2, 0), type.theme.faint_ink);
}

}  // namespace

void mark_floor(const Panel& panel, const Range& range, double room, Ticks& ticks) {
  const std::optional<double> floor = panel.y.floor;
  if (!floor || !range.contains(*floor)) return;
  const auto rests = [&](const Series& series) {
    return std::ranges::any_of(series.y, [&](double value) { return value < *floor; });
  };
  if (std::ranges::any_of(panel.series, rests)) insert_tick(*floor, "≤", range, room, ticks);
}

void mark_colour_ends(const ColourMap& map, const Range& range, double room, Ticks& ticks) {
  const auto passes = [&](int side) {
    return std::ranges::any_of(
        map.values, [&](double value) { return side * (range.share(value) - 0.5) > 0.52; });
  };
  if (passes(-1)) insert_tick(range.low, "≤", range, room, ticks);
  if (passes(1)) insert_tick(range.high, "≥", range, room, ticks);
}

void draw_off_scale(QPainter& painter, const Panel& panel, const PlotArea& area,
                    const Typeset& type) {
  if (panel.map) return;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  for (const int side : {1, -1}) draw_edge(painter, panel, area, type, side);
  painter.restore();
}

}  // namespace pinnscope
