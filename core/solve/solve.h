// Solves a PDE to as many digits as the time allows, with nothing to tune.
#pragma once

#include "core/accuracy/assessment.h"
#include "core/support/parallel.h"
#include "core/training/setup.h"

namespace pinnscope {

struct SolveReport {
  enum class End : std::uint8_t {
    no_gain,  // the held-out loss had stopped falling
    time,
    interrupted,
  };

  Experiment experiment;  // with what was chosen, and starting at the result
  Vector parameters;
  double loss = 0, held_out_loss = 0, relative_error = std::numeric_limits<double>::quiet_NaN();
  NamedValues relative_errors, inferred, standard_errors;
  std::vector<Method> methods;  // in the order in which they were used
  std::int64_t iterations = 0;
  int starts = 0, redraws = 0;
  double reached = 0;  // along the last coordinate, by a march
  End end = End::time;
  double seconds = 0;
  std::vector<std::string> notices;  // such as the scaling that was chosen
  Vector offsets, sizes;             // of that scaling, by unknown; else empty
  std::vector<Warning> warnings;
  std::shared_ptr<const ErrorEstimate> estimate;
  Assessment assessment;

  [[nodiscard]] std::string verdict() const;  // a sentence, with the estimated errors
  [[nodiscard]] std::string summary() const;  // how it got there, in a few sentences
};

inline constexpr double usual_solving_seconds = 30;

// For an experiment that names no network.
[[nodiscard]] std::vector<std::int64_t> usual_hidden_layers(const Problem& problem);

// Told now and then of a march's windows so far, as an experiment that starts at them.
using Front = std::function<void(const Experiment&)>;

// It chooses the scaling, the inputs, the method and the points, a network if the experiment names
// none, and whether to march in time. Only the loss steers it, never `exact` or `reference`. Up to
// a fifth of the time goes to checking the result. After a stop request it checks the best so far,
// briefly. Throws InputError.
[[nodiscard]] SolveReport solve(const Experiment& experiment,
                                double seconds = usual_solving_seconds,
                                const Progress& progress = {}, const Front& front = {});

[[nodiscard]] const std::string& name(SolveReport::End end);
[[nodiscard]] std::string to_json(const SolveReport& solution);

}  // namespace pinnscope
