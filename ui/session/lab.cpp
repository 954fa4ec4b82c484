// The lab's frame loop: it paces the worker, and gathers what the other threads have computed.
#include "ui/session/lab.h"

#include <algorithm>

#include "core/support/limits.h"
#include "ui/session/inspect.h"
#include "ui/session/lab_figure.h"

namespace pinnscope {
namespace {

constexpr int frames_per_second = 30;

}  // namespace

struct Lab::Contours {
  Reach reach;
  Panel profile, landscape;
};

Lab::Lab(QObject* parent) : QObject(parent) {
  timer_.setTimerType(Qt::PreciseTimer);
  timer_.setInterval(1000 / frames_per_second);
  connect(&timer_, &QTimer::timeout, this, &Lab::tick);
}

// One errand may be waiting for geometry that another is computing, so all stop before any is
// joined.
Lab::~Lab() {
  preparer_.cancel();
  for (Errand* errand : scene_errands()) errand->cancel();
}

std::array<Errand*, 4> Lab::scene_errands() {
  return {&surveyor_, &inspector_.errand, &judge_.errand, &curvature_.errand};
}

// The timer runs only while something can still happen.
void Lab::stir() {
  settled_ = false;
  if (!timer_.isActive()) timer_.start();
}

bool Lab::at_end() const { return latest_->finished && orders_done_ >= last_change_; }

void Lab::play() { run_to(limits::steps); }

void Lab::run_to(std::int64_t step) {
  paused_ = false;
  if (ready() && !preparing() && at_end() && step > latest_->step) {
    latest_->can_go_on() ? extend() : reset();
  }
  pause_at_ = step;
  stir();
  if (ready()) emit settings_changed();
}

void Lab::pause() {
  paused_ = true;
  if (!ready()) return;
  worker_.advance(0, 0);
  stir();
  emit settings_changed();
}

void Lab::step_once() {
  if (!ready() || preparing()) return;
  if (playing()) pause();
  paused_ = true;
  if (at_end() && latest_->can_go_on()) extend();
  worker_.step_once();
  stir();
}

void Lab::go_to(std::int64_t step) {
  if (!ready() || preparing()) return;
  paused_ = true;
  scene_.playing = false;
  worker_.go_to(std::min(step, experiment().training.steps));
  last_change_ = worker_.orders_given();
  stir();
  emit settings_changed();
}

void Lab::extend() {
  worker_.set_steps(std::min(latest_->step + extension_, limits::steps));
  last_change_ = worker_.orders_given();
}

void Lab::set_speed(int steps_per_second) {
  Controls controls = controls_;
  controls.speed = steps_per_second;
  set_controls(controls);
}

void Lab::set_controls(const Controls& controls) {
  controls_ = controls;
  if (ready()) emit settings_changed();
}

void Lab::set_view(const LabView& view) {
  if (view == scene_.view) return;
  scene_.view = view;
  if (!ready()) return;
  inspector_.stale = curvature_.stale = redraw_ = true;
  curvature_.errand.cancel();
  stir();
  emit settings_changed();
}

void Lab::pin() {
  if (!ready()) return;
  if (scene_.pins.size() >= most_pins) scene_.pins.erase(scene_.pins.begin());
  scene_.pins.push_back(pin_of(scene_));
  pins_changed_ = redraw_ = true;
  stir();
  emit settings_changed();
}

void Lab::clear_pins() {
  if (scene_.pins.empty()) return;
  scene_.pins.clear();
  pins_changed_ = false;
  redraw_ = true;
  stir();
  emit settings_changed();
}

void Lab::tick() {
  deliver(preparer_);
  if (!ready()) {
    if (!preparing()) timer_.stop();
    return;
  }
  for (Frame& frame : worker_.drain()) receive(std::move(frame));
  for (Errand* errand : scene_errands()) deliver(*errand);
  pace();
  follow();
  // A run that has just ended or paused keeps what is a frame old, until its own arrives.
  const bool catching_up = scene_.playing && (judge_.stale || judge_.errand.busy() ||
                                              curvature_.stale || curvature_.errand.busy());
  redraw_ |= scene_.playing && !playing() && !catching_up;
  scene_.playing = playing() || catching_up;
  if (!scene_.playing) scene_.played_from = latest_->step;
  if (std::exchange(redraw_, false)) emit progressed();

  const auto done = [](const Follower& part) { return !part.stale && !part.errand.busy(); };
  const bool still =
      !preparing() && !playing() && arrived_ && orders_done_ == worker_.orders_given();
  if (!still || surveyor_.busy() || !done(inspector_) || !done(judge_) || !done(curvature_) ||
      redraw_) {
    return;
  }
  timer_.stop();
  settled_ = true;
  emit came_to_rest();
  if (settled_ && latest_->finished) emit finished();
}

void Lab::pace() {
  if (preparing() || !playing()) return;
  if (latest_->step >= pause_at_ && orders_done_ >= last_change_) {
    pause();
  } else if (controls_.speed == unlimited_speed) {
    worker_.advance(limits::steps, pause_at_);
  } else if (owed_ += controls_.speed; owed_ >= frames_per_second) {
    worker_.advance(owed_ / frames_per_second, pause_at_);
    owed_ %= frames_per_second;
  }
}

void Lab::receive(Frame frame) {
  const bool was_playing = playing();
  orders_done_ = frame.orders_done;
  arrived_ = frame.arrived;
  if (!frame.moment) {
    paused_ = true;
    emit settings_changed();
    if (!frame.failure.empty())
      emit failed(QString::fromStdString("The run stopped: " + frame.failure));
    return;
  }
  if (frame.recording.discard_after) furthest_ = *frame.recording.discard_after;
  std::move(frame.recording).apply_to(scene_.history);
  const std::shared_ptr<const Moment> earlier = std::exchange(latest_, std::move(frame.moment));
  furthest_ = std::max(furthest_, latest_->step);

  bool changed = was_playing != playing() ||
                 earlier->setup.training().steps != latest_->setup.training().steps;
  if (orders_done_ >= last_change_) {
    changed = changed || settings_.step_size != latest_->settings.step_size ||
              settings_.rule.batch != latest_->settings.rule.batch;
    settings_ = latest_->settings;
    if (scene_.geometry && scene_.geometry->batch != settings_.rule.batch) survey();
  }
  if (earlier->step != latest_->step || earlier->finished != latest_->finished ||
      &earlier->setup.experiment() != &latest_->setup.experiment()) {
    inspector_.stale = judge_.stale = curvature_.stale = true;
  }
  if (changed) emit settings_changed();
}

void Lab::deliver(Errand& errand) {
  try {
    errand.deliver();
  } catch (const std::exception& error) {
    if (&errand == &preparer_ && !preparer_.busy()) pending_.reset();
    if (ready()) emit settings_changed();
    emit failed(QString::fromUtf8(error.what()));
  }
}

void Lab::follow() {
  const auto due = [this](Follower& part) {
    const bool may = !part.errand.busy() && (!playing() || part.errand.rested());
    return may && std::exchange(part.stale, false);
  };
  if (due(inspector_)) {
    const std::vector<Sample>& samples = scene_.history.samples();
    const bool sampled = std::ranges::binary_search(samples, latest_->step, {}, &Sample::step);
    inspector_.errand.submit(
        [this, moment = latest_, view = scene_.view, sampled](const Progress&) {
          return [this, inspection = inspect(moment, view, sampled)]() {
            scene_.now = inspection;
            scene_.scrubbed = latest_->step < furthest_;
            redraw_ = true;
          };
        });
  }
  if (due(judge_)) {
    judge_.errand.submit([this, moment = latest_](const Progress&) {
      return [this, moment, judgements = judgements_of(*moment)] {
        scene_.judgements = {moment, judgements};
        redraw_ = true;
      };
    });
  }
  if (due(curvature_) && scene_.view.detail != Detail::solution) follow_curvature();
}

void Lab::follow_curvature() {
  curvature_.errand.submit([this, moment = latest_, view = scene_.view, reach = reach_of(scene_),
                            known = contours_](const Progress&) {
    std::shared_ptr<const Contours> contours = known;
    std::vector<Panel> panels;
    if (view.detail == Detail::terms) {
      panels.push_back(term_sharpness_panel(*moment, view));
    } else {
      if (!contours || contours->reach != reach) {
        contours = std::make_shared<Contours>(
            Contours{reach, profile_panel(*moment, reach), contour_panel(*moment, reach)});
      }
      panels = landscape_panels(*moment, contours->landscape);
      panels.push_back(contours->profile);
    }
    return [this, moment, contours, panels] {
      contours_ = contours;
      scene_.curvature = {moment, panels};
      redraw_ = true;
    };
  });
}

// The limits first, since the noise floor may have to find a minimizer.
void Lab::survey() {
  if (surveyor_.busy() && surveyed_batch_ == settings_.rule.batch) return;
  surveyed_batch_ = settings_.rule.batch;
  const Setup& setup = latest_->setup;
  if (!scene_.geometry || scene_.geometry->batch != settings_.rule.batch) {
    surveyor_.cancel();
    surveyor_.submit([this, setup, rule = settings_.rule](const Progress&) {
      return [this, geometry = geometry_of(setup, rule)] {
        scene_.geometry = geometry;
        redraw_ = true;
        survey();
        emit settings_changed();
      };
    });
  } else if (!scene_.noise) {
    surveyor_.submit([this, setup](const Progress&) {
      return [this, noise = setup.noise()] {
        scene_.noise = noise;
        redraw_ = true;
        emit settings_changed();
      };
    });
  }
  stir();
}

}  // namespace pinnscope
