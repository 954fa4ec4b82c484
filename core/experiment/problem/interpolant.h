// A function that is known from a table.
#pragma once

#include <vector>

#include "core/support/types.h"

namespace pinnscope {

// On a full grid it is linear along each axis, and constant past the ends. Among scattered samples
// it is the plane that fits the nearest ones, weighted so that it passes through each.
class Interpolant {
 public:
  // `samples` has a column for each. Throws formula::Error.
  Interpolant(Matrix samples, Vector values);

  // The value, or with an axis the slope along it.
  [[nodiscard]] double at(const Vector& point, Index axis = -1) const;
  [[nodiscard]] const Vector& low() const { return low_; }
  [[nodiscard]] const Vector& high() const { return high_; }

 private:
  bool arrange_as_grid();
  [[nodiscard]] double on_grid(const Vector& point, Index axis) const;
  [[nodiscard]] double among_samples(const Vector& point, Index axis) const;

  Matrix samples_;
  Vector values_, low_, high_;
  std::vector<std::vector<double>> nodes_;  // of a grid, whose first axis varies fastest
};

}  // namespace pinnscope
