// The lab's scene with no lab: computed on the calling thread, for checks, marks and exports.
#pragma once

#include "core/lab/inspect.h"

namespace pinnscope {

// It records and inspects with the lab's own functions, so it has the same numbers. Any function
// may throw Cancelled.
class OfflineRun {
 public:
  // `geometry` saves computing it, if it is known from a run with the same start.
  explicit OfflineRun(const Setup& setup, LabView view = {}, std::optional<Geometry> geometry = {});

  // Does a few milliseconds of the work, or one step. False once it is there, or has ended.
  bool move_towards(std::int64_t step);
  // With every part computed. It is good until the next call.
  [[nodiscard]] const Scene& scene_at(std::int64_t step);
  [[nodiscard]] const Scene& last_scene();

 private:
  LiveRun run_;
  Scene scene_;
  CurvaturePlots curvature_;
};

}  // namespace pinnscope
