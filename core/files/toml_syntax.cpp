#include "core/files/toml_syntax.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/error.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

// Where the string that opens at `at` ends.
std::size_t string_end(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const bool long_string = text.substr(at).starts_with(triple);
  for (std::size_t i = at + (long_string ? 3 : 1); i < text.size(); ++i) {
    if (quote == '"' && text[i] == '\\') {
      ++i;
    } else if (long_string && text.substr(i).starts_with(triple)) {
      return std::min(text.find_first_not_of(quote, i), text.size()) - 1;
    } else if (!long_string && (text[i] == quote || text[i] == '\n')) {
      return i;
    }
  }
  return text.size();
}

}  // namespace

void check_keys(std::string_view text, const std::string& file) {
  constexpr int most_keys = 500'000;
  int dots = 0, keys = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '=' && ++keys > most_keys) {
      throw InputError(file, fmt::format("has more than the limit of {} keys", most_keys));
    }
    if (text[i] == '"' || text[i] == '\'') {
      i = string_end(text, i);
    } else if (text[i] == '#') {
      i = std::min(text.find('\n', i), text.size()) - 1;
    } else if (text[i] == '=' || text[i] == ',' || text[i] == '\n') {
      dots = 0;
    } else if (text[i] == '.' && ++dots >= limits::key_depth) {
      const auto line = static_cast<int>(std::ranges::count(text.substr(0, i), '\n')) + 1;
      throw InputError(std::vector<Diagnostic>{
          {.file = file,
           .line = line,
           .message = fmt::format("a key has more than {} parts", limits::key_depth)}});
    }
  }
}

std::string syntax_hint(std::string_view text, std::size_t line) {
  for (; line > 1 && text.find('\n') != std::string_view::npos; --line) {
    text.remove_prefix(text.find('\n') + 1);
  }
  text = text.substr(0, text.find_first_of("\n#"));
  if (trimmed(text).starts_with("```") || trimmed(text).starts_with("~~~"))
    return "; this line is a code fence that was pasted along, so delete it";
  for (const std::string_view space : {"\u00A0", "\u202F", "\u2009", "\u200B", "\u3000"}) {
    if (text.find(space) != std::string_view::npos)
      return "; this line has no-break spaces, or other odd ones from pasting, so retype them";
  }
  if (text.find("“") != std::string_view::npos) return "; use straight quotes (\")";
  if (text.find('\\') != std::string_view::npos)
    return text.find('$') != std::string_view::npos
               ? "; a text with LaTeX needs single quotes around it, or three of them"
               : "; write a path with / or in single quotes";

  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return "";
  if (std::ranges::any_of(text.substr(0, equals), [](char byte) { return (byte & 0x80) != 0; })) {
    return "; a name with Greek or accented letters needs quotes around it";
  }
  std::string value(trimmed(text.substr(equals + 1)));
  if (value.empty() || value.find_first_of("\"'[{") != std::string::npos) return "";
  const bool comma = value.find(',') != std::string::npos;
  std::ranges::replace(value, ',', '.');
  if (const auto number = parse_number(value)) {
    return fmt::format("; write {}{}", *number, comma ? ", with a decimal point" : "");
  }
  return "; text and formulas need quotes around them";
}

}  // namespace pinnscope
