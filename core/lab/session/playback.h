// Where the run stands and where it is going: gives the worker its orders, and reads its frames.
#pragma once

#include <chrono>

#include "core/lab/session/worker.h"

namespace pinnscope {

// Before start(), only started(), paused(), pause() and play_to() may be called.
class Playback {
 public:
  // `moment` is the run's own, and `recorded` the last step that its history has.
  void start(std::shared_ptr<LiveRun> run, std::shared_ptr<const Moment> moment,
             std::int64_t recorded);

  void play_to(std::int64_t step);
  void pause();
  void step_once();
  void go_to(std::int64_t step);
  void change(const Change& change);
  void set_steps(std::int64_t steps);
  // Gives the run another log of changes and another end.
  void rewrite(const Training& training);
  // Gives a finished run as many steps again as it began with.
  void extend();

  struct News {
    bool moved = false;             // latest() is of another step or experiment
    bool settings_changed = false;  // settings(), or the number of steps
    std::string failure;
  };
  // Once a frame each. `speed` is in steps per second.
  [[nodiscard]] News receive(History& history);
  void pace(int speed, std::chrono::milliseconds frame);

  [[nodiscard]] bool started() const { return latest_ != nullptr; }
  [[nodiscard]] const std::shared_ptr<const Moment>& latest() const { return latest_; }
  // As last ordered, so they may be newer than the latest moment's.
  [[nodiscard]] const StepSettings& settings() const { return settings_; }
  [[nodiscard]] std::int64_t furthest_step() const { return furthest_; }
  [[nodiscard]] bool paused() const { return paused_; }
  [[nodiscard]] bool at_end() const { return latest_->finished && orders_done_ >= last_change_; }
  [[nodiscard]] bool kick_under_way() const { return orders_done_ < last_kick_; }
  // The step that go_to is still on its way to.
  [[nodiscard]] std::optional<std::int64_t> sought_step() const {
    return idle() ? std::nullopt : sought_;
  }
  // Whether every order has been carried out.
  [[nodiscard]] bool idle() const { return arrived_ && orders_done_ == worker_.orders_given(); }

 private:
  std::shared_ptr<const Moment> latest_;
  StepSettings settings_;
  std::int64_t furthest_ = 0;
  std::int64_t extension_ = 0;
  std::int64_t pause_at_ = 0;
  std::int64_t owed_ = 0;  // thousandths of a step that are not yet asked for
  std::optional<std::int64_t> sought_;
  bool paused_ = false;
  bool arrived_ = true;
  std::uint64_t orders_done_ = 0;
  std::uint64_t last_change_ = 0;  // the order after which the frames' settings are current
  std::uint64_t last_kick_ = 0;
  Worker worker_;
};

}  // namespace pinnscope
