// Euler–Maruyama for dΘ = −∇L_δ dt + (ηΣ + vI)^½ dW, over a time η in m substeps.
// No matrix root is needed: with standard normals ξ, the gradient in which point i counts
// 1 + √(mN/n)·(ξᵢ − mean ξ) times has the mean ∇L and the covariance mΣ.
// The flows leave ξ uncentred, and the uniform one gives every point the rms residual as its noise.
#include "core/dynamics/stepper_parts.h"

namespace pinnscope {
namespace {

class DiffusionStepper final : public Stepper {
 public:
  DiffusionStepper(Method method, const Objective& objective, const StepSettings& settings)
      : method_(method),
        objective_(objective),
        settings_(settings),
        terms_(objective.terms()),
        substeps_(std::max(settings.rule.substeps, 1)),
        multipliers_(terms_.size()),
        batch_(terms_.size()) {
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (settings.batch_of(terms_[i]) == batch_all) continue;
      multipliers_[i].resize(terms_[i].points);
      batch_[i].multipliers = span_of(multipliers_[i]);
    }
    if (method == Method::sde && settings.rule.noise > 0)
      noise_.resize(objective.parameter_count());
  }

  double advance(State& state, const RandomStream& random) override {
    check_size(objective_, state.parameters);
    const double size = settings_.step_size_at(state.step);
    // On a copy, since a stop request may come between substeps.
    moving_ = state.parameters;
    double first_loss = 0;
    for (int substep = 0; substep < substeps_; ++substep) {
      draw_multipliers(random, state.step, substep);
      const double loss = method_ == Method::flow ? uniform_gradient()
                                                  : objective_.gradient(moving_, batch_, gradient_);
      if (substep == 0) first_loss = loss;
      if (has_diverged(first_loss)) return first_loss;
      if (std::isnan(loss)) break;  // the next step stops here, where the cause can still be seen
      finish_gradient(settings_.rule, moving_, gradient_);
      moving_ -= size / substeps_ * gradient_;
      if (noise_.size() > 0) {
        random.fill_normal({Purpose::noise, state.step, substep}, span_of(noise_));
        moving_ += injected_noise(settings_.rule, size) / std::sqrt(substeps_) * noise_;
      }
      objective_.round(moving_);
    }
    state.parameters = moving_;
    ++state.step;
    return first_loss;
  }

 private:
  void draw_multipliers(const RandomStream& random, std::int64_t step, int substep) {
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      Vector& multipliers = multipliers_[i];
      if (multipliers.size() == 0) continue;
      random.fill_normal({Purpose::diffusion, step, substep, static_cast<int>(i)},
                         span_of(multipliers));
      const double spread = std::sqrt(substeps_ * static_cast<double>(terms_[i].points) /
                                      settings_.batch_of(terms_[i]));
      const double offset = 1 - (method_ == Method::sde ? spread * multipliers.mean() : 0);
      multipliers = offset + spread * multipliers.array();
    }
  }

  double uniform_gradient() {
    gradient_.setZero(moving_.size());
    double loss = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      Vector seeds = objective_.residuals(moving_, i);
      const auto points = static_cast<double>(terms_[i].points);
      auto by_point = seeds.reshaped(Eigen::AutoSize, terms_[i].points);
      const Vector mean_squares = by_point.rowwise().squaredNorm() / points;
      loss += terms_[i].weight * mean_squares.sum();
      if (multipliers_[i].size() > 0)
        by_point += mean_squares.cwiseSqrt() * (multipliers_[i].array() - 1).matrix().transpose();
      gradient_ += 2 * terms_[i].weight / points * objective_.pull_back(moving_, i, seeds);
    }
    return loss;
  }

  Method method_;
  const Objective& objective_;
  StepSettings settings_;
  std::span<const Term> terms_;
  int substeps_;
  std::vector<Vector> multipliers_;
  std::vector<Selection> batch_;
  Vector moving_, gradient_, noise_;
};

template <Method method>
std::unique_ptr<Stepper> diffusion(const Objective& objective, const StepSettings& settings) {
  return std::make_unique<DiffusionStepper>(method, objective, settings);
}

}  // namespace

namespace methods {

MethodKind sde() {
  return {.help = "The stochastic differential equation that models SGD at small step sizes.",
          .stepper = diffusion<Method::sde>,
          .injects_noise = true,
          .models = Method::sgd,
          .stability = Stability::sde};
}

MethodKind flow() {
  return {.help = "The stochastic gradient flow that gives every sample the mean loss.",
          .stepper = diffusion<Method::flow>,
          .diagonal_only = true,
          .models = Method::sgd,
          .stability = Stability::sde};
}

MethodKind flow_sample() {
  return {.help = "The stochastic gradient flow with each sample's own loss.",
          .stepper = diffusion<Method::flow_sample>,
          .diagonal_only = true,
          .models = Method::sgd,
          .stability = Stability::sde};
}

}  // namespace methods
}  // namespace pinnscope
