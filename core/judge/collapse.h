// Whether a run has fallen to a trivial solution, told without knowing the true one.
#pragma once

#include "core/training/setup.h"

namespace pinnscope {

// If an unknown has collapsed to a constant, on all of the domain or at later times: the evidence,
// as a clause. `loss` is L at these parameters, with the setup's own weights.
[[nodiscard]] std::optional<std::string> collapse_of(const Setup& setup, const Vector& parameters,
                                                     double loss);

}  // namespace pinnscope
