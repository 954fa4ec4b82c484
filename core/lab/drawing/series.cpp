// QCustomPlot's graphs spill out of their axes in SVG, and take 30 ms over a thick noisy curve. So
// series are clipped and thinned here, and a painter gets only what can be seen.
#include "core/lab/drawing/series.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <numbers>

#include "core/lab/drawing/polyline.h"
#include "core/lab/drawing/swings.h"

namespace pinnscope::drawing {
namespace {

using Shape = Series::Shape;

bool has_spread(const Series& series) {
  return !series.x.empty() && series.low.size() == series.x.size() &&
         series.high.size() == series.x.size();
}

bool in_background(const Series& series) {
  return series.style.faded || series.style.role == Style::Role::guide ||
         series.shape == Shape::bars || series.shape == Shape::cloud;
}

// Dashes cannot be seen in a noisy curve, so in print such a one carries a few symbols.
bool carries_symbols(const Series& series, bool for_print) {
  if (!for_print || series.shape != Shape::line || in_background(series) ||
      series.style.role == Style::Role::reference) {
    return false;
  }
  int turns = 0;
  for (std::size_t i = 2; i < series.y.size(); ++i) {
    const double before = series.y[i - 1] - series.y[i - 2];
    const double after = series.y[i] - series.y[i - 1];
    if ((before > 0 && after < 0) || (before < 0 && after > 0)) ++turns;
  }
  return turns > 24;
}

void draw_symbol(Sheet& sheet, Point centre, const Style& style, bool hollow) {
  struct Outline {
    int corners;
    double first_corner;  // in turns, clockwise from the top
    double radius;        // for about equal areas
  };
  constexpr Outline outlines[symbol_count] = {{0, 0, 1},      {4, 0.125, 1.25}, {3, 0, 1.4},
                                              {4, 0, 1.25},   {3, 0.5, 1.4},    {5, 0, 1.15},
                                              {3, 0.75, 1.4}, {3, 0.25, 1.4},   {6, 0, 1.1},
                                              {5, 0.5, 1.15}, {6, 0.25, 1.1},   {4, 0.0625, 1.25}};
  const Styling& styling = sheet.styling;
  const Outline& outline = outlines[symbol_of(style)];
  const double radius = 0.21 * styling.font_size * outline.radius;
  const Pen pen{styling.colour(style), 0.6 * styling.line_width};
  const Colour fill = hollow ? styling.paper : pen.colour;
  if (outline.corners == 0)
    return sheet.add(Patch{Box::around(centre, 2 * radius, 2 * radius), fill, pen, radius});
  Points corners;
  for (int i = 0; i < outline.corners; ++i) {
    const double angle = 2 * std::numbers::pi * (outline.first_corner + 1.0 * i / outline.corners);
    corners.push_back(centre + radius * Point{std::sin(angle), -std::cos(angle)});
  }
  sheet.add(Line{std::move(corners), pen, fill});
}

// One point of a cloud. In print it is a dot or a cross, so that clouds differ in greyscale.
void draw_speck(Sheet& sheet, Point centre, const Style& style) {
  const Styling& styling = sheet.styling;
  const Colour colour = styling.colour(style).faded(styling.for_print ? 0.75 : 0.55);
  const double radius = 0.7 * styling.line_width;
  if (!styling.for_print || symbol_of(style) % 2 == 0) {
    return sheet.add(Patch{.box = Box::around(centre, 2 * radius, 2 * radius),
                           .fill = colour,
                           .corner = styling.for_print ? radius : 0,
                           .hasty = true});
  }
  const double reach = 1.6 * radius, slant = reach / std::numbers::sqrt2;
  const Point arm = symbol_of(style) % 4 == 1 ? Point{reach, 0} : Point{slant, slant};
  for (const Point each : {arm, Point{-arm.y, arm.x}})
    sheet.add(Line{{centre - each, centre + each}, {colour, 0.4 * styling.line_width}});
}

void draw_bar(Sheet& sheet, const Box& bar, const Style& style) {
  // Neighbouring looks get unlike depths of fill, which tells them apart in greyscale.
  constexpr double depths[] = {0.6, 0.22, 0.4};
  const Pen pen = sheet.styling.pen(style);
  sheet.add(
      Patch{bar, pen.colour.faded(depths[symbol_of(style) % 3]), {pen.colour, 0.55 * pen.width}});
}

Colour band_colour(const Style& style, const Styling& styling) {
  return styling.colour(style).faded(styling.is_dark ? 0.25 : 0.2);
}

Pen marker_pen(const Style& style, const Styling& styling) {
  Pen pen = styling.pen(style);
  pen.width = std::min(pen.width, 0.75 * styling.line_width);
  return pen;
}

class SeriesDrawer {
 public:
  SeriesDrawer(Sheet& sheet, const Panel& panel, const Area& area)
      : sheet_(sheet),
        styling_(sheet.styling),
        panel_(panel),
        area_(area),
        inside_(area.box.grown(0.01, 0.01)) {}

