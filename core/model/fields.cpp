#include "core/model/fields.h"

#include <numeric>

#include "core/experiment/layout.h"
#include "core/model/points.h"
#include "core/model/region.h"

namespace pinnscope {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

template <class Action>
auto about_formula(const std::string& text, const Action& action) {
  try {
    return action();
  } catch (const formula::Error& error) {
    throw InputError(std::vector{Diagnostic{.key = toml_text(text),
                                            .message = error.what(),
                                            .column = error.column,
                                            .code = error.code}});
  }
}

PointSet without_singular(const TermProgram& program, const PointSet& points) {
  return without_rows(points, singular_rows(program, program.columns.at(points)));
}

}  // namespace

std::shared_ptr<const TermProgram> Fields::program_of(std::span<const std::string> formulas) const {
  if (formulas.size() == 1 && formulas[0] == unknowns()[0]) return parts().first_unknown;
  CompiledProblem problem = parts().problem;
  std::vector<Node> nodes;
  for (const std::string& text : formulas)
    nodes.push_back(
        about_formula(text, [&] { return compile_formula(text, parts().experiment, problem); }));
  return about_formula(formulas[0], [&] { return compile_term(problem, nodes); });
}

Vector Fields::exact_of(const std::string& formula, const Matrix& points) const {
  CompiledProblem problem = parts().problem;
  const Node node =
      about_formula(formula, [&] { return compile_formula(formula, parts().experiment, problem); });
  for (const FormulaSymbol& symbol : problem.algebra.trained_in({&node, 1})) {
    if (symbol.kind != FormulaSymbol::Kind::unknown ||
        !problem.exact[static_cast<std::size_t>(symbol.index)])
      return {};
  }
  return evaluate(problem, about_formula(formula, [&] { return problem.on_exact(node); }),
                  {points});
}

Vector Fields::truth_of(const std::string& formula) const {
  if (!parts().from_reference) return exact_of(formula, test_points());
  CompiledProblem problem = parts().problem;
  const Node node =
      about_formula(formula, [&] { return compile_formula(formula, parts().experiment, problem); });
  const std::vector<int>& known = parts().solved;
  for (const FormulaSymbol& symbol : problem.algebra.trained_in({&node, 1})) {
    if (symbol.kind != FormulaSymbol::Kind::unknown || !symbol.axes.empty() ||
        std::ranges::count(known, symbol.index) == 0)
      return {};
  }
  const Index length = test_points().rows();
  return PointFormulas(problem, {&node, 1})
      .at({test_points()}, [&](const FormulaSymbol& symbol) -> Vector {
        return truth().segment(length * (std::ranges::find(known, symbol.index) - known.begin()),
                               length);
      });
}

Vector Fields::equation_residual(const Vector& parameters, const Matrix& points) const {
  return run(parameters, parts().programs[0], {points}).rowwise().norm();
}

void Fields::mask(const Matrix& points, Eigen::Ref<Matrix> values) const {
  if (!parts().problem.region) return;
  const std::vector<Index> inside = Region(parts().problem).rows_inside(points);
  const Matrix kept = values(inside, Eigen::indexing::all);
  values.setConstant(undefined);
  values(inside, Eigen::indexing::all) = kept;
}

std::vector<std::string> Fields::solution_names() const {
  std::vector<std::string> names;
  for (const int unknown : parts().solved)
    names.push_back(unknowns()[static_cast<std::size_t>(unknown)]);
  return names;
}

std::vector<std::string> Fields::residual_names(std::size_t term) const {
  std::vector<std::string> names;
  for (const Residual& residual : parts().problem.terms[term].residuals)
    names.push_back(residual.name);
  return names;
}

NamedValues Fields::inferred(const Vector& parameters) const {
  const Vector& units = parts().problem.coefficient_units;
  const Vector values = parameters.tail(units.size()).cwiseProduct(units);
  NamedValues named;
  for (const auto& [name, guess] : parts().experiment.problem.infer)
    named.emplace_back(name, values[std::ssize(named)]);
  return named;
}

std::vector<BlockShape> Fields::blocks() const {
  std::vector<BlockShape> shapes;
  for (const Layer& layer : layers_of(parts().experiment)) {
    shapes.push_back({layer.units, layer.inputs, true});
    if (layer.biased) shapes.push_back({1, layer.units});
  }
  shapes.resize(shapes.size() + parts().experiment.problem.infer.size());
  return shapes;
}

