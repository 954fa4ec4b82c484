// Pieces that the studies' figures share.
#pragma once

#include "core/study/plan.h"

namespace pinnscope {

using Shape = Series::Shape;

// A caption or label as a paper sets it: 1.2e-09 becomes 1.2×10⁻⁹, and a final R^20 becomes R²⁰.
[[nodiscard]] std::string typeset(const std::string& text);

[[nodiscard]] Axis log_axis(std::string label);
// With a floor just under the square of the machine epsilon.
[[nodiscard]] Axis loss_axis(const Setup& setup, std::string label);

[[nodiscard]] Series series_of(Method method, Shape shape = Shape::line);
[[nodiscard]] Marker vertical(double position, std::string label, Style style = Style::reference());
[[nodiscard]] Marker horizontal(double position, std::string label,
                                Style style = Style::reference());

void add_point(Series& series, double x, double y);
void add_point(Series& series, double x, const Estimate& y);  // with its 95% interval
// The median, and the range that holds the middle 80%.
void add_spread(Series& series, double x, const std::vector<double>& values);

// The spread of the fields from `first_field` on, which a unit recorded at these steps.
[[nodiscard]] Series spread_over_steps(Method method, const Units& units, std::size_t cell,
                                       std::size_t first_field,
                                       std::span<const std::int64_t> steps);

// Every point of a panel's labelled series, as a table of detail.
[[nodiscard]] Table series_table(std::string name, std::string title, const Panel& panel);

struct NamedLimit {
  std::string key, label;
  Style style;
  double step_size = 0;
};

// GD's, and SGD's two.
[[nodiscard]] std::vector<NamedLimit> named_limits(const StepLimits& limits);

}  // namespace pinnscope
