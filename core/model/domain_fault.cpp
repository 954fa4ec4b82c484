// Finds the function that a network's values have taken out of its domain, as in sqrt(u) at u < 0.
#include "core/model/fields.h"

#include <fmt/format.h>

#include <cmath>

#include "core/support/number_text.h"

namespace pinnscope {
namespace {

using formula::Operation;

struct Fault {
  std::string what, cure;
};

// Nothing if the operation is within its domain, also where it only overflows.
std::optional<Fault> fault_of(Operation operation, double a, double b) {
  const std::string first = number_text(a, 3);
  if (operation == Operation::sqrt && a <= 0)
    return Fault{a < 0 ? "takes sqrt of " + first : "takes sqrt of 0, where it has no slope",
                 "sqrt(abs(…) + 1e-12)"};
  if (operation == Operation::log && a <= 0)
    return Fault{"takes log of " + first, "log(abs(…) + 1e-12)"};
  if (operation == Operation::power && (a < 0 ? b != std::trunc(b) : a == 0 && b < 1))
    return Fault{fmt::format("raises {} to a fractional or negative power", first),
                 "(abs(…) + 1e-12)^p"};
  if (operation == Operation::divide && b == 0)
    return Fault{"divides by 0", "a divisor that cannot vanish"};
  if ((operation == Operation::asin || operation == Operation::acos) && std::abs(a) >= 1)
    return Fault{"takes asin or acos of " + first, "an argument that stays between −1 and 1"};
  return {};
}

}  // namespace

std::optional<Warning> Fields::domain_fault(const Vector& parameters) const {
  CompiledProblem problem = parts().problem;
  for (std::size_t term = 0; term < problem.terms.size(); ++term) {
    PointSet points = points_of(term);
    points.periodic = false;
    for (const Residual& residual : problem.terms[term].residuals) {
      for (const Node node : problem.algebra.reachable({&residual.formula, 1})) {
        const auto [operation, a, b, value, slot] = problem.algebra[node];
        const bool partial = fault_of(operation, -2, 0.5) || fault_of(operation, 1, 0);
        if (!partial || !problem.algebra.is_trained(node)) continue;
        const FormulaSymbol culprit = problem.algebra.trained_in({&node, 1}).back();
        const int unknown = culprit.kind == FormulaSymbol::Kind::unknown ? culprit.index : 0;
        const Matrix values =
            run(parameters, compile_term(problem, {a, b, problem.unknown(unknown)}), points);
        for (Index row = 0; row < values.rows(); ++row) {
          const std::optional<Fault> fault = fault_of(operation, values(row, 0), values(row, 1));
          if (!fault) continue;
          const std::string message = fmt::format(
              "{0} at {1}, where the network has {2} = {3}. The formula has no value or no slope "
              "there: write {4}, or start from weights that keep {2} in range",
              fault->what, describe_point(problem.domain, points.coordinates, row),
              unknowns()[static_cast<std::size_t>(unknown)], number_text(values(row, 2), 3),
              fault->cure);
          return Warning{"not-finite",
                         parts().experiment.origin.diagnose(residual.key, message).text()};
        }
      }
    }
  }
  return {};
}

}  // namespace pinnscope
