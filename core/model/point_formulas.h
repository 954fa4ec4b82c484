// Evaluates formulas at a set of points.
#pragma once

#include "core/experiment/problem/compiled_problem.h"

namespace pinnscope {

struct PointSet {
  Matrix coordinates;     // a row per point
  Matrix normals;         // likewise, or empty
  Matrix columns;         // likewise: of the table that they came from
  bool periodic = false;  // row i is tied to row i + count()

  [[nodiscard]] Index count() const { return coordinates.rows() / (periodic ? 2 : 1); }
  // Those with these indices below count(), each with its partner.
  [[nodiscard]] PointSet subset(std::vector<Index> kept) const;
  // At most so many, taken evenly.
  [[nodiscard]] PointSet thinned(Index most) const;
  void append(const PointSet& more);
};

class PointFormulas {
 public:
  PointFormulas() = default;
  PointFormulas(const CompiledProblem& problem, std::span<const Node> formulas);

  // A column for each formula. `trained` gives the values of a symbol that depends on θ.
  [[nodiscard]] Matrix at(const PointSet& points,
                          const std::function<Vector(const FormulaSymbol&)>& trained = {}) const;

 private:
  [[nodiscard]] Vector field_at(const FormulaSymbol& symbol, const Matrix& coordinates) const;

  formula::Tape tape_;
  std::vector<std::pair<int, FormulaSymbol>> inputs_;  // with their rows
  std::vector<std::shared_ptr<const Interpolant>> fields_;
  std::vector<Axes> field_axes_;
};

[[nodiscard]] inline Matrix evaluate(const CompiledProblem& problem, std::span<const Node> formulas,
                                     const PointSet& points) {
  return PointFormulas(problem, formulas).at(points);
}
[[nodiscard]] inline Vector evaluate(const CompiledProblem& problem, Node formula,
                                     const PointSet& points) {
  return evaluate(problem, {&formula, 1}, points);
}

// The indices at which `holds` is true.
template <class Test>
[[nodiscard]] std::vector<Index> indices_where(Index count, const Test& holds) {
  std::vector<Index> found;
  for (Index i = 0; i < count; ++i) {
    if (holds(i)) found.push_back(i);
  }
  return found;
}

// "x = 0, y = 0.5"
[[nodiscard]] std::string describe_point(std::span<const Interval> domain, const Matrix& points,
                                         Index row);

}  // namespace pinnscope
