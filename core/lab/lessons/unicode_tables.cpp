#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "core/lab/lessons/unicode.h"

namespace pinnscope {

Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  if (length < 1) return {};
  const utf8proc_category_t category = utf8proc_category(code);
  return {static_cast<std::size_t>(length),
          (code >= '\t' && code <= '\r') ||
              (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP),
          category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO};
}

std::string case_folded(const std::string& text) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> plain(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  return plain ? reinterpret_cast<const char*>(plain.get()) : text;
}

}  // namespace pinnscope
