// A step size recommended from a race of pilot runs.
#pragma once

#include "core/support/parallel.h"
#include "core/training/setup.h"

namespace pinnscope {

struct Pilot {
  double step_size = 0;
  double median_loss = 0;  // at its end; infinite if most diverged
  int runs = 0;
  int failed = 0;  // diverged, ended at a trivial solution, or not below their start
  std::int64_t steps = 0;
};

struct Advice {
  Method method = Method::gd;
  double step_size = 0;  // NaN if no pilot learnt anything
  double sharpness_at_start = 0;
  double sharpness_after_pilot = 0;
  std::int64_t pilot_steps = 0;
  std::vector<Pilot> pilots;  // round by round, each from the largest step size down
  std::string reason;         // a few plain sentences
  std::vector<Warning> warnings;
  double cost = 0;  // of all pilots, in full runs
};

// For the experiment's first method and its batch size.
[[nodiscard]] Advice advise(const Setup& setup, const Progress& progress = {});

[[nodiscard]] std::string to_json(const Advice& advice);

}  // namespace pinnscope
