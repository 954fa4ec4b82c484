#include "core/model/diagonal_network.h"

#include <numeric>

#include "core/numerics/random.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

double raised(double base, int exponent) {
  double result = 1;
  for (; exponent > 0; --exponent) result *= base;
  return result;
}

Matrix normal_samples(const RandomStream& random, int part, Index features, Index count) {
  Matrix samples(features, count);
  random.fill_normal({.purpose = Purpose::points, .part = part},
                     {samples.data(), static_cast<std::size_t>(samples.size())});
  return samples;
}

// ±1 in `nonzero` places.
Vector sparse_truth(const RandomStream& random, Index features, Index nonzero) {
  Vector draws(2 * features);
  random.fill_uniform({Purpose::points}, {draws.data(), static_cast<std::size_t>(draws.size())});
  std::vector<Index> order(static_cast<std::size_t>(features));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return draws[i]; });
  Vector truth = Vector::Zero(features);
  for (const Index i : std::span(order).first(static_cast<std::size_t>(nonzero))) {
    truth[i] = draws[features + i] < 0.5 ? -1 : 1;
  }
  return truth;
}

void split_table(const DataTable& table, Matrix& samples, Vector& targets) {
  if (table.rows() == 0) return;
  const Eigen::Map<const Matrix> all(table.values.data(), std::ssize(table.columns),
                                     static_cast<Index>(table.rows()));
  samples = all.topRows(all.rows() - 1);
  targets = all.row(all.rows() - 1);
}

}  // namespace

DiagonalNetwork::DiagonalNetwork(const DiagonalModel& model, Precision precision)
    : depth_(model.depth), single_precision_(precision == Precision::f32) {
  if (model.data.rows() > 0) {
    split_table(model.data, samples_, targets_);
    split_table(model.test_data, test_samples_, test_targets_);
  } else {
    const RandomStream random(model.seed, 0);
    truth_ = sparse_truth(random, model.features, model.nonzero);
    samples_ = normal_samples(random, 1, model.features, model.samples);
    test_samples_ = normal_samples(random, 2, model.features, model.test_samples);
    targets_ = samples_.transpose() * truth_;
    test_targets_ = test_samples_.transpose() * truth_;
  }
  terms_[0] = {.name = "samples", .weight = 0.25, .points = samples_.cols()};
}

void DiagonalNetwork::fill_solution(const Vector& parameters, Vector& solution) const {
  const Index features = samples_.rows();
  solution.resize(features);
  for (Index j = 0; j < features; ++j) {
    solution[j] = raised(parameters[j], depth_) - raised(parameters[features + j], depth_);
  }
}

void DiagonalNetwork::spread(const Vector& parameters, const Vector& over_solution,
                             Vector& result) const {
  const Index features = samples_.rows();
  result.resize(2 * features);
  for (Index j = 0; j < features; ++j) {
    result[j] = depth_ * raised(parameters[j], depth_ - 1) * over_solution[j];
    result[features + j] =
        -depth_ * raised(parameters[features + j], depth_ - 1) * over_solution[j];
  }
}

Vector DiagonalNetwork::solution_slope(const Vector& parameters, const Vector& direction) const {
  const Index features = samples_.rows();
  Vector slopes;
  spread(parameters, Vector::Ones(features), slopes);
  slopes.array() *= direction.array();
  return slopes.head(features) + slopes.tail(features);
}

Vector DiagonalNetwork::solution(const Vector& parameters) const {
  Vector result;
  fill_solution(parameters, result);
  return result;
}

double DiagonalNetwork::gradient(const Vector& parameters, Batch batch, Vector& gradient) const {
  throw_if_cancelled();
  thread_local Vector beta, over_beta;
  const Selection selection = batch.empty() ? Selection{} : batch[0];
  const auto all = static_cast<std::size_t>(samples_.cols());
  const std::size_t count = selection.points.empty() ? all : selection.points.size();
  const double scale = terms_[0].weight / static_cast<double>(count);
  fill_solution(parameters, beta);
  over_beta.setZero(beta.size());
  double loss = 0;
  for (std::size_t k = 0; k < count && !selection.skipped; ++k) {
    const auto i = static_cast<Index>(selection.points.empty() ? k : selection.points[k]);
    const double residual = samples_.col(i).dot(beta) - targets_[i];
    const double multiplier = selection.multipliers.empty() ? 1 : selection.multipliers[k];
    loss += scale * residual * residual;
    over_beta += 2 * scale * multiplier * residual * samples_.col(i);
  }
  spread(parameters, over_beta, gradient);
  return loss;
}

Vector DiagonalNetwork::residuals(const Vector& parameters, std::size_t /*term*/) const {
  return samples_.transpose() * solution(parameters) - targets_;
}

Matrix DiagonalNetwork::jacobian(const Vector& parameters, std::size_t /*term*/,
                                 std::span<const std::uint32_t> points) const {
  Matrix columns(parameter_count(), points.empty() ? samples_.cols() : std::ssize(points));
  Vector column;
  for (Index k = 0; k < columns.cols(); ++k) {
    spread(parameters, samples_.col(points.empty() ? k : points[static_cast<std::size_t>(k)]),
           column);
    columns.col(k) = column;
  }
  return columns;
}

Vector DiagonalNetwork::residual_slopes(const Vector& parameters, std::size_t /*term*/,
                                        const Vector& direction) const {
  return samples_.transpose() * solution_slope(parameters, direction);
}

Vector DiagonalNetwork::pull_back(const Vector& parameters, std::size_t /*term*/,
                                  const Vector& seeds) const {
  Vector result;
  spread(parameters, samples_ * seeds, result);
  return result;
}

Vector DiagonalNetwork::curvature_product(const Vector& parameters, const Vector& direction,
                                          Curvature curvature, Batch batch) const {
  throw_if_cancelled();
  const Selection selection = batch.empty() ? Selection{} : batch[0];
  if (selection.skipped) return Vector::Zero(parameter_count());
  Vector weights = Vector::Constant(samples_.cols(), selection.points.empty() ? 1 : 0);
  for (const std::uint32_t point : selection.points) ++weights[point];
  weights *= 2 * terms_[0].weight / weights.sum();
  Vector product =
      pull_back(parameters, 0, weights.cwiseProduct(residual_slopes(parameters, 0, direction)));
  if (curvature == Curvature::gauss_newton) return product;
  const Vector over_beta = samples_ * weights.cwiseProduct(residuals(parameters, 0));
  const Index features = over_beta.size();
  for (Index i = 0; i < product.size(); ++i) {
    const double bend = depth_ * (depth_ - 1) * raised(parameters[i], depth_ - 2);
    product[i] += (i < features ? bend : -bend) * over_beta[i % features] * direction[i];
  }
  return product;
}

double DiagonalNetwork::point_cost(std::size_t /*term*/) const {
  return 16 * static_cast<double>(samples_.rows());
}

double DiagonalNetwork::test_loss(const Vector& parameters) const {
  if (test_targets_.size() == 0) return std::numeric_limits<double>::quiet_NaN();
  const Vector misses = test_samples_.transpose() * solution(parameters) - test_targets_;
  return terms_[0].weight * misses.squaredNorm() / static_cast<double>(misses.size());
}

}  // namespace pinnscope
