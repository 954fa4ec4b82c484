// The central flow of Cohen, Damian, Talwalkar, Kolter and Lee (2025): gradient flow, plus the pull
// of an oscillation just large enough to hold the sharpness at 2/η. docs/edge.md has the formulas.
#include "core/dynamics/central_flow.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/dynamics/stepper_parts.h"
#include "core/numerics/linear_algebra.h"

namespace pinnscope {
namespace {

constexpr int substeps = 4;
constexpr double near_edge = 0.95;  // of 2/η
constexpr Index most_modes = 12;
constexpr Index kept_losses = 200;
constexpr std::int64_t search_every = 16;  // steps between looks for a mode that is not followed

// State::memory holds a ring of the last predicted losses, and then the eigenvectors.
bool remembers(const State& state) {
  const std::vector<Vector>& memory = state.memory;
  return memory.size() >= 2 && std::ssize(memory) <= most_modes + 2 &&
         memory[0].size() == kept_losses &&
         std::all_of(memory.begin() + 1, memory.end(), [&](const Vector& vector) {
           return vector.size() == state.parameters.size();
         });
}

// Follows the Hessian's eigenpairs above a cut, and the next one below it. They move little in a
// substep, so the old vectors and a few of their residuals span the new ones.
class TopModes {
 public:
  TopModes(const Objective& objective, const State& state) : objective_(objective) {
    if (remembers(state)) vectors.assign(state.memory.begin() + 1, state.memory.end());
  }

  void update(const Vector& parameters, double cut, bool search) {
    const Index size = parameters.size();
    std::vector<Vector> basis, images;
    const auto extend = [&](Vector vector) {
      const double length = vector.norm();
      for (int pass = 0; pass < 2; ++pass) {
        for (const Vector& other : basis) vector -= other.dot(vector) * other;
      }
      if (!(vector.norm() > 1e-10 * length)) return false;
      basis.push_back(vector.normalized());
      images.push_back(
          objective_.curvature_product(parameters, basis.back(), Curvature::hessian, {}));
      return true;
    };
    const auto explore = [&] {
      Vector start(size);
      RandomStream(0, std::ssize(basis)).fill_normal({Purpose::analysis}, span_of(start));
      for (int i = 0; i < 8 && extend(i == 0 ? start : images.back()); ++i) {
      }
    };
    for (const Vector& vector : vectors) extend(vector);
    if (search || basis.empty()) explore();

    for (int iteration = 0;; ++iteration) {
      const Index count = std::ssize(basis);
      Matrix projected(count, count);
      for (Index i = 0; i < count; ++i) {
        for (Index j = 0; j <= i; ++j)
          projected(i, j) = projected(j, i) = at(basis, i).dot(at(images, j));
      }
      const Eigenpairs ritz = symmetric_eigenpairs(projected);
      const Index above = std::min((ritz.values.array() > cut).count(), most_modes);
      values = ritz.values.head(above);
      vectors.clear();
      std::vector<Vector> residuals;
      for (Index k = 0; k < std::min(above + 1, count); ++k) {
        vectors.push_back(combined(basis, ritz.vectors.col(k)));
        Vector residual = combined(images, ritz.vectors.col(k)) - ritz.values[k] * vectors.back();
        // Of the one below the cut, all that matters is that it is below.
        if (residual.norm() > 1e-3 * cut + std::max(cut - ritz.values[k], 0.0) / 10)
          residuals.push_back(std::move(residual));
      }
      if (iteration == 30 || count == size) return;
      if (above == count) explore();
      for (Vector& residual : residuals) extend(std::move(residual));
      if (std::ssize(basis) == count) return;
    }
  }

  [[nodiscard]] static const Vector& at(const std::vector<Vector>& list, Index i) {
    return list[static_cast<std::size_t>(i)];
  }

  [[nodiscard]] static Vector combined(const std::vector<Vector>& list, const Vector& shares) {
    Vector sum = Vector::Zero(list.front().size());
    for (Index i = 0; i < shares.size(); ++i) sum += shares[i] * at(list, i);
    return sum;
  }

