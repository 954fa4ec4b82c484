#include "core/analysis/spectrum.h"

#include <boost/math/tools/toms748_solve.hpp>

#include "core/support/random.h"

namespace pinnscope {
namespace {

constexpr Index most_dense_parameters = 120;
constexpr Index quick_basis = 6;

LinearMap curvature_map(const Objective& objective, const Vector& parameters, Curvature curvature,
                        Batch batch = {}) {
  return [&objective, &parameters, curvature, batch](const Vector& direction) {
    return objective.curvature_product(parameters, direction, curvature, batch);
  };
}

Mode mode_of(const Eigenpairs& pairs, const Vector& parameters) {
  const double sign = pairs.vectors.col(0).dot(parameters) > 0 ? -1 : 1;
  return {pairs.values[0], sign * pairs.vectors.col(0)};
}

// How many points of each term a quick product uses.
std::vector<Index> quick_points(const Objective& objective) {
  constexpr double budget = 2e8;
  constexpr Index fewest = 256;
  double cost = 0;
  for (std::size_t i = 0; i < objective.terms().size(); ++i) {
    cost += objective.curvature_cost(i) * static_cast<double>(objective.terms()[i].points);
  }
  std::vector<Index> counts;
  for (const Term& term : objective.terms()) {
    const auto share =
        static_cast<Index>(static_cast<double>(term.points) * std::min(1.0, budget / cost));
    counts.push_back(std::min(term.points, std::max(share, fewest)));
  }
  return counts;
}

}  // namespace

Matrix dense_curvature(const Objective& objective, const Vector& parameters, Curvature curvature) {
  return matrix_of(curvature_map(objective, parameters, curvature), parameters.size());
}

Eigenpairs top_spectrum(const Objective& objective, const Vector& parameters, Index count,
                        Curvature curvature) {
  const Index size = parameters.size();
  return lanczos(curvature_map(objective, parameters, curvature), size,
                 {.count = count,
                  .tolerance = objective.single_precision() ? 1e-3 : 1e-7,
                  .basis = size <= most_dense_parameters ? size : 0});
}

Mode sharpest_mode(const Objective& objective, const Vector& parameters) {
  return mode_of(top_spectrum(objective, parameters, 1), parameters);
}

Mode quick_mode(const Objective& objective, const Vector& parameters, const Vector& guess,
                const Vector& preconditioner) {
  const std::vector<Index> counts = quick_points(objective);
  std::vector<std::vector<std::uint32_t>> drawn(counts.size());
  std::vector<Selection> batch(counts.size());
  bool estimate = false;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const Index points = objective.terms()[i].points;
    if (counts[i] == points) continue;
    drawn[i].resize(static_cast<std::size_t>(counts[i]));
    RandomStream(0, 0).fill_indices({.purpose = Purpose::analysis, .part = static_cast<int>(i)},
                                    static_cast<std::uint32_t>(points), drawn[i]);
    batch[i].points = drawn[i];
    estimate = true;
  }
  // P⁻¹H has the eigenvalues of the symmetric P^(−½)·H·P^(−½).
  const Vector root = preconditioner.size() > 0 ? Vector(preconditioner.cwiseSqrt())
                                                : Vector::Ones(parameters.size());
  const LinearMap hessian = curvature_map(objective, parameters, Curvature::hessian, batch);
  const LinearMap map = [&](const Vector& direction) -> Vector {
    return hessian(direction.cwiseQuotient(root)).cwiseQuotient(root);
  };
  Mode mode = mode_of(
      lanczos(map, parameters.size(), {.tolerance = 3e-3, .basis = quick_basis, .guess = guess}),
      parameters);
  mode.estimate = estimate;
  return mode;
}

double quick_mode_cost(const Objective& objective) {
  const std::vector<Index> counts = quick_points(objective);
  double cost = 0;
  for (std::size_t i = 0; i < counts.size(); ++i)
    cost += objective.curvature_cost(i) * static_cast<double>(counts[i]);
  return cost * static_cast<double>(std::min(objective.parameter_count(), quick_basis + 4));
}

std::vector<double> sharpness_by_term(const Objective& objective, const Vector& parameters,
                                      const Vector& direction) {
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
