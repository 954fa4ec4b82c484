#include "core/accuracy/freedom.h"

#include <fmt/format.h>

#include <numeric>

#include "core/model/points.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

// The highest derivative of each unknown along an axis, summed; along any of space for −1.
std::size_t order_along(const CompiledProblem& problem, int axis) {
  std::vector<std::size_t> orders(problem.unknowns.size());
  for (const FormulaSymbol& symbol : problem.algebra.trained_in(problem.terms[0].formulas())) {
    if (symbol.kind != FormulaSymbol::Kind::unknown) continue;
    const auto count = std::ranges::count_if(
        symbol.axes, [&](int each) { return axis < 0 ? each < problem.space_axes : each == axis; });
    std::size_t& order = orders[static_cast<std::size_t>(symbol.index)];
    order = std::max(order, static_cast<std::size_t>(count));
  }
  return std::reduce(orders.begin(), orders.end());
}

// Periodic conditions are listed on the lower face alone.
std::size_t conditions_on(const CompiledProblem& problem, const BoundaryPart& part) {
  std::size_t count = 0;
  for (const TermFormulas& term : problem.terms) {
    if (term.weight > 0 && std::ranges::count(term.place.parts, part.name, &BoundaryPart::name) > 0)
      count += term.residuals.size();
  }
  return count;
}

bool is_periodic_along(const CompiledProblem& problem, int axis) {
  return std::ranges::any_of(problem.terms, [&](const TermFormulas& term) {
    return term.place.periodic &&
           std::ranges::count(term.place.parts, axis, &BoundaryPart::axis) > 0;
  });
}

std::string too_few_equations(const CompiledProblem& problem) {
  const std::size_t equations = problem.terms[0].residuals.size();
  if (equations >= problem.unknowns.size()) return "";
  return fmt::format(
      "There are fewer equations than unknowns: {} for {}. Add an equation, or define the name "
      "that is not meant as an unknown.",
      equations, listed(problem.unknowns));
}

std::string loose_coefficients(const Fields& fields, const ErrorEstimate& estimate) {
  const bool measured = !fields.parts().experiment.problem.data.empty();
  double most = 0;
  for (const ErrorEstimate::Part& part : estimate.coefficients) most = std::max(most, part.freedom);
  if (most < (measured ? 0.3 : 0.01)) return "";
  std::vector<std::string> names;
  for (const ErrorEstimate::Part& part : estimate.coefficients) {
    if (part.freedom > 0.05 * most) names.push_back(part.name);
  }
  if (!measured) {
    return fmt::format(
        "Nothing fixes {}, since there are no data to infer it from. Add a [[problem.data]] block, "
        "or give the value under problem.define.",
        listed(names, "or"));
  }
  return fmt::format(
      "The data do not fix {}. Measure something that depends on {}, or give a value under "
      "problem.define.",
      names.size() == 1 ? names[0] : listed(names) + " apart from each other",
      names.size() == 1 ? "it" : "them differently");
}

std::string bare_boundary(const CompiledProblem& problem, bool faces_may_be_held) {
  std::vector<std::string> bare;
  for (const BoundaryPart& part : problem.parts()) {
    const bool exempt = part.is_face() && (faces_may_be_held || part.axis >= problem.space_axes ||
                                           is_periodic_along(problem, part.axis));
    if (!exempt && (part.is_face() || problem.region) && order_along(problem, part.axis) >= 2 &&
        conditions_on(problem, part) == 0 && points_on(problem, part, 1).count() > 0)
      bare.push_back(part.name);
  }
  if (bare.empty()) return "";
  return fmt::format(
      "There is no condition on {}, and none is assumed. Add a boundary block there; an insulated "
      "wall is {}_n = 0.",
      listed(bare, "or"), problem.unknowns[0]);
}

// The count is sure only in time, on a line, or for a single unknown.
std::string too_few_conditions(const CompiledProblem& problem) {
  const std::vector<BoundaryPart> parts = problem.parts();
  for (int axis = 0; axis < problem.axes(); ++axis) {
    const bool in_space = axis < problem.space_axes;
    if (in_space && (problem.region || (problem.space_axes > 1 && problem.unknowns.size() > 1)))
      continue;
    const auto face = 2 * static_cast<std::size_t>(axis);
    std::size_t given =
        conditions_on(problem, parts[face]) + conditions_on(problem, parts[face + 1]);
    for (const TermFormulas& term : problem.terms) {
      if (problem.axes() == 1)
        given += term.residuals.size() * static_cast<std::size_t>(term.place.coordinates.rows());
    }
    const std::size_t needed = order_along(problem, axis);
    if (given >= needed) continue;
    const std::string& name = problem.domain[static_cast<std::size_t>(axis)].name;
    return fmt::format(
        "The problem is of order {} in {}, so it needs {} along {}, but has {}. Add {} on {}.",
        needed, name, counted(needed, "condition"), name, given, needed - given,
        in_space ? fmt::format("{0}_min or {0}_max", name) : "t_min");
  }
  return "";
}

}  // namespace

std::string missing_constraint(const Fields& fields, const ErrorEstimate& estimate, bool found) {
  const CompiledProblem& problem = fields.parts().problem;
  const bool built_in = std::ranges::count(problem.transformed, true) > 0 ||
                        !fields.parts().experiment.network.features.empty();
  if (!found) {
    // A small correction network may miss these two, which need no proof.
    if (built_in || !fields.parts().experiment.problem.data.empty()) return "";
    const std::string cause = too_few_equations(problem);
    return cause.empty() ? bare_boundary(problem, true) : cause;
  }
  for (const std::string& cause :
       {too_few_equations(problem), loose_coefficients(fields, estimate),
        bare_boundary(problem, built_in), built_in ? "" : too_few_conditions(problem)}) {
    if (!cause.empty()) return cause;
  }
  return "";
}

}  // namespace pinnscope