  void draw() {
    std::list<Series> banded;
    std::vector<std::reference_wrapper<const Series>> all;
    for (const Series& series : panel_.series) {
      auto calmer = with_swings_as_bands(series, area_, 2.5 * styling_.line_width);
      if (calmer) banded.push_back(std::move(*calmer));
      all.emplace_back(calmer ? banded.back() : series);
    }
    for (const Series& series : all) {
      if (series.shape == Shape::line && has_spread(series)) draw_band(series);
    }
    for (const Series& series : all) {
      if (in_background(series)) draw_one(series);
    }
    for (const Marker& marker : panel_.markers) draw_marker(marker);
    for (const Series& series : all) {
      if (!in_background(series)) draw_one(series);
    }
  }

 private:
  [[nodiscard]] double x_of(double x) const { return area_.x_of(drawn_value(panel_.x, x)); }
  [[nodiscard]] double y_of(double y) const { return area_.y_of(drawn_value(panel_.y, y)); }

  // A band or error bar that reaches zero goes on to the bottom of a logarithmic axis.
  [[nodiscard]] double foot_of(double y) const {
    return panel_.y.logarithmic && !panel_.y.floor && y <= 0 ? area_.y_of(0) : y_of(y);
  }

  [[nodiscard]] Points points_of(const Series& series) const {
    Points points(std::min(series.x.size(), series.y.size()));
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i] = {x_of(series.x[i]), y_of(series.y[i])};
    return points;
  }

  [[nodiscard]] bool over_dark_map() const {
    return panel_.map && panel_.map->palette != ColourMap::Palette::backdrop &&
           (styling_.is_dark || !is_pale(*panel_.map));
  }

  void draw_one(const Series& series) {
    const Points points = points_of(series);
    switch (series.shape) {
      case Shape::line:
      case Shape::path:
        draw_line(series, points);
        if (carries_symbols(series, styling_.for_print)) draw_sparse_symbols(points, series.style);
        break;
      case Shape::line_points:
        draw_line(series, points);
        [[fallthrough]];
      case Shape::points:
      case Shape::open_points:
        draw_error_bars(series);
        for (const Point point : points) {
          if (!inside_.contains(point)) continue;
          if (series.handle && sheet_.live) {
            draw_ring(point, series.style);
          } else {
            draw_symbol(sheet_, point, series.style, series.shape == Shape::open_points);
          }
        }
        break;
      case Shape::cloud:
        for (const Point point : points) {
          if (inside_.contains(point)) draw_speck(sheet_, point, series.style);
        }
        break;
      case Shape::bars:
        draw_bars(series);
        draw_error_bars(series);
        break;
    }
  }

  // Says that the point can be taken hold of.
  void draw_ring(Point point, const Style& style) {
    const double radius = 0.75 * styling_.font_size;
    for (const Pen& pen : {Pen{styling_.paper, 3 * styling_.line_width},
                           Pen{styling_.colour(style), 1.3 * styling_.line_width}}) {
      sheet_.add(Patch{Box::around(point, 2 * radius, 2 * radius), clear, pen, radius});
    }
  }

