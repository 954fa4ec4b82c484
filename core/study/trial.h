// One run inside a study: a track with settings of its own.
#pragma once

#include "core/training/trainer.h"

namespace pinnscope {

class Trial {
 public:
  // The very run that Simulation gives this member. The setup has to outlive it.
  Trial(const Setup& setup, Method method, const StepSettings& settings, int member);
  // From any start, with the random numbers of member `stream`.
  Trial(const Setup& setup, Method method, const StepSettings& settings, Vector start, int stream);

  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  bool advance() { return trainer_.advance(); }  // false once it has diverged
  void advance_to(std::int64_t step) { trainer_.advance_to(step); }

  [[nodiscard]] const Track& track() const { return track_; }
  [[nodiscard]] std::int64_t step() const { return track_.state.step; }
  [[nodiscard]] const Vector& parameters() const { return track_.state.parameters; }
  [[nodiscard]] Vector& parameters() { return track_.state.parameters; }
  [[nodiscard]] double loss() const;  // the full L; infinite once it has diverged
  [[nodiscard]] double peak() const;  // of the batch losses; likewise
  [[nodiscard]] bool left() const { return peak() > leaving_loss_; }
  [[nodiscard]] bool diverged() const { return track_.diverged; }

  // Adds θ to a unit's numbers, or NaN if the run has diverged.
  void append_end(std::vector<double>& numbers) const;

 private:
  const Objective& objective_;
  Track track_;
  Trainer trainer_;
  double leaving_loss_;
};

// The machine epsilon of the experiment's precision.
[[nodiscard]] double epsilon_of(const Setup& setup);
// The number of steps that fill this time, at least 1.
[[nodiscard]] std::int64_t steps_in(double time, double step_size);

// At most `count` steps from 1 to `last`: every one at first, and then ever further apart.
[[nodiscard]] std::vector<std::int64_t> sampled_steps(std::int64_t last, std::size_t count);

[[nodiscard]] std::vector<double> evenly_spaced(double first, double last, std::size_t count);
[[nodiscard]] std::vector<double> log_spaced(double first, double last, std::size_t count);

}  // namespace pinnscope
