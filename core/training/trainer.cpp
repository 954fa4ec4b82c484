#include "core/training/trainer.h"

#include <algorithm>

#include "core/support/parallel.h"
#include "core/training/start_warnings.h"

namespace pinnscope {

Trainer::Trainer(const Setup& setup, Track& track, const std::optional<StepSettings>& fixed)
    : setup_(setup),
      track_(track),
      fixed_(fixed),
      random_(setup.random(track.member)),
      balancing_(setup.balances() && has_step_size(track.method)) {
  if (track.state.step == 0) refuse_unfelt_jump(setup);
}

void Trainer::apply_changes() {
  const std::vector<Change>& changes = setup_.training().changes;
  for (; track_.changes_applied < changes.size() &&
         changes[track_.changes_applied].step <= track_.state.step;
       ++track_.changes_applied) {
    stepper_.reset();
    track_.stretch = {};
    const double kick = changes[track_.changes_applied].kick.value_or(0);
    if (kick == 0) continue;
    const Objective& objective = setup_.analysis_objective();
    Vector& parameters = track_.state.parameters;
    parameters =
        displaced(objective, parameters, quick_mode(objective, parameters).direction, kick);
    setup_.objective().round(parameters);
  }
}

void Trainer::renew_stepper() {
  const OwnLoss& own = track_.own;
  objective_ = own.resampled ? own.resampled : setup_.shared_objective();
  if (own.weights.size() > 0) objective_ = objective_->reweighted(own.weights);
  stepper_ = make_stepper(track_.method, *objective_,
                          fixed_ ? *fixed_ : setup_.settings(track_.changes_applied));
}

// A step that is cut short draws the same points again.
void Trainer::resample(std::int64_t every) {
  const std::int64_t step = track_.state.step;
  const bool due = step % every == 0 && step > 0;
  OwnLoss& own = track_.own;
  const std::int64_t drawn = step - step % every;
  if (!due && (own.drawn_at.size() == 0 || (own.resampled && own.drawn_step == drawn))) return;
  stepper_.reset();
  own.resampled =
      setup_.objective().resampled(random_, drawn, due ? track_.state.parameters : own.drawn_at);
  own.drawn_step = drawn;
  if (!due) return;
  own.drawn_at = track_.state.parameters;
  renew_stepper();
  stepper_->refresh(track_.state);
}

// Wang, Teng and Perdikaris (2021). It follows a step, so a run that resumes has had it once.
void Trainer::balance() {
  const CancelScope shield({});
  const Objective& plain = track_.own.resampled ? *track_.own.resampled : setup_.objective();
  const std::span<const Term> terms = plain.terms();
  Eigen::ArrayXd norms(std::ssize(terms));
  Vector gradient;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    std::vector<Selection> batch(terms.size(), {.skipped = true});
    batch[i].skipped = false;
    plain.gradient(track_.state.parameters, batch, gradient);
    norms[static_cast<Index>(i)] = gradient.norm();
  }
  const double mean = norms.mean();
  if (!std::isnormal(mean)) return;
  Vector& weights = track_.own.weights;
  if (weights.size() == 0) weights.setOnes(norms.size());
  weights = 0.9 * weights.array() + 0.1 * mean / (norms + 1e-5 * mean);
  stepper_.reset();
}

bool Trainer::advance() {
  if (track_.diverged) return false;
  apply_changes();
  if (track_.stretch.count == 0) track_.stretch = {track_.state.step, track_.state.parameters};
  if (const std::int64_t every = setup_.objective().resample_every(); every > 0) resample(every);
  if (!stepper_) renew_stepper();
  const double loss = stepper_->advance(track_.state, random_);
  track_.diverged = has_diverged(loss);
  if (track_.diverged) return false;
  track_.record(loss);
  if (balancing_ && track_.state.step % setup_.training().balance_every == 0) balance();
  return true;
}

void Trainer::advance_to(std::int64_t step) {
  while (track_.state.step < step && advance()) {
  }
}

}  // namespace pinnscope
