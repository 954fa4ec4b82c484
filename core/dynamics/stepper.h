// One step of a training method.
#pragma once

#include <memory>
#include <vector>

#include "core/experiment/experiment.h"
#include "core/model/objective.h"
#include "core/numerics/random.h"

namespace pinnscope {

// All that a step changes: copy it, and the run resumes or forks from here.
struct State {
  Vector parameters;           // θ
  std::int64_t step = 0;       // k
  std::vector<Vector> memory;  // the method's own, such as Adam's moments; empty at the start
};

struct StepSettings {
  double step_size = 0.001;  // η
  StepRule
      rule;  // here `substeps` is the number itself, and 0 counts as 1; a cosine needs its length

  [[nodiscard]] double step_size_at(std::int64_t step) const;  // after warm-up, decay and schedule
  [[nodiscard]] double injected_diffusion() const;             // v in (ηΣ + vI)^½ dW

  // How many points a step draws from this term, or batch_all.
  [[nodiscard]] int batch_of(const Term& term) const {
    return term.boundary ? rule.boundary_batch : rule.batch;
  }
};

[[nodiscard]] constexpr bool has_diverged(double loss) { return !(loss <= 1e100); }

// Holds scratch space, so use one per thread. No value in it outlives a step.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  // Takes a step and returns the loss of its batch, from before the step and without δ.
  // If that loss has diverged, `state` stays as it is. Like every function of the core that takes
  // θ, it throws std::invalid_argument if that has not the objective's size.
  virtual double advance(State& state, const RandomStream& random) = 0;

  // Renews what `state` remembers of the loss, after that has moved to other points.
  virtual void refresh(State& /*state*/) {}
  // Whether it has found that no step lowers the loss. Only a method without a step size can.
  [[nodiscard]] virtual bool at_rest(const State& /*state*/) const { return false; }
};

// The objective has to outlive the stepper.
[[nodiscard]] std::unique_ptr<Stepper> make_stepper(Method method, const Objective& objective,
                                                    const StepSettings& settings);

// δ|θ|^(2s), and its gradient added to `gradient`.
[[nodiscard]] double regularizer(const StepRule& rule, const Vector& parameters);
void add_regularizer_gradient(const StepRule& rule, const Vector& parameters, Vector& gradient);

// About how many operations a step takes, in the units of Objective::point_cost.
[[nodiscard]] double step_cost(Method method, const Objective& objective,
                               const StepSettings& settings);

// On a quadratic, the full-batch method is stable while η × sharpness is below this: 2 for GD and
// SGD, 2(1 + μ) with momentum, and 2(1 + β₁)/(1 − β₁) for Adam's preconditioned sharpness. NaN if
// there is none.
[[nodiscard]] double stability_threshold(Method method, const StepRule& rule);

}  // namespace pinnscope
