// The lab's frame loop, which joins its document, its playback and its scene.
#include "ui/session/lab.h"

#include "core/support/limits.h"

namespace pinnscope {

namespace {

// A large model is better served by the time that the frames in between would take.
constexpr std::chrono::milliseconds quick_frame(15), slow_frame(28);

}  // namespace

Lab::Lab(QObject* parent) : QObject(parent) {
  timer_.setTimerType(Qt::PreciseTimer);
  timer_.setInterval(quick_frame);
  connect(&timer_, &QTimer::timeout, this, &Lab::tick);

  connect(&playback_, &Playback::moved, this,
          [this] { updater_.follow(playback_.latest(), latest().step < furthest_step()); });
  connect(&playback_, &Playback::settings_changed, this, [this] {
    updater_.set_settings(settings());
    emit settings_changed();
  });
  connect(&playback_, &Playback::failed, this, &Lab::failed);
  connect(&updater_, &SceneUpdater::geometry_changed, this, &Lab::geometry_changed);
  connect(this, &Lab::geometry_changed, this, [this] {
    if (!preparing() && scene().geometry && std::exchange(new_minimizer_, false))
      emit limit_moved();
  });
  connect(&updater_, &SceneUpdater::aimed, this, [this] {
    if (updater_.take_change()) emit progressed();
  });
  connect(this, &Lab::started, this, [this] {
    timer_.setInterval(is_small(latest().setup.objective()) ? quick_frame : slow_frame);
  });
  connect(&updater_, &SceneUpdater::failed, this, &Lab::failed);
  connect(&preparer_, &LatestJob::failed, this, [this](const QString& message) {
    if (!preparer_.busy()) document_.requested.reset();
    if (ready()) {
      updater_.aim({});
      emit settings_changed();
    }
    emit failed(message);
  });
}

// The scene's jobs may be waiting for geometry that the preparer is computing.
Lab::~Lab() { preparer_.cancel(); }

bool Lab::playing() const {
  return !playback_.paused() && (preparing() || (ready() && !playback_.at_end()));
}

// The timer runs only while something can still happen.
void Lab::wake() {
  settled_ = false;
  if (!timer_.isActive()) timer_.start();
  announce_playing();
  if (sought_step()) emit seeking();
}

void Lab::announce_playing() {
  if (ready() && std::exchange(announced_playing_, playing()) != playing()) emit playing_changed();
}

void Lab::play() { run_to(limits::steps); }

void Lab::run_to(std::int64_t step) {
  if (ready() && !preparing() && playback_.at_end() && step > latest().step) {
    latest().can_go_on() ? playback_.extend() : reset();
  }
  playback_.play_to(step);
  wake();
}

void Lab::pause() {
  playback_.pause();
  if (ready()) wake();
}

void Lab::step_once() {
  if (!ready() || preparing()) return;
  playback_.step_once();
  wake();
}

void Lab::go_to(std::int64_t step) {
  if (!ready() || preparing()) return;
  updater_.note_jump();
  playback_.go_to(std::min(step, experiment().training.steps));
  wake();
}

void Lab::set_speed(int steps_per_second) {
  Controls controls = document_.controls;
  controls.speed = steps_per_second;
  set_controls(controls);
}

void Lab::set_controls(const Controls& controls) {
  document_.controls = controls;
  if (ready()) emit controls_changed();
}

void Lab::set_view(const LabView& view) {
  if (view == scene().view) return;
  updater_.set_view(view);
  if (!ready()) return;
  wake();
  emit view_changed();
}

void Lab::aim_start(Offset start) {
  if (!ready() || preparing()) return;
  updater_.aim(start);
  wake();
}

void Lab::pin() {
  if (!ready()) return;
  updater_.pin();
  document_.note_pins(true);
  wake();
  emit view_changed();
  emit settings_changed();
}

void Lab::clear_pins() {
  if (scene().pins.empty()) return;
  updater_.clear_pins();
  document_.note_pins(false);
  wake();
  emit view_changed();
  emit settings_changed();
}

void Lab::tick() {
  if (!ready()) {
    if (!preparing()) timer_.stop();
    return;
  }
  playback_.receive(updater_.history());
  if (!preparing()) playback_.pace(controls().speed, timer_.intervalAsDuration());
  if (!preparing() && !sought_step()) restoring_.reset();
  announce_playing();
  updater_.set_playing(playing());
  if (updater_.take_change()) emit progressed();

  if (preparing() || playing() || !playback_.idle() || updater_.busy()) return;
  timer_.stop();
  settled_ = true;
  emit came_to_rest();
  if (settled_ && latest().finished) emit finished();
}

}  // namespace pinnscope
