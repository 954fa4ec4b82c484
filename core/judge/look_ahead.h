// What other step sizes would do from here, found by short runs on copies of a track.
#pragma once

#include "core/training/simulation.h"

namespace pinnscope {

enum class Outlook : std::uint8_t {
  falls,  // to within 3 times the best that any step size reached
  slow,   // it does not rise, but other step sizes do far better
  rises,  // to over twice the present loss
  fails,  // it diverged, was thrown off, or collapsed while other step sizes learnt
};

struct Fork {
  double step_size = 0;
  double loss = 0;  // the mean of its last batch losses; infinite if it diverged
  Outlook outlook = Outlook::falls;
};

struct LookAhead {
  std::int64_t from_step = 0, steps = 0;
  double loss = 0;  // where they began
  std::vector<Fork> forks;
};

// Each fork keeps the method's memory, its schedule and its random numbers, and ignores later
// changes.
[[nodiscard]] LookAhead look_ahead(const Setup& setup, const Track& track, const StepRule& rule,
                                   std::span<const double> step_sizes, std::int64_t steps);

// The mean of the batch losses in the last third of a track's stretch; infinite if it diverged.
[[nodiscard]] double late_loss(const Track& track);

}  // namespace pinnscope
