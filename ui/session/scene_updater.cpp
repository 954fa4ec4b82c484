// One job for each part of the scene.
#include "ui/session/scene_updater.h"

#include <algorithm>

#include "ui/session/inspect.h"
#include "ui/session/lab_figure.h"

namespace pinnscope {

struct SceneUpdater::Contours {
  std::optional<Reach> reach;
  Panel profile, landscape;
};

SceneUpdater::SceneUpdater() {
  for (LatestJob* job : jobs()) connect(job, &LatestJob::failed, this, &SceneUpdater::failed);
}

// One job may be waiting for geometry that another is computing, so all stop before any is joined.
SceneUpdater::~SceneUpdater() {
  for (LatestJob* job : jobs()) job->cancel();
}

std::array<LatestJob*, 4> SceneUpdater::jobs() {
  return {&geometry_, &inspection_, &judgements_, &curvature_};
}

bool SceneUpdater::busy() const {
  return changed_ || geometry_.busy() || inspection_.busy() || judgements_.busy() ||
         curvature_.busy();
}

void SceneUpdater::begin(Scene first, const std::optional<LabView>& view,
                         std::optional<std::vector<Pin>> pins) {
  for (LatestJob* job : jobs()) job->cancel();
  // The view may have been set while the run was being prepared.
  const LabView inspected = std::exchange(first.view, view.value_or(scene_.view));
  first.pins = pins ? std::move(*pins) : std::move(scene_.pins);
  scene_ = std::move(first);
  latest_ = scene_.now.moment;
  rule_ = latest_->settings.rule;
  scene_.scrubbed = scrubbed_ = latest_->step < scene_.history.last_step();
  contours_ = std::make_shared<Contours>();
  changed_ = true;

  update_geometry();
  if (inspected != scene_.view) update_inspection();
  update_judgements();
  update_curvature();
}

void SceneUpdater::follow(std::shared_ptr<const Moment> moment, bool scrubbed) {
  latest_ = std::move(moment);
  scrubbed_ = scrubbed;
  update_inspection();
  update_judgements();
  update_curvature();
}

void SceneUpdater::set_rule(const StepRule& rule) {
  if (std::exchange(rule_, rule).batch != rule.batch) update_geometry();
}

void SceneUpdater::set_playing(bool playing) {
  for (LatestJob* job : {&inspection_, &judgements_, &curvature_}) job->set_throttled(playing);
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
  const bool sampled =
      std::ranges::binary_search(scene_.history.samples(), latest_->step, {}, &Sample::step);
  inspection_.submit([this, moment = latest_, view = scene_.view, sampled](const Progress&) {
    return [this, inspection = inspect(moment, view, sampled)] {
      scene_.now = inspection;
      scene_.scrubbed = scrubbed_;
      changed_ = true;
    };
  });
}

void SceneUpdater::update_judgements() {
  judgements_.submit([this, moment = latest_](const Progress&) {
    return [this, moment, judgements = judgements_of(*moment)] {
      scene_.judgements = {moment, judgements};
      changed_ = true;
    };
  });
}

void SceneUpdater::update_curvature() {
  if (scene_.view.detail == Detail::solution) return;
  curvature_.submit([this, moment = latest_, view = scene_.view, reach = reach_of(scene_),
                     contours = contours_](const Progress&) {
    std::vector<Panel> panels;
    if (view.detail == Detail::terms) {
      panels.push_back(term_sharpness_panel(*moment, view));
    } else {
      if (contours->reach != reach)
        *contours = {reach, profile_panel(*moment, reach), contour_panel(*moment, reach)};
      panels = landscape_panels(*moment, contours->landscape);
      panels.push_back(contours->profile);
    }
    return [this, moment, panels] {
      scene_.curvature = {moment, panels};
      changed_ = true;
    };
  });
}

// The limits first, since the noise floor may have to find a minimizer.
void SceneUpdater::update_geometry() {
  geometry_.cancel();
  if (!scene_.geometry || scene_.geometry->batch != rule_.batch) {
    geometry_.submit([this, setup = latest_->setup, rule = rule_](const Progress&) {
      return [this, geometry = geometry_of(setup, rule)] {
        scene_.geometry = geometry;
        changed_ = true;
        update_geometry();
        emit geometry_changed();
      };
    });
  } else if (!scene_.noise) {
    geometry_.submit([this, setup = latest_->setup](const Progress&) {
      return [this, noise = setup.noise()] {
        scene_.noise = noise;
        changed_ = true;
        emit geometry_changed();
      };
    });
  }
}

}  // namespace pinnscope
