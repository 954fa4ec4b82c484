// Checks an experiment's values, formulas and sizes.
#pragma once

#include <vector>

#include "core/experiment/experiment.h"

namespace pinnscope {

// Every mistake, with its key and, inside a formula, its column. It evaluates nothing at the
// points, so an editor can call it on each keystroke. Setup finds formulas that are not finite.
[[nodiscard]] std::vector<Diagnostic> validate(const Experiment& experiment);

// The standard names of coordinates, in the order that a domain lists them.
[[nodiscard]] std::span<const std::string> coordinate_names();
[[nodiscard]] std::size_t coordinate_rank(const std::string& name);  // past the end if unknown
// A domain is sorted by this, which puts the user's own names after the standard ones, and t last.
[[nodiscard]] std::size_t coordinate_order(const std::string& name);

[[nodiscard]] std::vector<std::string> axis_names(const Problem& problem);
// The coordinates, then the unknowns.
[[nodiscard]] std::vector<std::string> reference_columns(const Problem& problem);

}  // namespace pinnscope
