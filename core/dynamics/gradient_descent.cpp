// GD, SGD and heavy-ball momentum.
#include "core/dynamics/stepper_parts.h"

namespace pinnscope {
namespace {

class Sgd final : public GradientStepper {
 public:
  using GradientStepper::GradientStepper;

 private:
  void update(State& state, const Vector& gradient, double step_size,
              const RandomStream& random) override {
    if (rule().noise == 0) {
      state.parameters -= step_size * gradient;
      return;
    }
    noise_.resize(gradient.size());
    random.fill_normal({Purpose::noise, state.step}, span_of(noise_));
    for_segments(gradient.size(), [&](Index first, Index count) {
      state.parameters.segment(first, count) +=
          injected_noise(rule(), step_size) * noise_.segment(first, count) -
          step_size * gradient.segment(first, count);
    });
  }

  Vector noise_;
};

class HeavyBall final : public GradientStepper {
 public:
  using GradientStepper::GradientStepper;

 private:
  void update(State& state, const Vector& gradient, double step_size,
              const RandomStream& /*random*/) override {
    if (state.memory.size() != 1 || state.memory[0].size() != gradient.size())
      state.memory.assign(1, Vector::Zero(gradient.size()));
    for_segments(gradient.size(), [&](Index first, Index count) {
      auto velocity = state.memory[0].segment(first, count);
      velocity = rule().momentum * velocity + gradient.segment(first, count);
      state.parameters.segment(first, count) -= step_size * velocity;
    });
  }
};

std::unique_ptr<Stepper> without_noise(const Objective& objective, const StepSettings& settings) {
  StepSettings quiet = settings;
  quiet.rule.batch = quiet.rule.boundary_batch = batch_all;
  quiet.rule.noise = 0;
  return stepper_of<Sgd>(objective, quiet);
}

double two(const StepRule& /*rule*/) { return 2; }

}  // namespace

namespace methods {

MethodKind gd() {
  return {.help = "Gradient descent: every step uses all the points.",
          .stepper = without_noise,
          .stability = Stability::full_batch,
          .threshold = two};
}

MethodKind sgd() {
  return {.help = "Stochastic gradient descent: every step uses a random batch of the points.",
          .stepper = stepper_of<Sgd>,
          .injects_noise = true,
          .entrywise = true,
          .stability = Stability::sgd,
          .threshold = two};
}

MethodKind momentum() {
  return {.help = "SGD with heavy-ball momentum μ, which moves GD's limit to 2(1 + μ)/λ.",
          .stepper = stepper_of<HeavyBall>,
          .entrywise = true,
          .stability = Stability::heavy_ball,
          .threshold = [](const StepRule& rule) { return 2 * (1 + rule.momentum); }};
}

}  // namespace methods
}  // namespace pinnscope
