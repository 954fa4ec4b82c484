// Checks an experiment's values, formulas and sizes.
#pragma once

#include <vector>

#include "core/experiment/experiment.h"

namespace pinnscope {

// Every mistake, with its key and, inside a formula, its column. It evaluates nothing at the
// points, so an editor can call it on each keystroke. Setup finds formulas that are not finite.
[[nodiscard]] std::vector<Diagnostic> validate(const Experiment& experiment);

// Every name that a coordinate may have, in the order that a domain lists them.
[[nodiscard]] std::span<const std::string> coordinate_names();
[[nodiscard]] std::size_t coordinate_rank(const std::string& name);  // past the end if unknown

[[nodiscard]] std::vector<std::string> reference_columns(const Problem& problem);

}  // namespace pinnscope
