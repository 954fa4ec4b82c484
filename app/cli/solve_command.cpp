// The command `solve`.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "app/cli/experiment_commands.h"
#include "core/experiment/experiment_file.h"
#include "core/run/solve.h"
#include "core/support/files.h"
#include "core/support/outputs.h"

namespace pinnscope {
namespace {

struct SolveOptions : ExperimentOptions {
  double seconds = usual_solving_seconds;
  std::string out;
};

void solve_command(const SolveOptions& options) {
  const CancelScope scope(interrupt_token());
  const Experiment experiment = load_experiment(options.experiment, options.overrides);
  if (!options.out.empty())
    check_outputs(std::vector<std::filesystem::path>{options.out}, experiment.input_files);
  ProgressBar bar("solving");
  const Solution solution =
      solve(experiment, options.seconds, [&](double share) { bar.show(share); });
  bar.clear();
  for (const Warning& warning : solution.warnings) print_note("warning: " + warning.message);
  Attempts attempt;
  if (!options.out.empty()) attempt([&] { write_file(options.out, to_toml(solution.experiment)); });
  attempt([&] {
    print_output(
        options.json
            ? to_json(solution)
            : fmt::format(
                  "{}\nThe network has {} neurons. Starts: {}. Redraws of the points: {}.\n",
                  solution.summary(), fmt::join(solution.experiment.network.hidden, " + "),
                  solution.starts, solution.redraws));
  });
  attempt.finish();
  if (solution.end == Solution::End::interrupted)
    throw std::runtime_error("interrupted; the result is the best so far");
}

}  // namespace

void add_solve_command(CLI::App& app) {
  const auto options = std::make_shared<SolveOptions>();
  CLI::App* command = add_experiment_command(
      app, "solve",
      "Solve the PDE to many digits, with nothing to tune; Ctrl-C keeps the best so far", *options);
  command->add_option("--seconds", options->seconds, "The most time to take")
      ->capture_default_str();
  command->add_option("--out", options->out, "Write an experiment that starts at the result")
      ->type_name("FILE");
  command->callback([options] { solve_command(*options); });
}

}  // namespace pinnscope
