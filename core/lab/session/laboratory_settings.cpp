// The lab's settings: opening, editing, changing a run as it goes, and undoing.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/lab/choices.h"
#include "core/lab/edits.h"
#include "core/lab/inspect.h"
#include "core/lab/session/laboratory.h"
#include "core/support/limits.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

// Frames and keyframes hold copies of every run.
void check_size(const Experiment& experiment) {
  constexpr double most_numbers = 2e7;
  const Training& training = experiment.training;
  const double numbers = static_cast<double>(experiment.parameter_count()) * training.members *
                         static_cast<double>(training.methods.size());
  if (training.members > most_live_members || numbers > most_numbers) {
    throw InputError({experiment.origin.diagnose(
        "training.members",
        fmt::format("is {}, but the lab holds at most {} runs of a method and {} parameters in "
                    "all; pinnscope-cli run takes more",
                    training.members, count_text(most_live_members),
                    count_text(static_cast<std::int64_t>(most_numbers))))});
  }
}

// A step size that was set a moment ago is not yet among the run's logged changes.
Experiment to_restart(const Moment& moment, const StepSettings& settings) {
  Experiment experiment = moment.setup.experiment();
  if (settings.step_size != moment.settings.step_size) experiment.training.step_ratio.reset();
  return restarted(std::move(experiment), settings);
}

std::string refusal(const std::string& what, double value) {
  return fmt::format("The {} is {}, but must be a finite number above 0", what, number_text(value));
}

}  // namespace

const Experiment& Laboratory::experiment() const {
  return document_.requested ? document_.requested->experiment : latest().setup.experiment();
}

bool Laboratory::replacing() const {
  if (!ready() || !preparing()) return false;
  const Experiment &next = experiment(), &shown = scene().experiment();
  return next.title != shown.title || next.kind != shown.kind ||
         next.problem.equations != shown.problem.equations;
}

double Laboratory::step_size_in_use() const { return settings().step_size_at(step()); }

void Laboratory::set_step_size_in_use(double step_size) {
  set_step_size(ready() ? step_size / scene().moment().schedule_factor() : step_size);
}

void Laboratory::load(Experiment experiment, std::string source) {
  open({.experiment = std::move(experiment), .source = std::move(source)});
}

void Laboratory::open(Session session) {
  session.tracks.empty() ? playback_.play_to(limits::steps) : playback_.pause();
  request(std::move(session), Cause::opening);
}

// Everything up to the first picture is computed before the current run is given up.
void Laboratory::request(Session session, Cause cause, const std::string& gesture) {
  if (gesture.empty()) preparer_.cancel();
  restoring_.reset();
  new_minimizer_ = false;
  document_.requested = {session.experiment, session.source};
  if (!playback_.paused()) playback_.play_to(limits::steps);
  std::optional<Setup> earlier;
  if (ready()) earlier = latest().setup;

  BackgroundJob::Job prepare = [this, session = std::make_shared<Session>(std::move(session)),
                                earlier, cause, gesture, view = scene().view](const Progress&) {
    check_size(session->experiment);
    const Setup setup =
        earlier ? earlier->changed_to(session->experiment) : Setup(session->experiment);
    auto first = std::make_shared<Scene>();
    first->history = session->rows.empty() ? std::move(session->history)
                                           : history_of(setup, session->rows, session->columns);
    auto run = std::make_shared<LiveRun>(setup, std::move(session->tracks),
                                         first->history.last_step(), std::move(session->previous));
    run->take_recording().apply_to(first->history);
    first->view = session->view.value_or(view);
    first->warnings = setup.warnings();
    // The lab's own thread will ask for it.
    static_cast<void>(setup.rounding_loss());
    first->now = inspect(run->moment(), first->view, first->history.has_loss_at(run->step()));
    if (is_tiny(setup.objective()))
      first->geometry = geometry_of(setup, run->moment()->settings.rule);
    return [this, session, run, first, cause, gesture] {
      if (!preparer_.busy()) document_.requested.reset();
      begin(std::move(*session), run, std::move(*first), cause, gesture);
    };
  };
  preparer_.submit(std::move(prepare), true);
  wake();
  requested();
  if (ready()) settings_changed();
}

void Laboratory::begin(Session session, std::shared_ptr<LiveRun> run, Scene first, Cause cause,
                       const std::string& gesture) {
  if (ready() && cause != Cause::undoing) {
    Experiment before = to_restart(latest(), settings());
    if (!(before == session.experiment))
      document_.history.note({std::move(before), source()}, gesture);
  }
  document_.take(session, cause == Cause::opening);
  playback_.start(std::move(run), first.now.moment, first.history.last_step());
  updater_.begin(std::move(first), session.view, std::move(session.pins));
  if (restoring_ && restoring_->step && !preparing()) playback_.go_to(*restoring_->step);
  announced_playing_ = playing();

  started();
  wake();
  settings_changed();
  controls_changed();
  playing_changed();
  view_changed();
  announce_geometry();
}

