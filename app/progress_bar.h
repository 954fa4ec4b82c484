// Shows on standard error that a program is working, and how far it is.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace pinnscope {

// Appears once the work has taken a second: as a bar on a terminal, and otherwise as a line now and
// then. It keeps time by itself, so it goes on through work that reports nothing.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ~ProgressBar() { clear(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(double share);  // from any thread
  void clear();             // for good

 private:
  using Clock = std::chrono::steady_clock;

  void keep_drawing(const std::stop_token& done);
  [[nodiscard]] std::string line(bool terminal) const;

  std::string label_;
  Clock::time_point began_ = Clock::now();
  std::mutex mutex_;  // guards the shares, and when the last came
  double first_share_ = -1, share_ = 0;
  Clock::time_point shown_;
  std::jthread painter_;
};

}  // namespace pinnscope
