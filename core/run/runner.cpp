#include "core/run/runner.h"

#include <fmt/format.h>

#include "core/analysis/covariance.h"
#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/support/limits.h"
#include "core/support/text.h"

#include <condition_variable>
#include <limits>
#include <thread>

namespace pinnscope {
namespace {

using Clock = std::chrono::steady_clock;

// The number of steps may differ, so that a finished run can be taken further, unless a schedule
// spans them.
void check_same_experiment(Experiment saved, const Experiment& wanted, const std::string& name) {
  const StepRule& rule = saved.training.rule;
  if (rule.schedule != StepSchedule::cosine || rule.schedule_steps > 0)
    saved.training.steps = wanted.training.steps;
  std::vector<std::string> keys = overrides_between(saved, wanted);
  for (std::string& key : keys) key.resize(key.find('='));
  if (keys.size() > 4) keys = {keys[0], keys[1], keys[2], "more"};
  if (keys.empty()) keys = {"its kind of model"};
  if (!(saved == wanted))
    throw InputError(name, fmt::format("is a checkpoint of another experiment, which differs in {}",
                                       listed(keys)));
}

void check_same_run(const Checkpoint& checkpoint, const Experiment& wanted,
                    const std::string& name) {
  check_same_experiment(checkpoint.experiment, wanted, name);
  for (const Track& track : checkpoint.tracks) {
    if (track.state.step > wanted.training.steps ||
        (track.polished && track.state.step != wanted.training.steps)) {
      throw InputError(name, fmt::format("is a checkpoint {} step {}, but training.steps is {}",
                                         track.polished ? "polished after" : "at", track.state.step,
                                         wanted.training.steps));
    }
  }
}

// Fills in what is missing, the cheapest first. What a stop request cuts off stays NaN or
// undecided.
void assess(RunReport& report) {
  const Setup& setup = report.simulation.setup();
  const std::vector<Track>& tracks = report.simulation.tracks();
  for (const Track& track : std::span(tracks).subspan(report.results.size())) {
    report.results.push_back({track.method,
                              track.member,
                              track.state.step,
                              {track.diverged ? Outcome::diverged : Outcome::undecided,
                               "it was stopped before it could be judged",
                               track.diverged ? Status::diverged : Status::finished}});
  }
  if (report.interrupted) {
    parallel_for(tracks.size(), [&](std::size_t i) {
      report.results[i].measurement.loss = setup.objective().loss(tracks[i].state.parameters);
    });
  }
  parallel_for(tracks.size(),
               [&](std::size_t i) { report.results[i].measurement = measure(setup, tracks[i]); });
  parallel_for(tracks.size(), [&](std::size_t i) {
    report.results[i].judgement = judgement_of(setup, tracks[i]);
  });
  parallel_for(tracks.size(), [&](std::size_t i) {
    Probe probe{setup, tracks[i]};
    report.results[i].held_out_loss = quantity::held_out_loss(probe).middle;
    if (!tracks[i].diverged)
      report.results[i].predicted_loss = quantity::predicted_loss(probe).middle;
  });
}

class Runner {
 public:
  Runner(const Setup& setup, const RunOptions& options, Attempts& saving)
      : setup_(setup),
        saving_(saving),
        training_(setup.training()),
        options_(options),
        measures_(setup, options.measures),
        record_(options.record),
        stride_(training_.record_every > 0
                    ? training_.record_every
                    : std::max<std::int64_t>(1, (training_.steps + 9999) / 10000)),
        rows_(training_.methods.size() * static_cast<std::size_t>(training_.members)) {
    check_row_memory();
  }

  RunReport run() {
    RunReport report{.simulation = begin()};
    Simulation& simulation = report.simulation;
    report.resumed_at = simulation.step();
    std::vector<std::vector<double>> last(rows_.size(), unmeasured());
    try {
      save(simulation);  // at once, so that another run sees that the file is taken
      train(simulation);
      save(simulation);
      assess(report);
      if (record_)
        parallel_for(last.size(),
                     [&](std::size_t i) { last[i] = measures_.of(simulation.tracks()[i]); });
    } catch (const Cancelled&) {
      report.interrupted = true;
      save(simulation);
      try {
        // Judging and measuring get half a second, since a large network needs many.
        const CancelScope grace({}, Clock::now() + std::chrono::milliseconds(500));
        assess(report);
      } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the rest stays unknown
      }
    }
    for (std::size_t i = 0; i < rows_.size() && record_; ++i) {
      // The last row is the result, also where polishing has moved θ since that step was recorded.
      const RunResult& result = report.results[i];
      if (!rows_[i].empty() && rows_[i].back().step == result.steps) rows_[i].pop_back();
      rows_[i].push_back({result.steps, setup_.time_at(result.steps), result.method, result.member,
                          result.measurement, last[i]});
    }
    report.rows = joined_rows();
    report.columns = columns();
    return report;
  }

 private:
  [[nodiscard]] std::vector<double> unmeasured() const {
    std::vector<double> values(measures_.columns().size(), not_measured);
    return values;
  }

