// What is computed from a moment of the run, off the window's thread.
#pragma once

#include "ui/session/scene.h"

namespace pinnscope {

[[nodiscard]] Geometry geometry_of(const Setup& setup, const StepRule& rule);
[[nodiscard]] std::vector<Judgement> judgements_of(const Moment& moment);
[[nodiscard]] Inspection inspect(std::shared_ptr<const Moment> moment, const LabView& view,
                                 bool sampled);

// Curves or maps of u, or β of a diagonal network.
[[nodiscard]] std::vector<Panel> solution_panels(const Moment& moment, const LabView& view);

// The positions in the domain of the one or two coordinates that the solution is plotted over.
[[nodiscard]] std::vector<std::size_t> plotted_axes(const Setup& setup, const LabView& view);

// Half the sides of the part of the plane that is shown.
struct Reach {
  double along = 0, across = 0;
  bool operator==(const Reach&) const = default;
};

// Takes in the paths, and changes only in jumps, so that the contours seldom have to be found anew.
[[nodiscard]] Reach reach_of(const Scene& scene);

// The panel "profile" with the loss along the sharpest direction, and its parabola.
[[nodiscard]] Panel profile_panel(const Moment& moment, Reach reach);

// The panel "landscape" with its contours alone.
[[nodiscard]] Panel contour_panel(const Moment& moment, Reach reach);

// "landscape", with the noise ellipse added to `contours`, and "spectrum".
[[nodiscard]] std::vector<Panel> landscape_panels(const Moment& moment, Panel contours);

// "term-sharpness": each term's part of the sharpness.
[[nodiscard]] Panel term_sharpness_panel(const Moment& moment, const LabView& view);

}  // namespace pinnscope
