// Text as people type it, in any script.
#pragma once

#include <string>
#include <string_view>

namespace pinnscope {

// These two need Unicode's tables: unicode_tables.cpp has them, and the browser's build its own.
struct Character {
  std::size_t length = 1;  // in bytes
  bool blank = false, letter = false;
};
[[nodiscard]] Character first_character(std::string_view text);
[[nodiscard]] std::string case_folded(const std::string& text);

// With one blank for each run of white space, no-break spaces included, and none at the ends.
[[nodiscard]] std::string simplified(std::string_view text);

// Simplified, and the same for any letter case and any way of composing accents.
[[nodiscard]] std::string folded(std::string_view text);

// How many bytes the letters at the start take.
[[nodiscard]] std::size_t leading_letters(std::string_view text);

}  // namespace pinnscope
