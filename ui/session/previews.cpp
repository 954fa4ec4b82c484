#include "ui/session/previews.h"

#include <algorithm>

#include "ui/session/lab_figure.h"
#include "ui/session/offline_run.h"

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
    for (Series& series : panel.series) series.style = Style::of(Method::gd);
    if (panel.id == "exact" || (panel.id == "solution" && !panel.series.empty())) {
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
  OfflineRun run(setup.with_training(training), {.plots = {id}});
  return lab_figure(run.last_scene()).panels.front();
}

}  // namespace pinnscope
