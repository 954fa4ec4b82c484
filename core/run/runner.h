// Runs an experiment to its end, recording rows and saving checkpoints on the way.
#pragma once

#include <chrono>

#include "core/files/outputs.h"
#include "core/judge/judge.h"
#include "core/run/checkpoint.h"
#include "core/run/quantities.h"
#include "core/support/parallel.h"

namespace pinnscope {

struct RunOptions {
  bool record = false;               // measure every training.record_every steps
  std::filesystem::path checkpoint;  // resumed if it exists; empty for none
  std::chrono::duration<double> checkpoint_interval{10};
  Progress progress;
  std::vector<std::string> measures;  // the names of further columns for each row
  Attempts* saving = nullptr;         // takes any failure to save, which else is thrown at the end
};

struct RunResult {
  Method method = Method::gd;
  int member = 0;
  std::int64_t steps = 0;
  Judgement judgement;
  Measurement measurement{not_measured, not_measured, not_measured};
  double held_out_loss = not_measured;
  double predicted_loss = not_measured;  // by the central flow
};

struct RunReport {
  Simulation simulation;
  std::vector<RunResult> results;
  std::vector<Row> rows;             // by step, then method, then member
  std::vector<std::string> columns;  // the names of theirs
  std::int64_t resumed_at = 0;
  bool interrupted = false;  // by a stop request; the results are where the runs stood

  // The setup's, and then the first that a run brought up.
  [[nodiscard]] std::vector<Warning> warnings() const;
};

// Throws InputError for a checkpoint that is damaged or of another experiment, and leaves it as it
// is.
[[nodiscard]] RunReport run_experiment(const Setup& setup, const RunOptions& options = {});

[[nodiscard]] std::string to_json(const RunReport& report);
[[nodiscard]] std::string to_csv(const RunReport& report);  // of its rows

}  // namespace pinnscope
