// The methods that take one gradient a step: GD, SGD, heavy-ball momentum and Adam.
#include "core/dynamics/stepper_kinds.h"

namespace pinnscope {
namespace {

namespace adam {
constexpr double first_decay = 0.9, second_decay = 0.999, floor = 1e-8;

auto divisor(const Vector& second_moment, std::int64_t steps) {
  const double unbiasing = 1 / (1 - std::pow(second_decay, static_cast<double>(steps)));
  return (unbiasing * second_moment.array()).sqrt() + floor;
}
}  // namespace adam

class GradientStepper final : public Stepper {
 public:
  GradientStepper(Method method, const Objective& objective, const StepSettings& settings)
      : method_(method),
        objective_(objective),
        settings_(settings),
        terms_(objective.terms()),
        rounds_(objective.single_precision()),
        drawn_(terms_.size()),
        batch_(terms_.size()) {
    for (std::size_t i = 0; i < terms_.size() && draws_batches(method); ++i) {
      drawn_[i].resize(static_cast<std::size_t>(settings.batch_of(terms_[i])));
      batch_[i].points = drawn_[i];
    }
    if (method == Method::sgd && settings.rule.noise > 0)
      noise_.resize(objective.parameter_count());
  }

  double advance(State& state, const RandomStream& random) override {
    for (std::size_t i = 0; i < drawn_.size(); ++i) {
      if (drawn_[i].empty()) continue;
      random.fill_indices({Purpose::batch, state.step, 0, static_cast<int>(i)},
                          static_cast<std::uint32_t>(terms_[i].points), drawn_[i]);
    }
    const double loss = objective_.gradient(state.parameters, batch_, gradient_);
    if (has_diverged(loss)) return loss;
    finish_gradient(settings_.rule, state.parameters, gradient_);
    const double size = settings_.step_size_at(state.step);
    if (method_ == Method::momentum) {
      move_with_momentum(state, size);
    } else if (method_ == Method::adam) {
      move_with_adam(state, size);
    } else if (noise_.size() > 0) {
      random.fill_normal({Purpose::noise, state.step}, span_of(noise_));
      state.parameters += injected_noise(settings_.rule, size) * noise_ - size * gradient_;
    } else {
      state.parameters -= size * gradient_;
    }
    if (rounds_) objective_.round(state.parameters);
    ++state.step;
    return loss;
  }

 private:
  void move_with_momentum(State& state, double size) const {
    if (state.memory.size() != 1) state.memory.assign(1, Vector::Zero(gradient_.size()));
    Vector& velocity = state.memory[0];
    velocity = settings_.rule.momentum * velocity + gradient_;
    state.parameters -= size * velocity;
  }

  void move_with_adam(State& state, double size) const {
    if (state.memory.size() != 2) state.memory.assign(2, Vector::Zero(gradient_.size()));
    Vector &first = state.memory[0], &second = state.memory[1];
    first = adam::first_decay * first + (1 - adam::first_decay) * gradient_;
    second = adam::second_decay * second + (1 - adam::second_decay) * gradient_.cwiseAbs2();
    const double unbiased =
        size / (1 - std::pow(adam::first_decay, static_cast<double>(state.step + 1)));
    state.parameters.array() -= unbiased * first.array() / adam::divisor(second, state.step + 1);
  }

  Method method_;
  const Objective& objective_;
  StepSettings settings_;
  std::span<const Term> terms_;
  bool rounds_;
  std::vector<std::vector<std::uint32_t>> drawn_;
  std::vector<Selection> batch_;
  Vector gradient_, noise_;
};

}  // namespace

std::unique_ptr<Stepper> make_gradient_stepper(Method method, const Objective& objective,
                                               const StepSettings& settings) {
  return std::make_unique<GradientStepper>(method, objective, settings);
}

Vector adam_preconditioner(const State& state) {
  if (state.memory.size() != 2) return {};
  return adam::divisor(state.memory[1], state.step);
}

double stability_threshold(Method method, const StepRule& rule) {
  if (method == Method::gd || method == Method::sgd) return 2;
  if (method == Method::momentum) return 2 * (1 + rule.momentum);
  // Adam averages its gradients where the heavy ball sums them.
  if (method == Method::adam) return 2 * (1 + adam::first_decay) / (1 - adam::first_decay);
  return std::numeric_limits<double>::quiet_NaN();
}

}  // namespace pinnscope
