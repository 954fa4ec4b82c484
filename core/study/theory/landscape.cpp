#include "core/study/theory/landscape.h"

#include <cmath>

#include "core/analysis/covariance.h"
#include "core/analysis/spectrum.h"
#include "core/study/statistics.h"

namespace pinnscope {

double Landscape::value(const Vector& parameters) const {
  return objective_.loss(parameters) + regularizer(settings_.rule, parameters);
}

Vector Landscape::gradient(const Vector& parameters) const {
  Vector gradient(parameters.size());
  objective_.gradient(parameters, {}, gradient);
  add_regularizer_gradient(settings_.rule, parameters, gradient);
  return gradient;
}

Vector Landscape::hessian_product(const Vector& parameters, const Vector& direction) const {
  Vector product = objective_.curvature_product(parameters, direction, Curvature::hessian, {});
  if (const StepRule& rule = settings_.rule; rule.regularization > 0) {
    product += rule.regularization *
               NormPower{rule.regularization_power}.hessian_product(parameters, direction);
  }
  return product;
}

Matrix Landscape::hessian(const Vector& parameters) const {
  Matrix hessian = dense_curvature(objective_, parameters);
  if (const StepRule& rule = settings_.rule; rule.regularization > 0) {
    hessian += rule.regularization * NormPower{rule.regularization_power}.hessian(parameters);
  }
  return hessian;
}

Matrix Landscape::diffusion(const Vector& parameters) const {
  Matrix diffusion = settings_.step_size * covariance(objective_, parameters, settings_);
  diffusion.diagonal().array() += settings_.injected_diffusion();
  return diffusion;
}

Vector Landscape::flow(Vector parameters, double time, std::int64_t steps,
                       const std::function<void(const Vector&)>& visit) const {
  const double length = time / static_cast<double>(steps);
  for (std::int64_t step = 0; step < steps; ++step) {
    const Vector first = gradient(parameters);
    const Vector second = gradient(parameters - length / 2 * first);
    const Vector third = gradient(parameters - length / 2 * second);
    const Vector fourth = gradient(parameters - length * third);
    parameters -= length / 6 * (first + 2 * second + 2 * third + fourth);
    if (visit) visit(parameters);
  }
  return parameters;
}

double NormPower::value(const Vector& parameters) const {
  return std::pow(parameters.squaredNorm(), power);
}

Vector NormPower::gradient(const Vector& parameters) const {
  return 2 * power * std::pow(parameters.squaredNorm(), power - 1) * parameters;
}

Vector NormPower::hessian_product(const Vector& parameters, const Vector& direction) const {
  const Vector radial = parameters.normalized();
  return 2 * power * std::pow(parameters.squaredNorm(), power - 1) *
         (direction + 2 * (power - 1) * radial.dot(direction) * radial);
}

Matrix NormPower::hessian(const Vector& parameters) const {
  const Index size = parameters.size();
  Matrix hessian(size, size);
  for (Index i = 0; i < size; ++i)
    hessian.col(i) = hessian_product(parameters, Vector::Unit(size, i));
  return hessian;
}

StationaryLaw::StationaryLaw(const Matrix& hessian, const Matrix& diffusion) {
  const Eigenpairs pairs = symmetric_eigenpairs(hessian);
  const Index rank = (pairs.values.array() > 1e-10 * std::abs(pairs.values[0])).count();
  curvatures_ = pairs.values.head(rank);
  directions_ = pairs.vectors.leftCols(rank);
  diffusion_ = directions_.transpose().lazyProduct(Matrix(diffusion.lazyProduct(directions_)));
}

Matrix StationaryLaw::covariance(double step_size) const {
  Matrix covariance = diffusion_;
  for (Index i = 0; i < covariance.rows(); ++i) {
    for (Index j = 0; j < covariance.cols(); ++j) {
      const double damping =
          curvatures_[i] + curvatures_[j] - step_size * curvatures_[i] * curvatures_[j];
      covariance(i, j) = damping > 0 ? diffusion_(i, j) / damping : not_a_number;
    }
  }
  return covariance;
}

double StationaryLaw::excess_loss(double step_size) const {
  return curvatures_.dot(covariance(step_size).diagonal()) / 2;
}

}  // namespace pinnscope
