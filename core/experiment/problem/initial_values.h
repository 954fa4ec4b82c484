// Initial-value problems, which can be solved one stretch of their last coordinate after another.
#pragma once

#include "core/experiment/problem/compiled_problem.h"

namespace pinnscope {

// An unknown, or one of its derivatives in time.
struct Carried {
  FormulaSymbol symbol;
  std::string formula;
};

// What one time has to tell the next: each unknown's derivatives below the order of the equations.
// Empty unless the conditions in time all lie at the start, and there are enough of them.
[[nodiscard]] std::vector<Carried> carried_formulas(const CompiledProblem& problem);

// Whether some of the term's points lie at the start, and whether all do.
[[nodiscard]] bool touches_start(const CompiledProblem& problem, const TermFormulas& term);
[[nodiscard]] bool lies_at_start(const CompiledProblem& problem, const TermFormulas& term);

}  // namespace pinnscope
