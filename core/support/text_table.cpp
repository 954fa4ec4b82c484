// A table as text: libcsv splits it, and this finds the header among the lines above the numbers.
#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <limits>

#include "core/support/sheet.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Cells = std::vector<std::string>;

constexpr std::array separators{';', '\t', ',', ' '};

struct Line {
  int number;
  std::string_view text;
};

// A spreadsheet's errors also begin with #, and a row that has one must not vanish.
bool is_comment(std::string_view line) {
  line = trimmed(line);
  const auto begins = [&](std::string_view start) { return line.starts_with(start); };
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return (begins("#") || begins("%")) && std::ranges::none_of(errors, begins);
}

// A quoted cell may hold line breaks, and so carry its row on over the next lines.
std::size_t row_end(std::string_view text) {
  const std::size_t line_end = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view line = text.substr(0, line_end);
  if (is_comment(line) || std::ranges::count(line, '"') % 2 == 0) return line_end;
  const std::size_t opening = line.rfind('"'), closing = text.find('"', line_end);
  const bool opens_cell = opening == 0 || std::ranges::count(separators, line[opening - 1]) > 0;
  if (!opens_cell || closing == std::string_view::npos) return line_end;
  return std::min(text.find_first_of("\r\n", closing), text.size());
}

std::vector<Line> lines_with_content(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, row_end(text));
    if (line.find_first_not_of(" \t,;\"") != std::string_view::npos)
      lines.push_back({number, line});
    number += static_cast<int>(std::ranges::count(line, '\n'));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  }
  return lines;
}

