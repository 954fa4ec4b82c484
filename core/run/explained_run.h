// A run's report, with the reason for each outcome.
#pragma once

#include "core/run/judge.h"
#include "core/run/measures.h"
#include "core/run/runner.h"
#include "core/support/outputs.h"

namespace pinnscope {

struct ExplainedRun : RunReport {
  std::vector<Judgement> judgements;     // one for each result
  std::vector<double> held_out_losses;   // likewise
  std::vector<double> predicted_losses;  // likewise; NaN except for the central flow
  Columns columns;                       // that go with the rows

  // The setup's, and then the first that a run brought up.
  [[nodiscard]] std::vector<Warning> warnings() const;
};

// As run_experiment, but a checkpoint that cannot be saved on the way is left with `saving`.
// Each recorded row also gets the named `measures`.
[[nodiscard]] ExplainedRun run_and_explain(const Setup& setup, const RunOptions& options,
                                           Attempts& saving,
                                           std::span<const std::string> measures = {});

[[nodiscard]] std::string to_json(const ExplainedRun& run);

}  // namespace pinnscope
