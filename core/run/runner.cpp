#include "core/run/runner.h"

#include <fmt/format.h>

#include "core/analysis/covariance.h"
#include "core/experiment/experiment_file.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Clock = std::chrono::steady_clock;

// The number of steps may differ, so that a finished run can be taken further.
void check_same_run(const Checkpoint& checkpoint, const Experiment& wanted,
                    const std::string& name) {
  Experiment saved = checkpoint.experiment;
  saved.training.steps = wanted.training.steps;
  std::vector<std::string> keys = overrides_between(saved, wanted);
  for (std::string& key : keys) key.resize(key.find('='));
  if (keys.size() > 4) keys = {keys[0], keys[1], keys[2], "more"};
  if (!keys.empty())
    throw InputError(name, fmt::format("is a checkpoint of another experiment, which differs in {}",
                                       listed(keys)));
  for (const Track& track : checkpoint.tracks) {
    if (track.state.step > wanted.training.steps ||
        (track.polished && track.state.step != wanted.training.steps)) {
      throw InputError(name, fmt::format("is a checkpoint {} step {}, but training.steps is {}",
                                         track.polished ? "polished after" : "at", track.state.step,
                                         wanted.training.steps));
    }
  }
}

class Runner {
 public:
  Runner(const Setup& setup, const RunOptions& options)
      : setup_(setup),
        training_(setup.training()),
        options_(options),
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
    try {
      train(simulation);
    } catch (const Cancelled&) {
      report.interrupted = true;
    }
    const CancelScope shield({});
    save(simulation);
    report.results = results_of(simulation);
    for (std::size_t i = 0; i < rows_.size() && record_; ++i) {
      // The last row is the result, also where polishing has moved θ since that step was recorded.
      const RunResult& result = report.results[i];
      if (!rows_[i].empty() && rows_[i].back().step == result.steps) rows_[i].pop_back();
      rows_[i].push_back({result.steps, setup_.time_at(result.steps), result.method, result.member,
                          result.measurement});
    }
    report.rows = joined_rows();
    return report;
  }

 private:
  void check_row_memory() const {
    constexpr double bytes_per_row = 3 * sizeof(Row) + 200;  // with its copies, and its text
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
    for (const Row& row : checkpoint.rows) {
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
    const double measuring =
        record_ ? (covariance_size_cost(objective, settings) + 5 * objective.full_cost()) /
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
      simulation.advance_to(until, [&](std::size_t index, Track& track) {
        if (record_) record_until(until, track, rows_[index]);
      });
      if (Clock::now() - saved < options_.checkpoint_interval) continue;
      save(simulation);
      saved = Clock::now();
    }
  }

  void record_until(std::int64_t until, Track& track, std::vector<Row>& rows) const {
    while (!track.diverged && track.state.step < until) {
      const std::int64_t step = track.state.step;
      if (step % stride_ == 0 && (rows.empty() || rows.back().step < step)) {
        rows.push_back(
            {step, setup_.time_at(step), track.method, track.member, measure(setup_, track)});
      }
      advance_track(setup_, track, std::min(until, (step / stride_ + 1) * stride_));
    }
  }

  [[nodiscard]] std::vector<Row> joined_rows() const {
    std::vector<Row> all;
    for (const std::vector<Row>& rows : rows_) all.insert(all.end(), rows.begin(), rows.end());
    std::ranges::stable_sort(all, {}, &Row::step);
    return all;
  }

  void save(const Simulation& simulation) const {
    if (options_.checkpoint.empty()) return;
    write_file(options_.checkpoint,
               encode_checkpoint({setup_.experiment(), simulation.tracks(), joined_rows()}));
  }

  const Setup& setup_;
  const Training& training_;
  const RunOptions& options_;
  bool record_;
  std::int64_t stride_;
  std::vector<std::vector<Row>> rows_;  // of each track
};

}  // namespace

RunReport run_experiment(const Setup& setup, const RunOptions& options) {
  return Runner(setup, options).run();
}

}  // namespace pinnscope
