// Runs an experiment to its end, recording rows and saving checkpoints on the way.
#pragma once

#include <chrono>

#include "core/run/checkpoint.h"
#include "core/support/parallel.h"

namespace pinnscope {

struct RunOptions {
  bool record = false;               // measure every training.record_every steps
  std::filesystem::path checkpoint;  // resumed if it exists; empty for none
  std::chrono::duration<double> checkpoint_interval{10};
  Progress progress;
};

struct RunReport {
  Simulation simulation;
  std::vector<RunResult> results;
  std::vector<Row> rows;  // by step, then method, then member
  std::int64_t resumed_at = 0;
  bool interrupted = false;  // by a stop request; the results are where the runs stood
};

// Throws InputError for a checkpoint that is damaged or of another experiment, and leaves it as it
// is.
[[nodiscard]] RunReport run_experiment(const Setup& setup, const RunOptions& options = {});

}  // namespace pinnscope
