#include "core/model/pinn_parts.h"

#include <fmt/format.h>

namespace pinnscope {
namespace {

using formula::Node;

[[noreturn]] void refuse(const Experiment& experiment, const std::string& key,
                         const std::string& message) {
  throw InputError(std::vector{experiment.origin.diagnose(key, message)});
}

void add_truth(const Experiment& experiment, PinnParts& parts) {
  const ProblemFormulas& formulas = parts.formulas;
  const DataTable& reference = experiment.problem.reference;
  const Index dimensions = std::ssize(formulas.domain);
  if (!formulas.exact && reference.rows() > 0) {
    const Eigen::Map<const Matrix> table(reference.values.data(), dimensions + 1,
                                         static_cast<Index>(reference.rows()));
    parts.test_points = table.topRows(dimensions).transpose();
    parts.truth = table.row(dimensions);
    return;
  }
  parts.test_points = make_test_points(formulas.domain, experiment.points);
  if (!formulas.exact) return;
  parts.truth = evaluate(formulas.graph, {&*formulas.exact, 1}, {parts.test_points});
  for (Index i = 0; i < parts.truth.size(); ++i) {
    if (std::isfinite(parts.truth[i])) continue;
    refuse(experiment, "problem.exact",
           "is not finite at " + describe_point(formulas.domain, parts.test_points, i));
  }
}

// The residual of the exact solution is held against the size of the formula's own parts, so that
// rounding in large terms that cancel is not taken for a mistake.
void check_exact(const Experiment& experiment, const Residual& residual, const PointSet& points,
                 PinnParts& parts) {
  ProblemFormulas& formulas = parts.formulas;
  formula::Graph& graph = formulas.graph;
  std::vector<Node> pieces{formulas.on_exact(residual.formula)};
  for (const int input : graph.inputs_of(residual.formula)) {
    if (input < slot::value) continue;
    const Node partial = graph.partial(residual.formula, input);
    pieces.push_back(formulas.on_exact(graph.multiply(partial, graph.input(input))));
  }
  const Matrix values = evaluate(graph, pieces, points).unaryExpr([](double value) {
    return std::isfinite(value) ? value : 0;
  });
  Vector misses = values.col(0).head(points.count());
  if (points.paired) misses -= values.col(0).tail(points.count());
  Index worst = 0;
  const double miss = misses.cwiseAbs().maxCoeff(&worst);
  if (miss <= 1e-5 * std::max(values.cwiseAbs().maxCoeff(), parts.truth.cwiseAbs().maxCoeff()))
    return;
  const std::string what =
      residual.faces.empty() ? "the equation" : "the condition " + residual.name;
  parts.warnings.push_back(
      experiment.origin
          .diagnose(
              "problem.exact",
              fmt::format(
                  "does not satisfy {}: the residual is {:.3g} at {}, so the relative error is "
                  "measured against the wrong function",
                  what, misses[worst], describe_point(formulas.domain, points.coordinates, worst)))
          .text());
}

void add_term(const Experiment& experiment, const Residual& residual, PinnParts& parts) {
  ProblemFormulas& formulas = parts.formulas;
  const PointSet points = points_of(residual, formulas, experiment.points);
  parts.terms.push_back({residual.name, residual.weight, points.count(), !residual.faces.empty()});
  parts.programs.push_back(compile_term(formulas.graph, residual.formula, points));
  if (const auto row = first_singular_point(parts.programs.back())) {
    refuse(experiment, residual.key,
           "is not finite at " + describe_point(formulas.domain, points.coordinates, *row));
  }
  if (formulas.exact) check_exact(experiment, residual, points, parts);
}

}  // namespace

PinnParts prepare_pinn(const Experiment& experiment) {
  PinnParts parts{read_formulas(experiment)};
  if (!parts.formulas.mistakes.empty()) throw InputError(parts.formulas.mistakes);
  add_truth(experiment, parts);
  for (const Residual& residual : parts.formulas.residuals) {
    try {
      add_term(experiment, residual, parts);
    } catch (const formula::Error& error) {
      refuse(experiment, residual.key, error.what());
    }
  }
  if (parts.formulas.manufactured) {
    parts.notices.emplace_back("f is not defined, so it is manufactured from the exact solution.");
  }
  return parts;
}

TermProgram value_program(const Matrix& points) {
  formula::Graph graph;
  return compile_term(graph, graph.input(slot::value), {points});
}

}  // namespace pinnscope
