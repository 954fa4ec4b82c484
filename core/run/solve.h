// Solves a PDE to as many digits as the time allows, with nothing to tune.
#pragma once

#include "core/run/setup.h"

namespace pinnscope {

struct Solution {
  enum class End : std::uint8_t {
    no_gain,  // the held-out loss had stopped falling
    time,
    interrupted,
  };

  Experiment experiment;  // with what was chosen, and starting at the result
  Vector parameters;
  double loss = 0, held_out_loss = 0, relative_error = 0;
  NamedValues relative_errors, inferred;
  std::vector<Method> methods;  // in the order in which they were used
  std::int64_t iterations = 0;
  int starts = 0, redraws = 0;
  End end = End::time;
  double seconds = 0;
  std::vector<Warning> warnings;

  [[nodiscard]] std::string summary() const;  // a few sentences
};

inline constexpr double usual_solving_seconds = 30;

// It chooses the scaling, the method and the points, and a network if the experiment names none.
// Only the loss steers it, never `exact` or `reference`. After a stop request it returns the best
// so far. Throws InputError.
[[nodiscard]] Solution solve(const Experiment& experiment, double seconds = usual_solving_seconds,
                             const Progress& progress = {});

[[nodiscard]] const std::string& name(Solution::End end);
[[nodiscard]] std::string to_json(const Solution& solution);

}  // namespace pinnscope
