// What counts as unsaved.
#include "core/lab/session/lab_document.h"

#include "core/files/resources.h"

namespace pinnscope {

void LabDocument::take(const Session& session, bool opened) {
  if (opened) saved_ = session.experiment;
  if (session.controls) controls = *session.controls;
  if (session.speed) controls.speed = *session.speed;
  if (session.pins) unsaved_pins_ = false;
  source_ = session.source;
}

void LabDocument::mark_saved(Experiment experiment, std::string source) {
  saved_ = std::move(experiment);
  unsaved_pins_ = false;
  source_ = std::move(source);
}

bool LabDocument::modified(const Experiment& now) const {
  if (unsaved_pins_ || !now.same_model(saved_) || now.minimizers != saved_.minimizers) return true;
  const bool own_file = !source_.empty() && !is_resource("experiments", source_);
  Training training = now.training;
  training.steps = saved_.training.steps;
  return own_file && training != saved_.training;
}

}  // namespace pinnscope
