// What the browser's build has in place of the three libraries that are not header-only.
#include <boost/locale/utf.hpp>
#include <cwctype>

#include "core/lab/lessons/unicode.h"
#include "core/tables/sheet.h"

namespace pinnscope {

NumberTable read_text_table(std::string_view /*bytes*/, const TableRequest& request) {
  request.refuse("is a file, which a page cannot read; export the experiment with its tables");
}

NumberTable read_array_table(std::string_view bytes, const TableRequest& request) {
  return read_text_table(bytes, request);
}

// Emscripten's C library knows all of Unicode in any locale.
Character first_character(std::string_view text) {
  using namespace boost::locale::utf;
  auto end = text.begin();
  const code_point code = utf_traits<char>::decode(end, text.end());
  if (code == illegal || code == incomplete) return {};
  const bool unbroken_space = code == 0xa0 || code == 0x2007 || code == 0x202f;
  return {static_cast<std::size_t>(end - text.begin()), std::iswspace(code) != 0 || unbroken_space,
          std::iswalpha(code) != 0};
}

}  // namespace pinnscope
