#include "core/model/objective.h"

#include <cmath>
#include <numeric>

#include "core/numerics/random.h"
#include "core/simd/kernels.h"
#include "core/support/parallel.h"

namespace pinnscope {

std::vector<double> Objective::term_losses(const Vector& parameters) const {
  std::vector<double> losses;
  for (const Term& term : terms()) {
    losses.push_back(term.weight * residuals(parameters, losses.size()).squaredNorm() /
                     static_cast<double>(term.points));
  }
  return losses;
}

Matrix Objective::point_gradients(const Vector& parameters, std::size_t term,
                                  std::span<const std::uint32_t> points) const {
  const Index each = residuals_per_point(term);
  const Matrix all = residuals(parameters, term).reshaped(each, Eigen::AutoSize);
  const Matrix slopes = jacobian(parameters, term, points);
  Matrix gradients(slopes.rows(), slopes.cols() / each);
  for (Index i = 0; i < gradients.cols(); ++i)
    gradients.col(i) = slopes.middleCols(i * each, each) *
                       all.col(points.empty() ? i : points[static_cast<std::size_t>(i)]);
  return gradients;
}

NamedValues Objective::residual_losses(const Vector& parameters, std::size_t term) const {
  const Matrix all =
      residuals(parameters, term).reshaped(residuals_per_point(term), Eigen::AutoSize);
  NamedValues losses;
  for (const std::string& name : residual_names(term))
    losses.emplace_back(name, terms()[term].weight * all.row(std::ssize(losses)).squaredNorm() /
                                  static_cast<double>(all.cols()));
  return losses;
}

NamedValues Objective::relative_errors(const Vector& parameters) const {
  NamedValues errors;
  if (truth().size() == 0) return errors;
  const Vector misses = solution(parameters) - truth();
  const Index length = misses.size() / std::ssize(solution_names());
  for (const std::string& name : solution_names()) {
    const Index first = length * std::ssize(errors);
    errors.emplace_back(
        name, misses.segment(first, length).norm() / truth().segment(first, length).norm());
  }
  return errors;
}

double Objective::loss(const Vector& parameters) const {
  const std::vector<double> losses = term_losses(parameters);
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

double Objective::relative_error(const Vector& parameters) const {
  if (truth().size() == 0) return std::numeric_limits<double>::quiet_NaN();
  return (solution(parameters) - truth()).norm() / truth().norm();
}

double Objective::error_over_variation(const Vector& parameters) const {
  const double size = truth().norm();
  if (!(size > 0)) return std::numeric_limits<double>::quiet_NaN();
  const auto parts = truth().reshaped(Eigen::AutoSize, std::ssize(solution_names()));
  const double variation = (parts.rowwise() - parts.colwise().mean()).norm();
  return (solution(parameters) - truth()).norm() / (variation > 1e-9 * size ? variation : size);
}

double Objective::loss_scale() const {
  const auto usable = [](double value) { return value > 0 && std::isfinite(value); };
  Vector weights(parameter_count());
  RandomStream(0, 0).fill_normal({Purpose::analysis},
                                 {weights.data(), static_cast<std::size_t>(weights.size())});
  weights /= std::pow(static_cast<double>(weights.size()), 0.25);
  const double at_zero = loss(Vector::Zero(weights.size())), arbitrary = loss(weights);
  // Conditions such as u = sin(πx) at x = 1 are met by u = 0 only up to rounding.
  if (usable(at_zero) && !(at_zero < 1e-24 * arbitrary)) return at_zero;
  return usable(arbitrary) ? arbitrary : 1;
}

double Objective::full_cost() const {
  double cost = 0;
  for (std::size_t i = 0; i < terms().size(); ++i)
    cost += point_cost(i) * static_cast<double>(terms()[i].points);
  return cost;
}

void Objective::round(Vector& parameters) const {
  if (!single_precision()) return;
  const auto round_to_single = simd::dense_kernels().round_to_single;
  for_segments(static_cast<std::size_t>(parameters.size()),
               [&](std::size_t first, std::size_t count) {
                 round_to_single(parameters.data() + first, count);
               });
}

}  // namespace pinnscope
