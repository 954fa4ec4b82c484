#include "core/experiment/problem/units.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/numerics/random.h"

namespace pinnscope {
namespace {

using Kind = FormulaSymbol::Kind;

// Rows of a table, or points in the box around each part: enough to tell an order of magnitude.
Matrix rough_points(const CompiledProblem& problem, const Placing& place) {
  if (place.kind == Placing::Kind::listed) return place.coordinates;
  Matrix points(1024, problem.axes());
  RandomStream(0, 0).fill_uniform({Purpose::analysis},
                                  {points.data(), static_cast<std::size_t>(points.size())});
  for (Index row = 0; row < points.rows(); ++row) {
    const BoundaryPart part = place.parts.empty()
                                  ? BoundaryPart()
                                  : place.parts[static_cast<std::size_t>(row) % place.parts.size()];
    for (Index axis = 0; Interval range : problem.domain) {
      if (part.axis == axis) range.low = range.high = part.upper ? range.high : range.low;
      if (part.body >= 0 && axis < problem.space_axes) {
        const Body& body = problem.bodies[static_cast<std::size_t>(part.body)];
        range = {.low = std::max(range.low, body.low[axis]),
                 .high = std::min(range.high, body.high[axis])};
      }
      points(row, axis) = std::lerp(range.low, range.high, points(row, axis));
      ++axis;
    }
  }
  return points;
}

// The largest finite magnitude of a formula without unknowns.
double reach_of(CompiledProblem& problem, Node node, const Placing& place) {
  Algebra& algebra = problem.algebra;
  const std::array roots{node, place.only.value_or(algebra.number(1))};
  std::vector<std::pair<int, FormulaSymbol>> inputs;
  for (const FormulaSymbol& symbol : algebra.symbols_in(roots))
    inputs.emplace_back(algebra[algebra.symbol(symbol)].slot, symbol);
  const formula::Tape tape = formula::compile(algebra, roots, algebra.symbol_count());
  std::vector<double> rows(static_cast<std::size_t>(tape.rows));
  const auto entry = [&](int slot) -> double& { return rows[static_cast<std::size_t>(slot)]; };
  const Matrix points = rough_points(problem, place);
  double most = 0;
  for (Index row = 0; row < points.rows(); row += 1 + points.rows() / 4096) {
    for (const auto& [slot, symbol] : inputs) {
      const auto index = static_cast<std::size_t>(symbol.index);
      if (symbol.kind == Kind::field && symbol.axes.empty()) {
        entry(slot) = problem.fields[index]->at(points(row, algebra.field_axes[index]).transpose());
      } else {
        entry(slot) = symbol.kind == Kind::coordinate ? points(row, symbol.index)
                      : symbol.kind == Kind::column   ? place.columns(row, symbol.index)
                                                      : 1;
      }
    }
    formula::run_scalar(tape, rows);
    const double value = std::abs(entry(tape.outputs[0]));
    if (entry(tape.outputs[1]) > 0 && std::isfinite(value)) most = std::max(most, value);
  }
  return most;
}

// The largest magnitude that a condition or a measurement gives an unknown outright.
double stated_magnitude(CompiledProblem& problem, int unknown) {
  Algebra& algebra = problem.algebra;
  const FormulaSymbol value{Kind::unknown, unknown};
  double most = 0;
  for (const TermFormulas& term : std::span(problem.terms).subspan(1)) {
    for (const Node residual : term.formulas()) {
      if (algebra.trained_in({&residual, 1}) != std::vector{value}) continue;
      const Node slope = algebra.slope(residual, value);
      if (algebra.is_trained(slope)) continue;
      const Node rest = algebra.with_unknowns(residual, [&](int) { return algebra.number(0); });
      most = std::max(most, reach_of(problem, algebra.divide(rest, slope), term.place));
    }
  }
  return most;
}

}  // namespace

std::string sign_of_units(CompiledProblem& problem) {
  for (const auto& [name, low, high] : problem.domain) {
    if (far_from_one(high - low) || std::max(low, -high) > 10 * (high - low))
      return fmt::format("{} runs from {:.6g} to {:.6g}", name, low, high);
  }
  try {
    for (std::size_t i = 0; i < problem.unknowns.size(); ++i) {
      const std::optional<Node> exact = problem.posed_by_exact ? problem.exact[i] : std::nullopt;
      const double whole = exact ? reach_of(problem, *exact, {}) : 0;
      const double size = std::max(whole, stated_magnitude(problem, static_cast<int>(i)));
      // Conditions can show that an unknown is large, but not that it is small.
      if (far_from_one(size) && (whole > 1e-14 || size > 1))
        return fmt::format("{} reaches about {:.3g}", problem.unknowns[i], size);
    }
  } catch (const formula::Error&) {  // NOLINT(bugprone-empty-catch): too large a formula to tell
  }
  return "";
}

void choose_scaling(Experiment& experiment) {
  if (!experiment.scale_open || !experiment.training.start.random()) return;
  CompiledProblem compiled = compile_problem(experiment);
  const std::string sign =
      experiment.problem.typical.empty() ? sign_of_units(compiled) : "typical is given";
  experiment.problem.scale = sign.empty() ? Scaling::none : Scaling::automatic;
  experiment.scale_notice.clear();
  if (sign.empty()) return;
  experiment.scale_notice = fmt::format(
      "The problem is scaled automatically, since {}{}; scale = \"none\" turns that off.", sign,
      experiment.minimizers.empty() ? "" : ", and its unscaled minimizers are left out");
  experiment.minimizers.clear();
}

}  // namespace pinnscope
