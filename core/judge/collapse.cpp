#include "core/judge/collapse.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/model/points.h"
#include "core/model/solution.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

double deviation(const Vector& values) {
  return std::sqrt((values.array() - values.mean()).square().mean());
}

std::string roughly(double value) { return number_text(value, 2); }

}  // namespace

// A solution may well be flat or die away. It is trivial if it does so without solving the problem.
std::optional<std::string> collapse_of(const Setup& setup, const Vector& parameters, double loss) {
  const auto* pinn = fields_of(setup.objective());
  if (pinn == nullptr || !std::isfinite(loss)) return {};
  const double scale = setup.loss_scale();
  const bool zero_solves =
      setup.training().start.random() && setup.zero_loss() <= setup.rounding_loss();
  // To die away against its equation, u needs a residual as large as itself. Light weights hide
  // that.
  const Problem& problem = setup.experiment().problem;
  double heaviest = std::max(problem.shared_weight(), problem.boundary.empty() ? 1.0 : 0.0);
  for (const BoundaryBlock& block : problem.boundary) heaviest = std::max(heaviest, block.weight);
  const bool solving = loss < 0.1 * scale * problem.shared_weight() / heaviest;
  if (solving && !zero_solves) return {};

  Matrix points = scattered_points(pinn->parts().problem, 997).coordinates;
  const std::vector<std::string>& names = pinn->unknowns();
  const Matrix values = Solution(*pinn, parameters).unknowns(points),
               first = Solution(*pinn, setup.centre()).unknowns(points);
  const double kept = values.colwise().norm().cwiseQuotient(first.colwise().norm()).maxCoeff();
  if (zero_solves && kept < 0.02) {
    return fmt::format(
        "{0} has shrunk to {1}% of its start, and {0} = 0 meets the equation and every condition",
        fmt::join(names, " = "), roughly(100 * kept));
  }
  if (solving) return {};

  // A trivial solution meets the conditions in space. One that is flat by ignoring them is not it.
  const CompiledProblem& compiled = pinn->parts().problem;
  const std::vector<double> losses = pinn->term_losses(parameters);
  const auto& worst =
      compiled.terms.begin()[std::ranges::max_element(losses) - losses.begin()].place.parts;
  const bool ignores_walls =
      !worst.empty() && std::ranges::all_of(worst, [&](const BoundaryPart& part) {
        return part.axis < compiled.space_axes;
      });

  // A wave passes through 0 now and then, so it has to be flat at each of several late times.
  const Interval& time = pinn->domain().back();
  std::vector<Matrix> slices;
  for (const double share : {0.0, 0.8, 0.8317, 0.8853, 0.9479}) {
    if (time.name != "t" || points.cols() < 2) break;
    points.rightCols(1).setConstant(std::lerp(time.low, time.high, share));
    slices.push_back(Solution(*pinn, parameters).unknowns(points));
  }
  const auto evidence = [&](Index i, const std::string& name) -> std::string {
    const double flat = loss > scale / 2 ? 0.1 * deviation(first.col(i)) : 0;
    if (deviation(values.col(i)) < flat)
      return fmt::format("{} is the constant {}, give or take {}", name,
                         roughly(values.col(i).mean()), roughly(deviation(values.col(i))));
    if (slices.empty()) return "";
    const double early = deviation(slices[0].col(i));
    double late = 0;
    for (const Matrix& slice : std::span(slices).subspan(1))
      late = std::max(late, deviation(slice.col(i)));
    if (std::max(early, late) < flat)
      return fmt::format("{} varies across space by only {}", name, roughly(std::max(early, late)));
    if (ignores_walls || !(late < 0.25 * early)) return "";
    return fmt::format("{} varies across space by {} at first, but from t = {} on by only {}", name,
                       roughly(early), roughly(std::lerp(time.low, time.high, 0.8)), roughly(late));
  };
  for (Index i = 0; const std::string& name : names) {
    if (const std::string found = evidence(i++, name); !found.empty())
      return fmt::format("{}, and the loss is {}, where doing nothing has {}", found, roughly(loss),
                         roughly(scale));
  }
  return {};
}

}  // namespace pinnscope
