// What a method says about itself. Nothing outside its own file tells one method from another.
#pragma once

#include <optional>
#include <string>

#include "core/dynamics/stepper.h"
#include "core/numerics/linear_algebra.h"

namespace pinnscope {

// The theory that gives a method's step limits at a minimizer.
enum class Stability : std::uint8_t { none, full_batch, sgd, heavy_ball, sde };

struct Oscillation {
  double mean_loss = 0;  // L(θ) + tr X/η: the modelled method's loss, averaged over time
  double size = 0;       // √tr X: its root-mean-square distance from θ
  int modes = 0;         // that oscillate
  // The mean of the true loss at ± the oscillation. The model holds while this is near `mean_loss`.
  double probed_loss = 0;
};

// The decay rates of the mean gradient and of the mean of its squares.
struct Betas {
  double first = 0, second = 0;
};

struct MethodKind {
  std::string help;  // one sentence
  std::unique_ptr<Stepper> (*stepper)(const Objective&, const StepSettings&) = nullptr;
  double gradients_per_step = 1;  // or per substep of an SDE
  bool injects_noise = false;     // training.noise
  bool diagonal_only = false;     // of little use on a PDE
  bool entrywise = false;         // a GradientStepper that updates each parameter on its own
  std::optional<Method> models;   // the method of which it is a model in continuous time

  bool checks_memory = false;  // State::memory has vectors of other sizes than θ; it drops misfits

  // Of a method with dense matrices: their memory, and the operations on them in a step.
  double (*matrix_bytes)(const Objective&) = nullptr;
  double (*matrix_cost)(const Objective&) = nullptr;

  Stability stability = Stability::none;
  // On a quadratic the full batch is stable while η × sharpness is below this. Null if always.
  double (*threshold)(const StepRule&) = nullptr;
  // Of the P by which a step is divided, so that the sharpness that counts is P⁻¹H's. It is empty
  // before the first step.
  Preconditioner (*preconditioner)(const State&, const StepRule&) = nullptr;

  Betas betas{};  // where the rule gives none

  // Of a method that follows the middle of another's oscillation: what it predicts for the next
  // step, and the mean of the loss that it predicted over the last `steps`.
  Oscillation (*oscillation)(const Objective&, const State&, const StepSettings&) = nullptr;
  double (*recent_prediction)(const State&, std::int64_t steps) = nullptr;
};

[[nodiscard]] const MethodKind& kind_of(Method method);

// The method of which it is a model, or else itself.
inline Method modelled(Method method) { return kind_of(method).models.value_or(method); }
inline bool predicts_oscillation(Method method) { return kind_of(method).oscillation != nullptr; }

[[nodiscard]] inline Betas betas_of(Method method, const StepRule& rule) {
  return {rule.beta1.value_or(kind_of(method).betas.first),
          rule.beta2.value_or(kind_of(method).betas.second)};
}

// Empty if the method has none.
[[nodiscard]] Preconditioner preconditioner_of(Method method, const State& state,
                                               const StepRule& rule);

// Why `runs` runs of the method cannot fit in memory, and the way out; empty if they can.
[[nodiscard]] std::string memory_fault(Method method, const Objective& objective, int runs = 1);

// Whether its steps are random under this rule.
[[nodiscard]] bool is_stochastic(Method method, const StepRule& rule);

}  // namespace pinnscope
