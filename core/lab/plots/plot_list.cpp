// The tables of plots, and the edits of a view.
#include "core/lab/plots/plot_list.h"

#include <algorithm>

namespace pinnscope {
namespace {

using Ids = std::vector<std::string>;

const Ids of_solution{"solution", "phase", "error", "predicted", "exact", "error-map"};

bool contains(const Ids& ids, const std::string& id) { return std::ranges::count(ids, id) > 0; }

bool has_solution_panel(const Scene& scene, const std::string& id) {
  return std::ranges::count(scene.now.solution, id, &Panel::id) > 0;
}

// Those of a view that lists none, apart from the solution's own.
Ids two_rows(Detail detail) {
  Ids ids{"loss", "covariance", "sharpness"};
  if (detail == Detail::landscape) ids.insert(ids.end(), {"profile", "landscape", "spectrum"});
  if (detail == Detail::terms) ids.insert(ids.end(), {"term-loss", "term-sharpness"});
  return ids;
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

bool exists(const Scene& scene, const std::string& id) {
  if (has_solution_panel(scene, id)) return true;
  if (id == "network" || id == "residual") return scene.experiment().kind == ModelKind::pinn;
  if (id == "inferred") return !scene.experiment().problem.infer.empty();
  if (id == "oscillation")
    return std::ranges::count(scene.experiment().training.methods, Method::central) > 0;
  if (id == "error-history") return scene.moment().setup.objective().truth().size() > 0;

  return std::ranges::count(plot_ids(), id) > 0 && !contains(of_solution, id);
}

}  // namespace

std::span<const PlotKind> plot_kinds() {
  static const std::vector<PlotKind> kinds{{"loss", "Loss"},
                                           {"covariance", "Gradient noise"},
                                           {"sharpness", "Sharpness"},
                                           {"solution", "Solution"},
                                           {"predicted", "Solution as a map"},
                                           {"exact", "Exact solution"},
                                           {"error", "Error"},
                                           {"error-map", "Error as a map"},
                                           {"error-history", "Error against the step"},
                                           {"phase", "Phase plane"},
                                           {"inferred", "Inferred coefficients"},
                                           {"residual", "Residual and batch"},
                                           {"network", "Network"},
                                           {"landscape", "Landscape"},
                                           {"profile", "Loss along the sharpest direction"},
                                           {"spectrum", "Largest eigenvalues"},
                                           {"density", "Spectral density"},
                                           {"oscillation", "Size of the oscillation"},
                                           {"term-loss", "Loss by term"},
                                           {"term-sharpness", "Sharpness by term"}};
  return kinds;
}

std::span<const std::string> plot_ids() {
  static const Ids ids = [] {
    Ids all;
    for (const PlotKind& kind : plot_kinds()) all.push_back(kind.id);
    return all;
  }();
  return ids;
}

std::vector<PlotKind> offered_plots(const Scene& scene) {
  std::vector<PlotKind> offered;
  for (const PlotKind& kind : plot_kinds()) {
    if (exists(scene, kind.id)) offered.push_back(kind);
  }
  for (const Panel& panel : scene.now.solution) {
    if (std::ranges::count(offered, panel.id, &PlotKind::id) == 0)
      offered.push_back({panel.id, panel.title});
  }
  return offered;
}

std::span<const Arrangement> arrangements() {
  static const std::vector<Arrangement> all{
      {"Solution",
       "What the network predicts, with its loss and its gradient's noise.",
       {"solution", "loss", "covariance", "phase", "inferred"}},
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

bool shows(const LabView& view, const std::string& id) {
  return contains(view.plots.empty() ? two_rows(view.detail) : view.plots, id);
}

LabView showing(LabView view, const std::vector<std::string>& ids) {
  const bool whole_solution = view.plots.empty() && view.detail == Detail::solution;
  const auto missing = [&](const std::string& id) {
    return std::ranges::count(plot_ids(), id) > 0 && !shows(view, id) &&
           !(whole_solution && contains(of_solution, id));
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

  const Detail detail = view.plots.empty() ? view.detail : Detail::solution;
  ids = two_rows(detail);
  if (detail == Detail::solution) {
    for (const Panel& panel : scene.now.solution) ids.push_back(panel.id);
    if (exists(scene, "inferred")) ids.emplace_back("inferred");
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
