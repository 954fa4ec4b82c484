// Does in turn what the lab's threads do side by side.
#include "core/lab/offline_run.h"

#include "core/support/limits.h"
#include "core/support/parallel.h"

namespace pinnscope {

OfflineRun::OfflineRun(const Setup& setup, LabView view, std::optional<Geometry> geometry)
    : run_(setup) {
  scene_.view = std::move(view);
  scene_.geometry = std::move(geometry);
  scene_.warnings = setup.warnings();
}

bool OfflineRun::move_towards(std::int64_t step) {
  if (run_.at(step)) return false;
  const FlushDenormals flush;
  run_.move_towards(step);
  run_.take_recording().apply_to(scene_.history);
  return true;
}

const Scene& OfflineRun::scene_at(std::int64_t step) {
  while (move_towards(step)) throw_if_cancelled();
  const FlushDenormals flush;
  run_.take_recording().apply_to(scene_.history);
  const std::shared_ptr<const Moment> moment = run_.moment();
  const StepRule& rule = moment->settings.rule;
  if (!scene_.geometry || scene_.geometry->batch != rule.batch)
    scene_.geometry = geometry_of(moment->setup, rule);
  if (!scene_.noise) scene_.noise = moment->setup.noise();
  scene_.now = inspect(moment, scene_.view, scene_.history.has_loss_at(moment->step));
  scene_.judgements = {moment, judgements_of(*moment)};
  scene_.curvature = {moment, curvature_.panels(*moment, scene_.view, reach_of(scene_))};
  return scene_;
}

const Scene& OfflineRun::last_scene() { return scene_at(limits::steps); }

}  // namespace pinnscope
