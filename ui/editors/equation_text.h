// A formula as it would be printed.
#pragma once

#include <QString>
#include <QStringList>

namespace pinnscope {

// Rich text with Greek letters, subscripts, powers and proper signs. Whatever else is in it stays
// text.
[[nodiscard]] QString equation_text(QString formula);

// What an experiment solves, with a line for each equation.
struct Experiment;
[[nodiscard]] QStringList equation_lines(const Experiment& experiment);

}  // namespace pinnscope
