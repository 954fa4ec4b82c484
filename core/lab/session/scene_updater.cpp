// One job for each part of the scene.
#include "core/lab/session/scene_updater.h"

#include <algorithm>
#include <utility>

#include "core/lab/inspect.h"
#include "core/lab/plots/lab_figure.h"
#include "core/lab/plots/plot_list.h"
#include "core/lab/sentences.h"

namespace pinnscope {

SceneUpdater::SceneUpdater(const BackgroundJob::Bell& bell)
    : geometry_(bell),
      inspection_(bell),
      judgements_(bell),
      curvature_(bell),
      paths_(bell),
      slow_paths_(bell),
      lanes_(bell) {}

// One job may be waiting for geometry that another is computing, so all stop before any is joined.
SceneUpdater::~SceneUpdater() {
  for (BackgroundJob* job : jobs()) job->cancel();
}

std::array<BackgroundJob*, 7> SceneUpdater::jobs() {
  return {&geometry_, &inspection_, &judgements_, &curvature_, &paths_, &slow_paths_, &lanes_};
}

SceneUpdater::News SceneUpdater::deliver() {
  for (BackgroundJob* job : jobs()) {
    if (std::string failure = job->deliver().failure; !failure.empty())
      news_.failure = std::move(failure);
  }
  return std::exchange(news_, {});
}

bool SceneUpdater::busy() const {
  return changed_ || geometry_.busy() || inspection_.busy() || judgements_.busy() ||
         curvature_.busy() || paths_.busy() || slow_paths_.busy() || lanes_.busy();
}

// The curves then follow every frame, and the solution as often as it can be afforded.
bool SceneUpdater::streaming() const {
  return playing_ && !scrubbed_ && !scene_.scrubbed && !latest_->finished &&
         !is_small(latest_->setup.objective());
}

bool SceneUpdater::has_landscape_of(const Moment& moment) const {
  return latest_ && &latest_->setup.precise_objective() == &moment.setup.precise_objective() &&
         latest_->setup.centre() == moment.setup.centre();
}

void SceneUpdater::begin(Scene first, const std::optional<LabView>& view,
                         std::optional<std::vector<Pin>> pins) {
  for (BackgroundJob* job : jobs()) job->cancel();
  // The view may have been set while the run was being prepared.
  const LabView inspected = std::exchange(first.view, view.value_or(scene_.view));
  first.pins = pins ? std::move(*pins) : std::move(scene_.pins);
  if (has_landscape_of(first.moment())) {
    // It stays on show until it is renewed, so that dropping the start makes nothing blink.
    first.curvature.value = std::move(scene_.curvature.value);
    if (scene_.aiming) first.paths = std::move(scene_.paths);
  } else {
    curvature_plots_ = std::make_shared<CurvaturePlots>();
  }
  scene_ = std::move(first);
  aim_.reset();
  latest_ = scene_.now.moment;
  settings_ = latest_->settings;
  scene_.scrubbed = scrubbed_ = latest_->step < scene_.history.last_step();
  changed_ = true;

  update_geometry();
  update_paths();
  if (inspected != scene_.view) update_inspection();
  update_judgements();
  update_curvature();
  update_lanes();
}

void SceneUpdater::follow(std::shared_ptr<const Moment> moment, bool scrubbed) {
  latest_ = std::move(moment);
  scrubbed_ = scrubbed;
  if (streaming()) {
    scene_.now.moment = latest_;
    scene_.now.sample = tip_of(*latest_, scene_.history);
    changed_ = true;
  }
  const LabView& view = scene_.view;
  if (!streaming() || view.plots.empty() || !plots_from(PlotSource::solution, view).empty() ||
      !plots_from(PlotSource::moment, view).empty())
    update_inspection();
  update_judgements();
  update_curvature();
  update_lanes();
}

void SceneUpdater::set_settings(const StepSettings& settings) {
  const StepSettings earlier = std::exchange(settings_, settings);
  const bool other_batch = earlier.rule.batch != settings.rule.batch;
  if (other_batch) update_geometry();
  if (other_batch || earlier.step_size != settings.step_size) update_paths();
}

void SceneUpdater::aim(std::optional<Offset> start) {
  if (!aim_ && start) scene_.view.reach = reach_of(scene_);
  aim_ = start;
  if (!aim_) scene_.aiming = false;
  update_paths();
}

void SceneUpdater::set_playing(bool playing) {
  using namespace std::chrono_literals;
  const bool streamed = streaming(), small = is_small(latest_->setup.objective());
  playing_ = playing;
  if (streamed && !playing) update_inspection();
  // Training takes every core that it can get, so on a large model all else is at its cost.
  inspection_.set_rest(playing ? 9 : 0, small ? 33ms : 0ms);
  for (BackgroundJob* job : {&judgements_, &curvature_, &lanes_})
    job->set_rest(!playing ? 0 : small ? 9 : 50, small ? 33ms : 0ms);
  // A run that has just ended or paused keeps what is a frame old, until its own arrives.
  const bool catching_up = scene_.playing && (judgements_.busy() || curvature_.busy());
  changed_ |= scene_.playing && !playing && !catching_up;
  scene_.playing = playing || catching_up;
  if (!scene_.playing) scene_.played_from = latest_->step;
}

void SceneUpdater::set_view(const LabView& view) {
  scene_.view = view;
  if (!latest_) return;
  changed_ = true;
  curvature_.cancel();
  update_paths();
  update_inspection();
  update_curvature();
}

void SceneUpdater::pin() {
  if (scene_.pins.size() >= most_pins) scene_.pins.erase(scene_.pins.begin());
  scene_.pins.push_back(pin_of(scene_));
  changed_ = true;
}

void SceneUpdater::clear_pins() {
  scene_.pins.clear();
  changed_ = true;
}

void SceneUpdater::update_inspection() {
  const bool sampled = streaming() || scene_.history.has_loss_at(latest_->step);
  inspection_.submit([this, moment = latest_, view = scene_.view, sampled](const Progress&) {
    return [this, inspection = inspect(moment, view, sampled)] {
      scene_.now = inspection;
      if (streaming()) {
        scene_.now.moment = latest_;
        scene_.now.sample = tip_of(*latest_, scene_.history);
      }
      scene_.scrubbed = scrubbed_;
      changed_ = true;
    };
  });
}

void SceneUpdater::update_judgements() {
  judgements_.submit([this, moment = latest_](const Progress&) {
    return [this, moment, judgements = judgements_of(*moment)] {
      take_judgements(scene_, {moment, judgements});
      changed_ = true;
    };
  });
}

void SceneUpdater::update_lanes() {
  lanes_.submit([this, moment = latest_](const Progress&) {
    return [this, moment, lanes = lanes_of(*moment)] {
      changed_ |= !lanes.empty() || !scene_.lanes.value.empty();
      scene_.lanes = {moment, lanes};
    };
  });
}

void SceneUpdater::update_curvature() {
  if (!CurvaturePlots::wanted(scene_.view)) return;
  curvature_.submit([this, moment = latest_, view = scene_.view, reach = reach_of(scene_),
                     plots = curvature_plots_](const Progress&) {
    return [this, moment, panels = plots->panels(*moment, view, reach)] {
      scene_.curvature = {moment, panels};
      changed_ = true;
    };
  });
}

// A method that integrates in substeps takes many times as long, so the others do not wait for it.
void SceneUpdater::update_paths() {
  slow_paths_.cancel();
  const LabView& view = scene_.view;
  if (!(view.whole_paths || aim_) || !(shows(view, "landscape") || shows(view, "profile"))) {
    paths_.cancel();
    changed_ |= !std::exchange(scene_.paths, {}).empty();
    return;
  }
  std::vector<Method> quick, slow;
  for (const Method method : latest_->setup.training().methods)
    (is_continuous(method) ? slow : quick).push_back(method);
  if (quick.empty()) quick.swap(slow);

  const auto compute = [moment = latest_, settings = settings_,
                        aim = aim_](const std::vector<Method>& methods) {
    return paths_of(*moment, settings, methods, aim);
  };
  const auto finish = [this, compute, slow](const Progress&) {
    return [this, paths = compute(slow)] {
      scene_.paths.insert(scene_.paths.end(), paths.begin(), paths.end());
      changed_ = true;
    };
  };
  paths_.submit([this, compute, quick, finish, more = !slow.empty()](const Progress&) {
    return [this, paths = compute(quick), finish, more] {
      scene_.paths = paths;
      scene_.aiming = aim_.has_value();
      changed_ = true;
      if (more && !paths_.busy()) slow_paths_.submit(finish);
      news_.aimed = aim_.has_value();
    };
  });
}

// The limits first, since the noise floor may have to find a minimizer.
void SceneUpdater::update_geometry() {
  geometry_.cancel();
  if (!scene_.geometry || scene_.geometry->batch != settings_.rule.batch) {
    geometry_.submit([this, setup = latest_->setup, rule = settings_.rule](const Progress&) {
      return [this, geometry = geometry_of(setup, rule)] {
        scene_.geometry = geometry;
        changed_ = true;
        update_geometry();
        news_.geometry_changed = true;
      };
    });
  } else if (!scene_.noise) {
    geometry_.submit([this, setup = latest_->setup](const Progress&) {
      return [this, noise = setup.noise()] {
        scene_.noise = noise;
        changed_ = true;
        news_.geometry_changed = true;
      };
    });
  }
}

}  // namespace pinnscope
