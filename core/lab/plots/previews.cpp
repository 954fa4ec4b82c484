#include "core/lab/plots/previews.h"

#include <algorithm>

#include "core/lab/inspect.h"
#include "core/lab/plots/lab_figure.h"

namespace pinnscope {
namespace {

std::int64_t steps_within(const Setup& setup, double work) {
  double cost = 0;
  for (const Method method : setup.training().methods)
    cost += step_cost(method, setup.objective(), setup.settings());
  return std::min(setup.training().steps, static_cast<std::int64_t>(work / cost));
}

bool is_truth(const Series& series) { return series.style.role == Style::Role::reference; }

}  // namespace

Panel solution_preview(Experiment experiment) {
  Training& training = experiment.training;
  training.methods.resize(1);
  training.members = 1;
  training.polish = 0;
  LabView view;
  for (const Coordinate& coordinate : experiment.problem.domain) {
    if (view.axes.size() < 2) view.axes.push_back(coordinate.name);
  }
  Simulation simulation{Setup(std::move(experiment))};
  const Setup& setup = simulation.setup();
  const auto panels = [&] {
    return solution_panels({.setup = setup,
                            .step = simulation.step(),
                            .settings = simulation.settings(),
                            .tracks = simulation.tracks()},
                           view);
  };

  for (Panel& panel : panels()) {
    std::erase_if(panel.series, std::not_fn(is_truth));
    for (Series& series : panel.series) {
      if (!panel.map) series.style = Style::of(Method::gd);
    }
    if ((panel.id == "exact" && panel.map) ||
        (panel.id == "solution" && !panel.series.empty() && !panel.series[0].y.empty())) {
      // A level line says nothing of the problem, and the shape of its loss does.
      if (!panel.map && std::ranges::min(panel.series[0].y) == std::ranges::max(panel.series[0].y))
        return run_preview(setup.experiment(), "profile");
      if (!panel.map) panel.y = {};
      return panel;
    }
  }
  simulation.advance_to(steps_within(setup, 1e10));
  return panels().front();
}

Panel run_preview(Experiment experiment, const std::string& id) {
  experiment.training.members = 1;
  const Setup setup(std::move(experiment));
  const std::int64_t steps = std::min<std::int64_t>(steps_within(setup, 2e9), 400);
  Training training = setup.training();
  training.steps = std::max<std::int64_t>(steps, 1);
  LiveRun run(setup.with_training(training));
  while (!run.at(steps)) run.move_towards(steps);

  // Only the parts that a plot needs, since the limits and the noise floor can take seconds.
  Scene scene{.view = {.plots = {id}}};
  run.take_recording().apply_to(scene.history);
  scene.now = inspect(run.moment(), scene.view, true);
  scene.curvature = {scene.now.moment,
                     CurvaturePlots().panels(scene.moment(), scene.view, reach_of(scene))};
  return lab_figure(scene).panels.front();
}

}  // namespace pinnscope
