#include "core/experiment/problem/initial_values.h"

#include <algorithm>

namespace pinnscope {

bool touches_start(const CompiledProblem& problem, const TermFormulas& term) {
  if (term.place.kind == Placing::Kind::listed)
    return (term.place.coordinates.rightCols(1).array() == problem.domain.back().low).all();
  return std::ranges::any_of(term.place.parts, [&](const BoundaryPart& part) {
    return part.axis == problem.axes() - 1 && !part.upper;
  });
}

bool lies_at_start(const CompiledProblem& problem, const TermFormulas& term) {
  return touches_start(problem, term) && term.place.parts.size() <= 1;
}

std::vector<Carried> carried_formulas(const CompiledProblem& problem) {
  const int time = problem.axes() - 1;
  // An ordinary equation marches whatever its coordinate is called.
  if ((problem.space_axes > time && (time > 0 || problem.region)) ||
      problem.coefficient_units.size() > 0)
    return {};
  std::size_t given = 0;
  for (const TermFormulas& term : std::span(problem.terms).subspan(1)) {
    const bool at_end = std::ranges::any_of(term.place.parts, [&](const BoundaryPart& part) {
      return part.axis == time && (part.upper || term.place.periodic);
    });
    const bool at_start = touches_start(problem, term);
    if (at_end || term.is_data() || (term.place.kind == Placing::Kind::listed && !at_start))
      return {};
    if (at_start && term.weight > 0) given += term.residuals.size();
  }
  std::map<int, std::ptrdiff_t> orders;
  for (const FormulaSymbol& symbol : problem.algebra.trained_in(problem.terms[0].formulas()))
    orders[symbol.index] = std::max(orders[symbol.index], std::ranges::count(symbol.axes, time));
  std::vector<Carried> carried;
  for (const auto& [unknown, order] : orders) {
    Carried next{{FormulaSymbol::Kind::unknown, unknown},
                 problem.unknowns[static_cast<std::size_t>(unknown)]};
    while (std::ssize(next.symbol.axes) < order) {
      carried.push_back(next);
      if (next.symbol.axes.empty()) next.formula += '_';
      next.formula += problem.domain.back().name;
      next.symbol.axes.push_back(time);
    }
  }
  if (given < carried.size()) carried.clear();
  return carried;
}

}  // namespace pinnscope
