#include "core/lab/lessons/unicode.h"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <utility>

namespace pinnscope {
namespace {

// The length of the first character, and its category.
std::pair<std::size_t, utf8proc_category_t> first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  if (length < 1) return {1, UTF8PROC_CATEGORY_CN};
  return {static_cast<std::size_t>(length),
          code >= '\t' && code <= '\r' ? UTF8PROC_CATEGORY_ZS : utf8proc_category(code)};
}

}  // namespace

std::string simplified(std::string_view text) {
  std::string words;
  for (bool gap = false; !text.empty();) {
    const auto [length, category] = first_character(text);
    const bool blank = category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP;
    if (!blank) words.append(gap && !words.empty() ? " " : "").append(text.substr(0, length));
    gap = blank;
    text.remove_prefix(length);
  }
  return words;
}

std::string folded(std::string_view text) {
  const std::string words = simplified(text);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> plain(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(words.c_str())), std::free);
  return plain ? reinterpret_cast<const char*>(plain.get()) : words;
}

std::size_t leading_letters(std::string_view text) {
  for (std::size_t end = 0;;) {
    const auto [length, category] = first_character(text.substr(end));
    if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_LO) return end;
    end += length;
  }
}

}  // namespace pinnscope