Experiment Laboratory::current_settings() const {
  if (!document_.requested) return to_restart(latest(), settings());
  Experiment wanted = document_.requested->experiment;
  wanted.training.changes.clear();
  return wanted;
}

Experiment Laboratory::keeping_ratio(Experiment experiment, bool locked) const {
  Training& training = experiment.training;
  if (locked || training.start.random()) {
    if (training.step_ratio) training.step_size = settings().step_size;
    training.step_ratio.reset();
  } else if (!training.step_ratio && scene().geometry && scene().geometry->limits.gd > 0) {
    training.step_ratio = training.step_size / scene().geometry->limits.gd;
  }
  return experiment;
}

void Laboratory::edit(const std::function<void(Experiment&)>& change, const std::string& gesture) {
  if (!ready() && !preparing()) return;
  Session session{.experiment = current_settings(),
                  .source = document_.requested ? document_.requested->source : source()};
  try {
    // Its lines no longer say where a mistake was made.
    session.experiment.origin = {};
    change(session.experiment);
  } catch (const InputError& error) {
    if (ready()) settings_changed();
    refused(error.what());
    return;
  }
  request(std::move(session), ready() ? Cause::editing : Cause::opening, gesture);
}

void Laboratory::reset() {
  edit([](Experiment&) {});
}

void Laboratory::choose_problem(const std::string& built_in_name) {
  if (!ready()) return;
  const Experiment current = keeping_ratio(current_settings(), false);
  Session session{.experiment = built_in_like(built_in_name, current), .source = built_in_name};
  if (session.experiment.minimizers.empty() || current.minimizers.empty())
    session.speed = watching_speed(session.experiment);
  open(std::move(session));
}

void Laboratory::choose_start(const Start& start) {
  edit([&](Experiment& experiment) {
    pinnscope::choose_start(experiment, start);
    experiment = keeping_ratio(std::move(experiment), controls().step_size_locked);
  });
  new_minimizer_ = preparing();
}

void Laboratory::set_split(double amount) {
  edit(
      [&](Experiment& experiment) {
        experiment = keeping_ratio(with_split(experiment, amount), controls().step_size_locked);
      },
      "split");
}

void Laboratory::set_define(const std::string& name, const std::string& value) {
  edit(
      [&](Experiment& experiment) {
        experiment.problem.define[name] = value;
        experiment = keeping_ratio(std::move(experiment), controls().step_size_locked);
      },
      "define " + name);
}

void Laboratory::move_start(Offset start) {
  if (!ready()) return;
  aim_start(start);
  edit([&](Experiment& experiment) { experiment.training.offset = {start.along, start.across}; },
       "start");
}

void Laboratory::start_from_current_state() {
  if (!ready() || preparing()) return;
  const Track& track =
      scene().moment().members(shown_method(experiment().training, scene().view)).front();
  if (track.diverged) {
    refused(label(track.method) +
            " has diverged, so its state is no place to start. Go back a few steps first.");
    return;
  }
  start_from({track.state.parameters.begin(), track.state.parameters.end()});
}

void Laboratory::start_from(std::vector<double> weights) {
  edit([&](Experiment& experiment) {
    Training& training = experiment.training;
    training.start = {.parameters = std::move(weights)};
    training.step_size = settings().step_size;
    training.step_ratio.reset();
    training.offset.clear();
    training.nudged = Nudged::all;
    training.nudge = tiny_nudge;
  });
}

void Laboratory::take_problem(const Experiment& typed) {
  playback_.play_to(limits::steps);
  edit([&](Experiment& experiment) {
    const Training own = experiment.training;
    const bool same_start = typed.training.start == own.start && !own.start.random();
    const bool same_kind = typed.kind == experiment.kind;
    experiment = typed;
    experiment.origin = {};
    experiment.training.changes.clear();
    if (same_kind && (same_start || (own.start.random() && typed.training.start.random()))) {
      experiment.training = own;
    }
  });
}

