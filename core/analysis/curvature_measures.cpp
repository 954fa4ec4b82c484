#include "core/analysis/curvature_measures.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/dynamics/stepper_parts.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

// The eigenpairs of the tridiagonal matrix that Lanczos builds from `start`.
Eigenpairs ritz_pairs(const LinearMap& map, Vector start, Index iterations) {
  Matrix basis(start.size(), iterations), tridiagonal = Matrix::Zero(iterations, iterations);
  Vector next = std::move(start);
  Index count = 0;
  for (double size = 0; count < iterations && next.norm() > 1e-9 * size; ++count) {
    if (count > 0) tridiagonal(count, count - 1) = tridiagonal(count - 1, count) = next.norm();
    basis.col(count) = next.normalized();
    next = map(basis.col(count));
    size = std::max(size, next.norm());
    tridiagonal(count, count) = basis.col(count).dot(next);
    for (int pass = 0; pass < 2; ++pass)
      next -= basis.leftCols(count + 1) * (basis.leftCols(count + 1).transpose() * next);
  }
  return symmetric_eigenpairs(tridiagonal.topLeftCorner(count, count));
}

}  // namespace

double measured_sharpness(const Objective& objective, const Vector& parameters,
                          const Preconditioner& preconditioner) {
  return lanczos(curvature_map(objective, parameters, preconditioner), parameters.size(),
                 {.tolerance = 5e-4, .basis = 8})
      .values[0];
}

Eigenpairs preconditioned_spectrum(const Objective& objective, const Vector& parameters,
                                   const Preconditioner& preconditioner, Index count) {
  return lanczos(curvature_map(objective, parameters, preconditioner), parameters.size(),
                 {.count = count, .tolerance = 1e-3});
}

double batch_sharpness(const Objective& objective, const Vector& parameters, const StepRule& rule,
                       double precision, double most, std::int64_t seed) {
  check_size(objective, parameters);
  const auto quotient = [&](Batch batch, Vector& gradient) {
    objective.gradient(parameters, batch, gradient);
    if (!(gradient.stableNorm() > 0)) return undefined;
    gradient.stableNormalize();
    return gradient.dot(
        objective.curvature_product(parameters, gradient, Curvature::hessian, batch));
  };
  if (Vector gradient; rule.batch == batch_all && rule.boundary_batch == batch_all)
    return quotient({}, gradient);

  constexpr std::size_t groups = 4;
  most = std::min(most, std::max(2e9 / step_cost(Method::sgd, objective, {.rule = rule}), 256.0));
  const std::size_t group_size = most < 64 ? 4 : 16;
  double count = 0, sum = 0, squares = 0;
  for (std::size_t first = 0; static_cast<double>(first) < most; first += groups * group_size) {
    std::vector<double> values(groups * group_size);
    parallel_for(groups, [&](std::size_t group) {
      BatchDrawer batches(objective, rule);
      Vector gradient;
      for (std::size_t i = group * group_size; i < (group + 1) * group_size; ++i)
        values[i] =
            quotient(batches.draw({seed, 0}, static_cast<std::int64_t>(first + i)), gradient);
    });
    for (const double value : values) {
      if (std::isnan(value)) continue;
      ++count;
      sum += value;
      squares += value * value;
    }
    if (count == 0) return undefined;
    if (first > 0 && squares - sum * sum / count <= std::pow(precision * sum, 2)) break;
  }
  return sum / count;
}

double SpectralDensity::share_above(double value) const {
  return std::accumulate(weights.begin() + (std::ranges::upper_bound(nodes, value) - nodes.begin()),
                         weights.end(), 0.0);
}

double SpectralDensity::mean() const {
  return std::inner_product(nodes.begin(), nodes.end(), weights.begin(), 0.0);
}

SpectralDensity spectral_density(const Objective& objective, const Vector& parameters,
                                 const DensityOptions& options) {
  std::vector<Selection> batch(objective.terms().size(), {.skipped = options.term.has_value()});
  if (options.term) batch.at(*options.term).skipped = false;
  const LinearMap map =
      curvature_map(objective, parameters, options.preconditioner, Curvature::hessian, batch);
  const Index iterations = std::min<Index>(options.iterations, parameters.size());
  const auto probes = static_cast<std::size_t>(
      options.probes > 0 ? options.probes : std::clamp(1e9 / objective.full_cost(), 2.0, 16.0));
  std::vector<Eigenpairs> found(probes);
  parallel_for(probes, [&](std::size_t probe) {
    Vector signs(parameters.size());
    RandomStream(0, static_cast<std::int64_t>(probe))
        .fill_normal({Purpose::analysis}, span_of(signs));
    found[probe] = ritz_pairs(map, signs.cwiseSign(), iterations);
  });
  std::vector<std::pair<double, double>> all;
  for (const auto& [values, vectors] : found) {
    if (!values.allFinite()) return {};
    for (Index i = 0; i < values.size(); ++i)
      all.emplace_back(values[i], vectors(0, i) * vectors(0, i) / static_cast<double>(probes));
  }
  std::ranges::sort(all);
  SpectralDensity density;
  for (const auto& [node, weight] : all) {
    density.nodes.push_back(node);
    density.weights.push_back(weight);
  }
  return density;
}

}  // namespace pinnscope
