#include "core/support/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/tokenizer.hpp>
#include <cmath>

#include "core/support/error.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

struct Line {
  int number;
  std::string_view text;
};

std::vector<Line> lines_with_content(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = text.substr(0, end);
    if (line.find_first_not_of(" \t,;\"") != std::string_view::npos)
      lines.push_back({number, line});
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return lines;
}

std::vector<std::string> cells_of(std::string_view text, char separator) {
  const std::string line(text);
  const boost::escaped_list_separator<char> rule("", std::string(1, separator), "\"");
  std::vector<std::string> cells;
  for (std::string cell : boost::tokenizer(line, rule)) {
    boost::replace_all(cell, "\u00A0", " ");
    cells.emplace_back(trimmed(cell));
  }
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<double> cell_number(std::string cell, char separator) {
  boost::replace_all(cell, "−", "-");
  if (separator == ';' || separator == '\t') std::ranges::replace(cell, ',', '.');
  return parse_number(cell);
}

bool is_comment(const Line& line) { return trimmed(line.text).starts_with('#'); }

// The middle line decides, since titles come before the numbers and notes after them.
char separator_of(std::vector<Line> lines) {
  std::erase_if(lines, is_comment);
  const std::string_view sample = lines.empty() ? "" : trimmed(lines[lines.size() / 2].text);
  for (const char candidate : {';', '\t', ','}) {
    if (sample.find(candidate) != std::string_view::npos) return candidate;
  }
  return ' ';
}

}  // namespace

NumberTable parse_csv(std::string_view text, const std::string& name) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(name, "is not UTF-8 text; save it as CSV in UTF-8");
  }
  const std::vector<Line> lines = lines_with_content(text);
  const char separator = separator_of(lines);
  NumberTable table;
  std::vector<std::vector<std::string>> above;  // the rows before the numbers
  for (const Line& line : lines) {
    const auto refuse = [&](const std::string& message) {
      return InputError(
          std::vector<Diagnostic>{{.file = name, .line = line.number, .message = message}});
    };
    if (table.columns == 0 && is_comment(line)) {
      // NumPy writes its header as a comment.
      above.push_back(cells_of(trimmed(line.text).substr(1), separator));
    }
    if (is_comment(line)) continue;
    const std::vector<std::string> cells = cells_of(line.text, separator);
    if (table.columns == 0) {
      const auto numbers = std::ranges::count_if(
          cells, [&](const std::string& cell) { return cell_number(cell, separator).has_value(); });
      // A title may hold a number, but a row as wide as the header above it is data.
      const bool under_header =
          cells.size() > 1 && !above.empty() && above.back().size() == cells.size();
      if (numbers == 0 || !(under_header || cells[0].empty() || cell_number(cells[0], separator))) {
        above.push_back(cells);
        continue;
      }
      table.columns = cells.size();
    }
    if (cells.size() != table.columns) {
      throw refuse(
          fmt::format("this row has {} values, but the first has {}", cells.size(), table.columns));
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const auto number = cell_number(cells[i], separator);
      if (!number || !std::isfinite(*number)) {
        throw refuse(fmt::format("column {} is \"{}\", but must be a finite number, such as 0.5",
                                 i + 1, cells[i].substr(0, 40)));
      }
      table.values.push_back(*number);
    }
  }
  if (table.columns == 0) throw InputError(name, "has no rows of numbers");
  for (const std::vector<std::string>& row : above) {
    if (row.size() == table.columns) table.header = row;
  }
  return table;
}

}  // namespace pinnscope
