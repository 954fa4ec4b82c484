// The one loop that runs a track, for the lab, the command line and the studies alike.
#pragma once

#include <optional>

#include "core/training/simulation.h"

namespace pinnscope {

// Keeps its stepper from step to step. The setup and the track have to outlive it, and the caller
// flushes denormals.
class Trainer {
 public:
  // Replays training.changes on the way. Given `fixed` settings, it takes only their kicks.
  Trainer(const Setup& setup, Track& track, const std::optional<StepSettings>& fixed = {});

  bool advance();  // by one step; false once the track has diverged
  void advance_to(std::int64_t step);

 private:
  void apply_changes();
  void renew_stepper();
  void resample(std::int64_t every);
  void balance();

  const Setup& setup_;
  Track& track_;
  std::optional<StepSettings> fixed_;
  RandomStream random_;
  bool balancing_;
  std::shared_ptr<const Objective> objective_;
  std::unique_ptr<Stepper> stepper_;  // null until the first step, and after a change
};

}  // namespace pinnscope
