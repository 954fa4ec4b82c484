// pinnscope-cli. Exit status: 0 when the command did its job, 2 for bad input, 1 for any other
// failure.
#include <CLI/CLI.hpp>

#include "app/cli/experiment_commands.h"
#include "app/cli/study_commands.h"
#include "app/signals.h"
#include "core/support/error.h"
#include "core/support/parallel.h"

namespace {

int run(int argc, char** argv) {
  CLI::App app(
      "How large a step can a neural PDE solver take, and what does the noise of SGD do to it?",
      "pinnscope-cli");
  app.set_version_flag("--version", "pinnscope-cli " PINNSCOPE_VERSION);
  app.require_subcommand(0, 1);
  pinnscope::add_analysis_commands(app);
  pinnscope::add_training_commands(app);
  pinnscope::add_solve_command(app);
  pinnscope::add_study_commands(app);
  app.footer(
      "Examples:\n"
      "  pinnscope-cli analyze poisson-1d --set training.start=high\n"
      "  pinnscope-cli run helmholtz-2d --set training.step_ratio=1.1 --csv run.csv\n"
      "  pinnscope-cli study critical-step --out results\n"
      "Each command has its own --help.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!app.get_subcommands().empty()) return 0;
  pinnscope::print_note(app.help());
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  pinnscope::survive_failed_writes();
  try {
    return run(argc, argv);
  } catch (const pinnscope::InputError& error) {
    pinnscope::print_note(error.what());
    return 2;
  } catch (const pinnscope::Cancelled&) {
    pinnscope::print_note("pinnscope-cli: interrupted");
    return 1;
  } catch (const std::exception& error) {
    pinnscope::print_note(std::string("pinnscope-cli: ") + error.what());
    return 1;
  }
}
