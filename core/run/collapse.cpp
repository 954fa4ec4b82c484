#include "core/run/collapse.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/model/fields.h"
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
  double heaviest = std::max(problem.equation_weight, problem.boundary.empty() ? 1.0 : 0.0);
  for (const BoundaryBlock& block : problem.boundary) heaviest = std::max(heaviest, block.weight);
  const bool solving = loss < 0.1 * scale * problem.equation_weight / heaviest;
  if (solving && !zero_solves) return {};

  const Matrix& all = pinn->test_points();
  Matrix points(std::min<Index>(all.rows(), 997), all.cols());
  for (Index i = 0; i < points.rows(); ++i) points.row(i) = all.row(i * all.rows() / points.rows());
  const Vector values = pinn->values(parameters, points),
               first = pinn->values(setup.centre(), points);
  if (zero_solves && values.norm() < 0.02 * first.norm())
    return fmt::format(
        "{0} has shrunk to {1}% of its start, and {0} = 0 meets the equation and every condition",
        pinn->unknowns().front(), roughly(100 * values.norm() / first.norm()));
  if (solving) return {};
  const std::string unsolved =
      fmt::format("the loss is {}, where doing nothing has {}", roughly(loss), roughly(scale));
  if (loss > scale / 2 && deviation(values) < 0.1 * deviation(first))
    return fmt::format("{} is the constant {}, give or take {}, and {}", pinn->unknowns().front(),
                       roughly(values.mean()), roughly(deviation(values)), unsolved);

  const Interval& time = pinn->domain().back();
  if (time.name != "t" || points.cols() < 2) return {};
  const auto values_at = [&](double share) {
    points.rightCols(1).setConstant(std::lerp(time.low, time.high, share));
    return pinn->values(parameters, points);
  };
  const double early = deviation(values_at(0));
  const Vector late = values_at(0.8);
  if (const double most = std::max(early, deviation(late));
      loss > scale / 2 && most < 0.1 * deviation(first))
    return fmt::format("{} varies across space by only {}, and {}", pinn->unknowns().front(),
                       roughly(most), unsolved);
  if (!(deviation(late) < 0.25 * early)) return {};
  return fmt::format(
      "{} varies by {} at first, but by t = {} it is the constant {}, give or take {}, and {}",
      pinn->unknowns().front(), roughly(early), roughly(std::lerp(time.low, time.high, 0.8)),
      roughly(late.mean()), roughly(deviation(late)), unsolved);
}

}  // namespace pinnscope
