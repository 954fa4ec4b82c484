#include "core/analysis/step_limits.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/analysis/random_steps.h"
#include "core/analysis/spectrum.h"
#include "core/dynamics/stepper_parts.h"

namespace pinnscope {
namespace {

constexpr double no_limit = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

// Whether the residuals are so small that the Hessian is its Gauss–Newton part.
bool is_gauss_newton(const Objective& objective, const Vector& parameters) {
  Vector probe(parameters.size());
  RandomStream(0, 0).fill_normal({Purpose::analysis},
                                 {probe.data(), static_cast<std::size_t>(probe.size())});
  const Vector whole = objective.curvature_product(parameters, probe, Curvature::hessian, {});
  const Vector part = objective.curvature_product(parameters, probe, Curvature::gauss_newton, {});
  return (whole - part).norm() <= 1e-3 * whole.norm();
}

// r_i·∇²r_i between each two of the directions, from central differences of the exact slopes.
Matrix residual_curvature(const Objective& objective, const Vector& parameters, std::size_t term,
                          const Matrix& directions) {
  const double reach = objective.single_precision() ? 3e-3 : 1e-5;
  const Vector residuals = objective.residuals(parameters, term);
  Matrix curvature(packed(directions.cols(), 0), residuals.size());
  for (Index a = 0; a < directions.cols(); ++a) {
    const Vector shift = reach * directions.col(a);
    for (Index b = 0; b <= a; ++b) {
      curvature.row(packed(a, b)) = residuals.cwiseProduct(
          objective.residual_slopes(parameters + shift, term, directions.col(b)) -
          objective.residual_slopes(parameters - shift, term, directions.col(b)));
    }
  }
  return curvature / (2 * reach);
}

// Of very many points, an even spread that fits in 100 MB stands for all.
Index points_kept(Index points, Index rank) {
  return std::min(points, 12'000'000 / packed(rank, 0));
}

RandomSteps random_steps(const Vector& eigenvalues, std::span<const Linearisation::Part> parts,
                         std::span<const Matrix> residual_curvatures, const StepRule& rule) {
  const Index rank = eigenvalues.size();
  std::vector<SampledTerm> sampled;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto& [term, slopes] = parts[i];
    const int batch = StepSettings{.rule = rule}.batch_of(term);
    if (batch == batch_all) continue;
    const Index each = slopes.cols() / term.points;
    Matrix hessians = Matrix::Zero(packed(rank, 0), points_kept(term.points, rank));
    for (Index k = 0; k < hessians.cols(); ++k) {
      const Index point = k * term.points / hessians.cols();
      // A batch draws points, so a point's Hessian is the sum over its residuals.
      for (Index residual = point * each; residual < (point + 1) * each; ++residual) {
        for (Index a = 0; a < rank; ++a)
          hessians.col(k).segment(packed(a, 0), a + 1) +=
              slopes(a, residual) * slopes.col(residual).head(a + 1);
        if (!residual_curvatures.empty()) hessians.col(k) += residual_curvatures[i].col(residual);
      }
    }
    hessians.colwise() -= Vector(hessians.rowwise().mean());
    sampled.push_back({std::move(hessians), batch});
  }
  return {eigenvalues, std::move(sampled)};
}

MethodLimits heavy_ball_limits(const RandomSteps& steps, double momentum, double full_batch,
                               bool approximate) {
  if (!steps.noisy()) return {full_batch, full_batch, full_batch, false};
  const double mean_square = std::min(steps.mean_square_limit(momentum), full_batch);
  return {full_batch, mean_square, steps.typical_limit(momentum, mean_square), approximate};
}

}  // namespace

Linearisation::Linearisation(const Objective& objective, const Vector& parameters, double sharpness)
    : sharpness_(sharpness) {
  check_size(objective, parameters);
  if (!(sharpness > 0)) return;
  const Index size = parameters.size();
  // With large residuals a batch's curvature takes either sign along flat directions, and any step
  // size would make those grow, if ever so slowly. So only the sharp ones are followed there.
  const bool plain = is_gauss_newton(objective, parameters);
  const Eigenpairs pairs =
      plain ? top_spectrum(objective, parameters, size <= 120 ? 48 : 10, Curvature::gauss_newton)
            : top_spectrum(objective, parameters, 4);
  const Index rank =
      (pairs.values.array() > std::max((plain ? 1e-10 : 0.05) * pairs.values[0], 0.0)).count();
  if (rank == 0) return;
  eigenvalues_ = pairs.values.head(rank);
  approximate_ = !plain || (rank == pairs.values.size() && rank < size) ||
                 objective.loss(parameters) > 1e-16 * objective.loss_scale();
  for (const Term& term : objective.terms()) {
    const std::size_t index = parts_.size();
    Matrix slopes(rank, term.points * objective.residuals_per_point(index));
    for (Index k = 0; k < rank; ++k) {
      slopes.row(k) = std::sqrt(2 * term.weight) *
                      objective.residual_slopes(parameters, index, pairs.vectors.col(k));
    }
    parts_.push_back({term, std::move(slopes)});
    approximate_ |= points_kept(term.points, rank) < term.points;
    if (plain) continue;
    residual_curvatures_.emplace_back(
        2 * term.weight *
        residual_curvature(objective, parameters, index, pairs.vectors.leftCols(rank)));
  }
}

StepLimits Linearisation::limits(const StepRule& rule) const {
  const double gd = sharpness_ > 0 ? 2 / sharpness_ : no_limit;
  if (eigenvalues_.size() == 0) return {gd, no_limit, no_limit, no_limit, true};
  const RandomSteps steps = random_steps(eigenvalues_, parts_, residual_curvatures_, rule);
  const MethodLimits sgd = heavy_ball_limits(steps, 0, gd, approximate_);
  return {gd, sgd.mean_square, sgd.typical, steps.noisy() ? steps.sde_limit() : infinity,
          sgd.approximate};
}

MethodLimits Linearisation::momentum_limits(const StepRule& rule) const {
  const double full_batch = sharpness_ > 0 ? 2 * (1 + rule.momentum) / sharpness_ : no_limit;
  if (eigenvalues_.size() == 0) return {full_batch, no_limit, no_limit, true};
  return heavy_ball_limits(random_steps(eigenvalues_, parts_, residual_curvatures_, rule),
                           rule.momentum, full_batch, approximate_);
}

double limit_of(Method method, const StepLimits& limits, const StepRule& rule) {
  const Stability stability = kind_of(method).stability;
  if (stability == Stability::sgd) return limits.sgd_typical;
  if (stability == Stability::none) return no_limit;
  return limits.gd * stability_threshold(method, rule) / 2;
}

MethodLimits limits_of(Method method, const StepLimits& limits, const StepRule& rule) {
  const Stability stability = kind_of(method).stability;
  if (stability == Stability::sde)
    return {infinity, limits.sde_mean_square, no_limit, limits.approximate};
  if (stability == Stability::sgd)
    return {limits.gd, limits.sgd_mean_square, limits.sgd_typical, limits.approximate};
  const double limit = limit_of(method, limits, rule);
  const bool sampled = draws_batches(method) && (rule.sampled());
  return {limit, sampled ? no_limit : limit, sampled ? no_limit : limit, false};
}

Forecast forecast(const MethodLimits& limits, double step_size) {
  if (step_size > limits.typical) return Forecast::leaves;
  if (step_size <= limits.mean_square) return Forecast::stays;
  return step_size <= limits.typical ? Forecast::stays_with_bursts : Forecast::unknown;
}

}  // namespace pinnscope