Cells cells_of(std::string_view text, char separator) {
  std::string line(text);
  if (separator == ' ') std::ranges::replace(line, '\t', ' ');
  Cells cells;
  const auto add = [](void* cell, std::size_t size, void* to) {
    static_cast<Cells*>(to)->emplace_back(trimmed({static_cast<const char*>(cell), size}));
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_parse(&parser, line.data(), line.size(), add, nullptr, &cells);
  csv_fini(&parser, add, nullptr, &cells);
  csv_free(&parser);
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<double> cell_number(std::string cell, char separator) {
  boost::replace_all(cell, "−", "-");
  if (separator == ';' || separator == '\t') std::ranges::replace(cell, ',', '.');
  return parse_number(cell);
}

std::ptrdiff_t numbers_among(const Cells& cells, char separator) {
  return std::ranges::count_if(
      cells, [&](const std::string& cell) { return cell_number(cell, separator).has_value(); });
}

// The one that finds most numbers in the middle line, since titles come first and notes last.
char separator_of(std::vector<Line> lines) {
  std::erase_if(lines, [](const Line& line) { return is_comment(line.text); });
  if (lines.empty()) return ',';
  return std::ranges::max(separators, {}, [&](char separator) {
    const Cells cells = cells_of(lines[lines.size() / 2].text, separator);
    return std::pair(numbers_among(cells, separator), cells.size() > 1 && separator != ' ');
  });
}

// Between spaces, a unit and whatever follows an @ still belong to the name before them.
Cells names_between_spaces(std::string_view text) {
  Cells names;
  for (const std::string& word : cells_of(text, ' ')) {
    const std::string_view before = names.empty() ? std::string_view() : names.back();
    const auto open = [&](char left, char right) {
      return std::ranges::count(before, left) > std::ranges::count(before, right);
    };
    const bool goes_on = word.find_first_of("([@=") == 0 || open('(', ')') || open('[', ']') ||
                         before.ends_with('@') || before.ends_with('=') ||
                         (before.ends_with(',') && before.find('@') != std::string_view::npos);
    if (goes_on && !names.empty()) {
      names.back() += " " + word;
    } else {
      names.push_back(word);
    }
  }
  return names;
}

// The ways to read a line as a header, which may have another separator than the rows.
std::vector<Cells> readings_of(std::string_view text, char separator) {
  if (is_comment(text)) text = trimmed(text.substr(text.find_first_of("#%") + 1));
  std::vector<Cells> readings;
  for (const std::string_view part : {text, text.substr(text.find(':') + 1)}) {
    for (const char between : {separator, ',', ';', '\t'}) {
      if (between != ' ') readings.push_back(cells_of(part, between));
    }
    readings.push_back(names_between_spaces(part));
  }
  return readings;
}

// pandas numbers the columns that have no names.
bool is_numbered(std::span<const std::string> cells) {
  if (!cells.empty() && cells[0].empty()) cells = cells.subspan(1);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return cells.size() > 1;
}

class TextReader {
 public:
  TextReader(std::string_view text, std::string name, const WantedColumns& wanted)
      : name_(std::move(name)),
        wanted_(wanted.all()),
        needed_(std::ranges::count_if(wanted_,
                                      [&](const std::string& each) { return wanted.needs(each); })),
        lines_(lines_with_content(text)),
        separator_(separator_of(lines_)) {}

  Sheet read() {
    for (const Line& line : lines_) {
      const bool comment = is_comment(line.text);
      Cells cells = comment ? Cells() : cells_of(line.text, separator_);
      if (sheet_.empty() && !comment && above_.empty() && is_numbered(cells)) {
        indexed_ = cells[0].empty();
        sheet_.resize(cells.size());
        continue;
      }
      if (sheet_.empty() && (comment || !starts_the_numbers(cells))) {
        above_.push_back(line.text);
      } else if (!comment) {
        if (sheet_.empty()) name_columns(cells.size());
        add_row(line.number, std::move(cells));
      }
    }
    if (indexed_) sheet_.erase(sheet_.begin());
    return std::move(sheet_);
  }

 private:
  // A title may hold a number, but a row as wide as the header above it is data.
  [[nodiscard]] bool starts_the_numbers(const Cells& cells) const {
    const bool under_header = cells.size() > 1 && !above_.empty() && !is_comment(above_.back()) &&
                              cells_of(above_.back(), separator_).size() == cells.size();
    return numbers_among(cells, separator_) > 0 &&
           (under_header || cells[0].empty() || cell_number(cells[0], separator_));
  }

  [[nodiscard]] std::ptrdiff_t wanted_in(Cells names) const {
    bool timed = false;
    for (std::string& name : names) {
      const Heading heading(name);
      timed |= heading.time.has_value();
      name = heading.name;
    }
    if (timed) names.emplace_back("t");
    return std::ranges::count_if(
        wanted_, [&](const std::string& name) { return !matches(names, name).empty(); });
  }

  // The line with most of the wanted names, and of those the nearest that is as wide as the rows.
  // One with all of them may be wider, since a row drops its last empty cells.
  void name_columns(std::size_t width) {
    Cells header;
    std::pair<std::ptrdiff_t, bool> best{0, false};
    for (auto line = above_.rbegin(); line != above_.rend(); ++line) {
      for (Cells& names : readings_of(*line, separator_)) {
        const std::pair fit(wanted_in(names), names.size() == width);
        const bool names_all = needed_ > 0 && fit.first >= needed_;
        const bool plausible =
            fit.second ? fit.first > 0 || line == above_.rbegin() : fit.first > 1 || names_all;
        if (!plausible || fit <= best) continue;
        best = fit;
        header = std::move(names);
      }
    }
    if (!header.empty() && header.size() < width) {
      throw InputError(name_, fmt::format("has {} values in a row, but {} names in its header, {}",
                                          width, header.size(), listed(header)));
    }
    indexed_ = !header.empty() && (header[0].empty() || header[0] == "Unnamed: 0");
    named_ = !header.empty();
    if (is_numbered(header)) std::ranges::fill(header, "");
    sheet_.resize(std::max(width, header.size()));
    for (std::size_t i = 0; i < header.size(); ++i) sheet_[i].name = header[i];
  }

  void add_row(int line, Cells cells) {
    const auto about = [&](std::string message) {
      return Diagnostic{.file = name_, .line = line, .message = std::move(message)};
    };
    if (cells.size() > sheet_.size() || (cells.size() < sheet_.size() && !named_)) {
      throw InputError(std::vector{about(fmt::format(
          "this row has {} values, but the table has {} columns", cells.size(), sheet_.size()))});
    }
    cells.resize(sheet_.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      Column& column = sheet_[i];
      column.values.push_back(
          cell_number(cells[i], separator_).value_or(std::numeric_limits<double>::quiet_NaN()));
      const bool empty = cells[i].empty() || lowered(cells[i]) == "nan";
      std::optional<Diagnostic>& first = empty ? column.gap : column.flaw;
      if (std::isfinite(column.values.back()) || first) continue;
      first = about(fmt::format("column {} is \"{}\", but must be a finite number, such as 0.5",
                                i + 1, cells[i].substr(0, 40)));
    }
  }

  std::string name_;
  std::vector<std::string> wanted_;
  std::ptrdiff_t needed_;
  std::vector<Line> lines_;
  char separator_;
  std::vector<std::string_view> above_;  // the lines before the numbers
  Sheet sheet_;                          // empty until they start
  bool named_ = false;
  bool indexed_ = false;  // the first column only counts the rows
};

}  // namespace

Sheet read_text_sheet(std::string_view text, const std::string& name, const WantedColumns& wanted) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(name, "is not UTF-8 text; save it as CSV in UTF-8");
  }
  return TextReader(text, name, wanted).read();
}

}  // namespace pinnscope
