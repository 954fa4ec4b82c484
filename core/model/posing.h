// Warnings about a problem as it is posed. They catch the plain cases, and are silent when in
// doubt.
#pragma once

#include "core/model/pinn_parts.h"
#include "core/support/error.h"

namespace pinnscope {

[[nodiscard]] std::vector<Warning> check_posing(const PinnParts& parts);

}  // namespace pinnscope
