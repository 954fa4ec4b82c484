#include "core/solve/rescaling.h"

#include <numeric>
#include "core/model/layers.h"
#include "core/model/points.h"
#include "core/model/solution.h"
#include "core/numerics/linear_algebra.h"

namespace pinnscope {
namespace {

constexpr double far_off = 4;  // as a factor
// An unknown that hardly varies still gets this share of its value.
constexpr double least_variation = 1e-3;
// A small range is believed only if it stands this far above the residual.
constexpr double above_residual = 30;

bool revise_ranges(const Fields& fields, const Vector& parameters, double loss,
                   const Typical& given, Typical& ranges) {
  const CompiledProblem& problem = fields.parts().problem;
  const PointSet points = fields.points_of(0).thinned(500);
  const Matrix values = fields.run(parameters, fields.program_of(fields.unknowns()), points);
  if (!values.allFinite()) return false;
  const bool centred = fields.parts().experiment.network.output_bias;
  bool changed = false;
  for (Index i = 0; i < values.cols(); ++i) {
    const std::string& name = fields.unknowns().begin()[i];
    if (given.contains(name) || problem.transformed.begin()[i]) continue;
    const double offset = problem.output_offsets[i], size = problem.output_sizes[i];
    const double middle =
        centred ? std::midpoint(values.col(i).minCoeff(), values.col(i).maxCoeff()) : offset;
    const double reach = std::max((values.col(i).array() - middle).abs().maxCoeff(),
                                  least_variation * std::abs(middle));
    // Outside a march, a constant is most likely a flux, whose error counts against all of it.
    const double least =
        fields.parts().pieces.empty() ? std::max(reach, std::abs(middle) / 10) : reach;
    const bool large = reach > far_off * size || std::abs(middle - offset) > far_off * size;
    const bool small =
        least < size / far_off && least > above_residual * std::max(std::sqrt(loss), 1e-12) * size;
    if (!large && !small) continue;
    ranges[name] = range_about(middle, small ? least : std::max(reach, size));
    changed = true;
  }
  return changed;
}

// A step of Gauss–Newton in the coefficients alone, which no damping holds back. Returns how much
// of the loss a unit of each is worth.
Vector fit_coefficients(const Fields& fields, Vector& parameters) {
  const Index count = fields.parts().problem.coefficient_units.size();
  Matrix curvature = Matrix::Zero(count, count);
  Vector slope = Vector::Zero(count);
  for (std::size_t i = 0; const Term& term : fields.terms()) {
    const Vector residuals = fields.residuals(parameters, i);
    Matrix slopes(residuals.size(), count);
    for (Index k = 0; k < count; ++k) {
      slopes.col(k) = fields.residual_slopes(
          parameters, i, Vector::Unit(parameters.size(), parameters.size() - count + k));
    }
    const double share = term.weight / static_cast<double>(term.points);
    curvature += share * slopes.transpose() * slopes;
    slope += share * slopes.transpose() * residuals;
    ++i;
  }
  Vector moved = parameters;
  moved.tail(count) -= solve_symmetric(curvature, slope);
  if (fields.loss(moved) < 0.99 * fields.loss(parameters)) parameters = moved;
  return curvature.diagonal();
}

// A guess shrinks only while its term outweighs the others, so that a true 0 keeps a size.
bool revise_guesses(const Fields& fields, Vector& parameters,
                    std::map<std::string, double>& guesses) {
  if (guesses.empty()) return false;
  const Vector worth = fit_coefficients(fields, parameters);
  bool changed = false;
  for (Index i = 0; const auto& [name, value] : fields.inferred(parameters)) {
    const double unit = fields.parts().problem.coefficient_units[i];
    const bool large = std::abs(value) > far_off * unit && std::isfinite(value),
               small = std::abs(value) < unit / far_off && worth[i] > 0.1;
    if (large || small) guesses[name] = std::copysign(std::max(std::abs(value), unit / 100), value);
    changed = changed || large || small;
    ++i;
  }
  return changed;
}

// Each input of one model is a straight line of the other's, as time goes on.
void shift_inputs(const Fields& from, const Fields& to, const Layer& layer, Vector& parameters) {
  const Interval& time = to.domain().back();
  Matrix ends = to.points_of(0).coordinates.topRows(1).replicate(2, 1);
  ends.rightCols(1) << time.low, time.high;
  const CompiledProblem &before = from.parts().problem, &after = to.parts().problem;
  const Matrix old = evaluate(before, before.inputs, {ends}),
               now = evaluate(after, after.inputs, {ends});
  for (Index input = 0; input < layer.inputs; ++input) {
    const double factor = (old(1, input) - old(0, input)) / (now(1, input) - now(0, input));
    if (!std::isfinite(factor)) continue;
    for (Index unit = 0; unit < layer.units; ++unit) {
      double& weight = parameters[layer.weight(unit, input)];
      parameters[layer.bias(unit)] += weight * (old(0, input) - factor * now(0, input));
      weight *= factor;
    }
  }
}

}  // namespace

std::vector<double> range_about(double middle, double size) {
  size = std::max(size, least_variation * std::abs(middle));
  return {middle - size, middle + size};
}

Typical ranges_of(const Fields& fields) {
  const CompiledProblem& problem = fields.parts().problem;
  const Problem& stated = fields.parts().experiment.problem;
  Typical ranges = stated.windows.empty() ? stated.typical : stated.trained_window()->typical;
  for (Index i = 0; const std::string& name : fields.unknowns()) {
    const double offset = problem.output_offsets[i], size = problem.output_sizes[i];
    // The size of a transformed unknown is not that of its output, but a window needs some range.
    if (!problem.transformed.begin()[i++] || !stated.windows.empty())
      ranges.try_emplace(name, std::vector{offset - size, offset + size});
  }
  return ranges;
}

std::optional<Experiment> rescaled(const Fields& fields, Vector& parameters, double loss,
                                   const Typical& given) {
  const Problem& problem = fields.parts().experiment.problem;
  if (problem.scale != Scaling::automatic || !std::isfinite(loss)) return {};
  Typical ranges = ranges_of(fields);
  std::map<std::string, double> guesses = problem.infer;
  const bool new_ranges = revise_ranges(fields, parameters, loss, given, ranges);
  if (!revise_guesses(fields, parameters, guesses) && !new_ranges) return {};
  Experiment experiment = fields.parts().experiment;
  Problem& revised = experiment.problem;
  revised.infer = std::move(guesses);
  (revised.windows.empty() ? revised.typical
                           : revised.windows.begin()[revised.window - 1].typical) =
      std::move(ranges);
  return experiment;
}

Vector widened(const Vector& parameters, const Experiment& from, const Experiment& to) {
  Vector result = random_start(to, {to.training.seed, -1});
  const std::vector<Layer> wide = layers_of(to);
  for (std::size_t i = 0; const Layer& narrow : layers_of(from)) {
    const Layer& layer = wide[i++];
    for (Index unit = 0; unit < narrow.units; ++unit) {
      result.segment(layer.weight(unit, 0), layer.inputs).setZero().head(narrow.inputs) =
          parameters.segment(narrow.weight(unit, 0), narrow.inputs);
      if (layer.biased) result[layer.bias(unit)] = parameters[narrow.bias(unit)];
    }
  }
  result.tail(std::ssize(to.problem.infer)) = parameters.tail(std::ssize(to.problem.infer));
  return result;
}

Vector carried_over(const Vector& parameters, const Fields& from, const Fields& to) {
  const CompiledProblem &before = from.parts().problem, &after = to.parts().problem;
  Vector result = widened(parameters, from.parts().experiment, to.parts().experiment);
  const std::vector<Layer> layers = layers_of(to.parts().experiment);
  if (!to.parts().pieces.empty()) shift_inputs(from, to, layers.front(), result);
  const Layer& output = layers.back();
  for (Index unit = 0; unit < after.output_sizes.size(); ++unit) {
    const double factor = before.output_sizes[unit] / after.output_sizes[unit];
    result.segment(output.weight(unit, 0), output.inputs) *= factor;
    if (!output.biased) continue;
    double& bias = result[output.bias(unit)];
    bias = factor * bias +
           (before.output_offsets[unit] - after.output_offsets[unit]) / after.output_sizes[unit];
  }
  result.tail(after.coefficient_units.size()).array() *=
      before.coefficient_units.array() / after.coefficient_units.array();
  return result;
}

}  // namespace pinnscope
