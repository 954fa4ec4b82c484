// An experiment as a web page, with a slider over step sizes that are run beforehand.
#pragma once

#include "core/lab/scene.h"
#include "core/support/parallel.h"

namespace pinnscope {

// The runs start from the experiment's start, and from its first few other minimizers. `panels` are
// the plots' ids, or empty for those of the view. It needs an application, but no particular
// thread; `progress` is called from one thread at a time. Throws InputError.
[[nodiscard]] std::string experiment_page(Experiment experiment, LabView view,
                                          const std::vector<std::string>& panels = {},
                                          const Progress& progress = {});

}  // namespace pinnscope
