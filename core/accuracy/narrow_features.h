// Finds what falls between a problem's points: a pulse, a point load or a thin layer.
#pragma once

#include "core/model/point_formulas.h"

namespace pinnscope {

// A formula of the coordinates alone at whose zeros another changes abruptly: the argument of a
// step, the exponent of a Gaussian, a denominator.
struct Switch {
  Node inner{};
  formula::Operation operation = formula::Operation::step;  // that is applied to it
};
[[nodiscard]] std::vector<Switch> switches_of(Algebra& algebra, const std::vector<Node>& formulas);

// Points with the share of their term's domain that each stands for.
struct WeightedPoints {
  PointSet points;
  Vector shares;
};

// One set for each place where a formula or a table of the term may change abruptly. It closes in
// on that place from some of the term's own `points`, so it finds a feature of any width.
[[nodiscard]] std::vector<WeightedPoints> points_on_features(CompiledProblem problem,
                                                             std::size_t term,
                                                             const PointSet& points);

}  // namespace pinnscope
