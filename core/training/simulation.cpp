#include "core/training/simulation.h"

#include "core/analysis/covariance.h"
#include "core/dynamics/descend.h"
#include "core/dynamics/stepper_parts.h"
#include "core/support/parallel.h"
#include "core/training/lockstep.h"
#include "core/training/start_warnings.h"
#include "core/training/trainer.h"

namespace pinnscope {
namespace {

std::size_t changes_up_to(const Setup& setup, std::int64_t step) {
  const std::vector<Change>& changes = setup.training().changes;
  return static_cast<std::size_t>(std::ranges::upper_bound(changes, step, {}, &Change::step) -
                                  changes.begin());
}

}  // namespace

void Track::begin_advance() {
  least_lately = std::numeric_limits<double>::infinity();
  peak_lately = 0;
}

void Track::record(double loss) {
  losses.add(loss);
  stretch.add(loss);
  least_lately = std::min(least_lately, loss);
  peak_lately = std::max(peak_lately, loss);
}

Track start_track(const Setup& setup, Method method, int member) {
  return {.method = method, .member = member, .state = {setup.start(member)}};
}

std::shared_ptr<const Objective> objective_of(const Setup& setup, const Track& track) {
  std::shared_ptr<const Objective> objective = setup.shared_objective();
  const OwnLoss& own = track.own;
  if (const std::int64_t every = objective->resample_every();
      every > 0 && own.drawn_at.size() > 0) {
    const std::int64_t drawn = (track.state.step - 1) / every * every;
    objective = own.resampled && own.drawn_step == drawn
                    ? own.resampled
                    : objective->resampled(setup.random(track.member), drawn, own.drawn_at);
  }
  return objective;
}

std::shared_ptr<const Objective> descended(const Objective& objective, const Track& track) {
  if (track.own.weights.size() > 0) return objective.reweighted(track.own.weights);
  return {std::shared_ptr<const Objective>(), &objective};
}

void advance_track(const Setup& setup, Track& track, std::int64_t step) {
  if (track.diverged || track.state.step >= step) return;
  const FlushDenormals flush;
  track.begin_advance();
  if (step - track.state.step < 100) return Trainer(setup, track).advance_to(step);
  // On a copy, since neighbouring tracks share cache lines and other threads are stepping them.
  Track own = track;
  try {
    Trainer(setup, own).advance_to(step);
  } catch (const Cancelled&) {
    track = own;
    throw;
  }
  track = own;
}

void polish_track(const Setup& setup, Track& track) {
  if (track.polished || track.diverged || setup.training().polish == 0) return;
  const FlushDenormals flush;
  const auto objective = objective_of(setup, track);
  const auto stepper =
      make_polisher(*objective, setup.training().rule, setup.training().polish_method);
  State state{track.state.parameters};
  LossRecord losses = track.losses;
  Stretch stretch{track.state.step, track.state.parameters};
  descend(*stepper, state, setup.training().polish, [&](double loss) {
    losses.add(loss);
    stretch.add(loss);
    return true;
  });
  track.stretch = std::move(stretch);
  track.state.parameters = std::move(state.parameters);
  track.losses = std::move(losses);
  track.polished = true;
}

Measurement measure(const Setup& setup, const Track& track) {
  const FlushDenormals flush;
  const Objective& objective = setup.objective();
  const Vector& parameters = track.state.parameters;
  const CovarianceSize covariance =
      covariance_size(objective, parameters, setup.settings(track.changes_applied));
  return {objective.loss(parameters), covariance.norm, objective.relative_error(parameters),
          covariance.estimate};
}

Simulation::Simulation(Setup setup) : setup_(std::move(setup)) {
  // What all members share is computed here, where it has every thread.
  static_cast<void>(setup_.settings());
  const Training& training = setup_.training();
  const auto members = static_cast<std::size_t>(training.members);
  tracks_.resize(members * training.methods.size());
  parallel_for(members, [&](std::size_t member) {
    Track track = start_track(setup_, training.methods[0], static_cast<int>(member));
    for (std::size_t i = 0; i < training.methods.size(); ++i) {
      track.method = training.methods[i];
      tracks_[i * members + member] = track;
    }
  });
}

Simulation::Simulation(Setup setup, std::vector<Track> tracks)
    : setup_(std::move(setup)), tracks_(std::move(tracks)) {
  for (const Track& track : tracks_) {
    check_size(setup_.objective(), track.state.parameters, "a track's θ");
    const Index weights = track.own.weights.size();
    if (weights > 0 && (!setup_.balances() || weights != std::ssize(setup_.objective().terms())))
      throw InputError("a saved run has weights that do not fit the terms of its loss");
  }
}

std::int64_t Simulation::step() const {
  std::optional<std::int64_t> running;
  std::int64_t stopped = 0;
  for (const Track& track : tracks_) {
    if (track.diverged) {
      stopped = std::max(stopped, track.state.step);
    } else {
      running = std::min(running.value_or(track.state.step), track.state.step);
    }
  }
  return running.value_or(stopped);
}

bool Simulation::finished() const {
  const Training& training = setup_.training();
  return std::ranges::all_of(tracks_, [&](const Track& track) {
    return track.diverged ||
           (track.state.step >= training.steps && (track.polished || training.polish == 0));
  });
}

StepSettings Simulation::settings() const { return setup_.settings(changes_up_to(setup_, step())); }

void Simulation::advance_to(std::int64_t step, const Advance& advance) {
  const std::int64_t last = setup_.training().steps;
  step = std::min(step, last);
  if (this->step() == 0) refuse_unfelt_jump(setup_);
  if (!advance) advance_in_lanes(setup_, tracks_, step);
  parallel_for(tracks_.size(), [&](std::size_t index) {
    if (advance) advance(index, tracks_[index]);
    advance_track(setup_, tracks_[index], step);
    if (step == last) polish_track(setup_, tracks_[index]);
  });
}

void Simulation::change(Change change) {
  // After a stop request some tracks may be ahead, and the change cannot lie in their past.
  change.step = step();
  std::size_t applied = 0;
  for (const Track& track : tracks_) {
    change.step = std::max(change.step, track.state.step);
    applied = std::max(applied, track.changes_applied);
  }
  Training training = setup_.training();
  training.changes.resize(changes_up_to(setup_, change.step));
  // Dragging while paused would otherwise log every position.
  if (training.changes.size() > applied && training.changes.back().step == change.step) {
    const Change earlier = training.changes.back();
    training.changes.pop_back();
    if (!change.step_size) change.step_size = earlier.step_size;
    if (!change.batch) change.batch = earlier.batch;
    if (!change.kick) change.kick = earlier.kick;
  }
  training.changes.push_back(change);
  setup_ = setup_.with_training(std::move(training));
}

void Simulation::set_steps(std::int64_t steps) {
  Training training = setup_.training();
  // The steps so far keep the sizes that they had.
  if (training.rule.schedule == StepSchedule::cosine && step() > 0)
    training.rule.schedule_steps = settings().rule.schedule_steps;
  training.steps = steps;
  setup_ = setup_.with_training(std::move(training));
  for (Track& track : tracks_) track.polished &= track.state.step >= steps;
}

}  // namespace pinnscope
