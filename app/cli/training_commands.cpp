// run and minimize.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <array>
#include <limits>
#include <set>

#include "app/cli/experiment_commands.h"
#include "core/analysis/minimize.h"
#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/numerics/quantile.h"
#include "core/reports/array_export.h"
#include "core/run/checkpoint.h"
#include "core/run/runner.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

struct RunCommandOptions : ExperimentOptions {
  std::string csv, checkpoint, weights, solution;
  std::vector<std::string> measures;
};

struct MinimizeOptions : ExperimentOptions {
  std::string out;
  std::int64_t iterations = 0;
  double split = 0;
};

// A diverged run counts as infinite, unless no run has the quantity at all.
double median_of(std::span<const RunResult> results, double Measurement::* quantity) {
  std::vector<double> values;
  bool known = false;
  for (const RunResult& result : results) {
    const double value = result.measurement.*quantity;
    known |= !std::isnan(value);
    if (!std::isnan(value) || result.judgement.outcome == Outcome::diverged)
      values.push_back(std::isnan(value) ? INFINITY : value);
  }
  return known ? median(std::move(values)) : NAN;
}

std::string outcomes_of(std::span<const RunResult> results) {
  if (results.size() == 1) return name(results[0].judgement.outcome);
  std::map<Outcome, int> counts;
  for (const RunResult& result : results) ++counts[result.judgement.outcome];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [outcome, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name(outcome)));
  return fmt::format("{}", fmt::join(parts, ", "));
}

// The error of each unknown of a system, and the coefficients that were inferred.
void print_by_name(const Simulation& simulation) {
  const Objective& objective = simulation.setup().objective();
  const auto values_of = [&](const Track& track) {
    NamedValues values;
    if (objective.solution_names().size() > 1)
      values = objective.relative_errors(track.state.parameters);
    for (auto& [name, error] : values) name.insert(0, "ERROR OF ");
    std::ranges::copy(objective.inferred(track.state.parameters), std::back_inserter(values));
    return values;
  };
  const std::span<const Track> tracks = simulation.tracks();
  std::vector<std::vector<std::string>> table{{"METHOD"}};
  for (const auto& [name, value] : values_of(tracks[0])) table[0].push_back(name);
  if (table[0].size() == 1) return;
  const auto members = static_cast<std::size_t>(simulation.setup().training().members);
  for (std::size_t first = 0; first < tracks.size(); first += members) {
    std::vector<std::vector<double>> columns(table[0].size() - 1);
    for (const Track& track : tracks.subspan(first, members)) {
      for (std::size_t i = 0; const auto& [name, value] : values_of(track))
        columns[i++].push_back(value);
    }
    table.push_back({label(tracks[first].method)});
    for (const std::vector<double>& column : columns) table.back().push_back(brief(median(column)));
  }
  table.emplace_back();
  print_table(table);
}

void print_results(const Setup& setup, const RunReport& report) {
  const std::span<const RunResult> results = report.results;
  const auto members = static_cast<std::size_t>(setup.training().members);
  print_output(fmt::format("Step size {}{}\n\n", brief(setup.step_size()),
                           members > 1 ? fmt::format("; medians of {} runs", members) : ""));
  std::vector<std::vector<std::string>> table{
      {"METHOD", "STEPS", "LOSS", "RELATIVE ERROR", "COVARIANCE NORM", "OUTCOME"}};
  for (std::size_t first = 0; first < results.size(); first += members) {
    const auto runs = results.subspan(first, members);
    table.push_back({label(runs[0].method),
                     fmt::format("{}", std::ranges::max(runs, {}, &RunResult::steps).steps),
                     brief(median_of(runs, &Measurement::loss)),
                     brief(median_of(runs, &Measurement::relative_error)),
                     brief(median_of(runs, &Measurement::covariance_norm)) +
                         (runs[0].measurement.covariance_estimated ? " (estimate)" : ""),
                     outcomes_of(runs)});
  }
  table.emplace_back();
  print_table(table);
  print_by_name(report.simulation);
  std::set<std::pair<Method, Outcome>> seen;
  for (const RunResult& result : results) {
    if (!seen.emplace(result.method, result.judgement.outcome).second) continue;
    print_output(fmt::format("{}{}, {}: {}.\n", label(result.method),
                             members > 1 ? fmt::format(" (member {})", result.member) : "",
                             name(result.judgement.outcome), result.judgement.reason));
  }
}

void warn_of_few_substeps(const Setup& setup) {
  if (setup.training().rule.substeps > 0 ||
      std::ranges::none_of(setup.training().methods, is_continuous))
    return;
  const double wanted = setup.wanted_substeps(setup.step_size());
  if (wanted <= Setup::most_substeps) return;
  print_note(
      fmt::format("note: the SDE needs about {:.0f} substeps at this step size but takes {}, so it "
                  "may be inaccurate or "
                  "unstable; set training.substeps for more.",
                  wanted, Setup::most_substeps));
}