  void draw_band(const Series& series) {
    const double pixel = sheet_.detail;
    Points upper, lower;
    const auto fill = [&] {
      Points outline = straightened(confined(upper, area_.box), pixel / 4);
      const Points back = straightened(confined(lower, area_.box), pixel / 4);
      outline.insert(outline.end(), back.rbegin(), back.rend());
      if (outline.size() > 2)
        sheet_.add(Line{std::move(outline), {}, band_colour(series.style, styling_), true});
      upper.clear();
      lower.clear();
    };
    for (std::size_t i = 0; i < series.x.size(); ++i) {
      const double x = x_of(series.x[i]);
      const double top = y_of(series.high[i]);
      const double bottom = foot_of(series.low[i]);
      if (std::isnan(x + top + bottom)) {
        if (!upper.empty()) fill();
      } else if (!upper.empty() && std::floor(x / pixel) == std::floor(upper.back().x / pixel)) {
        upper.back().y = std::min(upper.back().y, top);
        lower.back().y = std::max(lower.back().y, bottom);
      } else {
        upper.push_back({x, top});
        lower.push_back({x, bottom});
      }
    }
    fill();
  }

  void draw_line(const Series& series, const Points& points) {
    const Pen pen = styling_.pen(series.style);
    std::vector<Points> pieces = clipped(points, inside_);
    double length = 0;
    std::size_t corners = 0;
    for (Points& piece : pieces) {
      if (series.shape == Shape::line) piece = thinned(piece, sheet_.detail);
      piece = straightened(piece, sheet_.detail / 5);
      corners += piece.size();
      for (std::size_t i = 1; i < piece.size(); ++i)
        length += std::abs(piece[i].x - piece[i - 1].x) + std::abs(piece[i].y - piece[i - 1].y);
    }
    const double girth = area_.box.width + area_.box.height;
    const bool busy = (corners > 30 && length > 4 * girth) ||
                      (sheet_.live && corners > 120 && length > 1.2 * girth);
    const bool outlined = over_dark_map() && series.style.role != Style::Role::guide;
    for (Points& piece : pieces) {
      if (piece.size() == 1) {
        sheet_.add(
            Patch{Box::around(piece[0], 2 * pen.width, 2 * pen.width), pen.colour, {}, pen.width});
      } else if (busy) {
        // Thin and solid: dashes would turn to speckle, and a thick pen to a blot.
        sheet_.add(Line{std::move(piece), {pen.colour, 0.6 * pen.width}, clear, true});
      } else {
        stroke(std::move(piece), pen, outlined);
      }
    }
  }

  // Over a colour map, only an outline keeps every colour of line visible.
  void stroke(Points line, const Pen& pen, bool outlined) {
    if (outlined)
      sheet_.add(Line{line, {styling_.paper.faded(0.9 * pen.colour.alpha), pen.width + 2}});
    sheet_.add(Line{std::move(line), pen});
  }

  // Each symbol starts at its own offset, so that those of coinciding curves do not hide each
  // other.
  void draw_sparse_symbols(const Points& points, const Style& style) {
    const double spacing = 4.0 * styling_.font_size;
    double next = area_.box.left + spacing * (0.2 + 0.3 * symbol_of(style));
    for (const Point point : points) {
      if (!inside_.contains(point) || point.x < next) continue;
      draw_symbol(sheet_, point, style, true);
      next += spacing * (1 + std::floor((point.x - next) / spacing));
    }
  }

  void draw_error_bars(const Series& series) {
    if (!has_spread(series)) return;
    const Pen pen{styling_.colour(series.style), 0.6 * styling_.line_width};
    const Point cap{1.4 * styling_.line_width, 0};
    for (std::size_t i = 0; i < series.x.size(); ++i) {
      const double x = x_of(series.x[i]);
      const Points bar{{x, foot_of(series.low[i])}, {x, y_of(series.high[i])}};
      for (Points& piece : clipped(bar, inside_)) sheet_.add(Line{std::move(piece), pen});
      for (const Point end : bar) {
        if (inside_.contains(end)) sheet_.add(Line{{end - cap, end + cap}, pen});
      }
    }
  }

