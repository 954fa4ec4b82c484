// Hands frames from the training worker to the window.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stop_token>
#include <utility>
#include <vector>

namespace pinnscope {

enum class RunId : std::uint64_t {};

// A Frame owns its data, so the two threads share nothing but this box. A full box makes the
// worker wait instead of losing frames: what is plotted must not depend on how busy the window was.
template <class Frame>
class Mailbox {
 public:
  // `capacity`, at least 1, is the most frames that ever wait here.
  explicit Mailbox(std::size_t capacity) : capacity_(capacity) {}

  // Window side. Every frame of an earlier run, waiting or yet to be posted, is now stale.
  [[nodiscard]] RunId begin_run() {
    const std::scoped_lock lock(mutex_);
    current_run_ = RunId{++runs_begun_};
    frames_.clear();
    changed_.notify_all();
    return current_run_;
  }

  // Worker side. The frame is dropped if its run was replaced or stopped.
  void post(RunId run, Frame frame, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return run != current_run_ || frames_.size() < capacity_; });
    if (run == current_run_ && !stop.stop_requested()) frames_.push_back(std::move(frame));
  }

  // Window side, once per timer tick; oldest first. Drawing happens after the lock is released.
  [[nodiscard]] std::vector<Frame> drain() {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
    return std::exchange(frames_, {});
  }

 private:
  const std::size_t capacity_;
  std::mutex mutex_;                     // guards everything below
  std::condition_variable_any changed_;  // the _any kind also wakes on a stop request
  std::uint64_t runs_begun_ = 0;
  RunId current_run_{};
  std::vector<Frame> frames_;
};

}  // namespace pinnscope
