// A lesson's prose and formulas, as rich text that both Qt and a browser can show.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace pinnscope {

// With each character that is markup replaced by its entity.
[[nodiscard]] std::string html_text(std::string_view text);

// One paragraph's worth: **bold**, and $formulas$ with _, ^ and frac(a, b). Whatever else is in it
// stays text.
[[nodiscard]] std::string lesson_line(const std::string& text);
// The same with no markup, for tables and screen readers.
[[nodiscard]] std::string plain_line(const std::string& text);

// The attributes of the <img> for a picture's file; empty leaves its line as it was typed.
using PictureTag = std::function<std::string(const std::string& file)>;

// Blank lines part paragraphs. One may be a list, or else a formula or a picture, which is centred.
[[nodiscard]] std::string lesson_paragraphs(const std::string& text,
                                            const PictureTag& picture = {});
[[nodiscard]] std::vector<std::string> pictures_in(const std::string& text);

}  // namespace pinnscope
