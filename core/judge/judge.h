// Names what became of a run since its last change, and says why in the run's own numbers.
#pragma once

#include "core/judge/outcome.h"
#include "core/training/simulation.h"

namespace pinnscope {

struct Judgement {
  Outcome outcome = Outcome::undecided;
  std::string reason;  // a clause: "the loss fell from 0.46 to 0.12 …"
  Status status = Status::finished;
  std::optional<Warning> warning;  // if a formula stopped the run
};

// A prediction of the mean loss that is off by more than this share has lost track.
inline constexpr double tracking_tolerance = 0.25;

// Valid at any step. It may compute a sharpness or the limits, or take a few steps on a copy.
[[nodiscard]] Judgement judgement_of(const Setup& setup, const Track& track);

// `warnings`, and then the first of any other kind that a run brought up.
[[nodiscard]] std::vector<Warning> with_those_of_runs(std::vector<Warning> warnings,
                                                      std::span<const Judgement> judgements);

// If GD and the central flow both run, and lately its predicted loss was far from GD's mean.
[[nodiscard]] std::optional<Warning> lost_track(std::span<const Track> tracks);

}  // namespace pinnscope
