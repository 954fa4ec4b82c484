// A formula as it would be printed.
#pragma once

#include <QString>

namespace pinnscope {

// Rich text with subscripts, powers and proper signs. Whatever else is in it stays text.
[[nodiscard]] QString equation_text(QString formula);

}  // namespace pinnscope
