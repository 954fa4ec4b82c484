// A formula as it would be printed.
#pragma once

#include <string>

namespace pinnscope {

struct Experiment;

// Rich text with Greek letters, subscripts, powers and proper signs. Whatever else is in it stays
// text.
[[nodiscard]] std::string equation_text(const std::string& formula);

// What an experiment solves, with `joint` between its equations.
[[nodiscard]] std::string equations_text(const Experiment& experiment, const std::string& joint);

}  // namespace pinnscope
