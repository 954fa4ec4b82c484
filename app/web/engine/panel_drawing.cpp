// The heading decides the axes' height, which decides the vertical ticks and so the side margins,
// and only then are the horizontal ticks chosen.
#include "app/web/engine/panel_drawing.h"

#include <cmath>

#include "core/lab/drawing/diagram.h"
#include "core/lab/drawing/edge_marks.h"

namespace pinnscope::web {
namespace {

using namespace drawing;

double key_width(const Sheet& sheet, const Key& key) {
  return (key.width() * 0.8 + 1.4) * sheet.styling.font_size +
         sheet.width_of(key.label, sheet.plain());
}

// On the middle of a pixel, a thin line is sharp.
double snapped(double place) { return std::floor(place) + 0.5; }

struct Upright {
  Ticks ticks;
  std::string label;
  double depth = 0;  // of the ticks' labels and its own
};

Upright upright_axis(const Sheet& sheet, const Axis& axis, const Range& range, double height,
                     const std::function<void(double room, Ticks&)>& mark_ends) {
  const double em = sheet.styling.font_size;
  Upright upright{ticks_for(axis, range, height, [em](const std::string&) { return 2.1 * em; }),
                  axis_label(axis, range)};
  // A marked end shows its whole value, so not beside ticks that leave a power of ten out.
  if (upright.label == axis.label) mark_ends(1.2 * em / height, upright.ticks);
  double widest = 2 * em;
  for (const std::string& label : upright.ticks.labels)
    widest = std::max(widest, sheet.width_of(label, sheet.plain()));
  // In jumps, so that the axes seldom move as the run goes on.
  upright.depth = em * (std::ceil(widest / em * 1.5) / 1.5 + 0.6) +
                  (upright.label.empty() ? 0 : sheet.styling.line_height());
  return upright;
}

// `side` is −1 for an axis on the left of `box`, and 1 for one on its right.
void draw_upright(Sheet& sheet, const Upright& axis, const Range& range, const Box& box, int side,
                  bool grid) {
  const Styling& styling = sheet.styling;
  const double edge = side < 0 ? box.left : box.right(), em = styling.font_size;
  for (std::size_t tick = 0; tick < axis.ticks.major.size(); ++tick) {
    const double y = snapped(box.bottom() - range.share(axis.ticks.major[tick]) * box.height);
    if (grid) sheet.add(Line{{{box.left, y}, {box.right(), y}}, {styling.grid}});
    sheet.add(Text{axis.ticks.labels[tick],
                   {edge + side * 0.45 * em, y},
                   styling.faint_ink,
                   side < 0 ? 1.0 : 0.0,
                   sheet.plain()});
  }
  // A long label may reach down beside the other axis, but not up into the heading.
  const std::string label = elided(sheet, axis.label, sheet.plain(), box.height + 3 * em);
  const double middle =
      std::max(box.centre().y, box.top - em / 2 + sheet.width_of(label, sheet.plain()) / 2);
  sheet.add(Text{label,
                 {edge + side * (axis.depth - styling.line_height() / 2), middle},
                 styling.faint_ink,
                 0.5,
                 sheet.plain(),
                 true});
}

void draw_across(Sheet& sheet, const Panel& panel, const Area& area, const Box& cell) {
  const Styling& styling = sheet.styling;
  const Box& box = area.box;
  const double line = styling.line_height(), foot = snapped(box.bottom());
  const auto width_of = [&](const std::string& label) {
    return sheet.width_of(label, sheet.plain());
  };
  const Ticks ticks = ticks_for(panel.x, area.ranges.x, box.width, [&](const std::string& label) {
    return std::max(width_of(label), 1.5 * styling.font_size) + 1.3 * styling.font_size;
  });
  for (std::size_t tick = 0; tick < ticks.major.size(); ++tick) {
    const double x = snapped(area.x_of(ticks.major[tick]));
    if (!has_map(panel)) sheet.add(Line{{{x, box.top}, {x, foot}}, {styling.grid}});
    sheet.add(Line{{{x, foot}, {x, foot + 4}}, {styling.faint_ink}});
    sheet.add(
        Text{ticks.labels[tick],
             {std::min(x, cell.right() - width_of(ticks.labels[tick]) / 2), foot + 5 + line / 2},
             styling.faint_ink,
             0.5,
             sheet.plain()});
  }
  sheet.add(Line{{{box.left, foot}, {box.right(), foot}}, {styling.faint_ink}});
  const std::string label =
      elided(sheet, axis_label(panel.x, area.ranges.x), sheet.plain(), cell.width);
  sheet.add(
      Text{label,
           {std::min(box.centre().x, cell.right() - width_of(label) / 2), foot + 4 + 1.5 * line},
           styling.faint_ink,
           0.5,
           sheet.plain()});
}

// A field is known at its nodes, so the half cells beyond them are cut off.
void draw_map(Sheet& sheet, const Panel& panel, const Area& area) {
  const ColourMap& map = *panel.map;
  const Ranges edges = map_edges(panel);
  const Box whole = Box::between({area.x_of(edges.x.low), area.y_of(edges.y.high)},
                                 {area.x_of(edges.x.high), area.y_of(edges.y.low)});
  sheet.add(Pixels{whole, map.columns, cell_colours(map, area.ranges.colour, sheet.styling.is_dark),
                   map.smooth, area.box});
}

// Next to its line where it has room, and else it joins the legend.
bool labels_itself(const Marker& marker) {
  return marker.direction == Marker::Direction::horizontal ||
         marker.style.role == Style::Role::guide;
}

void label_markers(Sheet& sheet, const Panel& panel, const Area& area) {
  const Styling& styling = sheet.styling;
  const Box& box = area.box;
  const double line = styling.line_height();
  std::vector<Box> taken;
  for (const Marker& marker : panel.markers) {
    const bool level = marker.direction == Marker::Direction::horizontal;
    if (marker.label.empty() || !labels_itself(marker) ||
        !(level ? area.ranges.y : area.ranges.x).contains(marker.position))
      continue;
    const std::string label = elided(sheet, marker.label, sheet.plain(), box.width - 6);
    const double width = sheet.width_of(label, sheet.plain()) + 4;
    const double x = area.x_of(marker.position), y = area.y_of(marker.position);
    const std::vector<Box> places =
        level ? std::vector<Box>{{box.right() - width, y - line - 1, width, line},
                                 {box.right() - width, y + 1, width, line},
                                 {box.left + 1, y - line - 1, width, line},
                                 {box.left + 1, y + 1, width, line}}
              : std::vector<Box>{{x + 1, box.top, width, line}};
    for (const Box& place : places) {
      const Box room = box.grown(1, 1);
      if (!room.contains({place.left, place.top}) ||
          !room.contains({place.right(), place.bottom()}) ||
          std::ranges::any_of(taken, [&](const Box& other) { return other.meets(place); }))
        continue;
      taken.push_back(place);
      sheet.add(Patch{place, styling.paper.faded(0.8), {}, 3});
      sheet.add(Text{label, place.centre(),
                     marker.style.role == Style::Role::guide ? styling.faint_ink
                                                             : styling.colour(marker.style),
                     0.5, sheet.plain()});
      break;
    }
  }
}

// Returns its height.
double draw_heading(Sheet& sheet, const Panel& panel, std::span<const Key> keys, const Box& cell) {
  const Styling& styling = sheet.styling;
  const Font font{styling.font_size + 1, true};
  const double line = styling.line_height() + 1;
  double top = cell.top, needed = sheet.width_of(panel.title, font) + styling.font_size;
  for (const std::string& words : wrapped(sheet, panel.title, font, cell.width, 2)) {
    sheet.add(Text{words, {cell.left, top + line / 2}, styling.ink, 0, font});
    top += line;
  }
  double legend = -styling.font_size;
  for (const Key& key : keys) legend += key_width(sheet, key);
  if (top > cell.top && needed + legend <= cell.width) {
    draw_legend(sheet, keys, {cell.right() - legend - 1, cell.top + 1, cell.width, 0});
  } else {
    top += draw_legend(sheet, keys, {cell.left, top, cell.width, 0});
  }
  return top - cell.top + 0.6 * styling.font_size;
}

}  // namespace

std::vector<std::string> wrapped(const Sheet& sheet, const std::string& text, const Font& font,
                                 double room, std::size_t most_lines) {
  std::vector<std::string> lines;
  for (std::size_t from = 0; from < text.size();) {
    std::size_t end = lines.size() + 1 < most_lines ? text.find(' ', from) : std::string::npos;
    while (end != std::string::npos) {
      const std::size_t further = text.find(' ', end + 1);
      if (sheet.width_of(text.substr(from, further - from), font) > room) break;
      end = further;
    }
    lines.push_back(elided(sheet, text.substr(from, end - from), font, room));
    from = std::min(end, text.size()) + 1;
  }
  return lines;
}

double draw_legend(Sheet& sheet, std::span<const Key> keys, const Box& box) {
  const double em = sheet.styling.font_size, line = sheet.styling.line_height();
  Point place{box.left, box.top};
  for (const Key& key : keys) {
    if (place.x > box.left && place.x + key_width(sheet, key) - em > box.right())
      place = {box.left, place.y + line};
    const Box sample{place.x, place.y, 0.8 * key.width() * em, line};
    draw_sample(sheet, key, sample);
    sheet.add(Text{elided(sheet, key.label, sheet.plain(), box.width - sample.width - 0.4 * em),
                   {sample.right() + 0.4 * em, sample.centre().y},
                   sheet.styling.ink,
                   0,
                   sheet.plain()});
    place.x += key_width(sheet, key);
  }
  return keys.empty() ? 0 : place.y + line - box.top;
}

std::vector<Key> keys_of(const Panel& panel, bool for_print) {
  std::vector<Key> keys = series_keys(panel, for_print);
  for (const Marker& marker : panel.markers) {
    if (!marker.label.empty() && !labels_itself(marker))
      add_key(keys, {.label = marker.label, .style = marker.style, .upright = true});
  }
  return keys;
}

double heading_height(const Sheet& sheet, const Panel& panel, std::span<const Key> keys,
                      double width) {
  Sheet trial{sheet.styling, sheet.width_of};
  return draw_heading(trial, panel, keys, {0, 0, width, 0});
}

Box draw_panel(Sheet& sheet, const Panel& panel, const Ranges& ranges, std::span<const Key> keys,
               const Box& cell, double heading) {
  const Styling& styling = sheet.styling;
  const double em = styling.font_size, line = styling.line_height();
  heading = std::max(heading, draw_heading(sheet, panel, keys, cell));
  Box box{cell.left, cell.top + heading, cell.width, cell.height - heading};
  if (panel.diagram) {
    draw_diagram(sheet, *panel.diagram, box);
    return box;
  }
  if (!has_data(panel)) {
    sheet.add(Patch{box, mixed(styling.paper, styling.grid, 0.4), {}, 6});
    const std::vector<std::string> lines =
        wrapped(sheet, panel.note, sheet.plain(), box.width - 2 * em, 6);
    for (double y = box.centre().y - line * static_cast<double>(lines.size()) / 2;
         const std::string& words : lines) {
      sheet.add(Text{words, {box.centre().x, y + line / 2}, styling.faint_ink, 0.5, sheet.plain()});
      y += line;
    }
    return box;
  }

  box.height = std::max(box.height - 2 * line - 5, em);
  Upright left, colours;
  const double bar = has_map(panel) ? 1.3 * em : 0;
  const auto choose_ticks = [&] {
    left = upright_axis(sheet, panel.y, ranges.y, box.height, [&](double room, Ticks& ticks) {
      mark_floor(panel, ranges.y, room, ticks);
    });
    if (!has_map(panel)) return;
    colours = upright_axis(sheet, panel.map->scale, ranges.colour, box.height,
                           [&](double room, Ticks& ticks) {
                             mark_colour_ends(*panel.map, ranges.colour, room, ticks);
                           });
  };
  choose_ticks();
  box.left += left.depth;
  box.width = std::max(box.width - left.depth - std::max(bar + colours.depth, 0.4 * em), em);
  if (panel.equal_scales) {
    const double shape =
        std::clamp((ranges.x.high - ranges.x.low) / (ranges.y.high - ranges.y.low), 0.02, 50.0);
    const double width = std::min(box.width, shape * box.height);
    box = {box.left + (box.width - width) / 2, box.top, width, width / shape};
    choose_ticks();
  }
  const Area area{box, ranges};
  draw_upright(sheet, left, ranges.y, box, -1, !has_map(panel));
  draw_across(sheet, panel, area, cell);
  if (has_map(panel)) {
    draw_map(sheet, panel, area);
    const Box ramp{box.right() + 0.5 * em, box.top, 0.8 * em, box.height};
    sheet.add(Pixels{ramp, 1, cell_colours(ramp_of(*panel.map), {}, styling.is_dark), true, ramp});
    draw_upright(sheet, colours, ranges.colour, ramp, 1, false);
  }
  draw_series(sheet, panel, area);
  draw_off_scale(sheet, panel, area);
  label_markers(sheet, panel, area);
  return box;
}

}  // namespace pinnscope::web