  void draw_bars(const Series& series) {
    const double half = bar_width(series) / 2;
    for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
      const Point corner{area_.x_of(series.x[i] - half), y_of(series.y[i])};
      const Point opposite{area_.x_of(series.x[i] + half), area_.y_of(0)};
      if (std::isnan(corner.x + corner.y)) continue;
      const Box bar = Box::between(corner, opposite).common(area_.box);
      if (!bar.empty()) draw_bar(sheet_, bar, series.style);
    }
  }

  void draw_marker(const Marker& marker) {
    const Box& box = area_.box;
    const double x = x_of(marker.position);
    const double y = y_of(marker.position);
    const Points line = marker.direction == Marker::Direction::vertical
                            ? Points{{x, box.top}, {x, box.bottom()}}
                            : Points{{box.left, y}, {box.right(), y}};
    if (inside_.contains(line[0]))
      stroke(line, marker_pen(marker.style, styling_), over_dark_map());
  }

  Sheet& sheet_;
  const Styling& styling_;
  const Panel& panel_;
  const Area& area_;
  Box inside_;  // with room for rounding, for points on the frame
};

}  // namespace

void draw_series(Sheet& sheet, const Panel& panel, const Area& area) {
  SeriesDrawer(sheet, panel, area).draw();
}

double Key::width() const {
  return upright ? 0.5 : shape == Shape::line || shape == Shape::line_points ? 2.1 : 1;
}

void add_key(std::vector<Key>& keys, const Key& key) {
  const auto known =
      std::ranges::find_if(keys, [&](const Key& other) { return other.same_as(key); });
  if (known == keys.end()) return keys.push_back(key);
  known->band = known->band || key.band;
  known->symbols = known->symbols || key.symbols;
}

std::vector<Key> series_keys(const Panel& panel, bool for_print) {
  std::vector<Key> keys;
  for (const Series& series : panel.series) {
    const auto drawn = [&](double y) { return !std::isnan(drawn_value(panel.y, y)); };
    if (series.label.empty() || (!panel.diagram && std::ranges::none_of(series.y, drawn))) continue;
    add_key(keys, {.label = series.label,
                   .style = series.style,
                   .shape = series.shape == Shape::path ? Shape::line : series.shape,
                   .band = series.shape == Shape::line && !series.low.empty(),
                   .symbols = carries_symbols(series, for_print)});
  }
  return keys;
}

std::vector<Key> take_shared(std::vector<std::vector<Key>>& panels) {
  std::vector<Key> all;
  for (const std::vector<Key>& entries : panels)
    all.insert(all.end(), entries.begin(), entries.end());
  const auto is_shared = [&](const Key& entry) {
    const auto same = std::ranges::count_if(all, [&](auto& other) { return other.same_as(entry); });
    return same > 1 &&
           same == std::ranges::count_if(all, [&](auto& other) { return other.looks_like(entry); });
  };
  std::vector<Key> shared;
  for (const Key& entry : all) {
    if (is_shared(entry)) add_key(shared, entry);
  }
  for (std::vector<Key>& entries : panels) std::erase_if(entries, is_shared);
  return shared;
}

void draw_sample(Sheet& sheet, const Key& key, const Box& box) {
  const Styling& styling = sheet.styling;
  const Point centre = box.centre();
  const Box patch = box.grown(0, -0.18 * box.height);
  if (key.upright)
    return sheet.add(
        Line{{{centre.x, box.top}, {centre.x, box.bottom()}}, marker_pen(key.style, styling)});
  if (key.band) sheet.add(Patch{patch, band_colour(key.style, styling)});
  if (key.shape == Shape::line || key.shape == Shape::line_points)
    sheet.add(Line{{{box.left, centre.y}, {box.right(), centre.y}}, styling.pen(key.style)});
  if (key.shape == Shape::bars) {
    draw_bar(sheet, patch, key.style);
  } else if (key.shape == Shape::cloud) {
    for (const Point offset : {Point{-0.3, 0.1}, Point{0.05, -0.2}, Point{0.3, 0.2}})
      draw_speck(sheet, centre + box.width * offset, key.style);
  } else if (key.shape != Shape::line || key.symbols) {
    draw_symbol(sheet, centre, key.style, key.symbols || key.shape == Shape::open_points);
  }
}

}  // namespace pinnscope::drawing