  void check_row_memory() const {
    // With its copies, and its text.
    const auto bytes_per_row =
        static_cast<double>(3 * sizeof(Row) + 200 + 50 * measures_.columns().size());
    const std::int64_t per_run = training_.steps / stride_ + 2;
    const double rows = static_cast<double>(per_run) * static_cast<double>(rows_.size());
    if (!record_ || rows * bytes_per_row <= limits::memory()) return;
    throw InputError(std::vector{setup_.experiment().origin.diagnose(
        "training.record_every",
        fmt::format("gives {:.0f} rows, more than this machine's memory holds; raise it", rows))});
  }

  Simulation begin() {
    const std::filesystem::path& path = options_.checkpoint;
    if (path.empty()) return Simulation(setup_);
    check_writable(path);
    if (!std::filesystem::exists(path)) return Simulation(setup_);
    Checkpoint checkpoint = load_checkpoint(path);
    check_same_run(checkpoint, setup_.experiment(), path.string());
    record_ |= !checkpoint.rows.empty();
    if (!checkpoint.rows.empty() && !checkpoint.columns.empty() &&
        checkpoint.columns != measures_.columns()) {
      throw InputError(path.string(),
                       fmt::format("has measured {}; give the same --measure as before to go on",
                                   listed(checkpoint.columns)));
    }
    for (Row& row : checkpoint.rows) {
      row.columns.resize(measures_.columns().size(), not_measured);
      const auto method =
          std::ranges::find(training_.methods, row.method) - training_.methods.begin();
      rows_[static_cast<std::size_t>(method * training_.members + row.member)].push_back(row);
    }
    return {setup_, std::move(checkpoint.tracks)};
  }

  // So many steps take about a quarter of a second: progress and checkpoints come between slices.
  [[nodiscard]] std::int64_t slice_steps(const Simulation& simulation) const {
    const Objective& objective = setup_.objective();
    const StepSettings settings = simulation.settings();
    const double measuring = record_ ? (covariance_size_cost(objective, settings) +
                                        5 * objective.full_cost() + measures_.cost()) /
                                           static_cast<double>(stride_)
                                     : 0;
    double cost = 0;
    for (const Method method : training_.methods)
      cost += step_cost(method, objective, settings) + measuring;
    return static_cast<std::int64_t>(std::ceil(2e10 * thread_count() / (cost * training_.members)));
  }

  void train(Simulation& simulation) {
    auto saved = Clock::now();
    while (!simulation.finished()) {
      if (options_.progress) {
        options_.progress(static_cast<double>(simulation.step()) /
                          static_cast<double>(std::max<std::int64_t>(training_.steps, 1)));
      }
      const std::int64_t until =
          std::min(training_.steps, simulation.step() + slice_steps(simulation));
      const auto recording = [&](std::size_t index, Track& track) {
        record_until(until, track, rows_[index]);
      };
      simulation.advance_to(until, record_ ? Simulation::Advance(recording) : nullptr);
      if (Clock::now() - saved < options_.checkpoint_interval) continue;
      save(simulation);
      saved = Clock::now();
    }
  }

  void record_until(std::int64_t until, Track& track, std::vector<Row>& rows) const {
    while (!track.diverged && track.state.step < until) {
      const std::int64_t step = track.state.step;
      if (step % stride_ == 0 && (rows.empty() || rows.back().step < step)) {
        rows.push_back({step, setup_.time_at(step), track.method, track.member,
                        measure(setup_, track), measures_.of(track)});
      }
      advance_track(setup_, track, std::min(until, (step / stride_ + 1) * stride_));
    }
  }

  [[nodiscard]] std::vector<Row> joined_rows() const {
    std::vector<Row> all;
    for (const auto& rows : rows_) all.insert(all.end(), rows.begin(), rows.end());
    std::ranges::stable_sort(all, {}, &Row::step);
    return all;
  }

  [[nodiscard]] std::vector<std::string> columns() const {
    return record_ ? measures_.columns() : std::vector<std::string>();
  }

  void save(const Simulation& simulation) const {
    const std::filesystem::path& path = options_.checkpoint;
    if (path.empty()) return;
    saving_([&] {
      // Two runs that began together have both found no file.
      if (std::filesystem::is_regular_file(path))
        check_same_experiment(load_checkpoint(path).experiment, setup_.experiment(), path.string());
      write_file(path, encode_checkpoint(
                           {setup_.experiment(), simulation.tracks(), joined_rows(), columns()}));
    });
  }

  const Setup& setup_;
  Attempts& saving_;
  const Training& training_;
  const RunOptions& options_;
  Measures measures_;
  bool record_;
  std::int64_t stride_;
  std::vector<std::vector<Row>> rows_;  // of each track
};

}  // namespace

RunReport run_experiment(const Setup& setup, const RunOptions& options) {
  Attempts saving;
  RunReport report =
      Runner(setup, options, options.saving != nullptr ? *options.saving : saving).run();
  saving.finish();
  return report;
}

std::vector<Warning> RunReport::warnings() const {
  std::vector<Warning> all = simulation.setup().warnings();
  if (const auto lost = lost_track(simulation.tracks())) all.push_back(*lost);
  for (const RunResult& result : results)
    all = with_those_of_runs(std::move(all), {&result.judgement, 1});
  return all;
}

}  // namespace pinnscope
