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

// Runs a tape on one number a row, for the few formulas that are asked about single points.
void run_scalar(const Tape& tape, std::span<double> rows);

}  // namespace pinnscope::formula
