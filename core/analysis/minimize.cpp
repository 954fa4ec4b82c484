#include "core/analysis/minimize.h"

#include <numeric>

#include "core/analysis/linear_algebra.h"
#include "core/dynamics/stepper_kinds.h"

namespace pinnscope {
namespace {

constexpr Index most_marquardt_parameters = 1000;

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

}  // namespace

Minimum minimize(const Objective& objective, const Vector& start, std::int64_t iterations,
                 const Progress& progress) {
  const FlushDenormals flush;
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
    for (; minimum.iterations < iterations && !minimum.converged; ++minimum.iterations) {
      if (progress)
        progress(static_cast<double>(minimum.iterations) / static_cast<double>(iterations));
      minimum.converged = small
                              ? !marquardt.improve(state.parameters)
                              : has_diverged(lbfgs->advance(state, {0, 0})) || lbfgs_stalled(state);
    }
  } catch (const Cancelled&) {
    minimum.interrupted = true;
  }
  const CancelScope shield({});
  Vector gradient;
  minimum.parameters = std::move(state.parameters);
  minimum.loss = objective.gradient(minimum.parameters, {}, gradient);
  minimum.gradient_norm = gradient.norm();
  minimum.converged &= std::isfinite(minimum.loss);
  return minimum;
}

bool is_near_minimizer(const Objective& objective, const Vector& parameters, double sharpness) {
  Vector gradient;
  const double loss = objective.gradient(parameters, {}, gradient);
  const double negligible =
      1e-6 * loss + 1e-8 * objective.loss(Vector::Zero(parameters.size())) + 1e-24;
  return sharpness > 0 && gradient.squaredNorm() / (2 * sharpness) <= negligible;
}

}  // namespace pinnscope
