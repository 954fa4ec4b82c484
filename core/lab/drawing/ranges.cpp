// Ranges that survive whatever a diverging run produces.
#include "core/lab/drawing/ranges.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pinnscope {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double padding = 0.045;

// A run counts as diverged past the first. Their ratio must be finite, or QCustomPlot refuses it.
constexpr double largest = 1e100;
constexpr double smallest = 1e-170;

bool drawable(const Range& range) {
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  return size < 1e20 * largest && range.high - range.low > std::max(1e-12 * size, smallest) &&
         (!range.logarithmic || range.low > 1e-15 * smallest);
}

// What the data ask of one axis.
struct Extent {
  double low = infinity, high = -infinity;              // want some room around them
  double tight_low = infinity, tight_high = -infinity;  // may touch the frame
  bool whole = true;

  void add(const Axis& axis, double value, bool tight = false) {
    value = drawn_value(axis, value);
    if (!(std::abs(value) < largest)) return;
    if (axis.logarithmic) value = std::max(value, smallest);
    double& least = tight ? tight_low : low;
    double& greatest = tight ? tight_high : high;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }

  void join(const Extent& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    tight_low = std::min(tight_low, other.tight_low);
    tight_high = std::max(tight_high, other.tight_high);
    whole = whole && other.whole;
  }
};

Range around(double value, bool logarithmic) {
  if (logarithmic) return {value / 4, value * 4, true};
  const double margin = std::abs(value) > 1e3 * smallest ? 0.1 * std::abs(value) : 1;
  return {value - margin, value + margin};
}

Range fit(const Axis& axis, const Extent& extent) {
  const bool logarithmic = axis.logarithmic;
  const auto usable = [&](std::optional<double> end) {
    return end && std::abs(*end) < 1e19 * largest && (!logarithmic || *end > 1e-14 * smallest)
               ? end
               : std::nullopt;
  };
  const auto least = usable(axis.least);
  const auto greatest = usable(axis.greatest);
  if (least && greatest) {
    if (const Range fixed{*least, *greatest, logarithmic, extent.whole}; drawable(fixed)) {
      return fixed;
    }
  }

  Range range{least.value_or(std::min(extent.low, extent.tight_low)),
              greatest.value_or(std::max(extent.high, extent.tight_high)), logarithmic};
  // Differences at rounding level are not worth an axis.
  if (!drawable(range) || range.high - range.low < 1e-7 * std::abs(range.high)) {
    const double centre = least.value_or(greatest.value_or(range.low));
    range = std::isfinite(centre) ? around(centre, logarithmic)
                                  : Range{logarithmic ? 0.1 : 0, 1, logarithmic};
    if (least) {
      range.low = *least;
    } else if (greatest) {
      range.high = *greatest;
    }
  } else if (extent.low <= extent.high) {
    const double from = least ? 0 : std::min(0.0, range.share(extent.low) - padding);
    const double to = greatest ? 1 : std::max(1.0, range.share(extent.high) + padding);
    range = range.part(from, to);
  }
  range.whole = extent.whole;
  return range;
}

struct Extents {
  Extent x, y{.whole = false}, colour{.whole = false};
};

void add_series(const Panel& panel, const Series& series, Extents& extents) {
  const bool bars = series.shape == Series::Shape::bars;
  const double half = bars ? bar_width(series) / 2 : 0;
  const double from = panel.x.least.value_or(-infinity);
  const double to = panel.x.greatest.value_or(infinity);
  if (bars && !panel.y.logarithmic) extents.y.add(panel.y, 0, true);
  for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
    const double x = series.x[i];
    extents.x.add(panel.x, x - half, series.shape == Series::Shape::line);
    if (bars) extents.x.add(panel.x, x + half);
    if (extents.x.whole && x != std::floor(x)) extents.x.whole = false;
    if (x < from || x > to) continue;
    if (!bars || series.y[i] != 0) extents.y.add(panel.y, series.y[i]);
    if (i < series.low.size()) extents.y.add(panel.y, series.low[i]);
    if (i < series.high.size()) extents.y.add(panel.y, series.high[i]);
  }
}

Extents map_extents(const Panel& panel) {
  const ColourMap& map = *panel.map;
  const Ranges edges = map_edges(panel);
  Extents extents;
  extents.x.whole = false;
  // A field is known at its nodes, so it ends there; a measured cell is shown whole.
  const bool nodes = map.smooth && map.columns > 1 && map.rows > 1;
  extents.x.add(panel.x, nodes ? map.x_first : edges.x.low, true);
  extents.x.add(panel.x, nodes ? map.x_last : edges.x.high, true);
  extents.y.add(panel.y, nodes ? map.y_first : edges.y.low, true);
  extents.y.add(panel.y, nodes ? map.y_last : edges.y.high, true);
  const bool centred = map.palette == ColourMap::Palette::diverging && !map.scale.logarithmic;
  for (const double value : map.values) {
    extents.colour.add(map.scale, value, true);
    if (centred) extents.colour.add(map.scale, -value, true);
  }
  return extents;
}

