#include "core/dynamics/descend.h"

#include "core/dynamics/method_kind.h"

namespace pinnscope {

Method best_second_order(const Objective& objective) {
  if (objective.parameter_count() <= gauss_newton_parameters) return Method::gauss_newton;
  const bool fits =
      objective.parameter_count() <= 6000 && memory_fault(Method::ssbroyden, objective).empty();
  return fits ? Method::ssbroyden : Method::lbfgs;
}

Descent descend(Stepper& stepper, State& state, std::int64_t iterations,
                const std::function<bool(double)>& go_on) {
  double loss = 0;
  for (; !stepper.at_rest(state); --iterations) {
    if (iterations <= 0) return {Descent::End::iterations, loss};
    loss = stepper.advance(state, {0, 0});
    if (has_diverged(loss)) return {Descent::End::diverged, loss};
    if (!go_on(loss)) return {Descent::End::asked, loss};
  }
  return {Descent::End::at_rest, loss};
}

}  // namespace pinnscope
