// The steppers that make_stepper chooses from.
#pragma once

#include "core/dynamics/stepper.h"

namespace pinnscope {

// GD, SGD, momentum and Adam.
[[nodiscard]] std::unique_ptr<Stepper> make_gradient_stepper(Method method,
                                                             const Objective& objective,
                                                             const StepSettings& settings);
// The SDE and the stochastic gradient flows.
[[nodiscard]] std::unique_ptr<Stepper> make_diffusion_stepper(Method method,
                                                              const Objective& objective,
                                                              const StepSettings& settings);
[[nodiscard]] std::unique_ptr<Stepper> make_lbfgs_stepper(const Objective& objective,
                                                          const StepRule& rule);
// L-BFGS with a far longer memory, which takes fewer iterations. It is for states that are never
// stored, since they grow to tens of megabytes.
[[nodiscard]] std::unique_ptr<Stepper> make_polisher(const Objective& objective,
                                                     const StepRule& rule);

// Whether L-BFGS has found that no step lowers the loss.
[[nodiscard]] bool lbfgs_stalled(const State& state);

// Adds the regularizer's gradient, and then clips.
void finish_gradient(const StepRule& rule, const Vector& parameters, Vector& gradient);

// The standard deviation of the noise that one step of size η injects.
[[nodiscard]] double injected_noise(const StepRule& rule, double step_size);

inline std::span<double> span_of(Vector& vector) {
  return {vector.data(), static_cast<std::size_t>(vector.size())};
}

}  // namespace pinnscope
