// A thread for one kind of work that the window wants done and must not wait for.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "core/support/parallel.h"

namespace pinnscope {

// A job runs on the errand's thread, with copies of all it needs. It returns a delivery, which runs
// on the window's thread and may touch anything there. Call every function from the window's
// thread.
class Errand {
 public:
  using Delivery = std::function<void()>;
  using Job = std::function<Delivery(const Progress&)>;

  Errand();
  ~Errand();
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;

  // Takes the place of a job that has not begun. One that has is left to finish.
  void submit(Job job);

  // Asks the running job to stop. If it returns all the same, that is still delivered.
  void interrupt();

  // Nothing submitted so far will be delivered.
  void cancel();

  // Runs the latest finished job's delivery, or throws what the job threw.
  void deliver();

  // Whether anything is still to be delivered.
  [[nodiscard]] bool busy() const;

  // Whether it has been idle long enough to keep its share of a core small.
  [[nodiscard]] bool rested() const;

  [[nodiscard]] double progress() const { return progress_; }

 private:
  using Clock = std::chrono::steady_clock;

  void serve(const std::stop_token& closing);

  std::atomic<double> progress_ = 0;
  mutable std::mutex mutex_;  // guards everything below
  std::condition_variable_any submitted_;
  Job waiting_;
  Delivery finished_;
  bool wanted_ = false;  // a job is running, and was not cancelled
  std::stop_source stop_;
  Clock::time_point rested_at_;
  std::jthread thread_;
};

}  // namespace pinnscope
