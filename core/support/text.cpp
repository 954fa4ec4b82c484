#include "core/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

namespace pinnscope {
namespace {

// Edits from one word to the other, with a swap of neighbours counting as one.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::vector<std::size_t>> edits(from.size() + 1,
                                              std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        edits[i][j] = i + j;
        continue;
      }
      const std::size_t replace = edits[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      edits[i][j] = std::min({replace, edits[i - 1][j] + 1, edits[i][j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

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
  constexpr std::string_view spaces = " \t\r\n";
  const std::size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

std::string listed(std::span<const std::string> words, std::string_view last_joint) {
  if (words.size() < 2) return words.empty() ? "" : words[0];
  return fmt::format("{} {} {}", fmt::join(words.first(words.size() - 1), ", "), last_joint,
                     words.back());
}

std::string suggestion(std::string_view word, std::span<const std::string> known) {
  constexpr std::size_t longest = 64;
  if (word.size() > longest) return "";
  const std::string typed = lowered(word);
  const std::string* nearest = nullptr;
  std::size_t least = (typed.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    if (candidate.size() > longest) continue;
    std::size_t distance = edit_distance(typed, lowered(candidate));
    const bool part = candidate.size() > 3 && typed.size() > 3 &&
                      (candidate.starts_with(typed) || typed.starts_with(candidate));
    if (part) distance = std::min<std::size_t>(distance, 2);
    if (distance < least || (part && nearest == nullptr)) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest == nullptr ? "" : fmt::format("; did you mean \"{}\"?", *nearest);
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
