#include "core/model/pinn_parts.h"

#include <fmt/format.h>

#include "core/model/posing.h"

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

void add_term(const Experiment& experiment, const Residual& residual, PinnParts& parts) {
  ProblemFormulas& formulas = parts.formulas;
  const PointSet points = points_of(residual, formulas, experiment.points);
  parts.terms.push_back({residual.name, residual.weight, points.count(), !residual.faces.empty()});
  parts.programs.push_back(compile_term(formulas.graph, residual.formula, points));
  if (const auto row = first_singular_point(parts.programs.back())) {
    refuse(experiment, residual.key,
           "is not finite at " + describe_point(formulas.domain, points.coordinates, *row));
  }
}

}  // namespace

PinnParts prepare_pinn(const Experiment& experiment) {
  PinnParts parts{.formulas = read_formulas(experiment),
                  .placement = experiment.points,
                  .origin = experiment.origin};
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
  if (experiment.points.layout == Layout::sobol && experiment.points.seed != 0) {
    parts.notices.emplace_back(
        "Sobol points take no seed, so points.seed does not change the training points; "
        "layout = \"random\" does.");
  }
  parts.warnings = check_posing(experiment, parts);
  return parts;
}

TermProgram value_program(const Matrix& points) {
  formula::Graph graph;
  return compile_term(graph, graph.input(slot::value), {points});
}

}  // namespace pinnscope
