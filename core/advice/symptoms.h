// What is wrong with a finished run, and which changes are worth a trial.
#pragma once

#include "core/advice/diagnosis.h"
#include "core/training/simulation.h"

namespace pinnscope {

struct WatchedRun {
  Track track;
  Track unpolished;
  std::vector<double> levels;  // the mean batch loss of each few steps
};

// The worst first. Their remedies have a description and overrides, and are still to be tried.
[[nodiscard]] std::vector<Diagnosis::Finding> symptoms_of(const Setup& setup,
                                                          const WatchedRun& run);

// Alone, at the experiment's own step size. It has no overrides if that would change nothing.
[[nodiscard]] Remedy cosine_schedule(const Setup& setup);
// SOAP and balanced weights, which belong to no one fault.
[[nodiscard]] std::vector<Remedy> general_remedies(const Setup& setup);
// What most often helps a run that is far off for no plain reason.
[[nodiscard]] std::vector<Remedy> usual_remedies(const Setup& setup, const Track& track);

struct Spikes {
  int count = 0;
  double typical_height = 0;  // the median, over the level before each
};

// Leaps to over five times the median of the levels before, from which the loss came back.
[[nodiscard]] Spikes spikes_in(std::span<const double> levels);

}  // namespace pinnscope
