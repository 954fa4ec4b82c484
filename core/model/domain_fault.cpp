#include "core/model/domain_fault.h"

#include <fmt/format.h>

#include <cmath>

#include "core/support/number_text.h"

namespace pinnscope {
namespace {

using formula::Node;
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

std::optional<Warning> find_domain_fault(const PinnParts& parts,
                                         const std::function<Vector(TermProgram)>& values_of) {
  formula::Graph graph = parts.formulas.graph;
  for (const Residual& residual : parts.formulas.residuals) {
    std::vector<Node> suspects;
    for (const Node node : graph.reachable({&residual.formula, 1})) {
      const Operation operation = graph[node].operation;
      const bool partial = fault_of(operation, -2, 0.5) || fault_of(operation, 1, 0);
      if (partial && graph.inputs_of(node).back() >= slot::value) suspects.push_back(node);
    }
    if (suspects.empty()) continue;
    PointSet points = points_of(residual, parts.formulas, parts.placement);
    points.paired = false;
    const auto evaluated = [&](Node node) -> Vector {
      const std::vector<int> inputs = graph.inputs_of(node);
      if (inputs.empty() || inputs.back() < slot::value) return evaluate(graph, {&node, 1}, points);
      return values_of(compile_term(graph, node, points));
    };
    for (const Node node : suspects) {
      const formula::Graph::Entry entry = graph[node];
      const Vector a = evaluated(entry.a), b = evaluated(entry.b);
      for (Index row = 0; row < a.size(); ++row) {
        const std::optional<Fault> fault = fault_of(entry.operation, a[row], b[row]);
        if (!fault) continue;
        const std::string message = fmt::format(
            "{} at {}, where the network has u = {}. The formula has no value or no slope "
            "there: write {}, or start from weights that keep u in range",
            fault->what, describe_point(parts.formulas.domain, points.coordinates, row),
            number_text(evaluated(graph.input(slot::value))[row], 3), fault->cure);
        return Warning{"not-finite", parts.origin.diagnose(residual.key, message).text()};
      }
    }
  }
  return {};
}

}  // namespace pinnscope
