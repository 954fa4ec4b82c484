// Formulas compiled to instructions over the rows of an array.
#pragma once

#include "core/formula/graph.h"

namespace pinnscope::formula {

struct Tape {
  std::vector<Instruction> instructions;
  std::vector<int> outputs;  // the row of each root, which may be an input's
  int rows = 0;
};

// The input in slot s is read from row s. The tape writes only to rows from `first_free_row` on.
[[nodiscard]] Tape compile(const Graph& graph, std::span<const Node> roots, int first_free_row);

}  // namespace pinnscope::formula