Extents extents_of(const Panel& panel) {
  if (has_map(panel)) return map_extents(panel);
  Extents extents;
  for (const Series& series : panel.series) add_series(panel, series, extents);
  for (const Marker& marker : panel.markers) {
    if (marker.style.role == Style::Role::guide) continue;
    if (marker.direction == Marker::Direction::vertical) {
      extents.x.add(panel.x, marker.position);
    } else {
      extents.y.add(panel.y, marker.position);
    }
  }
  return extents;
}

Range cell_edges(double first, double last, int count, bool logarithmic) {
  if (count < 2 || first == last) return around(first, logarithmic);
  const Range centres{first, last, logarithmic};
  const double half = 0.5 / (count - 1);
  return {centres.value(-half), centres.value(1 + half), logarithmic};
}

}  // namespace

double Range::share(double value) const {
  constexpr double far = 1e6;
  if (logarithmic && value <= 0) return -far;
  const double share =
      logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  return std::clamp(share, -far, far);
}

double Range::value(double share) const {
  if (share == 1) return high;
  return logarithmic ? low * std::pow(high / low, share) : low + share * (high - low);
}

Range Range::part(double from, double to) const {
  const Range part{value(from), value(to), logarithmic, whole};
  return drawable(part) ? part : *this;
}

double drawn_value(const Axis& axis, double value) {
  constexpr double nowhere = std::numeric_limits<double>::quiet_NaN();
  if (!std::isfinite(value)) return nowhere;
  if (axis.floor) value = std::max(value, *axis.floor);
  return axis.logarithmic && value <= 0 ? nowhere : value;
}

bool has_map(const Panel& panel) {
  if (!panel.map || panel.map->columns < 1 || panel.map->rows < 1) return false;
  const ColourMap& map = *panel.map;
  return std::ssize(map.values) == std::int64_t{map.columns} * map.rows &&
         !std::isnan(drawn_value(panel.x, map.x_first) + drawn_value(panel.x, map.x_last) +
                     drawn_value(panel.y, map.y_first) + drawn_value(panel.y, map.y_last));
}

bool has_data(const Panel& panel) {
  return has_map(panel) || panel.diagram ||
         std::ranges::any_of(panel.series, [&](const Series& series) {
           return !series.x.empty() && std::ranges::any_of(series.y, [&](double y) {
             return !std::isnan(drawn_value(panel.y, y));
           });
         });
}

Ranges map_edges(const Panel& panel) {
  const ColourMap& map = *panel.map;
  return {.x = cell_edges(map.x_first, map.x_last, map.columns, panel.x.logarithmic),
          .y = cell_edges(map.y_first, map.y_last, map.rows, panel.y.logarithmic)};
}

double bar_width(const Series& series) {
  if (series.bar_width > 0) return series.bar_width;
  double least = infinity;
  for (std::size_t i = 1; i < series.x.size(); ++i) {
    if (const double gap = std::abs(series.x[i] - series.x[i - 1]); gap > 0) {
      least = std::min(least, gap);
    }
  }
  return std::isfinite(least) ? least : 1;
}

std::vector<Ranges> fit_ranges(std::span<const Panel> panels) {
  struct Entry {
    const Axis* axis;
    Extent extent;
    Range* range;
  };
  std::vector<Ranges> ranges(panels.size());
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const Extents extents = extents_of(panels[i]);
    entries.push_back({&panels[i].x, extents.x, &ranges[i].x});
    entries.push_back({&panels[i].y, extents.y, &ranges[i].y});
    if (has_map(panels[i])) {
      entries.push_back({&panels[i].map->scale, extents.colour, &ranges[i].colour});
    }
  }
  for (const Entry& entry : entries) {
    Extent extent = entry.extent;
    for (const Entry& other : entries) {
      if (!entry.axis->link.empty() && other.axis->link == entry.axis->link &&
          other.axis->logarithmic == entry.axis->logarithmic) {
        extent.join(other.extent);
      }
    }
    *entry.range = fit(*entry.axis, extent);
  }
  return ranges;
}

void fix_ranges(Panel& panel, const Ranges& ranges) {
  const auto fix = [](Axis& axis, const Range& range) {
    axis.least = range.low;
    axis.greatest = range.high;
  };
  fix(panel.x, ranges.x);
  fix(panel.y, ranges.y);
  if (has_map(panel)) fix(panel.map->scale, ranges.colour);
}

}  // namespace pinnscope
