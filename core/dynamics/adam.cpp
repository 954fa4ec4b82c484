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

auto divisor(const Vector& second_moment, std::int64_t steps, const StepRule& rule) {
  return adaptive_divisor(second_moment, steps, betas_of(Method::adam, rule).second, rule.epsilon);
}

Preconditioner preconditioner(const State& state, const StepRule& rule) {
  if (!has_moments(state)) return {};
  return [root = Vector(divisor(state.memory[1], state.step, rule).sqrt())](const Vector& vector) {
    return Vector(vector.cwiseQuotient(root));
  };
}

class Adam final : public GradientStepper {
 public:
  using GradientStepper::GradientStepper;

 private:
  void update(State& state, const Vector& gradient, double step_size,
              const RandomStream& /*random*/) override {
    if (!has_moments(state)) state.memory.assign(2, Vector::Zero(gradient.size()));
    const auto [beta1, beta2] = betas_of(Method::adam, rule());
    Vector &first = state.memory[0], &second = state.memory[1];
    first = beta1 * first + (1 - beta1) * gradient;
    second = beta2 * second + (1 - beta2) * gradient.cwiseAbs2();
    const double unbiased = step_size / (1 - std::pow(beta1, static_cast<double>(state.step + 1)));
    state.parameters.array() -= unbiased * first.array() / divisor(second, state.step + 1, rule());
  }
};

}  // namespace

namespace methods {

MethodKind adam() {
  return {.help = "Adam, which scales each weight's step by its recent gradients.",
          .stepper = stepper_of<Adam>,
          .threshold = adaptive_threshold<Method::adam>,
          .preconditioner = preconditioner,
          .betas = {0.9, 0.999}};
}

}  // namespace methods
}  // namespace pinnscope