  Vector values;                // those above the cut
  std::vector<Vector> vectors;  // theirs, and one more

 private:
  const Objective& objective_;
};

struct Velocity {
  double loss = 0;
  Vector gradient;    // ∇L + ½ΣX_ij·T_ij
  Matrix covariance;  // X

  [[nodiscard]] double mean_loss(double step_size) const {
    return loss + covariance.trace() / step_size;
  }
};

Velocity velocity_at(const Objective& objective, const Vector& parameters, const StepRule& rule,
                     double step_size, TopModes& modes, bool search) {
  Velocity velocity;
  velocity.loss = objective.gradient(parameters, {}, velocity.gradient);
  if (has_diverged(velocity.loss)) return velocity;
  finish_gradient(rule, parameters, velocity.gradient);
  modes.update(parameters, near_edge * 2 / step_size, search);
  const Index count = modes.values.size();
  if (count == 0) return velocity;

  const double reach = objective.single_precision() ? 3e-3 : 1e-5;
  Matrix slopes(parameters.size(), count * (count + 1) / 2), slack(count, count);
  for (Index i = 0, column = 0; i < count; ++i) {
    const Vector shift = reach * TopModes::at(modes.vectors, i);
    for (Index j = 0; j <= i; ++j, ++column) {
      const Vector& other = TopModes::at(modes.vectors, j);
      slopes.col(column) =
          (objective.curvature_product(parameters + shift, other, Curvature::hessian, {}) -
           objective.curvature_product(parameters - shift, other, Curvature::hessian, {})) /
          (2 * reach);
      slack(i, j) = slack(j, i) = step_size * slopes.col(column).dot(velocity.gradient);
    }
    slack(i, i) += substeps * (2 / step_size - modes.values[i]);
  }
  velocity.covariance = oscillation_covariance(2 / step_size * slack, slopes);
  for (Index i = 0, column = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j, ++column)
      velocity.gradient += (i == j ? 0.5 : 1) * velocity.covariance(i, j) * slopes.col(column);
  }
  return velocity;
}

class CentralFlow final : public Stepper {
 public:
  CentralFlow(const Objective& objective, const StepSettings& settings)
      : objective_(objective), settings_(settings) {}

  double advance(State& state, const RandomStream& /*random*/) override {
    check_size(objective_, state.parameters);
    const double size = settings_.step_size_at(state.step);
    // On copies, since a stop request may come between substeps.
    Vector moving = state.parameters;
    TopModes modes(objective_, state);
    double first_loss = 0, predicted = 0;
    for (int substep = 0; substep < substeps; ++substep) {
      const Velocity velocity = velocity_at(objective_, moving, settings_.rule, size, modes,
                                            substep == 0 && state.step % search_every == 0);
      // Where no oscillation lowers the sharpness, as on a parabola, GD's grows without bound.
      if (has_diverged(velocity.mean_loss(size))) return velocity.mean_loss(size);
      if (substep == 0) first_loss = velocity.loss;
      predicted += velocity.mean_loss(size) / substeps;
      moving -= size / substeps * velocity.gradient;
      objective_.round(moving);
    }
    if (!remembers(state)) state.memory.assign(1, Vector::Constant(kept_losses, predicted));
    state.memory[0][state.step % kept_losses] = predicted;
    state.memory.resize(1);
    std::ranges::move(modes.vectors, std::back_inserter(state.memory));
    state.parameters = std::move(moving);
    ++state.step;
    return first_loss;
  }