// A run that has converged to rounding would sit still past its limit, and teach the wrong thing.
bool Laboratory::needs_kick(double step_size) const {
  const std::optional<Geometry>& geometry = scene().geometry;
  const std::vector<Sample>& samples = scene().history.samples();
  if (!controls().auto_kick || step_size <= settings().step_size || !geometry ||
      !geometry->binding || latest().step == 0) {
    return false;
  }
  const Training& training = experiment().training;
  const auto kicked_now = [this](const Change& change) {
    return change.kick && change.step <= latest().step && change.step + 30 > latest().step;
  };
  if (std::ranges::any_of(training.changes, kicked_now) || playback_.kick_under_way()) return false;

  const auto later = std::ranges::upper_bound(samples, latest().step, {}, &Sample::step);
  if (later == samples.begin()) return false;
  for (std::size_t index = 0; index < training.methods.size(); ++index) {
    const Forecast coming =
        forecast(geometry->method_limits.at(training.methods[index]), step_size);
    const double excess = std::prev(later)->at(index, reading::loss).middle - geometry->loss;
    const bool past = coming == Forecast::leaves || coming == Forecast::stays_with_bursts;
    if (past && excess < 1e-7 * latest().setup.loss_scale()) return true;
  }
  return false;
}

void Laboratory::change(const Change& change) {
  if (preparing() || !latest().can_go_on()) {
    // There is no run to change, so a new one starts with the change.
    edit(
        [&](Experiment& experiment) {
          Training& training = experiment.training;
          if (change.step_size) training.step_ratio.reset();
          training.step_size = change.step_size.value_or(training.step_size);
          training.rule.batch = change.batch.value_or(training.rule.batch);
        },
        "change");
    return;
  }
  restoring_.reset();
  playback_.change(change);
  announce_settings();
  wake();
}

void Laboratory::set_step_size(double step_size) {
  if (!(step_size > 0) || !std::isfinite(step_size)) {
    refused(refusal("step size", step_size));
    return;
  }
  if (preparing()) {
    change({.step_size = step_size});
  } else if (ready() && step_size != settings().step_size) {
    document_.history.note(present(), "change");
    change({.step_size = step_size,
            .kick = needs_kick(step_size) ? std::optional(small_kick) : std::nullopt});
  }
}

void Laboratory::set_batch(int batch) {
  if (batch < batch_all || batch > limits::batch) {
    refused(fmt::format("The batch size is {}, but must be from 1 to {}", batch, limits::batch));
    return;
  }
  if (preparing()) {
    change({.batch = batch});
  } else if (ready() && batch != settings().rule.batch) {
    document_.history.note(present(), "change");
    change({.batch = batch});
  }
}

void Laboratory::kick(double size) {
  if (!(size > 0) || !std::isfinite(size)) {
    refused(refusal("kick", size));
  } else if (ready() && !preparing()) {
    change({.kick = size});
  }
}

void Laboratory::set_steps(std::int64_t steps) {
  if (!ready() || preparing() || !latest().can_go_on() || steps < furthest_step() || steps < 1 ||
      steps > limits::steps) {
    edit([steps](Experiment& experiment) { experiment.training.steps = steps; });
    return;
  }
  document_.history.note(present(), {});
  playback_.set_steps(steps);
  wake();
}

// A change that has yet to reach the run's log has no moment to go back to.
UndoHistory::Entry Laboratory::present() const {
  if (restoring_) return *restoring_;
  const bool logged = settings().step_size == latest().settings.step_size &&
                      settings().rule.batch == latest().settings.rule.batch;
  if (preparing() || !logged) return {current_settings(), source()};
  return {experiment(), source(), latest().step};
}

void Laboratory::undo() {
  if (can_undo()) restore(document_.history.undo(present()));
}

void Laboratory::redo() {
  if (can_redo()) restore(document_.history.redo(present()));
}

void Laboratory::restore(const UndoHistory::Entry& entry) {
  Experiment rewritten = experiment();
  rewritten.training.changes = entry.experiment.training.changes;
  rewritten.training.steps = entry.experiment.training.steps;
  if (entry.step && !preparing() && rewritten == entry.experiment) {
    updater_.note_jump();
    playback_.rewrite(entry.experiment.training);
    playback_.go_to(*entry.step);
    wake();
    settings_changed();
  } else {
    request({.experiment = entry.experiment, .source = entry.source}, Cause::undoing);
  }
  restoring_ = entry;
}

void Laboratory::mark_saved(std::string source) {
  document_.mark_saved(experiment(), std::move(source));
  settings_changed();
}

Session Laboratory::session() const {
  return {.experiment = scene().experiment(),
          .source = source(),
          .view = scene().view,
          .controls = controls(),
          .pins = scene().pins,
          .tracks = scene().moment().tracks,
          .previous = scene().moment().previous,
          .history = scene().history};
}

Session Laboratory::recipe() const {
  Session recipe{.experiment = scene().experiment(), .view = scene().view};
  // A path would say where its author keeps files, and mean nothing to the reader.
  if (is_resource("experiments", source())) recipe.source = source();
  if (!scene().moment().finished) {
    Training& training = recipe.experiment.training;
    training.steps = step();
    training.polish = 0;
    std::erase_if(training.changes, [this](const Change& change) { return change.step > step(); });
  }
  return recipe;
}

}  // namespace pinnscope
