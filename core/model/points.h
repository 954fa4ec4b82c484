// Where the residuals and the error are evaluated.
#pragma once

#include "core/model/point_formulas.h"
#include "core/numerics/random.h"

namespace pinnscope {

// A term's points, which may be none. Random ones are those of `step` in the stream.
[[nodiscard]] PointSet place_points(const CompiledProblem& problem, const Placing& place,
                                    const Points& points, const RandomStream& random,
                                    std::int64_t step = 0);

// So many Sobol points inside the region.
[[nodiscard]] PointSet scattered_points(const CompiledProblem& problem, std::int64_t count);

// Some `count` points spread over one part of the boundary; none if it bounds the region nowhere.
[[nodiscard]] PointSet points_on(const CompiledProblem& problem, const BoundaryPart& part,
                                 std::int64_t count);

[[nodiscard]] Matrix make_test_points(const CompiledProblem& problem, const Points& points);

// Evenly spaced nodes, ends included, with the last coordinate varying fastest.
[[nodiscard]] Matrix grid_points(std::span<const Interval> domain,
                                 std::span<const std::int64_t> nodes);

}  // namespace pinnscope
