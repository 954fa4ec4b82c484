#include "core/judge/trend.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/support/types.h"

namespace pinnscope {

Trend::Trend(std::span<const double> values, bool exact) {
  const auto count = static_cast<double>(values.size());
  if (count < 4) {
    error = std::numeric_limits<double>::infinity();
    return;
  }
  Vector logs = Eigen::Map<const Vector>(values.data(), std::ssize(values)).array().log();
  logs.array() -= logs.mean();
  const Vector places = Vector::LinSpaced(logs.size(), -0.5, 0.5);
  change = places.dot(logs) / places.squaredNorm();
  if (exact && (std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater{})))
    return;
  error = (logs - change * places).norm() / (std::sqrt(count - 2) * places.norm());
}

bool swings(std::span<const double> values, double tolerance) {
  int turns = 0;
  double heading = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double move = values[i] - values[i - 1];
    if (std::abs(move) <= tolerance) continue;
    if (heading != 0 && (move > 0) != (heading > 0)) ++turns;
    heading = move;
  }
  return turns >= 2;
}

bool ranks_fall(std::span<const double> values) {
  double falls = 0;
  for (std::size_t later = 0; later < values.size(); ++later) {
    for (const double earlier : values.first(later))
      falls += (values[later] < earlier ? 1 : 0) - (values[later] > earlier ? 1 : 0);
  }
  const auto count = static_cast<double>(values.size());
  return falls > 3 * std::sqrt(count * (count - 1) * (2 * count + 5) / 18);
}

}  // namespace pinnscope
