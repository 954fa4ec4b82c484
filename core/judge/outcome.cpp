#include "core/judge/outcome.h"

#include <array>

namespace pinnscope {

const std::string& name(Status status) {
  static const std::array<std::string, 3> names{"finished", "diverged", "frozen"};
  return names[static_cast<std::size_t>(status)];
}

const std::string& name(Outcome outcome) {
  static const std::array<std::string, outcome_count> names{
      "converged", "descending", "burst", "oscillating", "catapulted", "lost", "diverged",
      "frozen",    "growing",    "noisy", "stalled",     "undecided",  "edge"};
  return names[static_cast<std::size_t>(outcome)];
}

const std::string& explanation(Outcome outcome) {
  static const std::array<std::string, outcome_count> explanations{
      "the loss is down, and nothing is known to be left to gain",
      "the loss is still falling",
      "the loss shot up over a thousandfold and came back",
      "the loss keeps going up and down",
      "the loss rose, and the run settled in a flatter place",
      "the run is far off, and little better than doing nothing, or worse",
      "the loss is no longer a usable number",
      "the step is past the limit, but the error is below rounding and cannot grow; this says "
      "nothing about stability",
      "the loss is rising",
      "noise holds the loss at a floor",
      "the run has settled, but not on the solution",
      "it is too early to tell",
      "the run oscillates at its step limit, while its mean loss still falls"};
  return explanations[static_cast<std::size_t>(outcome)];
}

}  // namespace pinnscope
