// What was measured along a run, in bounded memory.
#pragma once

#include "core/run/quantities.h"

namespace pinnscope {

// The median and the 10th and 90th percentiles, leaving out NaN.
[[nodiscard]] Spread spread_of(std::vector<double> values);

struct Sample {
  std::int64_t step = 0;
  double step_size = 0;                      // of the step that led here
  std::vector<std::vector<Spread>> methods;  // in the experiment's order

  [[nodiscard]] Spread at(std::size_t method, std::size_t reading) const;
};

// A number below `count` that looks random, but depends on `step` alone. Samples at even distances
// would turn any cycle of the run into a slower one.
[[nodiscard]] std::int64_t jitter(std::int64_t step, std::int64_t count);

class History {
 public:
  static constexpr std::size_t capacity = 4500;

  // Ignores a step that it has passed. When full, it joins the older samples in groups of two to
  // four, whose band keeps the least and the greatest.
  void add(Sample sample);
  void discard_after(std::int64_t step);

  [[nodiscard]] bool has_loss_at(std::int64_t step) const;  // over all points
  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }
  [[nodiscard]] std::int64_t last_step() const {
    return samples_.empty() ? -1 : samples_.back().step;
  }

 private:
  std::vector<Sample> samples_;
};

}  // namespace pinnscope
