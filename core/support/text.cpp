#include "core/support/text.h"

#include <fast_float/fast_float.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace pinnscope {
namespace {

std::string quoted_with(std::string_view text, char quote, std::string_view escaped_quote) {
  std::string result(1, quote);
  for (const char letter : text) {
    result += letter == quote ? escaped_quote : std::string_view(&letter, 1);
  }
  return result + quote;
}

}  // namespace

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  // With the no-break space, which comes along when text is pasted.
  constexpr std::array<std::string_view, 5> spaces{" ", "\t", "\r", "\n", "\u00A0"};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

std::string listed(std::span<const std::string> words, std::string_view last_joint) {
  if (words.size() < 2) return words.empty() ? "" : words[0];
  return fmt::format("{} {} {}", fmt::join(words.first(words.size() - 1), ", "), last_joint,
                     words.back());
}

std::string csv_text(std::string_view text) {
  std::string cell(text);
  if (cell.find_first_of("=+-@\t\r") == 0 && !parse_number(cell)) cell = fmt::format("'{}", text);
  if (cell.find_first_of(",;\"\r\n") == std::string::npos) return cell;
  return quoted_with(cell, '"', "\"\"");
}

std::string csv_number(double value) {
  return std::isfinite(value) ? fmt::format("{}", value) : "";
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view safe = "abcdefghijklmnopqrstuvwxyz0123456789_-+=./,:";
  if (!text.empty() && lowered(text).find_first_not_of(safe) == std::string::npos) {
    return std::string(text);
  }
  return quoted_with(text, '\'', "'\\''");
}

}  // namespace pinnscope
