// The time that solving has, and what it has spent it on.
#pragma once

#include "core/experiment/method.h"
#include "core/support/parallel.h"

namespace pinnscope {

class Budget {
 public:
  Budget(double seconds, Progress progress) : seconds_(seconds), progress_(std::move(progress)) {}

  [[nodiscard]] double seconds() const { return seconds_; }
  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
  }
  // Until just before the end, since the result has still to be put together.
  [[nodiscard]] double left() const { return 0.98 * seconds_ - elapsed(); }
  void report() const {
    if (progress_) progress_(std::min(elapsed() / seconds_, 1.0));
  }

  void count_step(double seconds, double operations) {
    ++iterations;
    stepped_seconds_ += seconds;
    stepped_operations_ += operations;
  }
  // What the check can do in a second: less than the steps did, since it streams more memory.
  // Before any step it is a guess on the slow side.
  [[nodiscard]] double check_speed() const {
    return 0.6 * (stepped_seconds_ > 0 ? stepped_operations_ / stepped_seconds_ : 5e9);
  }

  static constexpr double brief_check_seconds = 0.5;  // after a stop request

  std::int64_t iterations = 0;
  int starts = 0, redraws = 0;
  std::vector<Method> methods;  // in the order in which they were used

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  double seconds_, stepped_seconds_ = 0, stepped_operations_ = 0;
  Progress progress_;
};

}  // namespace pinnscope
