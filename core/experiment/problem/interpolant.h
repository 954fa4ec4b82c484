// A function that is known from a table.
#pragma once

#include <vector>

#include "core/support/types.h"

namespace pinnscope {

// On a full grid it is linear along each axis, and constant past the ends. Among scattered samples
// it is the plane that fits the nearest ones, weighted so that it passes through each.
// Where those lie in a line, as on a grid with a row missing, more are taken until they span a
// plane.
class Interpolant {
 public:
  // `samples` has a column for each. Throws formula::Error.
  Interpolant(Matrix samples, Vector values);

  // The value, or with an axis the slope along it.
  [[nodiscard]] double at(const Vector& point, Index axis = -1) const;
  [[nodiscard]] bool is_grid() const { return !nodes_.empty(); }
  // Ascending along each axis of a grid; empty for scattered samples.
  [[nodiscard]] const std::vector<std::vector<double>>& nodes() const { return nodes_; }

 private:
  bool arrange_as_grid();
  [[nodiscard]] double on_grid(const Vector& point, Index axis) const;
  [[nodiscard]] double among_samples(const Vector& point, Index axis) const;

  bool spanning_ = false;  // whether all the samples together fix every slope
  Matrix samples_;
  Vector values_, low_, high_;
  std::vector<std::vector<double>> nodes_;  // of a grid, whose first axis varies fastest
};

}  // namespace pinnscope
