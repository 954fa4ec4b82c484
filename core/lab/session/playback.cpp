// Pacing the worker.
#include "core/lab/session/playback.h"

#include <algorithm>

#include "core/lab/session_file.h"
#include "core/support/limits.h"

namespace pinnscope {

void Playback::start(std::shared_ptr<LiveRun> run, std::shared_ptr<const Moment> moment,
                     std::int64_t recorded) {
  latest_ = std::move(moment);
  settings_ = latest_->settings;
  furthest_ = std::max(latest_->step, recorded);
  extension_ = std::max<std::int64_t>(latest_->setup.training().steps, 100);
  sought_.reset();
  worker_.start(std::move(run));
  last_change_ = worker_.orders_given();
}

void Playback::play_to(std::int64_t step) {
  paused_ = false;
  pause_at_ = step;
  sought_.reset();
}

void Playback::pause() {
  paused_ = true;
  sought_.reset();
  if (started()) worker_.advance(0, 0);
}

void Playback::step_once() {
  if (!paused_) pause();
  if (at_end() && latest_->can_go_on()) extend();
  sought_.reset();
  worker_.step_once();
}

void Playback::go_to(std::int64_t step) {
  paused_ = true;
  sought_ = std::max<std::int64_t>(step, 0);
  worker_.go_to(*sought_);
  last_change_ = worker_.orders_given();
}

void Playback::change(const Change& change) {
  if (at_end()) extend();
  worker_.change(change);
  last_change_ = worker_.orders_given();
  if (change.kick) last_kick_ = last_change_;
  settings_.step_size = change.step_size.value_or(settings_.step_size);
  settings_.rule.batch = change.batch.value_or(settings_.rule.batch);
}

void Playback::set_steps(std::int64_t steps) {
  worker_.set_steps(steps);
  last_change_ = worker_.orders_given();
}

void Playback::rewrite(const Training& training) {
  worker_.rewrite(training);
  last_change_ = worker_.orders_given();
}

void Playback::extend() { set_steps(std::min(latest_->step + extension_, limits::steps)); }

void Playback::pace(int speed, std::chrono::milliseconds frame) {
  if (paused_ || at_end()) return;
  if (latest_->step >= pause_at_ && orders_done_ >= last_change_) {
    pause();
  } else if (speed == unlimited_speed) {
    worker_.advance(limits::steps, pause_at_);
  } else if (owed_ += speed* frame.count(); owed_ >= 1000) {
    worker_.advance(owed_ / 1000, pause_at_);
    owed_ %= 1000;
  }
}

Playback::News Playback::receive(History& history) {
  const std::shared_ptr<const Moment> earlier = latest_;
  const StepSettings ordered = settings_;
  std::string failure;
  for (Frame& frame : worker_.drain()) {
    orders_done_ = frame.orders_done;
    arrived_ = frame.arrived;
    if (!frame.moment) {
      paused_ = true;
      if (!frame.failure.empty()) failure = "The run stopped: " + frame.failure;
      continue;
    }
    if (frame.recording.discard_after) furthest_ = *frame.recording.discard_after;
    std::move(frame.recording).apply_to(history);
    latest_ = std::move(frame.moment);
    furthest_ = std::max(furthest_, latest_->step);
    if (orders_done_ >= last_change_) settings_ = latest_->settings;
  }

  const bool logged = &earlier->setup.experiment() != &latest_->setup.experiment();
  return {
      .moved = logged || earlier->step != latest_->step || earlier->finished != latest_->finished,
      .settings_changed = logged || ordered.step_size != settings_.step_size ||
                          ordered.rule.batch != settings_.rule.batch,
      .failure = failure};
}

}  // namespace pinnscope
