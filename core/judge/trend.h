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

// Whether later values lie below earlier ones far more often than by chance (Mann and Kendall's
// test, at three standard deviations). A burst cannot sway it as it does a fitted line.
[[nodiscard]] bool ranks_fall(std::span<const double> values);

}  // namespace pinnscope
