// Holds the tables of a problem against its domain.
#pragma once

#include "core/model/pinn_parts.h"
#include "core/support/error.h"

namespace pinnscope {

// Throws InputError for a table from a file that lies mostly outside, or is a field and does not
// cover it. One that is stored in the experiment only gets a warning, so that it keeps opening.
[[nodiscard]] std::vector<Warning> check_tables(const PinnParts& parts);

}  // namespace pinnscope