void run_command(const RunCommandOptions& options) {
  if (!options.measures.empty() && options.csv.empty())
    throw InputError("--measure needs --csv FILE, to write its columns to");
  const CancelScope scope(interrupt_token());
  Experiment experiment = load_experiment(options.experiment, options.overrides);
  check_outputs(std::vector<std::filesystem::path>{options.csv, options.checkpoint, options.weights,
                                                   options.solution},
                experiment.input_files);
  if (std::filesystem::is_regular_file(options.checkpoint))
    experiment = as_stored(std::move(experiment), load_checkpoint(options.checkpoint).experiment);
  const Setup setup = prepare(std::move(experiment));
  ProgressBar bar("training");
  warn_of_few_substeps(setup);
  Attempts attempt;
  const RunReport report =
      run_experiment(setup, {.record = !options.csv.empty(),
                             .checkpoint = options.checkpoint,
                             .progress = [&](double share) { bar.show(share); },
                             .measures = options.measures,
                             .saving = &attempt});
  bar.clear();

  const CancelScope shield({});
  if (report.resumed_at > 0)
    print_note(
        fmt::format("note: went on from step {} of {}.", report.resumed_at, options.checkpoint));
  const std::vector<Warning> warnings = report.warnings();
  for (const Warning& warning : std::span(warnings).subspan(setup.warnings().size()))
    print_note("warning: " + warning.message);
  const Vector& trained = report.simulation.tracks().front().state.parameters;
  if (!options.csv.empty()) attempt([&] { write_file(options.csv, to_csv(report)); });
  if (!options.weights.empty())
    attempt([&] {
      write_file(options.weights, weights_npy(trained, setup.experiment().problem.scale));
    });
  if (!options.solution.empty())
    attempt([&] { write_file(options.solution, solution_npy(setup, trained)); });
  attempt([&] { options.json ? print_output(to_json(report)) : print_results(setup, report); });
  attempt.finish();
  if (!report.interrupted) return;
  throw std::runtime_error(fmt::format(
      "interrupted at step {}; the results are those so far{}", report.simulation.step(),
      options.checkpoint.empty() ? "" : ", and the same command goes on from there"));
}

std::string stop_text(Stop stop) {
  static const std::array<std::string, 5> texts{
      "converged", "stalled: at a minimizer, but far from the true solution",
      "stuck: no step helps, yet this is no minimizer", "not yet at rest", "interrupted"};
  return texts[static_cast<std::size_t>(stop)];
}

void minimize_command(const MinimizeOptions& options) {
  if (!std::isfinite(options.split)) throw InputError("--split must be a finite number");
  const CancelScope scope(interrupt_token());
  const Setup setup = prepare(options);
  check_outputs(std::vector<std::filesystem::path>{options.out}, setup.experiment().input_files);
  ProgressBar bar("minimizing");
  const Minimum minimum = minimize(setup.precise_objective(), setup.start(0), options.iterations,
                                   [&](double share) { bar.show(share); });
  if (!std::isfinite(minimum.loss))
    throw InputError(options.experiment,
                     "the loss is not finite at the start, so it cannot be lowered");
  Experiment experiment = starting_from(setup.experiment(), minimum.parameters, "found");
  if (options.split != 0) {
    experiment = split_neuron(experiment, minimum.parameters, options.split);
    const std::vector<double>& sharper = experiment.training.start.parameters;
    experiment = starting_from(
        experiment, Eigen::Map<const Vector>(sharper.data(), std::ssize(sharper)), "sharper");
  }
  Attempts attempt;
  attempt([&] { write_file(options.out, to_toml(experiment)); });

  double error = std::numeric_limits<double>::quiet_NaN(), sharpness = error;
  bool interrupted = minimum.stop == Stop::interrupted;
  try {
    const Setup found = setup.changed_to(experiment);
    error = found.precise_objective().relative_error(found.centre());
    sharpness = found.mode().sharpness;
  } catch (const Cancelled&) {
    interrupted = true;
  }
  bar.clear();
  if (options.json) {
    print_output(to_json(minimum, error, sharpness, setup.warnings()));
  } else {
    std::vector<std::vector<std::string>> table{
        {"algorithm", minimum.algorithm},
        {"iterations", fmt::format("{} ({})", minimum.iterations, stop_text(minimum.stop))},
        {"loss", brief(minimum.loss)},
        {"gradient norm", brief(minimum.gradient_norm)},
        {"relative error", brief(error)},
        {"sharpness", brief(sharpness)},
        {"GD's step limit", brief(2 / sharpness)},
        {"written to", options.out}};
    for (const auto& [name, value] : minimum.inferred)
      table.insert(table.end() - 1, {name, brief(value, 10)});
    print_table(table);
  }
  attempt.finish();
  if (interrupted) throw std::runtime_error("interrupted; the file holds the best point so far");
}

}  // namespace

void add_training_commands(CLI::App& app) {
  const auto run = std::make_shared<RunCommandOptions>();
  CLI::App* command = add_experiment_command(
      app, "run", "Train, and report how each run ended; Ctrl-C keeps what was computed", *run);
  command
      ->add_option("--csv", run->csv,
                   "Write the loss, covariance norm and error at each recorded step")
      ->type_name("FILE");
  command
      ->add_option("--measure", run->measures, "Add columns to the CSV: " + listed(measure_names()))
      ->type_name("NAME,NAME")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      ->add_option("--checkpoint", run->checkpoint,
                   "Save here as it goes, and go on from here if the file exists")
      ->type_name("FILE");
  command
      ->add_option("--weights", run->weights,
                   "Write the first run's weights as .npy; training.start=FILE reads them")
      ->type_name("FILE");
  command
      ->add_option("--solution", run->solution,
                   "Write the first run's solution on the test grid as .npy")
      ->type_name("FILE");
  command->callback([run] { run_command(*run); });

  const auto search = std::make_shared<MinimizeOptions>();
  command = add_experiment_command(
      app, "minimize", "Find a minimizer, and write the experiment with it as the start", *search);
  command->add_option("--out", search->out, "The experiment file to write")
      ->type_name("FILE")
      ->required();
  command
      ->add_option("--iterations", search->iterations,
                   "The most iterations (default: by the network's size)")
      ->check(CLI::Range(1, 1'000'000'000));
  command
      ->add_option("--split", search->split,
                   "Sharpen it by splitting a neuron into (1 + 2C, -C, -C) times itself; try 25")
      ->type_name("C");
  command->callback([search] { minimize_command(*search); });
}

}  // namespace pinnscope
