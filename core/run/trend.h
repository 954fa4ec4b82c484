// What a series of losses does: whether it goes somewhere, and whether it swings.
#pragma once

#include <span>

namespace pinnscope {

// The straight line through the logarithms of positive values.
struct Trend {
  // With `exact` values, a series that never turns is certain, however much it bends.
  Trend(std::span<const double> values, bool exact);

  [[nodiscard]] bool falls_by(double least) const { return change < -least && change < -4 * error; }
  [[nodiscard]] bool rises_by(double least) const { return change > least && change > 4 * error; }

  double change = 0;  // over the whole series
  double error = 0;   // its standard error
};

// Whether the values go both up and down by more than `tolerance`, again and again.
[[nodiscard]] bool swings(std::span<const double> values, double tolerance);

}  // namespace pinnscope
