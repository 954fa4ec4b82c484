// Where a step size lies on the slider.
#pragma once

#include <optional>
#include <vector>

namespace pinnscope {

// Logarithmic, with a lens over the limits: however close they are, each gap between two of them is
// wide enough to drag into.
class StepScale {
 public:
  // It reaches whole decades beyond the limits and `others`, which together hold at least one
  // value.
  StepScale(std::vector<double> limits, const std::vector<double>& others);

  [[nodiscard]] double position(double step_size) const;  // from 0 to 1
  [[nodiscard]] double step_size(double position) const;

  // The positions between which it is stretched, if it has any limit.
  [[nodiscard]] std::optional<std::pair<double, double>> lens() const;

 private:
  std::vector<double> logarithms_, positions_;  // the knots, both ascending
};

}  // namespace pinnscope
