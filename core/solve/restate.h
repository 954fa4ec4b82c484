// Restates a problem in the form in which a small network can solve it. The result is an experiment
// like any other, with inputs, boxes of focus and perhaps further unknowns.
#pragma once

#include "core/experiment/experiment.h"

namespace pinnscope {

// For one with a random start. Returns a sentence for each change.
std::vector<std::string> restate(Experiment& experiment);

}  // namespace pinnscope
