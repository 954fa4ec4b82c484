// The lab's frame loop, which joins its document, its playback and its scene.
#include "core/lab/session/laboratory.h"

#include <utility>
#include "core/lab/plots/lab_figure.h"
#include "core/support/limits.h"

namespace pinnscope {

Laboratory::Laboratory(const BackgroundJob::Bell& bell) : preparer_(bell), updater_(bell) {}

// The scene's jobs may be waiting for geometry that the preparer is computing.
Laboratory::~Laboratory() { preparer_.cancel(); }

void Laboratory::deliver() {
  if (const std::string failure = preparer_.deliver().failure; !failure.empty()) {
    if (!preparer_.busy()) document_.requested.reset();
    if (ready()) {
      updater_.aim({});
      settings_changed();
    }
    refused(failure);
  }
  const SceneUpdater::News news = updater_.deliver();
  if (news.geometry_changed) announce_geometry();
  if (news.aimed && updater_.take_change()) progressed();
  if (!news.failure.empty()) refused(news.failure);
}

void Laboratory::announce_settings() {
  updater_.set_settings(settings());
  settings_changed();
}

void Laboratory::announce_geometry() {
  geometry_changed();
  if (!preparing() && scene().geometry && std::exchange(new_minimizer_, false)) limit_moved();
}

Figure Laboratory::figure() const {
  Figure figure = lab_figure(scene());
  if (replacing()) {
    figure.title = experiment().title;
    figure.caption.clear();
    for (Panel& panel : figure.panels)
      panel = {.id = panel.id, .note = "Setting up…", .large = panel.large};
  }
  return figure;
}

bool Laboratory::playing() const {
  return !playback_.paused() && (preparing() || (ready() && !playback_.at_end()));
}

void Laboratory::wake() {
  settled_ = false;
  if (!std::exchange(awake_, true)) woken();
  announce_playing();
  if (sought_step()) seeking();
}

void Laboratory::announce_playing() {
  if (ready() && std::exchange(announced_playing_, playing()) != playing()) playing_changed();
}

void Laboratory::play() { run_to(limits::steps); }

void Laboratory::run_to(std::int64_t step) {
  if (ready() && !preparing() && playback_.at_end() && step > latest().step) {
    latest().can_go_on() ? playback_.extend() : reset();
  }
  playback_.play_to(step);
  wake();
}

void Laboratory::pause() {
  playback_.pause();
  if (ready()) wake();
}

void Laboratory::step_once() {
  if (!ready() || preparing()) return;
  playback_.step_once();
  wake();
}

void Laboratory::go_to(std::int64_t step) {
  if (!ready() || preparing()) return;
  updater_.note_jump();
  playback_.go_to(std::min(step, experiment().training.steps));
  wake();
}

void Laboratory::set_speed(int steps_per_second) {
  Controls controls = document_.controls;
  controls.speed = steps_per_second;
  set_controls(controls);
}

void Laboratory::set_controls(const Controls& controls) {
  document_.controls = controls;
  if (ready()) controls_changed();
}

void Laboratory::set_view(const LabView& view) {
  if (view == scene().view) return;
  updater_.set_view(view);
  if (!ready()) return;
  wake();
  view_changed();
}

void Laboratory::aim_start(Offset start) {
  if (!ready() || preparing()) return;
  updater_.aim(start);
  wake();
}

void Laboratory::pin() {
  if (!ready()) return;
  updater_.pin();
  document_.note_pins(true);
  wake();
  view_changed();
  settings_changed();
}

void Laboratory::clear_pins() {
  if (scene().pins.empty()) return;
  updater_.clear_pins();
  document_.note_pins(false);
  wake();
  view_changed();
  settings_changed();
}

void Laboratory::tick(std::chrono::milliseconds since_last) {
  if (!ready()) {
    awake_ = preparing();
    return;
  }
  const Playback::News news = playback_.receive(updater_.history());
  if (news.moved) updater_.follow(playback_.latest(), latest().step < furthest_step());
  if (news.settings_changed) announce_settings();
  if (!news.failure.empty()) refused(news.failure);
  if (!preparing()) playback_.pace(controls().speed, since_last);
  if (!preparing() && !sought_step()) restoring_.reset();
  announce_playing();
  updater_.set_playing(playing());
  if (updater_.take_change()) progressed();

  if (preparing() || playing() || !playback_.idle() || updater_.busy()) return;
  awake_ = false;
  settled_ = true;
  came_to_rest();
  if (settled_ && latest().finished) finished();
}

}  // namespace pinnscope
