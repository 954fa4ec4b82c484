// A read-out gives recorded values, never ones interpolated between them.
#include "ui/plots/readout.h"

#include <QLineF>
#include <algorithm>
#include <cmath>

#include "core/lab/drawing/ticks.h"

namespace pinnscope {
namespace {

QString typeset(double value, int digits = 4) {
  return QString::fromStdString(typeset_number(value, digits));
}

QString named(const std::string& label, const char* otherwise, double value) {
  return (label.empty() ? QString(otherwise) : QString::fromStdString(label).left(60)) + ": " +
         typeset(value);
}

QString entry(const Series& series, std::size_t i) {
  QString text = named(series.label, "y", series.y[i]);
  if (i < series.low.size() && i < series.high.size() && series.low[i] < series.high[i]) {
    text += "  (" + typeset(series.low[i], 3) + " to " + typeset(series.high[i], 3) + ")";
  }
  return text;
}

QStringList cell_lines(const Panel& panel, QPointF values) {
  const ColourMap& map = *panel.map;
  const Ranges edges = map_edges(panel);
  const double column = std::floor(edges.x.share(values.x()) * map.columns);
  const double row = std::floor(edges.y.share(values.y()) * map.rows);
  if (column < 0 || column >= map.columns || row < 0 || row >= map.rows) return {};
  const auto place = [](const Axis& axis, const char* otherwise, double cell, double value) {
    if (static_cast<std::size_t>(cell) >= axis.categories.size())
      return named(axis.label, otherwise, value);
    return QString::fromStdString(axis.label + ": " +
                                  axis.categories[static_cast<std::size_t>(cell)]);
  };
  return {place(panel.x, "x", column, edges.x.value((column + 0.5) / map.columns)),
          place(panel.y, "y", row, edges.y.value((row + 0.5) / map.rows)),
          named(map.scale.label, "value",
                map.values[static_cast<std::size_t>(row * map.columns + column)])};
}

QStringList point_lines(const Panel& panel, const PlotArea& area, QPointF cursor, double reach) {
  QStringList lines;
  for (const Series& series : panel.series) {
    if (series.shape == Series::Shape::line) continue;
    for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
      const QPointF point(area.x_of(drawn_value(panel.x, series.x[i])),
                          area.y_of(drawn_value(panel.y, series.y[i])));
      if (const double distance = QLineF(point, cursor).length(); distance < reach) {
        reach = distance;
        lines = {named(panel.x.label, "x", series.x[i]), entry(series, i)};
      }
    }
  }
  return lines;
}

QStringList curve_lines(const Panel& panel, double x) {
  QStringList lines;
  double shown_x = 0;
  for (const Series& series : panel.series) {
    if (series.shape != Series::Shape::line || series.x.empty() || lines.size() > 10 ||
        series.y.size() < series.x.size() || x < series.x.front() || x > series.x.back() ||
        (series.label.empty() && panel.series.size() > 1)) {
      continue;
    }
    auto nearest = std::min(std::ranges::lower_bound(series.x, x), series.x.end() - 1);
    if (nearest != series.x.begin() && x - nearest[-1] < *nearest - x) --nearest;
    if (lines.isEmpty()) lines.append(named(panel.x.label, "x", shown_x = *nearest));
    lines.append(entry(series, static_cast<std::size_t>(nearest - series.x.begin())));
    if (*nearest != shown_x) lines.last() += " at " + typeset(*nearest);
  }
  return lines;
}

}  // namespace

QString readout(const Panel& panel, const PlotArea& area, QPointF cursor, double reach) {
  if (!area.rect.contains(cursor) || !has_data(panel) || panel.diagram) return {};
  const QPointF values = area.values_at(cursor);
  QStringList lines =
      has_map(panel) ? cell_lines(panel, values) : point_lines(panel, area, cursor, reach);
  if (lines.isEmpty()) lines = curve_lines(panel, values.x());
  if (lines.isEmpty()) {
    lines = {named(panel.x.label, "x", values.x()), named(panel.y.label, "y", values.y())};
  }
  return lines.join(u'\n');
}

}  // namespace pinnscope
