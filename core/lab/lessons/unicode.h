// Text as people type it, in any script.
#pragma once

#include <string>
#include <string_view>

namespace pinnscope {

// With one blank for each run of white space, no-break spaces included, and none at the ends.
[[nodiscard]] std::string simplified(std::string_view text);

// Simplified, and the same for any letter case and any way of composing accents.
[[nodiscard]] std::string folded(std::string_view text);

// How many bytes the letters at the start take.
[[nodiscard]] std::size_t leading_letters(std::string_view text);

}  // namespace pinnscope
