// The methods without a step size as tools, apart from their use in a run.
#pragma once

#include <functional>

#include "core/dynamics/stepper.h"

namespace pinnscope {

// A method's stepper, for states that are never stored. L-BFGS then has a far longer memory, which
// takes fewer iterations but grows to tens of megabytes.
[[nodiscard]] std::unique_ptr<Stepper> make_polisher(const Objective& objective,
                                                     const StepRule& rule, Method method);

// Past so many, a step of Gauss–Newton costs more than it gains.
inline constexpr std::int64_t gauss_newton_parameters = 2500;

// The one that gains most in a given time: the larger the model, the less of its curvature is kept.
[[nodiscard]] Method best_second_order(const Objective& objective);

struct Descent {
  enum class End : std::uint8_t { iterations, at_rest, diverged, asked };
  End end = End::iterations;
  double loss = 0;  // before the last step
};

// Takes up to `iterations` steps. After each, `go_on` is told the loss from before it.
Descent descend(Stepper& stepper, State& state, std::int64_t iterations,
                const std::function<bool(double)>& go_on);

}  // namespace pinnscope
