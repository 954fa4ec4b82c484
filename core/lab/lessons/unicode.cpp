#include "core/lab/lessons/unicode.h"

namespace pinnscope {

std::string simplified(std::string_view text) {
  std::string words;
  for (bool gap = false; !text.empty();) {
    const auto [length, blank, letter] = first_character(text);
    if (!blank) words.append(gap && !words.empty() ? " " : "").append(text.substr(0, length));
    gap = blank;
    text.remove_prefix(length);
  }
  return words;
}

std::string folded(std::string_view text) { return case_folded(simplified(text)); }

std::size_t leading_letters(std::string_view text) {
  for (std::size_t end = 0;;) {
    const Character next = first_character(text.substr(end));
    if (!next.letter) return end;
    end += next.length;
  }
}

}  // namespace pinnscope
