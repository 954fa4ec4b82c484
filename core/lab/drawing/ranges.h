// Which values each axis shows, and where a value lies along it.
#pragma once

#include <span>
#include <vector>

#include "core/figure/figure.h"

namespace pinnscope {

struct Range {
  double low = 0, high = 1;
  bool logarithmic = false;
  bool whole = false;  // the data are whole numbers, so the ticks should be too

  // 0 at `low` and 1 at `high`. Far outside it is capped, so it is finite for any number but NaN.
  [[nodiscard]] double share(double value) const;
  [[nodiscard]] double value(double share) const;
  [[nodiscard]] bool contains(double value) const { return value >= low && value <= high; }

  // The range between two shares, or this one if that is too narrow or too wide to draw.
  [[nodiscard]] Range part(double from, double to) const;

  bool operator==(const Range&) const = default;
};

struct Ranges {
  Range x, y, colour;
  bool operator==(const Ranges&) const = default;
};

// Where the axis draws a value: at its floor if it is below, and nowhere (NaN) if it is not finite
// or has no logarithm.
[[nodiscard]] double drawn_value(const Axis& axis, double value);

[[nodiscard]] bool has_map(const Panel& panel);   // one whose values fill its cells
[[nodiscard]] bool has_data(const Panel& panel);  // anything that can be drawn

// The outer edges of a map's cells.
[[nodiscard]] Ranges map_edges(const Panel& panel);

[[nodiscard]] double bar_width(const Series& series);

// One entry per panel. Linked axes get the same range.
[[nodiscard]] std::vector<Ranges> fit_ranges(std::span<const Panel> panels);

// Sets the ends of the panel's axes.
void fix_ranges(Panel& panel, const Ranges& ranges);

}  // namespace pinnscope
