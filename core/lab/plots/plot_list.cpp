// The tables of plots, and the edits of a view.
#include "core/lab/plots/plot_list.h"

#include <algorithm>

namespace pinnscope {
namespace {

using Ids = std::vector<std::string>;

const Ids usual_plots{"loss", "covariance", "sharpness"};

#define ENTRY(id, name, source, function, needs) \
  {id, name, PlotSource::source, function, Plot::Needs::needs},
const std::vector<Plot> all_plots{PINNSCOPE_PLOTS(ENTRY)};
#undef ENTRY

bool contains(const Ids& ids, const std::string& id) { return std::ranges::count(ids, id) > 0; }

bool has_solution_panel(const Scene& scene, const std::string& id) {
  return std::ranges::count(scene.now.solution, id, &Panel::id) > 0;
}

std::string resolved(const Scene& scene, const std::string& id) {
  if (has_solution_panel(scene, id) || scene.now.solution.empty()) return id;
  if (id == "solution") return scene.now.solution.front().id;
  return id == "error" ? "error-map" : id;
}

// The other way, so that the choice still holds for a problem of another dimension.
std::string general(const Scene& scene, const std::string& id) {
  for (const char* name : {"solution", "error"}) {
    if (resolved(scene, name) == id) return name;
  }
  return id;
}

// The plots of the quantities that this run has measured, and that have none of their own.
std::vector<Plot> measured_plots(const Scene& scene) {
  std::vector<Plot> plots;
  for (std::size_t place = 0; place < reading::first_term; ++place) {
    const Quantity& quantity = quantities()[place];
    const auto has_it = [&](const Sample& sample) {
      return std::ranges::any_of(sample.methods, [&](const std::vector<Spread>& readings) {
        return place < readings.size() && !std::isnan(readings[place].middle);
      });
    };
    if (!quantity.title.empty() && std::ranges::any_of(scene.history.samples(), has_it))
      plots.push_back({plot_id(quantity), quantity.title});
  }
  return plots;
}

bool exists(const Scene& scene, const std::string& id) {
  if (has_solution_panel(scene, id)) return true;
  const Plot* plot = plot_with(id);
  if (plot == nullptr) return std::ranges::count(measured_plots(scene), id, &Plot::id) > 0;
  const Experiment& experiment = scene.experiment();
  switch (plot->needs) {
    case Plot::Needs::pde:
      return experiment.kind == ModelKind::pinn;
    case Plot::Needs::truth:
      return scene.moment().setup.objective().truth().size() > 0;
    case Plot::Needs::coefficients:
      return !experiment.problem.infer.empty();
    case Plot::Needs::balance:
      return scene.moment().setup.balances();
    case Plot::Needs::prediction:
      return std::ranges::any_of(experiment.training.methods, predicts_oscillation);
    default:
      return plot->needs == Plot::Needs::nothing;
  }
}

}  // namespace

const Plot* plot_with(const std::string& id) {
  const auto found = std::ranges::find(all_plots, id, &Plot::id);
  return found == all_plots.end() ? nullptr : &*found;
}

std::vector<const Plot*> plots_from(PlotSource source, const LabView& view) {
  std::vector<const Plot*> plots;
  for (const Plot& plot : all_plots) {
    if (plot.source == source && shows(view, plot.id)) plots.push_back(&plot);
  }
  return plots;
}

std::span<const std::string> plot_ids() {
  static const Ids ids = [] {
    Ids all;
    for (const Plot& kind : all_plots) all.push_back(kind.id);
    return all;
  }();
  return ids;
}

std::vector<Plot> offered_plots(const Scene& scene) {
  std::vector<Plot> offered;
  for (const Plot& kind : all_plots) {
    if (exists(scene, kind.id)) offered.push_back(kind);
  }
  for (const Panel& panel : scene.now.solution) {
    if (std::ranges::count(offered, panel.id, &Plot::id) == 0)
      offered.push_back({panel.id, panel.title});
  }
  std::ranges::move(measured_plots(scene), std::back_inserter(offered));
  return offered;
}

std::span<const Arrangement> arrangements() {
  static const std::vector<Arrangement> all{
      {"Solution",
       "What the network predicts, with its loss and its gradient's noise.",
       {"solution", "loss", "covariance", "phase", "inferred", "weights"}},
      {"Network",
       "Each neuron's own curve, and the weights between them.",
       {"network", "solution", "loss"}},
      {"Landscape",
       "The loss around the start, and each method's path through it.",
       {"landscape", "profile", "loss"}},
      {"Errors",
       "Where the equation is missed, and how far the solution is off.",
       {"residual", "error", "error-history"}},
      {"Sharpness",
       "The curvature against 2/η, and the terms of the loss that cause it.",
       {"sharpness", "loss", "oscillation", "spectrum", "term-loss", "term-sharpness"}}};
  return all;
}

LabView arranged(LabView view, const Arrangement& arrangement) {
  view.plots = arrangement.plots;
  view.large = arrangement.plots.front();
  view.whole_paths = true;
  return view;
}

bool has_level_solution(const Setup& setup) {
  const Vector& truth = setup.objective().truth();
  return truth.size() > 0 && truth.minCoeff() == truth.maxCoeff();
}

LabView with_profile(LabView view) {
  return arranged(std::move(view), {.plots = {"profile", "loss", "solution"}});
}

bool shows(const LabView& view, const std::string& id) {
  return contains(view.plots.empty() ? usual_plots : view.plots, id);
}

LabView showing(LabView view, const std::vector<std::string>& ids) {
  const auto missing = [&](const std::string& id) {
    const Plot* plot = plot_with(id);
    if (shows(view, id)) return false;
    if (plot == nullptr) return id.starts_with(measured_prefix);
    return !(view.plots.empty() && plot->source == PlotSource::solution);
  };
  if (std::ranges::any_of(ids, missing)) view.plots = ids;
  return view;
}

std::vector<std::string> shown_plots(const Scene& scene) {
  const LabView& view = scene.view;
  Ids ids;
  for (const std::string& listed : view.plots) {
    std::string id = resolved(scene, listed);
    if (exists(scene, id) && !contains(ids, id)) ids.push_back(std::move(id));
  }
  if (!ids.empty()) return ids;

  ids = usual_plots;
  for (const Panel& panel : scene.now.solution) ids.push_back(panel.id);
  for (const char* id : {"inferred", "weights"}) {
    if (exists(scene, id)) ids.emplace_back(id);
  }
  return ids;
}

std::string large_plot(const Scene& scene) { return resolved(scene, scene.view.large); }

LabView with_plot(const Scene& scene, const std::string& id, bool shown) {
  LabView view = scene.view;
  Ids ids = shown_plots(scene);
  if (shown && !contains(ids, id)) ids.push_back(id);
  if (!shown && ids.size() > 1) std::erase(ids, id);
  view.plots.clear();
  for (const std::string& each : ids) view.plots.push_back(general(scene, each));
  if (!contains(ids, large_plot(scene))) view.large.clear();
  return view;
}

LabView with_large_plot(const Scene& scene, const std::string& id) {
  LabView view = with_plot(scene, id, true);
  if (large_plot(scene) == id) {
    view.large.clear();
    return view;
  }
  // The two trade places, so that the others hold still.
  const auto before = std::ranges::find(view.plots, view.large);
  view.large = general(scene, id);
  if (before != view.plots.end()) std::iter_swap(before, std::ranges::find(view.plots, view.large));
  return view;
}

}  // namespace pinnscope
