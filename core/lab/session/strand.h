// One kind of work that the lab must not wait for. It has a thread of its own, or in a browser,
// which has none to give, it takes turns with the others.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace pinnscope {

class Strand {
 public:
  using Clock = std::chrono::steady_clock;
  using Time = Clock::time_point;
  static constexpr Time never = Time::max();

  // `turn` does one piece of the work, and says when there will be more.
  explicit Strand(std::function<Time()> turn);
  ~Strand();
  Strand(const Strand&) = delete;
  Strand& operator=(const Strand&) = delete;

  // Gives it another turn, whatever the last one said: if it is urgent, before any other's.
  void rouse(bool urgent = false);

  // Strands that are made from now on get no thread, and work only in take_turn.
  static void share_one_thread();
  [[nodiscard]] static bool sharing();
  // Runs the strand that has waited longest, if any is due.
  static void take_turn();
  [[nodiscard]] static Time next_turn();

 private:
  void serve(const std::stop_token& closing);
  void work(std::unique_lock<std::mutex>& lock);

  std::function<Time()> turn_;
  std::mutex mutex_;  // guards due_
  std::condition_variable_any roused_;
  Time due_ = never;
  std::jthread thread_;
};

}  // namespace pinnscope
