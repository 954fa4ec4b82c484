#include "core/support/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/tokenizer.hpp>
#include <cmath>
#include <numeric>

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

// A spreadsheet's errors also begin with #, and a row that has one must not vanish.
bool is_comment(const Line& line) {
  const std::string_view text = trimmed(line.text);
  const auto begins = [&](std::string_view error) { return text.starts_with(error); };
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return begins("#") && std::ranges::none_of(errors, begins);
}

// The middle line decides, since titles come before the numbers and notes after them.
char separator_of(std::vector<Line> lines) {
  std::erase_if(lines, is_comment);
  const std::string_view sample = lines.empty() ? "" : trimmed(lines[lines.size() / 2].text);
  for (const char candidate : {';', '\t', ','}) {
    if (sample.find(candidate) != std::string_view::npos) return candidate;
  }
  return ' ';
}

class TableReader {
 public:
  TableReader(std::string name, std::span<const std::string> wanted, char separator)
      : name_(std::move(name)), wanted_(wanted), separator_(separator) {}

  void read(const Line& line) {
    line_ = line.number;
    if (is_comment(line)) {
      // NumPy writes its header as a comment.
      if (picked_.empty()) above_.push_back(cells_of(trimmed(line.text).substr(1), separator_));
      return;
    }
    std::vector<std::string> cells = cells_of(line.text, separator_);
    if (picked_.empty()) {
      if (!starts_the_numbers(cells)) return above_.push_back(std::move(cells));
      pick_columns(cells.size());
    }
    if (cells.size() > width_ || (cells.size() < width_ && table_.header.empty())) {
      refuse(fmt::format("this row has {} values, but the table has {} columns", cells.size(),
                         width_));
    }
    cells.resize(width_);
    for (const std::size_t column : picked_) {
      const auto number = cell_number(cells[column], separator_);
      if (!number || !std::isfinite(*number)) {
        refuse(fmt::format("column {} is \"{}\", but must be a finite number, such as 0.5",
                           column + 1, cells[column].substr(0, 40)));
      }
      table_.values.push_back(*number);
    }
  }

  NumberTable finish() {
    if (picked_.empty()) throw InputError(name_, "has no rows of numbers");
    table_.columns = picked_.size();
    if (!wanted_.empty()) table_.header.assign(wanted_.begin(), wanted_.end());
    return std::move(table_);
  }

 private:
  [[noreturn]] void refuse(const std::string& message) const {
    throw InputError(std::vector<Diagnostic>{{.file = name_, .line = line_, .message = message}});
  }

  // A title may hold a number, but a row as wide as the header above it is data.
  [[nodiscard]] bool starts_the_numbers(const std::vector<std::string>& cells) const {
    const auto numeric = [&](const std::string& cell) {
      return cell_number(cell, separator_).has_value();
    };
    const bool under_header =
        cells.size() > 1 && !above_.empty() && above_.back().size() == cells.size();
    return std::ranges::any_of(cells, numeric) &&
           (under_header || cells[0].empty() || numeric(cells[0]));
  }

  void pick_columns(std::size_t width) {
    width_ = width;
    for (const std::vector<std::string>& row : above_) {
      const auto named_once = [&](const std::string& name) {
        return std::ranges::count(row, name, lowered) == 1;
      };
      if (!wanted_.empty() && std::ranges::all_of(wanted_, named_once)) {
        table_.header = row;
        width_ = row.size();
        for (const std::string& name : wanted_) {
          const auto column = std::ranges::find(row, name, lowered) - row.begin();
          picked_.push_back(static_cast<std::size_t>(column));
        }
        return;
      }
      if (row.size() == width) table_.header = row;
    }
    if (!wanted_.empty() && (!table_.header.empty() || width != wanted_.size())) {
      throw InputError(name_,
                       fmt::format("needs a header with one column each for {}", listed(wanted_)));
    }
    picked_.resize(width);
    std::iota(picked_.begin(), picked_.end(), 0);
  }

  std::string name_;
  std::span<const std::string> wanted_;
  char separator_;
  int line_ = 0;
  std::vector<std::vector<std::string>> above_;  // the rows before the numbers
  std::size_t width_ = 0;
  std::vector<std::size_t> picked_;  // empty until the numbers start
  NumberTable table_;
};

}  // namespace

NumberTable parse_csv(std::string_view text, const std::string& name,
                      std::span<const std::string> wanted) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(name, "is not UTF-8 text; save it as CSV in UTF-8");
  }
  const std::vector<Line> lines = lines_with_content(text);
  TableReader reader(name, wanted, separator_of(lines));
  for (const Line& line : lines) reader.read(line);
  return reader.finish();
}

}  // namespace pinnscope
