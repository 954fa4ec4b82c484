#include "core/lab/drawing/swings.h"

#include <algorithm>
#include <cmath>

namespace pinnscope::drawing {

std::optional<Series> with_swings_as_bands(const Series& series, const Area& area, double spacing) {
  constexpr std::size_t fewest_turns = 6;
  const std::vector<double>&x = series.x, &y = series.y;
  const std::size_t count = std::min(x.size(), y.size());
  const auto turns = [&](std::size_t at) {
    return at + 1 < count && (y[at] - y[at - 1]) * (y[at + 1] - y[at]) < 0 &&
           area.x_of(x[at + 1]) - area.x_of(x[at - 1]) < 2 * spacing;
  };

  std::optional<Series> banded;
  for (std::size_t first = 1; series.shape == Series::Shape::line && first < count; ++first) {
    std::size_t end = first;
    while (turns(end)) ++end;
    if (end - first >= fewest_turns) {
      if (!banded) {
        banded = series;
        if (series.low.size() != y.size() || series.high.size() != y.size())
          banded->low = banded->high = y;
      }
      // The newest point too, or the line's tip would flap.
      for (std::size_t at = first; at < (end + 1 == count ? count : end); ++at) {
        const double other = at + 1 < count ? (y[at - 1] + y[at + 1]) / 2 : y[at - 1];
        banded->y[at] = (y[at] + other) / 2;
        banded->low[at] = std::min({banded->low[at], y[at], other});
        banded->high[at] = std::max({banded->high[at], y[at], other});
      }
    }
    first = end;
  }
  return banded;
}

}  // namespace pinnscope::drawing
