// A drawing as a list of plain marks, which Qt, a canvas or an SVG can each paint in a few lines.
#pragma once

#include <algorithm>
#include <functional>
#include <variant>

#include "core/lab/drawing/styling.h"

namespace pinnscope::drawing {

// In pixels, with y downwards.
struct Point {
  double x = 0, y = 0;

  friend Point operator+(Point one, Point other) { return {one.x + other.x, one.y + other.y}; }
  friend Point operator-(Point one, Point other) { return {one.x - other.x, one.y - other.y}; }
  friend Point operator*(double factor, Point point) {
    return {factor * point.x, factor * point.y};
  }
  bool operator==(const Point&) const = default;
};
using Points = std::vector<Point>;

struct Box {
  double left = 0, top = 0, width = 0, height = 0;

  [[nodiscard]] static Box around(Point centre, double width, double height) {
    return {centre.x - width / 2, centre.y - height / 2, width, height};
  }
  [[nodiscard]] static Box between(Point one, Point other) {
    const Point low{std::min(one.x, other.x), std::min(one.y, other.y)};
    return {low.x, low.y, std::max(one.x, other.x) - low.x, std::max(one.y, other.y) - low.y};
  }
  [[nodiscard]] double right() const { return left + width; }
  [[nodiscard]] double bottom() const { return top + height; }
  [[nodiscard]] Point centre() const { return {left + width / 2, top + height / 2}; }
  [[nodiscard]] bool empty() const { return !(width > 0 && height > 0); }
  [[nodiscard]] bool contains(Point point) const {
    return point.x >= left && point.x <= right() && point.y >= top && point.y <= bottom();
  }
  [[nodiscard]] Box grown(double across, double down) const {
    return around(centre(), width + 2 * across, height + 2 * down);
  }
  [[nodiscard]] Box common(const Box& other) const {
    const Point low{std::max(left, other.left), std::max(top, other.top)};
    return {low.x, low.y, std::min(right(), other.right()) - low.x,
            std::min(bottom(), other.bottom()) - low.y};
  }
  [[nodiscard]] bool meets(const Box& other) const { return !common(other).empty(); }
};

// The rectangle of a panel's axes, and the values that it spans.
struct Area {
  Box box;
  Ranges ranges;

  [[nodiscard]] double x_of(double x) const { return box.left + ranges.x.share(x) * box.width; }
  [[nodiscard]] double y_of(double y) const {
    return box.bottom() - ranges.y.share(y) * box.height;
  }
};

// With a fill it is closed.
struct Line {
  Points points;
  Pen pen;
  Colour fill = clear;
  bool hasty =
      false;  // it is long or one of many, so on a screen speed matters more than its edges
};

struct Patch {
  Box box;
  Colour fill = clear;
  Pen pen{};
  double corner = 0;  // the radius
  bool hasty = false;
};

struct Font {
  double size = 12;
  bool bold = false, italic = false;
};

struct Text {
  std::string words;
  Point at;  // half way up the line
  Colour colour;
  double align = 0;  // 0 if `at` is on the left, 0.5 in the middle, and 1 on the right
  Font font{};
  bool upright = false;  // it reads from the bottom up; only a browser's axes ask for this
};

struct Pixels {
  Box box;
  int columns = 0;
  std::vector<std::uint32_t> colours;  // ARGB, row after row from the top
  bool smooth = true;
  Box shown{};  // the part of `box` that is
};

using Mark = std::variant<Line, Patch, Text, Pixels>;
using TextWidth = std::function<double(const std::string&, const Font&)>;

struct Sheet {
  Styling styling;
  TextWidth width_of;
  double detail = 1;  // the smallest that is worth drawing
  bool live = true;   // it is on a screen, where things can be dragged
  std::vector<Mark> marks{};

  [[nodiscard]] Font plain() const { return {styling.font_size}; }
  [[nodiscard]] Font bold() const { return {styling.font_size, true}; }
  void add(Mark mark) { marks.push_back(std::move(mark)); }
};

// The centres nearest to `wanted`, which ascends, at which boxes of these sizes lie in [low, high]
// without overlapping.
[[nodiscard]] std::vector<double> spread_out(std::span<const double> wanted,
                                             std::span<const double> sizes, double low,
                                             double high);

// With an ellipsis, if it is wider than `room`.
[[nodiscard]] std::string elided(const Sheet& sheet, std::string text, const Font& font,
                                 double room);

}  // namespace pinnscope::drawing
