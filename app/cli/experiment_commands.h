// The commands that work on one experiment.
#pragma once

#include "app/cli/console.h"

namespace pinnscope {

struct Experiment;

struct ExperimentOptions : CommonOptions {
  std::string experiment;
};

// Adds a command with an EXPERIMENT and the common options.
CLI::App* add_experiment_command(CLI::App& app, const std::string& name,
                                 const std::string& description, ExperimentOptions& options);

// Loads it, and prints its notices and warnings.
[[nodiscard]] Setup prepare(const ExperimentOptions& options);
[[nodiscard]] Setup prepare(Experiment experiment);

void add_analysis_commands(CLI::App& app);  // list, analyze, advise and diagnose
void add_training_commands(CLI::App& app);
void add_solve_command(CLI::App& app);  // run and minimize

}  // namespace pinnscope
