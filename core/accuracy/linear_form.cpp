#include "core/accuracy/linear_form.h"

#include <numeric>

#include "core/experiment/layout.h"
#include "core/numerics/quantile.h"
#include "core/numerics/random.h"

namespace pinnscope {
namespace {

// The coefficients, then an even choice among the weights that takes the last one.
std::vector<Index> varied_parameters(const Fields& fields, Index most) {
  const Index weights = layers_of(fields.parts().experiment).back().end();
  std::vector<Index> varied;
  for (Index i = weights; i < fields.parameter_count(); ++i) varied.push_back(i);
  const Index count = std::min(weights, most);
  for (Index i = 1; i <= count; ++i) varied.push_back(i * weights / count - 1);
  return varied;
}

// A hidden layer whose neurons bend at some of the `inputs`, in any direction. Their slopes, over
// half of each input's range, are spread from 1 to `steepest`.
Vector random_layer(const Fields& network, const Matrix& inputs, double steepest, int seed) {
  const Layer layer = layers_of(network.parts().experiment).front();
  const Eigen::ArrayXd reach = (inputs.colwise().maxCoeff() - inputs.colwise().minCoeff()) / 2;
  Matrix directions(layer.inputs, layer.units), uniform(3, layer.units);
  const RandomStream random(seed, 0);
  random.fill_normal({Purpose::analysis},
                     {directions.data(), static_cast<std::size_t>(directions.size())});
  random.fill_uniform({Purpose::analysis, 1},
                      {uniform.data(), static_cast<std::size_t>(uniform.size())});
  const bool waves = network.parts().experiment.network.activation == Activation::sin;
  Vector parameters = Vector::Zero(network.parameter_count());
  for (Index unit = 0; unit < layer.units; ++unit) {
    // Waves have to fill their band, while a tanh is needed at every scale alike.
    const double slope =
        waves ? std::lerp(1, steepest, uniform(0, unit)) : std::pow(steepest, uniform(0, unit));
    const Vector weights =
        (reach > 0).select(slope * directions.col(unit).normalized().array() / reach, 0);
    const auto centre = static_cast<Index>(uniform(1, unit) * static_cast<double>(inputs.rows()));
    parameters.segment(layer.weight(unit, 0), layer.inputs) = weights;
    parameters[layer.bias(unit)] = 2 * uniform(2, unit) - 1 - inputs.row(centre).dot(weights);
  }
  return parameters;
}

}  // namespace

LinearForm::LinearForm(const Fields& fields, const Vector& parameters,
                       const std::vector<Node>& formulas, CompiledProblem problem, PointSet at)
    : points(std::move(at)),
      responses(Matrix::Zero(std::ssize(formulas), std::ssize(problem.unknowns))),
      derivatives(Vector::Zero(std::ssize(formulas))) {
  using Kind = FormulaSymbol::Kind;
  Algebra& algebra = problem.algebra;
  std::vector<Node> nodes, linear;  // the first are the formulas, and then their slopes
  nodes.reserve(formulas.size());
  for (const Node formula : formulas) nodes.push_back(problem.on_network(formula));
  std::vector<std::pair<Index, FormulaSymbol>> sloped;
  for (std::size_t k = 0; k < formulas.size(); ++k) {
    Node& sum = linear.emplace_back(algebra.number(0));
    for (const FormulaSymbol& symbol : algebra.trained_in({&nodes[k], 1})) {
      Node slope = nodes.emplace_back(algebra.slope(nodes[k], symbol));
      exact = exact && !algebra.is_trained(slope);
      if (!algebra.constant(slope))
        slope = algebra.symbol({Kind::column, static_cast<int>(sloped.size())});
      sum = algebra.add(sum, algebra.multiply(slope, algebra.symbol(symbol)));
      sloped.emplace_back(k, symbol);
    }
  }

  const std::vector<FormulaSymbol> symbols = algebra.trained_in(nodes);
  std::vector<Node> read{problem.unknown(0)};  // so that there is always something to run
  for (const FormulaSymbol& symbol : symbols) read.push_back(algebra.symbol(symbol));
  const Matrix known = fields.run(parameters, compile_term(problem, read), {points.coordinates});
  const auto value_of = [&](const FormulaSymbol& symbol) -> Vector {
    return known.col(1 + (std::ranges::find(symbols, symbol) - symbols.begin()));
  };
  const Matrix all = PointFormulas(problem, nodes).at(points, value_of);
  values = all.topLeftCorner(points.count(), std::ssize(formulas));
  if (points.periodic) values -= all.bottomLeftCorner(points.count(), std::ssize(formulas));
  points.columns = all.rightCols(std::ssize(sloped));
  program = compile_term(problem, linear);

  for (Index column = 0; const auto& [formula, symbol] : sloped) {
    const Vector slopes = points.columns.col(column++).cwiseAbs();
    if (!symbol.axes.empty())
      derivatives[formula] +=
          slopes.cwiseProduct(value_of(symbol)).stableNorm() / std::sqrt(all.rows());
    // A quantile, since a thin layer would swell a mean.
    double size = quantile({slopes.begin(), slopes.end()}, 0.9);
    for (const int index : symbol.axes) {
      const auto axis = static_cast<std::size_t>(index);
      size *= 2 * algebra.lengths[axis] / (problem.domain[axis].high - problem.domain[axis].low);
    }
    if (symbol.kind == Kind::output)
      responses(formula, symbol.index) = std::hypot(responses(formula, symbol.index), size);
  }
}

TrialSpace::TrialSpace(const std::shared_ptr<const Fields>& fields, const Vector& parameters,
                       Index tangents, Index neurons, const Matrix& centres, Index sample_count) {
  const CompiledProblem& problem = fields->parts().problem;
  const Matrix inputs = evaluate(problem, problem.inputs, {centres});
  const auto per_axis = [&](Index count) { return std::pow(count, 1.0 / problem.axes()); };
  const Index each = std::max<Index>(neurons / 2, 1);
  const double steepest = std::max(per_axis(sample_count) / 10, 2.0),
               fastest = std::clamp(0.9 * per_axis(each), 2.0, 3 * steepest);
  parts_.push_back({fields, parameters, varied_parameters(*fields, tangents)});
  for (const auto& [activation, slope] :
       {std::pair(Activation::tanh, steepest), std::pair(Activation::sin, fastest)}) {
    Part part{fields->with_layers({each}, activation)};
    part.parameters = random_layer(*part.network, inputs, slope, static_cast<int>(parts_.size()));
    const Layer output = layers_of(part.network->parts().experiment).back();
    for (Index i = output.first; i < output.end(); ++i) part.varied.push_back(i);
    parts_.push_back(std::move(part));
  }
}

Index TrialSpace::size() const {
  Index count = 0;
  for (const Part& part : parts_) count += std::ssize(part.varied);
  return count;
}

// Calls take(first function, first column, slopes) for pieces that stay small for any network.
template <class Take>
void TrialSpace::for_slopes(const LinearForm& form, const Take& take) const {
  const Index count = form.values.rows(), each = form.values.cols();
  for (Index function = 0; const auto& [network, parameters, varied] : parts_) {
    const Index piece = std::max<Index>(1, 1'000'000 / (parameters.size() * each));
    for (Index first = 0; first < count; first += piece) {
      std::vector<Index> rows(static_cast<std::size_t>(std::min(piece, count - first)));
      std::iota(rows.begin(), rows.end(), first);
      const Matrix slopes = network->run_slopes(parameters, form.program, form.points.subset(rows));
      take(function, first * each, slopes(varied, Eigen::indexing::all));
    }
    function += std::ssize(varied);
  }
}

void TrialSpace::apply(const LinearForm& form, Eigen::Ref<Matrix> result) const {
  for_slopes(form, [&](Index function, Index column, const auto& slopes) {
    result.block(function, column, slopes.rows(), slopes.cols()) = slopes;
  });
}

Matrix TrialSpace::change(const LinearForm& form, const Vector& weights) const {
  Vector sums = Vector::Zero(form.values.size());
  for_slopes(form, [&](Index function, Index column, const Matrix& slopes) {
    sums.segment(column, slopes.cols()) +=
        slopes.transpose() * weights.segment(function, slopes.rows());
  });
  return sums.reshaped(form.values.cols(), form.values.rows()).transpose();
}

}  // namespace pinnscope
