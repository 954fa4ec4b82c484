#include "core/analysis/covariance.h"

#include "core/dynamics/stepper_parts.h"
#include "core/numerics/linear_algebra.h"

#include <algorithm>

namespace pinnscope {
namespace {

// The most points of a term whose gradients fit these bounds on entries and on multiplications.
Index points_within(Index parameters, double entries, double products) {
  const auto size = static_cast<double>(parameters);
  const double by_products = std::max(products / (size * size), std::sqrt(products / size));
  return std::max<Index>(16, static_cast<Index>(std::min(entries / size, by_products)));
}

Index points_used(const Objective& objective, const Term& term) {
  const Index parameters = objective.parameter_count();
  if (term.points <= points_within(parameters, 1.2e7, 1e10)) return term.points;
  return points_within(parameters, 5.3e6, 1.4e9);
}

Index quick_points(const Objective& objective, const Term& term) {
  return std::min<Index>(term.points, objective.parameter_count() > 3000 ? 32 : 64);
}

// F with F·Fᵀ = the term's part of Σ, or an unbiased estimate of it from `count` points.
Matrix covariance_factor(const Objective& objective, const Vector& parameters, std::size_t index,
                         int batch, Index count, const RandomStream& random = {0, 0},
                         Purpose purpose = Purpose::analysis, std::int64_t step = 0) {
  const Term& term = objective.terms()[index];
  const bool sampled = count < term.points;
  std::vector<std::uint32_t> drawn(sampled ? static_cast<std::size_t>(count) : 0);
  random.fill_indices({purpose, step, 0, static_cast<int>(index)},
                      static_cast<std::uint32_t>(term.points), drawn);

  const double scale =
      2 * term.weight / std::sqrt(batch * static_cast<double>(sampled ? count - 1 : count));
  Matrix factor = objective.point_gradients(parameters, index, drawn);
  const Vector mean = factor.rowwise().mean();
  // Subtract the mean first: E[ggᵀ] − E[g]E[g]ᵀ loses its digits when the gradients nearly agree.
  for (Index i = 0; i < count; ++i) factor.col(i) = scale * (factor.col(i) - mean);
  return factor;
}

// ‖F·Fᵀ‖_F, through the smaller of its two Gram matrices.
double outer_norm(const Matrix& factor) {
  const Matrix product = factor.rows() <= factor.cols() ? gram(factor) : gram(factor.transpose());
  return product.reshaped().stableNorm();
}

// By how much ‖S‖² of a sample covariance S exceeds the U-statistic that estimates ‖Σ‖².
double sampling_bias(const Matrix& factor, double norm) {
  const auto m = static_cast<double>(factor.cols());
  const Vector squares = factor.colwise().squaredNorm();
  const double unbiased = (m - 1) / (m * (m - 2) * (m - 3)) *
                          ((m - 1) * (m - 2) * norm * norm + squares.sum() * squares.sum() -
                           m * (m - 1) * squares.squaredNorm());
  return norm * norm - unbiased;
}

// The standard error of the estimate of ‖Σ‖², from its scatter among groups of the sampled points.
double sampling_error(const Matrix& factor) {
  const Index groups = std::min<Index>(8, factor.cols() / 4), each = factor.cols() / groups;
  Vector squares(groups);
  for (Index i = 0; i < groups; ++i) {
    const Matrix group = std::sqrt(static_cast<double>(groups)) * factor.middleCols(i * each, each);
    const double norm = outer_norm(group);
    squares[i] = norm * norm - sampling_bias(group, norm);
  }
  return (squares.array() - squares.mean()).matrix().norm() /
         std::sqrt(static_cast<double>(groups * (groups - 1)));
}

}  // namespace

Matrix covariance(const Objective& objective, const Vector& parameters,
                  const StepSettings& settings) {
  check_size(objective, parameters);
  Matrix sum = Matrix::Zero(parameters.size(), parameters.size());
  for (std::size_t i = 0; i < objective.terms().size(); ++i) {
    const Term& term = objective.terms()[i];
    if (settings.batch_of(term) == batch_all) continue;
    sum += gram(covariance_factor(objective, parameters, i, settings.batch_of(term), term.points));
  }
  return sum;
}

bool covariance_is_estimated(const Objective& objective, const StepSettings& settings) {
  return std::ranges::any_of(objective.terms(), [&](const Term& term) {
    return settings.batch_of(term) != batch_all && points_used(objective, term) < term.points;
  });
}

CovarianceSize covariance_size(const Objective& objective, const Vector& parameters,
                               const StepSettings& settings) {
  check_size(objective, parameters);
  CovarianceSize size;
  Matrix joined;
  double bias = 0, error = 0;
  for (std::size_t i = 0; i < objective.terms().size(); ++i) {
    const Term& term = objective.terms()[i];
    if (settings.batch_of(term) == batch_all) continue;
    Matrix factor = covariance_factor(objective, parameters, i, settings.batch_of(term),
                                      points_used(objective, term));
    size.trace += factor.squaredNorm();
    if (factor.cols() < term.points) {
      size.estimate = true;
      bias += sampling_bias(factor, outer_norm(factor));
      error = std::hypot(error, sampling_error(factor));
    }
    if (joined.size() == 0) {
      joined = std::move(factor);
    } else {
      joined.conservativeResize(Eigen::NoChange, joined.cols() + factor.cols());
      joined.rightCols(factor.cols()) = factor;
    }
  }
  if (joined.size() == 0) return size;
  double norm = outer_norm(joined);
  if (size.estimate) norm = std::sqrt(std::max(norm * norm - bias, 0.0));
  size.norm = settings.step_size * norm;
  const double reach = 2.4 * error;  // Student's quantile for eight groups
  size.low = size.estimate ? settings.step_size * std::sqrt(std::max(norm * norm - reach, 0.0))
                           : size.norm;
  size.high = size.estimate ? settings.step_size * std::sqrt(norm * norm + reach) : size.norm;
  return size;
}

double quick_covariance_norm(const Objective& objective, const Vector& parameters,
                             const StepSettings& settings, const RandomStream& random,
                             std::int64_t step) {
  Matrix joined(parameters.size(), 0);
  double bias = 0;
  for (std::size_t i = 0; i < objective.terms().size(); ++i) {
    const Term& term = objective.terms()[i];
    if (settings.batch_of(term) == batch_all) continue;
    const Matrix factor =
        covariance_factor(objective, parameters, i, settings.batch_of(term),
                          quick_points(objective, term), random, Purpose::batch, step);
    if (factor.cols() < term.points) bias += sampling_bias(factor, outer_norm(factor));
    joined.conservativeResize(Eigen::NoChange, joined.cols() + factor.cols());
    joined.rightCols(factor.cols()) = factor;
  }
  const double norm = joined.size() == 0 ? 0 : outer_norm(joined);
  return settings.step_size * std::sqrt(std::max(norm * norm - bias, 0.0));
}

double quick_covariance_cost(const Objective& objective, const StepSettings& settings) {
  double cost = 0;
  for (std::size_t i = 0; i < objective.terms().size(); ++i) {
    const Term& term = objective.terms()[i];
    if (settings.batch_of(term) == batch_all) continue;
    const auto points = static_cast<double>(quick_points(objective, term));
    cost += points * (objective.point_cost(i) +
                      static_cast<double>(objective.parameter_count()) * (100 + 8 * points));
  }
  return cost;
}

double covariance_size_cost(const Objective& objective, const StepSettings& settings) {
  const auto parameters = static_cast<double>(objective.parameter_count());
  double cost = 0;
  for (std::size_t i = 0; i < objective.terms().size(); ++i) {
    const Term& term = objective.terms()[i];
    if (settings.batch_of(term) == batch_all) continue;
    const auto points = static_cast<double>(points_used(objective, term));
    cost += objective.point_cost(i) * static_cast<double>(term.points) / 2 +
            points * (objective.curvature_cost(i) / 2 +
                      parameters * (500 + 4 * std::min(points, parameters)));
  }
  return cost;
}

}  // namespace pinnscope
