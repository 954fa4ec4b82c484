#include "core/analysis/minimize.h"

#include <array>

#include "core/analysis/spectrum.h"
#include "core/dynamics/descend.h"
#include "core/dynamics/stepper_parts.h"
#include "core/numerics/linear_algebra.h"

namespace pinnscope {
namespace {

constexpr double negligible_share = 1e-8;  // of the loss of doing nothing

Stop reason_for_stop(const Objective& objective, const Vector& parameters) {
  if (!is_near_minimizer(objective, parameters, quick_mode(objective, parameters).sharpness))
    return Stop::stuck;
  // A small network may only approximate the solution; past this it does not even resemble it.
  return objective.error_over_variation(parameters) > 0.5 ? Stop::stalled : Stop::converged;
}

}  // namespace

Minimum minimize(const Objective& objective, const Vector& start, std::int64_t iterations,
                 const Progress& progress) {
  const FlushDenormals flush;
  check_size(objective, start, "the start");
  const Method method = best_second_order(objective);
  if (iterations == 0) {
    const bool few = method == Method::gauss_newton;
    iterations = static_cast<std::int64_t>(std::clamp(3e12 / step_cost(method, objective, {}),
                                                      few ? 200.0 : 500.0, few ? 500.0 : 10000.0));
  }
  Minimum minimum{.algorithm =
                      method == Method::gauss_newton ? "Levenberg-Marquardt" : label(method)};
  State state{start};
  const std::unique_ptr<Stepper> stepper = make_polisher(objective, {}, method);
  try {
    const auto tell = [&](double /*loss*/) {
      if (progress) progress(static_cast<double>(state.step) / static_cast<double>(iterations));
      return true;
    };
    if (descend(*stepper, state, iterations, tell).end != Descent::End::iterations)
      minimum.stop = reason_for_stop(objective, state.parameters);
  } catch (const Cancelled&) {
    minimum.stop = Stop::interrupted;
  }
  const CancelScope shield({});
  Vector gradient;
  minimum.iterations = state.step;
  minimum.parameters = std::move(state.parameters);
  minimum.loss = objective.gradient(minimum.parameters, {}, gradient);
  minimum.gradient_norm = gradient.norm();
  minimum.inferred = objective.inferred(minimum.parameters);
  return minimum;
}

const std::string& name(Stop stop) {
  static const std::array<std::string, 5> names{"converged", "stalled", "stuck", "iterations",
                                                "interrupted"};
  return names[static_cast<std::size_t>(stop)];
}

bool is_stationary(const Objective& objective, const Vector& parameters, double loss_scale) {
  Vector gradient;
  const double loss = objective.gradient(parameters, {}, gradient);
  if (!std::isfinite(loss) || !gradient.allFinite()) return false;
  const double enough = (1 - 1e-3) * loss - negligible_share * loss_scale;
  if (enough <= 0 || gradient.isZero(0)) return true;
  // At the edge of a function's domain no step helps either, though the slope is steep.
  if (!std::isfinite(objective.loss(parameters - 1e-6 * gradient.normalized()))) return false;
  return loss_within_reach(objective, parameters, enough) >= enough;
}

double loss_within_reach(const Objective& objective, const Vector& parameters, double enough) {
  State state{parameters};
  const std::unique_ptr<Stepper> lbfgs = make_stepper(Method::lbfgs, objective, {});
  return descend(*lbfgs, state, 11, [&](double loss) { return loss >= enough; }).loss;
}

bool is_near_minimizer(const Objective& objective, const Vector& parameters, double sharpness) {
  check_size(objective, parameters);
  if (!(sharpness > 0)) return false;
  const double scale = objective.loss_scale();
  if (!is_stationary(objective, parameters, scale)) return false;
  const double loss = objective.loss(parameters);
  if (loss <= negligible_share * scale) return true;
  // A saddle gives way along its most negative curvature.
  const LinearMap negated = [&](const Vector& direction) -> Vector {
    return -objective.curvature_product(parameters, direction, Curvature::hessian, {});
  };
  const Index size = parameters.size();
  const Vector softest =
      lanczos(negated, size, {.tolerance = 1e-3, .basis = size <= 120 ? size : 0}).vectors.col(0);
  return std::ranges::none_of(std::array{-0.3, -0.03, 0.03, 0.3}, [&](double length) {
    return objective.loss(parameters + length * softest) < (1 - 1e-3) * loss;
  });
}

}  // namespace pinnscope
