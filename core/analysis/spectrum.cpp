#include "core/analysis/spectrum.h"
#include "core/dynamics/stepper_parts.h"

#include <boost/math/tools/toms748_solve.hpp>

namespace pinnscope {
namespace {

constexpr Index most_dense_parameters = 120;
constexpr Index quick_basis = 6;

Mode mode_of(const Eigenpairs& pairs, const Vector& parameters) {
  const double sign = pairs.vectors.col(0).dot(parameters) > 0 ? -1 : 1;
  return {pairs.values[0], sign * pairs.vectors.col(0)};
}

}  // namespace

Matrix dense_curvature(const Objective& objective, const Vector& parameters, Curvature curvature) {
  return matrix_of(curvature_map(objective, parameters, {}, curvature), parameters.size());
}

Eigenpairs top_spectrum(const Objective& objective, const Vector& parameters, Index count,
                        Curvature curvature) {
  const Index size = parameters.size();
  return lanczos(curvature_map(objective, parameters, {}, curvature), size,
                 {.count = count,
                  .tolerance = objective.single_precision() ? 1e-3 : 1e-7,
                  .basis = size <= most_dense_parameters ? size : 0});
}

Mode sharpest_mode(const Objective& objective, const Vector& parameters) {
  return mode_of(top_spectrum(objective, parameters, 1), parameters);
}

LinearMap curvature_map(const Objective& objective, const Vector& parameters,
                        const Preconditioner& preconditioner, Curvature curvature, Batch batch) {
  check_size(objective, parameters);
  return [=, &objective, &parameters](const Vector& direction) {
    if (!preconditioner)
      return objective.curvature_product(parameters, direction, curvature, batch);
    return preconditioner(
        objective.curvature_product(parameters, preconditioner(direction), curvature, batch));
  };
}

Mode quick_mode(const Objective& objective, const Vector& parameters, const Vector& guess,
                const Preconditioner& preconditioner) {
  const LinearMap map = curvature_map(objective, parameters, preconditioner);
  return mode_of(
      lanczos(map, parameters.size(), {.tolerance = 3e-3, .basis = quick_basis, .guess = guess}),
      parameters);
}

double quick_mode_cost(const Objective& objective) {
  double cost = 0;
  for (std::size_t i = 0; i < objective.terms().size(); ++i)
    cost += objective.curvature_cost(i) * static_cast<double>(objective.terms()[i].points);
  return cost * static_cast<double>(std::min(objective.parameter_count(), quick_basis + 4));
}

std::vector<double> sharpness_by_term(const Objective& objective, const Vector& parameters,
                                      const Vector& direction) {
  check_size(objective, parameters);
  check_size(objective, direction, "the direction");
  std::vector<double> parts;
  for (std::size_t i = 0; i < objective.terms().size(); ++i) {
    std::vector<Selection> batch(objective.terms().size(), {.skipped = true});
    batch[i].skipped = false;
    parts.push_back(direction.dot(
        objective.curvature_product(parameters, direction, Curvature::hessian, batch)));
  }
  return parts;
}

Vector displaced(const Objective& objective, const Vector& parameters, const Vector& direction,
                 double size) {
  check_size(objective, parameters);
  check_size(objective, direction, "the direction");
  if (size == 0) return parameters;
  const Vector solution = objective.solution(parameters);
  const auto change = [&](double length) {
    return (objective.solution(parameters + length * direction) - solution).cwiseAbs().maxCoeff();
  };
  // Below rounding the change cannot be measured, but there it is linear.
  const double probe = objective.single_precision() ? 1e-3 : 1e-6;
  const double at_probe = change(probe);
  if (!(at_probe > 0)) return parameters + size * direction;
  const double linear = probe * size / at_probe;
  double low = probe, high = 2 * linear;
  for (int doubling = 0; linear > probe && doubling < 20; ++doubling, low = high, high *= 2) {
    if (!(change(high) >= size)) continue;
    std::uintmax_t evaluations = 30;
    const auto [from, to] = boost::math::tools::toms748_solve(
        [&](double length) { return change(length) - size; }, low, high,
        boost::math::tools::eps_tolerance<double>(objective.single_precision() ? 14 : 30),
        evaluations);
    return parameters + (from + to) / 2 * direction;
  }
  return parameters + linear * direction;
}

}  // namespace pinnscope
