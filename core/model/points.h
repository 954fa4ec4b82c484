// Where the residuals and the error are evaluated.
#pragma once

#include "core/formula/tape.h"
#include "core/model/problem_formulas.h"

namespace pinnscope {

struct PointSet {
  Matrix coordinates;   // a row per point
  Matrix normals;       // likewise, or empty
  bool paired = false;  // row i goes with row i + count()

  [[nodiscard]] Index count() const { return coordinates.rows() / (paired ? 2 : 1); }
};

// The nodes per coordinate of a grid layout.
[[nodiscard]] std::vector<std::int64_t> grid_nodes(const Points& points, std::size_t dimensions);
// The same for the test points; empty if they are no grid.
[[nodiscard]] std::vector<std::int64_t> test_nodes(const Points& points, std::size_t dimensions);

[[nodiscard]] PointSet points_of(const Residual& residual, const ProblemFormulas& problem,
                                 const Points& points);
[[nodiscard]] Matrix make_test_points(std::span<const Interval> domain, const Points& points);

// A column for each formula, which may use only the coordinates and the normals.
[[nodiscard]] Matrix evaluate(const formula::Graph& graph, std::span<const formula::Node> formulas,
                              const PointSet& points);

// "x = 0, y = 0.5"
[[nodiscard]] std::string describe_point(std::span<const Interval> domain, const Matrix& points,
                                         Index row);

}  // namespace pinnscope
