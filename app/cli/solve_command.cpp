// The command `solve`.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "app/cli/experiment_commands.h"
#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/files/outputs.h"
#include "core/reports/array_export.h"
#include "core/solve/solve.h"

namespace pinnscope {
namespace {

struct SolveOptions : ExperimentOptions {
  double seconds = usual_solving_seconds;
  std::string out, solution;
};

std::string report_of(const SolveReport& solution) {
  std::string text = solution.verdict() + '\n';
  for (const std::string& reason : solution.assessment.reasons) text += "- " + reason + '\n';
  return fmt::format("{}\n{}\nThe network has {} neurons. Starts: {}. Redraws of the points: {}.\n",
                     text, solution.summary(), fmt::join(solution.experiment.network.hidden, " + "),
                     solution.starts, solution.redraws);
}

void solve_command(const SolveOptions& options) {
  const CancelScope scope(interrupt_token());
  const Experiment experiment = load_experiment(options.experiment, options.overrides);
  check_outputs(std::vector<std::filesystem::path>{options.out, options.solution},
                experiment.input_files);
  ProgressBar bar("solving");
  const SolveReport solution =
      solve(experiment, options.seconds, [&](double share) { bar.show(share); });
  bar.clear();
  const CancelScope shield({});
  for (const std::string& notice : solution.notices) print_note("note: " + notice);
  for (const Warning& warning : solution.warnings) {
    if (std::ranges::count(solution.assessment.reasons, warning.message) == 0)
      print_note("warning: " + warning.message);
  }
  Attempts attempt;
  if (!options.out.empty()) attempt([&] { write_file(options.out, to_toml(solution.experiment)); });
  if (!options.solution.empty()) {
    attempt([&] {
      write_file(options.solution, solution_npy(Setup(solution.experiment), solution.parameters));
    });
  }
  attempt([&] { print_output(options.json ? to_json(solution) : report_of(solution)); });
  attempt.finish();
  if (solution.end == SolveReport::End::interrupted)
    throw std::runtime_error("interrupted; the result is the best so far");
  if (solution.assessment.trust == Trust::failed) throw std::runtime_error("found no solution");
}

}  // namespace

void add_solve_command(CLI::App& app) {
  const auto options = std::make_shared<SolveOptions>();
  CLI::App* command = add_experiment_command(
      app, "solve",
      "Solve the PDE, and say how far to trust the result; Ctrl-C keeps the best so far", *options);
  command->add_option("--seconds", options->seconds, "The most time to take")
      ->capture_default_str();
  command->add_option("--out", options->out, "Write an experiment that starts at the result")
      ->type_name("FILE");
  command
      ->add_option("--solution", options->solution, "Write the solution on the test grid as .npy")
      ->type_name("FILE");
  command->callback([options] { solve_command(*options); });
}

}  // namespace pinnscope
