// A plot that stands for a problem or a lesson in the gallery. Both compute for up to about a
// second.
#pragma once

#include "core/lab/scene.h"

namespace pinnscope {

// The true solution where it is known, and else what a short run makes of it.
[[nodiscard]] Panel solution_preview(Experiment experiment);

// The plot with this id, after the run or the first part of it.
[[nodiscard]] Panel run_preview(Experiment experiment, const std::string& id);

}  // namespace pinnscope
