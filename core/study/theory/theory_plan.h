// What the studies of the theory share: checks of its assumptions.
#pragma once

#include "core/study/drawing.h"
#include "core/study/theory/landscape.h"
#include "core/study/trial.h"

namespace pinnscope {

// Reads study.slice, and gives the parameter's place from 0.
[[nodiscard]] Index read_slice(Keys& keys);

// One step of SGD for a single parameter: the others are put back to `centre`. Returns its offset.
double advance_on_slice(Trial& trial, const Vector& centre, Index parameter);

class TheoryPlan : public Plan {
 public:
  explicit TheoryPlan(const Setup& setup);

 protected:
  [[nodiscard]] const Objective& objective() const { return setup_.precise_objective(); }

  // Throws Unsuitable if the model is too large for dense M × M matrices.
  void require_small_model() const;

  // For the long-run laws. Moves to a minimizer, and throws Unsuitable if there is no noise at it.
  void move_to_noisy_minimizer(const StepRule& rule);

  // The standard deviation of one parameter that moves alone, if the loss is quadratic. Throws
  // Unsuitable if that parameter has no curvature or no noise.
  [[nodiscard]] double slice_deviation(const StepSettings& settings, Index parameter) const;

  // The law there. Adds a notice if its assumptions fail, or if `settling_time` is too short.
  [[nodiscard]] StationaryLaw checked_law(const StepSettings& settings, double settling_time);
};

}  // namespace pinnscope
