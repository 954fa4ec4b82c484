// A lesson's prose and formulas, as rich text.
#pragma once

#include <QString>
#include <string>

namespace pinnscope {

// One paragraph's worth: **bold**, and $formulas$ with _ and ^. Whatever else is in it stays text.
[[nodiscard]] QString lesson_line(const std::string& text);

// Blank lines part paragraphs, and one that is only a formula is centred.
[[nodiscard]] QString lesson_paragraphs(const std::string& text);

}  // namespace pinnscope
