// What the problem editor does to an experiment besides copying what was typed. No widgets here.
#pragma once

#include "core/experiment/experiment.h"

namespace pinnscope {

// Small problems to type over, of each common shape. Each trains in seconds.
[[nodiscard]] std::vector<Experiment> starter_problems();

// Drops from `draft` what held only for the problem of `base`: minimizers, a start at one, a step
// size tied to its sharpness, the log of changes, and reference data.
void drop_outdated(Experiment& draft, const Experiment& base);

// Which of x, y, z and t an equation has derivatives in, even while it is half typed.
[[nodiscard]] std::vector<std::string> differentiated_by(const std::string& equation);

// "x_min", "x_max", …
[[nodiscard]] std::vector<std::string> faces_of(const std::vector<Coordinate>& domain);

// A condition for faces that have none yet: those in space first, and then the initial time.
[[nodiscard]] BoundaryBlock next_condition(const Problem& problem);

// "20, 20", "[20 20]" or "32 × 32". Nothing if any is not a whole number.
[[nodiscard]] std::optional<std::vector<std::int64_t>> whole_numbers(const std::string& text);

}  // namespace pinnscope