// With output biases, doing nothing is the best constants: an offset in an unknown is no work.
double Fields::loss_scale() const {
  const Experiment& experiment = parts().experiment;
  Vector idle = Vector::Zero(parameter_count());
  idle.tail(std::ssize(experiment.problem.infer)) = coefficient_start(experiment.problem);
  const double guessed = idle.isZero(0) ? 0 : loss(idle);
  const double plain = std::isnormal(guessed) ? guessed : Objective::loss_scale();
  const Layer output = layers_of(experiment).back();
  const double rounding = single_precision() ? std::numeric_limits<float>::epsilon()
                                             : std::numeric_limits<double>::epsilon();
  double least = plain;
  for (int round = 0; round < 3 && output.biased; ++round) {
    for (Index unit = 0; unit < output.units; ++unit) {
      const Vector bias = Vector::Unit(idle.size(), output.bias(unit));
      double slope = 0, curvature = 0;
      for (std::size_t i = 0; const Term& term : terms()) {
        const Vector slopes = residual_slopes(idle, i, bias);
        const double scale = term.weight / static_cast<double>(term.points);
        slope += scale * slopes.dot(residuals(idle, i++));
        curvature += scale * slopes.squaredNorm();
      }
      if (curvature > 0) idle -= slope / curvature * bias;
    }
    const double there = loss(idle);
    if (!(there < 0.999 * least)) break;
    // A constant that solves the problem gives no scale.
    if (there < 1e6 * rounding * rounding * plain) return plain;
    least = there;
  }
  return least;
}

std::shared_ptr<const Objective> Fields::resampled(const RandomStream& random, std::int64_t step,
                                                   const Vector& parameters) const {
  const CompiledProblem& problem = parts().problem;
  const bool adaptive = parts().experiment.points.adaptive;
  const Index count = parts().points[0].count();
  const Points wanted{.layout = Layout::random, .interior = adaptive ? 10 * count : count};
  PointSet points = without_singular(
      *parts().programs[0], place_points(problem, problem.terms[0].place, wanted, random, step));
  if (points.count() == 0) return with_points({});
  if (adaptive) {
    // The candidates are in random order, so even steps along their summed density draw from it.
    const Eigen::ArrayXd sizes = equation_residual(parameters, points.coordinates);
    Vector sums = Vector::Ones(sizes.size());
    if (std::isnormal(sizes.mean())) sums.array() += sizes / sizes.mean();
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    std::vector<Index> drawn;
    for (Index i = 0; i < count; ++i) {
      const double level =
          (static_cast<double>(i) + 0.5) / static_cast<double>(count) * sums[sums.size() - 1];
      drawn.push_back(std::lower_bound(sums.begin(), sums.end(), level) - sums.begin());
    }
    points = points.subset(drawn);
  }
  return with_points({points});
}

PointSet Fields::fresh_points(std::size_t term, const Points& wanted,
                              const RandomStream& random) const {
  const CompiledProblem& problem = parts().problem;
  const Placing& place = problem.terms[term].place;
  if (place.kind == Placing::Kind::listed) return points_of(term);
  const PointSet fresh =
      without_singular(*parts().programs[term], place_points(problem, place, wanted, random));
  return fresh.count() > 0 ? fresh : parts().points[term];
}

std::shared_ptr<const Objective> Fields::held_out() const {
  std::call_once(held_out_made_, [&] {
    const CompiledProblem& problem = parts().problem;
    Points wanted{.layout = Layout::random,
                  .interior = std::max<Index>(parts().points[0].count(), 2000),
                  .boundary = 400};
    for (std::size_t i = 0; i < problem.terms.size(); ++i) {
      if (problem.terms[i].place.kind == Placing::Kind::boundary)
        wanted.boundary += parts().points[i].count();
    }
    std::vector<PointSet> fresh;
    fresh.reserve(problem.terms.size());
    for (std::size_t i = 0; i < problem.terms.size(); ++i)
      fresh.push_back(fresh_points(i, wanted, {parts().experiment.points.seed, 3}));
    held_out_ = with_points(std::move(fresh));
  });
  return held_out_;
}

}  // namespace pinnscope
