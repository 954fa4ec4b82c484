// What is wrong with a finished run, and which changes are worth a trial.
#pragma once

#include "core/run/diagnosis.h"
#include "core/run/simulation.h"

namespace pinnscope {

struct WatchedRun {
  Track track;
  Track unpolished;
  std::vector<double> levels;  // the mean batch loss of each few steps
};

// The worst first. Their remedies have a description and overrides, and are still to be tried.
[[nodiscard]] std::vector<Diagnosis::Finding> symptoms_of(const Setup& setup,
                                                          const WatchedRun& run);

struct Spikes {
  int count = 0;
  double typical_height = 0;  // the median, over the level before each
};

// Leaps to over five times the median of the levels before, from which the loss came back.
[[nodiscard]] Spikes spikes_in(std::span<const double> levels);

}  // namespace pinnscope
