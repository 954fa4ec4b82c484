// What the problem editor does to an experiment besides copying what was typed.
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

// "x_min", "x_max", …, and then the shapes.
[[nodiscard]] std::vector<std::string> part_names(const Problem& problem);

// Each unknown held to its exact solution, or else to 0.
[[nodiscard]] BoundaryBlock condition_on(std::vector<std::string> where, const Problem& problem);

// A condition for faces that have none yet: those in space first, and then the initial time.
[[nodiscard]] BoundaryBlock next_condition(const Problem& problem);

// A list as it is typed in one field, such as "u = 0; v = 0". Separators in brackets do not count.
[[nodiscard]] Formulas split_list(const std::string& text, char separator);
// "0, 0; 1, 0", or "(0, 0), (1, 0)".
[[nodiscard]] std::vector<Formulas> split_points(const std::string& text);
[[nodiscard]] std::string points_text(const std::vector<Formulas>& points);

// "20, 20", "[20 20]" or "32 × 32". Nothing if any is not a whole number.
[[nodiscard]] std::optional<std::vector<std::int64_t>> whole_numbers(const std::string& text);

}  // namespace pinnscope
