// Checks an experiment's values, formulas and sizes.
#pragma once

#include <vector>

#include "core/experiment/experiment.h"

namespace pinnscope {

// Every mistake, with its key and, inside a formula, its column. It evaluates nothing at the
// points, so an editor can call it on each keystroke. Setup finds formulas that are not finite.
[[nodiscard]] std::vector<Diagnostic> validate(const Experiment& experiment);

}  // namespace pinnscope
