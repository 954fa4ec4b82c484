// All of a PINN that does not depend on its precision.
#pragma once

#include "core/model/term_program.h"

namespace pinnscope {

struct PinnParts {
  ProblemFormulas formulas;
  std::vector<Term> terms;
  std::vector<TermProgram> programs;
  Matrix test_points;
  Vector truth;
  std::vector<std::string> notices;
  std::vector<Warning> warnings;
  Points placement;
  Origin origin;
};

// Throws InputError.
[[nodiscard]] PinnParts prepare_pinn(const Experiment& experiment);

// A term whose residual is u itself.
[[nodiscard]] TermProgram value_program(const Matrix& points);

}  // namespace pinnscope
