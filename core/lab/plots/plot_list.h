// The plots that the lab has, and the ways to arrange them.
#pragma once

#include <variant>
#include "core/lab/scene.h"

namespace pinnscope {

struct Timeline;
class CurvaturePlots;

// What a plot is made from, which decides on which thread and how often.
enum class PlotSource : std::uint8_t { history, solution, moment, curvature, plane };
namespace builder {
using history = Panel(const Timeline&);                              // for every frame
using solution = std::vector<Panel>(const Moment&, const LabView&);  // all that the problem has
using moment = Panel(const Moment&, const LabView&);
using curvature = moment;  // slow, so it may lag behind
using plane = Panel(const Moment&, const CurvaturePlots&);
}  // namespace builder

// Each plot's id, its name in menus, its source, the function that builds it, and what it needs.
#define PINNSCOPE_PLOTS(PLOT)                                                            \
  PLOT("loss", "Loss", history, loss_panel, nothing)                                     \
  PLOT("covariance", "Gradient noise", history, covariance_panel, nothing)               \
  PLOT("sharpness", "Sharpness", history, sharpness_panel, nothing)                      \
  PLOT("solution", "Solution", solution, solution_panels, its_panel)                     \
  PLOT("predicted", "Solution as a map", solution, solution_panels, its_panel)           \
  PLOT("exact", "Exact solution", solution, solution_panels, its_panel)                  \
  PLOT("error", "Error", solution, solution_panels, its_panel)                           \
  PLOT("error-map", "Error as a map", solution, solution_panels, its_panel)              \
  PLOT("error-history", "Error against the step", history, error_history_panel, truth)   \
  PLOT("phase", "Phase plane", solution, solution_panels, its_panel)                     \
  PLOT("inferred", "Inferred coefficients", history, inferred_panel, coefficients)       \
  PLOT("residual", "Residual and batch", moment, residual_panel, pde)                    \
  PLOT("network", "Network", moment, network_panel, pde)                                 \
  PLOT("landscape", "Landscape", plane, landscape_panel, nothing)                        \
  PLOT("profile", "Loss along the sharpest direction", plane, profile_panel, nothing)    \
  PLOT("spectrum", "Largest eigenvalues", curvature, spectrum_panel, nothing)            \
  PLOT("density", "Spectral density", curvature, density_panel, nothing)                 \
  PLOT("oscillation", "Size of the oscillation", history, oscillation_panel, prediction) \
  PLOT("term-loss", "Loss by term", history, term_loss_panel, nothing)                   \
  PLOT("weights", "Weights of the terms", history, weights_panel, balance)               \
  PLOT("term-sharpness", "Sharpness by term", curvature, term_sharpness_panel, nothing)

#define DECLARATION(id, name, source, function, needs) builder::source function;
PINNSCOPE_PLOTS(DECLARATION)  // NOLINT(readability-redundant-declaration)
#undef DECLARATION

struct Plot {
  enum class Needs : std::uint8_t {
    nothing,
    its_panel,
    pde,
    truth,
    coefficients,
    prediction,
    balance
  };
  std::string id, name;
  PlotSource source = PlotSource::solution;
  std::variant<builder::history*, builder::solution*, builder::moment*, builder::plane*> build;
  Needs needs = Needs::its_panel;
};

// Those that a view or a lesson can list. One that the problem lacks is left out of the figure.
[[nodiscard]] std::span<const std::string> plot_ids();
[[nodiscard]] const Plot* plot_with(const std::string& id);  // null for another id
// Of a quantity that has no plot of its own.
inline constexpr const char* measured_prefix = "measured-";
inline std::string plot_id(const Quantity& quantity) { return measured_prefix + quantity.name; }
// Those from this source that the view shows.
[[nodiscard]] std::vector<const Plot*> plots_from(PlotSource source, const LabView& view);

// Those that make sense for the run on show, with any that only its problem has.
[[nodiscard]] std::vector<Plot> offered_plots(const Scene& scene);

// A few plots that belong together, with the first one large.
struct Arrangement {
  std::string name, explanation;
  std::vector<std::string> plots;
};
// The first is what the window opens with.
[[nodiscard]] std::span<const Arrangement> arrangements();
[[nodiscard]] LabView arranged(LabView view, const Arrangement& arrangement);

// A constant solution shows nothing, so such a problem opens with the shape of its loss.
[[nodiscard]] bool has_level_solution(const Setup& setup);
[[nodiscard]] LabView with_profile(LabView view);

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
