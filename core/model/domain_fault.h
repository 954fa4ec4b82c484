// Finds the function that a network's values have taken out of its domain, as in sqrt(u) at u < 0.
#pragma once

#include <functional>

#include "core/model/pinn_parts.h"

namespace pinnscope {

// `values_of` runs a term through the network.
[[nodiscard]] std::optional<Warning> find_domain_fault(
    const PinnParts& parts, const std::function<Vector(TermProgram)>& values_of);

}  // namespace pinnscope
