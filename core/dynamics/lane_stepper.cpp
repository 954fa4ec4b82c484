#include "core/dynamics/lane_stepper.h"

namespace pinnscope {

std::unique_ptr<LaneStepper> LaneStepper::make(Method method, const Objective& objective,
                                               const StepSettings& settings) {
  const StepRule& rule = settings.rule;
  // Each of these treats θ as a whole.
  if (!kind_of(method).entrywise || rule.noise > 0 || rule.clip > 0 || rule.regularization > 0)
    return {};
  auto lanes = objective.in_lanes(BatchDrawer(objective, rule).batch());
  if (!lanes) return {};
  return std::make_unique<LaneStepper>(std::move(lanes), make_stepper(method, objective, settings));
}

LaneStepper::LaneStepper(std::unique_ptr<MemberLanes> lanes, std::unique_ptr<Stepper> stepper)
    : lanes_(std::move(lanes)),
      owned_(std::move(stepper)),
      stepper_(dynamic_cast<GradientStepper&>(*owned_)),
      batches_(stepper_.objective_, stepper_.rule(), members()) {}

bool LaneStepper::advance(State& state, std::span<const RandomStream> randoms,
                          std::span<double> losses) {
  lanes_->gradient(state.parameters, batches_.draw(randoms, state.step), stepper_.gradient_,
                   losses);
  if (std::ranges::any_of(losses, has_diverged)) return false;
  stepper_.finish(state, randoms[0]);
  return true;
}

}  // namespace pinnscope
