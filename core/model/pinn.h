// A network trained to satisfy a PDE.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/experiment/experiment.h"
#include "core/model/objective.h"

namespace pinnscope {

// Point sets are matrices with one row per point and one column per coordinate.
class Pinn : public Objective {
 public:
  [[nodiscard]] virtual std::span<const Interval> domain() const = 0;
  [[nodiscard]] virtual const Matrix& test_points() const = 0;
  // Of the first unknown.
  [[nodiscard]] virtual Vector values(const Vector& parameters, const Matrix& points) const = 0;
  [[nodiscard]] virtual Vector exact_values(const Matrix& points) const = 0;  // empty if unknown

  // Such as that f was manufactured.
  [[nodiscard]] virtual std::span<const std::string> notices() const = 0;
  // Such as that `exact` does not satisfy the equation.
  [[nodiscard]] virtual std::span<const std::string> warnings() const = 0;
};

// For an experiment that passed validate(). Throws InputError if a formula is not finite at one of
// the points.
[[nodiscard]] std::shared_ptr<const Pinn> make_pinn(const Experiment& experiment,
                                                    Precision precision);

// Evenly spaced nodes, ends included, with the last coordinate varying fastest.
[[nodiscard]] Matrix grid_points(std::span<const Interval> domain,
                                 std::span<const std::int64_t> nodes);

}  // namespace pinnscope
