// Where a problem's own formulas and tables change too abruptly for evenly spread points.
#pragma once

#include "core/experiment/problem/compiled_problem.h"

namespace pinnscope {

// A change across one coordinate.
struct Slab {
  int axis = 0;
  double place = 0;
  double width = 0;  // 0 for a jump or a kink
};

// A peak that is narrow along several coordinates. The other widths are infinite.
struct Spot {
  Vector centre, widths;
};

struct Abrupt {
  std::vector<Slab> slabs;
  std::vector<Spot> spots;
  // Formulas of the coordinates of space, at whose zeros something jumps, or changes steeply.
  std::vector<Node> jumps, fronts;
};

[[nodiscard]] Abrupt abrupt_in(CompiledProblem& problem, const std::vector<Node>& formulas);

// The layers that a small coefficient of the highest derivative makes at the faces.
[[nodiscard]] std::vector<Slab> boundary_layers(CompiledProblem& problem);

// The times, ascending, at which a window has to end.
[[nodiscard]] std::vector<double> breaks_in_time(CompiledProblem& problem);

}  // namespace pinnscope
