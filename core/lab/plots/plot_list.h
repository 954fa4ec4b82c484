// The plots that the lab has, and the ways to arrange them.
#pragma once

#include "core/lab/scene.h"

namespace pinnscope {

struct PlotKind {
  std::string id;
  std::string name;  // for a menu
};

// Those that a view or a lesson can list. One that the problem lacks is left out of the figure.
[[nodiscard]] std::span<const PlotKind> plot_kinds();
[[nodiscard]] std::span<const std::string> plot_ids();

// Those that make sense for the run on show, with any that only its problem has.
[[nodiscard]] std::vector<PlotKind> offered_plots(const Scene& scene);

// A few plots that belong together, with the first one large.
struct Arrangement {
  std::string name, explanation;
  std::vector<std::string> plots;
};
// The first is what the window opens with.
[[nodiscard]] std::span<const Arrangement> arrangements();
[[nodiscard]] LabView arranged(LabView view, const Arrangement& arrangement);

[[nodiscard]] bool shows(const LabView& view, const std::string& id);

// The view itself if it has these plots, and else one of them alone.
[[nodiscard]] LabView showing(LabView view, const std::vector<std::string>& ids);

// The panels that the view asks for, by the ids that they have in this scene: where the solution is
// a map, "solution" is "predicted" and "error" is "error-map".
[[nodiscard]] std::vector<std::string> shown_plots(const Scene& scene);
[[nodiscard]] std::string large_plot(const Scene& scene);

// The last plot cannot be hidden.
[[nodiscard]] LabView with_plot(const Scene& scene, const std::string& id, bool shown);
// Shows it too. The one that is large already gets the size of the others.
[[nodiscard]] LabView with_large_plot(const Scene& scene, const std::string& id);

}  // namespace pinnscope
