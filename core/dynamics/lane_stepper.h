// One step of several members at once, one in each lane of a vector.
#pragma once

#include "core/dynamics/stepper_parts.h"

namespace pinnscope {

// Its state interleaves those of the members. The method's own update then serves them all.
class LaneStepper {
 public:
  // Null where the method, the rule or the model does not allow it.
  static std::unique_ptr<LaneStepper> make(Method method, const Objective& objective,
                                           const StepSettings& settings);
  LaneStepper(std::unique_ptr<MemberLanes> lanes, std::unique_ptr<Stepper> stepper);

  [[nodiscard]] std::size_t members() const { return lanes_->members(); }

  // Writes each member's loss. If one has diverged it returns false, and `state` stays as it is.
  bool advance(State& state, std::span<const RandomStream> randoms, std::span<double> losses);

 private:
  std::unique_ptr<MemberLanes> lanes_;
  std::unique_ptr<Stepper> owned_;
  GradientStepper& stepper_;
  BatchDrawer batches_;
};

}  // namespace pinnscope
