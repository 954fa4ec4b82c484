// Adam (Kingma and Ba, 2015). State::memory holds its two moments.
#include <cmath>

#include "core/dynamics/stepper_parts.h"

namespace pinnscope {
namespace {

bool has_moments(const State& state) {
  const std::vector<Vector>& memory = state.memory;
  return memory.size() == 2 && memory[0].size() == state.parameters.size() &&
         memory[1].size() == state.parameters.size();
}

Preconditioner preconditioner(const State& state, const StepRule& rule) {
  if (!has_moments(state)) return {};
  const double beta2 = betas_of(Method::adam, rule).second;
  return [root = Vector(adaptive_divisor(state.memory[1], state.step, beta2, rule.epsilon).sqrt())](
             const Vector& vector) { return Vector(vector.cwiseQuotient(root)); };
}

class Adam final : public GradientStepper {
 public:
  using GradientStepper::GradientStepper;

 private:
  void update(State& state, const Vector& gradient, double step_size,
              const RandomStream& /*random*/) override {
    if (!has_moments(state)) state.memory.assign(2, Vector::Zero(gradient.size()));
    const double beta1 = betas_of(Method::adam, rule()).first,
                 beta2 = betas_of(Method::adam, rule()).second;
    const double unbiased = step_size / (1 - std::pow(beta1, static_cast<double>(state.step + 1)));
    for_segments(gradient.size(), [&](Index begin, Index count) {
      auto first = state.memory[0].segment(begin, count),
           second = state.memory[1].segment(begin, count);
      first = beta1 * first + (1 - beta1) * gradient.segment(begin, count);
      second = beta2 * second + (1 - beta2) * gradient.segment(begin, count).cwiseAbs2();
      state.parameters.segment(begin, count).array() -=
          unbiased * first.array() /
          adaptive_divisor(second, state.step + 1, beta2, rule().epsilon);
    });
  }
};

}  // namespace

namespace methods {

MethodKind adam() {
  return {.help = "Adam, which scales each weight's step by its recent gradients.",
          .stepper = stepper_of<Adam>,
          .entrywise = true,
          .threshold = adaptive_threshold<Method::adam>,
          .preconditioner = preconditioner,
          .betas = {0.9, 0.999}};
}

}  // namespace methods
}  // namespace pinnscope
