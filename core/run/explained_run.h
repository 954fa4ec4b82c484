// A run's report, with the reason for each outcome.
#pragma once

#include "core/run/judge.h"
#include "core/run/runner.h"
#include "core/support/outputs.h"

namespace pinnscope {

struct ExplainedRun : RunReport {
  std::vector<Judgement> judgements;  // one for each result

  // The setup's, and then the first that a run brought up.
  [[nodiscard]] std::vector<Warning> warnings() const;
};

// As run_experiment, but a checkpoint that cannot be saved on the way is left with `saving`.
[[nodiscard]] ExplainedRun run_and_explain(const Setup& setup, const RunOptions& options,
                                           Attempts& saving);

[[nodiscard]] std::string to_json(const ExplainedRun& run);

}  // namespace pinnscope