 private:
  const Objective& objective_;
  StepSettings settings_;
};

Oscillation predicted_oscillation(const Objective& objective, const State& state,
                                  const StepSettings& settings) {
  const double size = settings.step_size_at(state.step);
  TopModes modes(objective, state);
  const Velocity velocity =
      velocity_at(objective, state.parameters, settings.rule, size, modes, false);
  const double variance = velocity.covariance.trace();
  Oscillation oscillation{velocity.mean_loss(size), std::sqrt(variance), 0, velocity.loss};
  if (!(variance > 0 && std::isfinite(variance))) return oscillation;
  const Eigenpairs axes = symmetric_eigenpairs(velocity.covariance);
  for (Index k = 0; k < axes.values.size() && axes.values[k] > 1e-6 * variance; ++k) {
    const Vector swing =
        std::sqrt(axes.values[k]) * TopModes::combined(modes.vectors, axes.vectors.col(k));
    oscillation.probed_loss +=
        (objective.loss(state.parameters + swing) + objective.loss(state.parameters - swing)) / 2 -
        velocity.loss;
    ++oscillation.modes;
  }
  return oscillation;
}

double recent_predicted_loss(const State& state, std::int64_t steps) {
  steps = std::min({steps, state.step, std::int64_t{kept_losses}});
  if (!remembers(state) || steps <= 0) return std::numeric_limits<double>::quiet_NaN();
  double sum = 0;
  for (std::int64_t step = state.step - steps; step < state.step; ++step)
    sum += state.memory[0][step % kept_losses];
  return sum / static_cast<double>(steps);
}

}  // namespace

// By the alternating direction method, in coordinates where the Frobenius norm is the plain one.
Matrix oscillation_covariance(const Matrix& slack, const Matrix& slopes) {
  const Index count = slack.rows(), size = slopes.cols();
  if (symmetric_eigenpairs(slack).values.minCoeff() >= 0) return Matrix::Zero(count, count);
  const auto pack = [&](const Matrix& matrix) {
    Vector packed(size);
    for (Index i = 0, k = 0; i < count; ++i) {
      for (Index j = 0; j <= i; ++j)
        packed[k++] = (i == j ? 1 : std::numbers::sqrt2) * matrix(i, j);
    }
    return packed;
  };
  const auto unpack = [&](const Vector& packed) {
    Matrix matrix(count, count);
    for (Index i = 0, k = 0; i < count; ++i) {
      for (Index j = 0; j <= i; ++j)
        matrix(i, j) = matrix(j, i) = packed[k++] / (i == j ? 1 : std::numbers::sqrt2);
    }
    return matrix;
  };
  const Matrix scaled = slopes * pack(Matrix::Ones(count, count)).asDiagonal();
  const Eigenpairs form = symmetric_eigenpairs(scaled.transpose() * scaled);
  const double stiffest = form.values[0];
  if (!(stiffest > 0))
    return Matrix::Constant(count, count, std::numeric_limits<double>::infinity());
  if (count == 1) return -slack / stiffest;

  const double penalty = std::sqrt(stiffest * std::max(form.values[size - 1], 1e-6 * stiffest));
  const Matrix inverse = form.vectors *
                         (form.values.array() + penalty).inverse().matrix().asDiagonal() *
                         form.vectors.transpose();
  const Vector linear = pack(slack);
  Vector feasible = Vector::Zero(size), dual = feasible;
  for (int iteration = 0; iteration < 2000; ++iteration) {
    const Vector free = inverse * (penalty * (feasible - dual) - linear), earlier = feasible;
    const Eigenpairs parts = symmetric_eigenpairs(unpack(free + dual));
    feasible =
        pack(parts.vectors * parts.values.cwiseMax(0).asDiagonal() * parts.vectors.transpose());
    dual += free - feasible;
    if (!((free - feasible).norm() + (feasible - earlier).norm() > 1e-7 * feasible.norm())) break;
  }
  return unpack(feasible);
}

namespace methods {

MethodKind central() {
  return {.help =
              "The flow that follows the middle of GD's oscillation at the edge of stability, and "
              "predicts its size.",
          .stepper = stepper_of<CentralFlow>,
          .gradients_per_step = 16 * substeps,
          .models = Method::gd,
          .checks_memory = true,
          .oscillation = predicted_oscillation,
          .recent_prediction = recent_predicted_loss};
}

}  // namespace methods
}  // namespace pinnscope
