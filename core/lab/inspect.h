// What is computed from a moment of the run, off the window's thread.
#pragma once

#include "core/lab/plots/plot_list.h"
#include "core/lab/scene.h"

namespace pinnscope {

[[nodiscard]] Geometry geometry_of(const Setup& setup, const StepRule& rule);
[[nodiscard]] std::vector<Judgement> judgements_of(const Moment& moment);
[[nodiscard]] Inspection inspect(std::shared_ptr<const Moment> moment, const LabView& view,
                                 bool sampled);

// Where the stream of the loss stands between two samples. It computes nothing.
[[nodiscard]] Sample tip_of(const Moment& moment, const History& history);

// The positions in the domain of the one or two coordinates that the solution is plotted over.
[[nodiscard]] std::vector<std::size_t> plotted_axes(const Setup& setup, const LabView& view);

// Up to 300 steps of each of these methods. `from` takes the place of the run's own start.
[[nodiscard]] std::vector<Path> paths_of(const Moment& moment, const StepSettings& settings,
                                         std::span<const Method> methods,
                                         std::optional<Offset> from);

// Takes in the paths, and changes only in jumps, so that the contours seldom have to be found anew.
[[nodiscard]] Reach reach_of(const Scene& scene);

// The plots of the loss's shape.
class CurvaturePlots {
 public:
  [[nodiscard]] static bool wanted(const LabView& view);
  // Those that the view shows. It keeps what depends only on the reach, so every moment has to be
  // of one model and start.
  [[nodiscard]] std::vector<Panel> panels(const Moment& moment, const LabView& view, Reach reach);

  Panel profile, contours;

 private:
  std::optional<Reach> reach_;
};

}  // namespace pinnscope
