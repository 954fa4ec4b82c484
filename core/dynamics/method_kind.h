// What a method says about itself. Nothing outside its own file tells one method from another.
#pragma once

#include <optional>
#include <string>

#include "core/dynamics/stepper.h"

namespace pinnscope {

// The theory that gives a method's step limits at a minimizer.
enum class Stability : std::uint8_t { none, full_batch, sgd, heavy_ball, sde };

struct MethodKind {
  std::string name, label;
  std::string help;  // one sentence
  std::unique_ptr<Stepper> (*stepper)(const Objective&, const StepSettings&) = nullptr;
  double gradients_per_step = 1;  // or per substep of an SDE
  bool has_step_size = true;
  bool injects_noise = false;    // training.noise
  bool diagonal_only = false;    // of little use on a PDE
  std::optional<Method> models;  // the method of which it is a model in continuous time

  int memory_vectors = 0;      // about how many vectors of θ's size State::memory holds
  bool checks_memory = false;  // it has other shapes there too, and drops what does not fit

  // Of a method with dense matrices: their memory, and the operations on them in a step.
  double (*matrix_bytes)(const Objective&) = nullptr;
  double (*matrix_cost)(const Objective&) = nullptr;

  Stability stability = Stability::none;
  // On a quadratic the full batch is stable while η × sharpness is below this. Null if always.
  double (*threshold)(const StepRule&) = nullptr;
  // The diagonal P by which a step is divided, so that the sharpness that counts is P⁻¹H's. It is
  // empty before the first step.
  Vector (*preconditioner)(const State&, const StepRule&) = nullptr;
};

[[nodiscard]] const MethodKind& kind_of(Method method);

// Empty if the method has none.
[[nodiscard]] Vector preconditioner_of(Method method, const State& state, const StepRule& rule);

// Why `runs` runs of the method cannot fit in memory, and the way out; empty if they can.
[[nodiscard]] std::string memory_fault(Method method, const Objective& objective, int runs = 1);

// Whether its steps are random under this rule.
[[nodiscard]] bool is_stochastic(Method method, const StepRule& rule);

}  // namespace pinnscope
