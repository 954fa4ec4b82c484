// Holds the tables of a problem against its domain.
#pragma once

#include "core/model/pinn_parts.h"
#include "core/support/error.h"

namespace pinnscope {

[[nodiscard]] std::vector<Warning> check_tables(const PinnParts& parts);

}  // namespace pinnscope
