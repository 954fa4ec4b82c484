// One run inside a study. It keeps no history, so its memory does not grow with its length.
#pragma once

#include "core/run/setup.h"

namespace pinnscope {

class Trial {
 public:
  // The very run that Simulation gives this member. The setup has to outlive it.
  Trial(const Setup& setup, Method method, const StepSettings& settings, int member);
  // From any start, with the random numbers of member `stream`.
  Trial(const Setup& setup, Method method, const StepSettings& settings, Vector start, int stream);

  bool advance();  // false once it has diverged
  void advance_to(std::int64_t step);

  [[nodiscard]] std::int64_t step() const { return state_.step; }
  [[nodiscard]] const Vector& parameters() const { return state_.parameters; }
  [[nodiscard]] Vector& parameters() { return state_.parameters; }

  [[nodiscard]] double loss() const;                   // the full L; infinite once it has diverged
  [[nodiscard]] double peak() const { return peak_; }  // of the batch losses
  [[nodiscard]] bool left() const { return peak_ > leaving_loss_; }
  [[nodiscard]] bool diverged() const { return has_diverged(peak_); }

  // Adds θ to a unit's numbers, or NaN if the run has diverged.
  void append_end(std::vector<double>& numbers) const;

 private:
  const Objective& objective_;
  std::unique_ptr<Stepper> stepper_;
  RandomStream random_;
  State state_;
  double leaving_loss_;
  double peak_ = 0;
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
