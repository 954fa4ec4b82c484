// The LaTeX that lecturers type, as a lesson's own notation.
#pragma once

#include <string>

namespace pinnscope {

// Between $ signs, \frac{a}{b} becomes frac(a, b) and \lambda becomes λ. Braces that are left are
// gaps, or belong to a _ or ^. A command that is not known loses its backslash.
[[nodiscard]] std::string from_latex(const std::string& text);

}  // namespace pinnscope
