// Quantiles of a sample.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace pinnscope {

// Linear between the sorted values, which may be infinite. Leaves out NaN, and is NaN for no
// values.
[[nodiscard]] inline double quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const double below = values[static_cast<std::size_t>(std::floor(place))];
  const double above = values[static_cast<std::size_t>(std::ceil(place))];
  if (below == above || std::isinf(below)) return below;
  return below + (place - std::floor(place)) * (above - below);
}

[[nodiscard]] inline double median(std::vector<double> values) {
  return quantile(std::move(values), 0.5);
}

}  // namespace pinnscope
