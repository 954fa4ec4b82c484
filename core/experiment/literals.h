// Values as the TOML that reads back to them.
#pragma once

#include <fmt/ranges.h>

#include "core/experiment/experiment.h"
#include "core/support/text.h"

namespace pinnscope {

inline std::string key_literal(const std::string& key) {
  const bool bare =
      !key.empty() &&
      lowered(key).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  return bare ? key : toml_text(key);
}

// A formula that is just a number is written as one, if that keeps its text.
inline std::string formula_literal(const std::string& text) {
  const auto number = parse_number(text);
  return number && toml_number(*number) == text ? text : toml_text(text);
}

template <class Range, class Literal>
std::string list_literal(const Range& values, const Literal& literal, std::size_t per_line = 0) {
  const bool broken = per_line > 0 && std::size(values) > (per_line == 1 ? 0 : per_line);
  std::string text = "[";
  std::size_t count = 0;
  for (const auto& value : values) {
    if (count > 0) text += ',';
    text += broken && count % per_line == 0 ? "\n  " : count > 0 ? " " : "";
    text += literal(value);
    ++count;
  }
  return text + (broken ? ",\n]" : "]");
}

inline std::string whole(std::int64_t value) { return fmt::format("{}", value); }

inline std::string count_or(std::int64_t value, std::string_view word) {
  return value == 0 ? toml_text(word) : whole(value);
}

inline std::string numbers_literal(const std::vector<double>& values) {
  return list_literal(values, toml_number, 4);
}

inline std::string table_literal(const DataTable& table) {
  return fmt::format("{{ columns = {}, values = {} }}", list_literal(table.columns, toml_text),
                     list_literal(table.values, toml_number, table.columns.size()));
}

template <class Range, class Pair>
std::string inline_table(const Range& items, const Pair& pair) {
  std::vector<std::string> pairs;
  pairs.reserve(std::size(items));
  for (const auto& item : items) pairs.push_back(pair(item));
  return pairs.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(pairs, ", "));
}

// A table of names, each with literal(its value).
template <class Value, class Literal>
std::string named_literal(const std::map<std::string, Value>& values, const Literal& literal) {
  return inline_table(values, [&](const auto& each) {
    return key_literal(each.first) + " = " + literal(each.second);
  });
}

}  // namespace pinnscope
