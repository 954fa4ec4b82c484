// All of a PINN that does not depend on its precision.
#pragma once

#include "core/model/term_program.h"

namespace pinnscope {

class Fields;

// One window of a solution that was marched. The trained one has neither model nor weights here.
struct Piece {
  double from = 0, until = 0;
  std::shared_ptr<const Fields> fields{};
  Vector parameters{};
};

struct PinnParts {
  Experiment experiment;
  CompiledProblem problem;  // with any scaling in its transforms and its residuals' weights
  std::vector<std::shared_ptr<const TermProgram>> programs;  // by term
  std::vector<PointSet> points;                              // likewise

  Matrix test_points;
  std::vector<int> solved;  // the unknowns whose truth is known, or else all
  Vector truth;             // theirs, one after another
  bool from_reference = false;
  std::shared_ptr<const TermProgram> solution, first_unknown;

  std::vector<Warning> warnings;

  std::vector<Interval> whole_domain;  // of which problem.domain may be one window
  std::vector<Piece> pieces;
  Matrix settled;               // the solved unknowns at the test points, from the other windows
  std::vector<Index> own_rows;  // the test points in the trained window
};

// Throws InputError.
[[nodiscard]] std::shared_ptr<const PinnParts> prepare_pinn(const Experiment& experiment);

// Of a periodic pair, both go.
[[nodiscard]] PointSet without_rows(const PointSet& points, std::span<const Index> rows);

}  // namespace pinnscope
