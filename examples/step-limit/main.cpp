// Predicts GD's step limit for an experiment, then trains just below it and just above.
#include <core/experiment/experiment_file.h>
#include <core/run/runner.h>

#include <iostream>

int main(int argc, char** argv) try {
  using namespace pinnscope;
  const Setup setup(load_experiment(argc > 1 ? argv[1] : "poisson-1d"));
  std::cout << "GD's limit is " << setup.limits(setup.training().rule).gd << '\n';

  Training training = setup.training();
  training.methods = {Method::gd};
  training.nudge = 1e-8;
  training.nudged = Nudged::all;
  for (const double ratio : {0.95, 1.05}) {
    training.step_ratio = ratio;
    const RunReport report = run_experiment(setup.with_training(training));
    const LossRecord& losses = report.simulation.tracks().front().losses;
    const bool left = losses.peak > leaving_loss(losses.first, setup.loss_scale());
    std::cout << ratio << " times the limit: GD " << (left ? "left" : "stayed") << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
