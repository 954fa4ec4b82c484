#include "core/analysis/minimize.h"

#include <array>
#include <numeric>

#include "core/analysis/linear_algebra.h"
#include "core/analysis/spectrum.h"
#include "core/analysis/stationary.h"
#include "core/dynamics/lbfgs.h"
#include "core/dynamics/stepper_parts.h"

namespace pinnscope {
namespace {

constexpr Index most_marquardt_parameters = 1000;
constexpr double negligible_share = 1e-8;  // of the loss of doing nothing

// A piece of the points at a time, so that memory does not grow with them.
Matrix gauss_newton_matrix(const Objective& objective, const Vector& parameters) {
  constexpr Index piece = 4096;
  Matrix sum = Matrix::Zero(parameters.size(), parameters.size());
  for (std::size_t i = 0; i < objective.terms().size(); ++i) {
    const Term& term = objective.terms()[i];
    for (Index first = 0; first < term.points; first += piece) {
      std::vector<std::uint32_t> points(
          static_cast<std::size_t>(std::min(piece, term.points - first)));
      std::iota(points.begin(), points.end(), static_cast<std::uint32_t>(first));
      sum += 2 * term.weight / static_cast<double>(term.points) *
             gram(objective.jacobian(parameters, i, points));
    }
  }
  return sum;
}

// The damping follows the ratio of the real gain to the predicted one, by Nielsen's rule.
class Marquardt {
 public:
  explicit Marquardt(const Objective& objective) : objective_(objective) {}

  // False if no step lowers the loss.
  bool improve(Vector& parameters) {
    const double loss = objective_.gradient(parameters, {}, gradient_);
    const Matrix curvature = gauss_newton_matrix(objective_, parameters);
    const double scale = curvature.diagonal().maxCoeff();
    if (damping_ == 0) damping_ = 1e-2 * scale;
    damping_ = std::max(damping_, 1e-15 * scale);
    for (int refusals = 1; refusals <= 12 && scale > 0; ++refusals) {
      Matrix damped = curvature;
      damped.diagonal().array() += damping_;
      const Vector step = solve_symmetric(damped, -gradient_);
      const double gain = loss - objective_.loss(parameters + step);
      if (gain > 1e-15 * loss) {
        const double ratio = gain / (step.dot(damping_ * step - gradient_) / 2);
        damping_ *= std::clamp(1 - std::pow(2 * ratio - 1, 3), 1.0 / 3, 2.0);
        parameters += step;
        return true;
      }
      damping_ = std::ldexp(damping_, refusals);
    }
    return false;
  }

 private:
  const Objective& objective_;
  Vector gradient_;
  double damping_ = 0;
};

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
  const bool small = start.size() <= most_marquardt_parameters;
  if (iterations == 0) {
    iterations =
        small ? (start.size() <= 200 ? 500 : 200)
              : static_cast<std::int64_t>(std::clamp(3e12 / objective.full_cost(), 500.0, 10000.0));
  }
  Minimum minimum{.algorithm = small ? "Levenberg-Marquardt" : "L-BFGS"};
  State state{start};
  Marquardt marquardt(objective);
  const std::unique_ptr<Stepper> lbfgs = make_polisher(objective, {});
  try {
    bool stopped = false;
    for (; minimum.iterations < iterations && !stopped; ++minimum.iterations) {
      if (progress)
        progress(static_cast<double>(minimum.iterations) / static_cast<double>(iterations));
      stopped = small ? !marquardt.improve(state.parameters)
                      : has_diverged(lbfgs->advance(state, {0, 0})) || lbfgs_stalled(state);
    }
    if (stopped) minimum.stop = reason_for_stop(objective, state.parameters);
  } catch (const Cancelled&) {
    minimum.stop = Stop::interrupted;
  }
  const CancelScope shield({});
  Vector gradient;
  minimum.parameters = std::move(state.parameters);
  minimum.loss = objective.gradient(minimum.parameters, {}, gradient);
  minimum.gradient_norm = gradient.norm();
  minimum.converged = minimum.stop == Stop::converged;
  minimum.interrupted = minimum.stop == Stop::interrupted;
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
  double loss = lbfgs->advance(state, {0, 0});
  while (state.step <= 10 && loss >= enough && !has_diverged(loss) && !lbfgs_stalled(state))
    loss = lbfgs->advance(state, {0, 0});
  return loss;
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
