// What a transform or data already holds on the boundary, so that no condition is needed for it.
#pragma once

#include "core/model/point_formulas.h"

namespace pinnscope {

// How many of an unknown's value and derivatives across a face, below `order`, its transform fixes.
[[nodiscard]] std::size_t fixed_by_transform(CompiledProblem& problem, int unknown,
                                             const BoundaryPart& face, std::size_t order);

// How many conditions along an axis the measurements of an unknown can stand for, up to `order`.
[[nodiscard]] std::size_t replaced_by_data(CompiledProblem& problem, int unknown, int axis,
                                           std::size_t order);

// Takes each default condition off the parts where it is needless.
void drop_needless_defaults(CompiledProblem& problem);

}  // namespace pinnscope
