#include "core/lab/drawing/edge_marks.h"

#include <algorithm>
#include <cmath>

namespace pinnscope::drawing {
namespace {

bool is_main(const Series& series) {
  return !series.style.faded && series.style.role != Style::Role::guide &&
         series.shape != Series::Shape::path && series.shape != Series::Shape::bars &&
         series.shape != Series::Shape::cloud;
}

// In place of the ticks that it would touch.
void insert_tick(double value, const std::string& sign, const Range& range, double room,
                 Ticks& ticks) {
  const auto touches = [&](double tick) {
    return std::abs(range.share(tick) - range.share(value)) < room;
  };
  const auto first = std::ranges::find_if(
      ticks.major, [&](double tick) { return tick >= value || touches(tick); });
  const auto at = first - ticks.major.begin();
  const auto count = std::ranges::count_if(ticks.major, touches);
  std::string number = typeset_number(value, 2);
  if (constexpr std::string_view one = "1×"; number.starts_with(one)) number.erase(0, one.size());
  ticks.major.insert(ticks.major.erase(first, first + count), value);
  const auto label = ticks.labels.begin() + at;
  ticks.labels.insert(ticks.labels.erase(label, label + count), sign + number);
}

// `side` is 1 for the top and −1 for the bottom.
void draw_edge(Sheet& sheet, const Panel& panel, const Area& area, int side) {
  const Box& rect = area.box;
  const Styling& styling = sheet.styling;
  const double edge = side > 0 ? rect.top : rect.bottom(), size = 0.45 * styling.font_size;
  std::optional<double> furthest;
  double last_arrow = rect.left;
  for (int number = 0; const Series& series : panel.series) {
    if (!is_main(series)) continue;
    double next = rect.left + size * (1 + 2 * (number++ % 3));
    for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
      const double y = drawn_value(panel.y, series.y[i]), x = area.x_of(series.x[i]);
      if (!(side * (edge - area.y_of(y)) > 1) || x < rect.left || x > rect.right()) continue;
      if (!furthest || side * y > side * *furthest) furthest = y;
      const double at =
          std::clamp(x, rect.left + size, std::max(rect.left + size, rect.right() - size));
      if (at < next) continue;
      const double base = edge + side * 1.3 * size;
      sheet.add(Line{.points = {{at, edge}, {at - size / 1.3, base}, {at + size / 1.3, base}},
                     .fill = styling.colour(series.style)});
      next = at + 6 * size;
      last_arrow = std::max(last_arrow, at);
    }
  }
  if (!furthest) return;
  const std::string text =
      (side > 0 ? "off the plot, up to " : "off the plot, down to ") + typeset_number(*furthest, 2);
  const double width = sheet.width_of(text, sheet.plain()) + 4, line = styling.line_height();
  if (width > rect.width || rect.height < 3 * line) return;
  const Box box{std::clamp(last_arrow - width / 2, rect.left + 1,
                           std::max(rect.left + 1, rect.right() - width)),
                side > 0 ? edge + 1.5 * size : edge - 1.5 * size - line, width, line};
  sheet.add(Patch{box, styling.paper.faded(0.75)});
  sheet.add(Text{text, box.centre(), styling.faint_ink, 0.5, sheet.plain()});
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

void draw_off_scale(Sheet& sheet, const Panel& panel, const Area& area) {
  if (panel.map) return;
  for (const int side : {1, -1}) draw_edge(sheet, panel, area, side);
}

}  // namespace pinnscope::drawing
