// A table as text. The whole file is read under each dialect that it could be in, and the one
// reading that fits is taken.
#include <csv.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <limits>

#include "core/support/text.h"
#include "core/tables/sheet.h"

namespace pinnscope {
namespace {

using Cells = std::vector<std::string>;

constexpr std::string_view separators = ";\t,| ";

struct Dialect {
  char separator, decimal;
  bool long_quotes;  // a quoted cell may hold line breaks
};

struct Line {
  int number;
  std::string_view text;
  bool comment;
};

// A spreadsheet's errors also begin with #, and a row that has one must not vanish.
bool is_comment(std::string_view line) {
  line = trimmed(line);
  const auto begins = [&](std::string_view start) { return line.starts_with(start); };
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return (begins("#") || begins("%")) && std::ranges::none_of(errors, begins);
}

std::size_t row_end(std::string_view text, bool long_quotes) {
  std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  if (!long_quotes || is_comment(text.substr(0, end))) return end;
  for (std::size_t start = 0, quotes = 0; end < text.size();
       end = std::min(text.find_first_of("\r\n", end + 1), text.size())) {
    quotes += static_cast<std::size_t>(std::ranges::count(text.substr(start, end - start), '"'));
    if (quotes % 2 == 0) break;
    start = end;
  }
  return end;
}

std::vector<Line> lines_with_content(std::string_view text, bool long_quotes) {
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, row_end(text, long_quotes));
    if (trimmed(line).find_first_not_of(" \t,;|\"\x1A") != std::string_view::npos)
      lines.push_back({number, line, is_comment(line)});
    number += static_cast<int>(std::ranges::count(line, '\n'));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  }
  return lines;
}

// A quote without its partner is a mark for inches or for ditto.
bool has_lone_quote(std::string_view line) { return std::ranges::count(line, '"') % 2 == 1; }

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
  if (has_lone_quote(line)) csv_set_quote(&parser, 0);
  csv_parse(&parser, line.data(), line.size(), add, nullptr, &cells);
  csv_fini(&parser, add, nullptr, &cells);
  csv_free(&parser);
  if (separator == ' ') std::erase(cells, "");
  return cells;
}

std::size_t filled_width(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

// Whether it begins as a number does, in any dialect. The unit 1/s does not count.
bool looks_numeric(std::string_view text) {
  const std::size_t at = text.find_first_not_of(" \t\"+-.,−");
  return at != std::string_view::npos && text[at] >= '0' && text[at] <= '9' &&
         !(text.starts_with("1/") && !looks_numeric(text.substr(2, 1)));
}

bool is_gap(const std::string& cell) {
  constexpr std::array words{"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "missing"};
  return std::ranges::count(words, lowered(cell)) > 0;
}

// The other mark, a space or an apostrophe may part the thousands, but only into groups of three.
std::optional<double> cell_number(std::string cell, char decimal) {
  if (const auto plain = decimal == '.' ? parse_number(cell) : std::nullopt) return plain;
  boost::replace_all(cell, "−", "-");
  for (const char* mark : {decimal == '.' ? "," : ".", "'", "’", "\u00A0", "\u202F", "\u2009"})
    boost::replace_all(cell, mark, " ");
  if (cell.ends_with(',')) return {};
  std::ranges::replace(cell, ',', '.');
  std::ranges::replace_if(cell, [](char c) { return c == 'D' || c == 'd'; }, 'e');  // Fortran's
  if (cell.find(' ') == std::string::npos) return parse_number(cell);
  const std::size_t first = cell.find_first_not_of("+-"),
                    point = std::min(cell.find('.'), cell.size());
  for (std::size_t at = first; at < cell.size(); ++at) {
    const bool between_groups = at < point && (point - at) % 4 == 0;
    if ((cell[at] == ' ') != between_groups || cell[at] == 'e' || cell[at] == 'E') return {};
  }
  if (cell[first] == '0' || cell[first] == ' ') return {};
  std::erase(cell, ' ');
  return parse_number(cell);
}

// Brackets hold a name together. Between spaces, so do a unit and whatever follows an @.
Cells names_in(std::string_view text, char separator) {
  Cells names;
  std::ptrdiff_t open = 0;
  bool goes_on = false, at_seen = false;
  for (const std::string& word : cells_of(text, separator)) {
    goes_on = open > 0 ||
              (separator == ' ' && !names.empty() && (goes_on || word.find_first_of("([@=") == 0));
    if (!goes_on) names.emplace_back();
    names.back() += goes_on ? separator + word : word;
    for (const char c : word)
      open += c == '(' || c == '[' ? 1 : (c == ')' || c == ']') && open > 0 ? -1 : 0;
    at_seen = (goes_on && at_seen) || word.find('@') != std::string::npos;
    goes_on = word.ends_with('@') || word.ends_with('=') || (at_seen && word.ends_with(','));
  }
  names.resize(filled_width(names));
  return names;
}

// pandas numbers the columns that have no names.
bool is_numbered(std::span<const std::string> cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return cells.size() > 1;
}

bool is_summary(const Cells& cells) {
  constexpr std::array words{"total", "totals", "sum", "mean", "average", "avg",  "median",
                             "std",   "stdev",  "sd",  "min",  "max",     "count"};
  const auto label =
      std::ranges::find_if(cells, [](const std::string& cell) { return !cell.empty(); });
  return label != cells.end() &&
         std::ranges::count(words, lowered(label->substr(0, label->find_first_of(" :.")))) > 0;
}

struct Reading {
  Dialect dialect;
  NumberTable table;
  std::vector<int> lines;  // by row
};

// Reads the file under one dialect, and throws InputError at the first line that does not fit.
class TextReader {
 public:
  TextReader(std::span<const Line> lines, Dialect dialect, const TableRequest& request)
      : lines_(lines), dialect_(dialect), request_(request) {}

  // Nothing if the dialect is one that no program would have written this file in.
  std::optional<Reading> read() {
    if (!find_named_header()) find_first_row();
    if (layout_.first_line > 0) first_ = line_from(layout_.first_line);
    last_ = layout_.last_line > 0 ? line_from(layout_.last_line + 1) : lines_.size();
    while (first_ < last_ &&
           (lines_[first_].comment || (layout_.first_line == 0 && !has_number(first_))))
      ++first_;
    if (first_ >= last_) request_.refuse("has no rows of numbers");
    if (layout_.last_line == 0) leave_out_footer();
    measure_columns();
    selection_ =
        select_columns(request_, header_.names, [&](std::size_t i) { return numeric_[i]; });
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (i >= first_ && i < last_ && !lines_[i].comment && !is_header(i)) {
        add_row(lines_[i]);
      } else if (i != header_.line) {
        pass_over(i);
      }
    }
    // Programs that part cells with commas or spaces write 1.200 only for 1.2.
    const bool spreadsheet = dialect_.separator == ';' || dialect_.separator == '\t';
    if (dialect_.decimal == ',' && !has_comma_ && !spreadsheet && layout_.decimal == 0) return {};
    result_.table.header = std::move(selection_.names);
    result_.table.notes = std::move(selection_.notes);
    if (!skipped_.empty()) {
      result_.table.notes.push_back(
          fmt::format("has {} that {} left out: {}",
                      skipped_.size() == 1 ? "a line" : fmt::format("{} lines", skipped_.size()),
                      skipped_.size() == 1 ? "is" : "are", excerpts(skipped_)));
    }
    drop_empty_parts(request_, result_.table);
    return std::move(result_);
  }

 private:
  struct Header {
    std::size_t line = SIZE_MAX;
    Cells names;
    bool aligned = false;  // parted as the rows are, and not by spaces: a row may then end early
    bool foreign = false;  // parted by another separator
  };
  static constexpr std::size_t most_titles = 1000, sampled_rows = 100;

  [[nodiscard]] Cells cells_at(std::size_t line) const {
    return cells_of(lines_[line].text, dialect_.separator);
  }
  [[nodiscard]] bool has_number(std::size_t line) const {
    return std::ranges::any_of(cells_at(line), looks_numeric);
  }
  [[nodiscard]] bool is_header(std::size_t line) const {
    return header_.line < lines_.size() && lines_[line].text == lines_[header_.line].text &&
           !looks_numeric(lines_[line].text);
  }
  [[nodiscard]] std::size_t line_from(int number) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(lines_, number, {}, &Line::number) -
                                    lines_.begin());
  }
  [[nodiscard]] std::string rows_key(std::size_t first, std::size_t last) const {
    return request_.with(
        fmt::format("lines = [{}, {}]", lines_[first].number, lines_[last].number));
  }

  // The ways to read a line as a header, which may have another separator than the rows.
  [[nodiscard]] std::vector<Header> headers_at(std::size_t line) const {
    const std::string_view whole = lines_[line].text;
    const std::string_view text =
        lines_[line].comment ? whole.substr(std::min(whole.find_first_not_of("#% "), whole.size()))
                             : whole;
    std::vector<std::string_view> parts{text};
    if (lines_[line].comment) parts.push_back(trimmed(text));
    if (const std::size_t colon = text.find(':'); colon < text.find_first_of(",;\t"))
      parts.push_back(trimmed(text.substr(colon + 1)));
    std::vector<Header> headers;
    for (const std::string_view part : parts) {
      headers.push_back({line, names_in(part, dialect_.separator), dialect_.separator != ' '});
      for (const char other : separators) {
        if (other != dialect_.separator && part.find(other) != std::string_view::npos)
          headers.push_back({.line = line, .names = names_in(part, other), .foreign = true});
      }
    }
    return headers;
  }

  // The line with most of the wanted names, and of those one as wide as the row below it.
  bool find_named_header() {
    Cells sought = request_.wanted.all();
    for (const auto& [name, column] : layout_.columns)
      sought.push_back(Heading(column.heading).name);
    std::erase(sought, "");
    std::pair<std::ptrdiff_t, bool> best{};
    std::size_t row = 0, best_row = 0;
    Cells below;
    const std::size_t end = layout_.first_line > 0 ? line_from(layout_.first_line) : lines_.size();
    for (std::size_t line = 0; line < std::min(end, most_titles) && layout_.width == 0; ++line) {
      if (looks_numeric(lines_[line].text)) continue;
      for (Header& header : headers_at(line)) {
        Cells names;
        for (const std::string& name : header.names) names.push_back(lowered(Heading(name).name));
        // One heading stands for one name, also where two differ only in their letter case.
        std::ptrdiff_t found = 0;
        for (const std::string& name : sought) {
          const auto heading = std::ranges::find(names, lowered(name));
          if (heading == names.end()) continue;
          heading->clear();
          ++found;
        }
        if (found == 0) continue;
        if (row <= line) {
          row = layout_.first_line > 0 ? end : line + 1;
          while (row < lines_.size() && (lines_[row].comment || !has_number(row))) ++row;
          below = row < lines_.size() ? cells_at(row) : Cells();
        }
        const std::pair fit(found,
                            names.size() >= filled_width(below) && names.size() <= below.size());
        // A title such as "u against t" holds the names too, but comes before the true header.
        const bool title =
            header.foreign && line + 1 < row && !lines_[line + 1].comment && !lines_[line].comment;
        const bool sentence =
            found == 1 && !fit.second && (!header.aligned || lines_[line].comment);
        const bool past_comment = found == best.first && found > 1 &&
                                  lines_[header_.line].comment && !lines_[line].comment &&
                                  !header.foreign;
        const bool nearer = (fit == best || past_comment) && row == best_row &&
                            line > header_.line && (found > 1 || lines_[header_.line].comment);
        if (title || sentence || (fit <= best && !nearer)) continue;
        best = fit;
        best_row = row;
        header_ = std::move(header);
        first_ = line + 1;
      }
    }
    return named_ = best.first > 0;
  }

  // Without a known name to go by, the header is the line just above the numbers, if as wide.
  void find_first_row() {
    const auto starts_rows = [&](std::size_t line) {
      const Cells cells = cells_at(line);
      return !lines_[line].comment &&
             (looks_numeric(lines_[line].text) || std::ranges::count_if(cells, looks_numeric) > 1);
    };
    if (layout_.first_line > 0) first_ = line_from(layout_.first_line);
    while (first_ < lines_.size() && layout_.first_line == 0 && !starts_rows(first_)) ++first_;
    if (first_ == lines_.size()) return;
    const Cells cells = cells_at(first_);
    if (layout_.first_line == 0) {
      if (!cells.empty() && cells[0].empty() && is_numbered(std::span(cells).subspan(1)))
        ++first_;
      else if (is_numbered(cells) && dialect_.separator != ' ')
        numbered_ = true;
      // A line with a number in it is a row with a flaw, and no title.
      else
        while (first_ > 0 && !lines_[first_ - 1].comment && has_number(first_ - 1) &&
               cells_at(first_ - 1).size() == cells.size())
          --first_;
    }
    if (first_ == 0) return;
    for (Header& header : headers_at(first_ - 1)) {
      if (header.names.size() < filled_width(cells) || header.names.size() > cells.size()) continue;
      header_ = std::move(header);
      Cells& names = header_.names;
      labelled_ = !names.empty() && names[0].empty() && is_numbered(std::span(names).subspan(1));
      if (labelled_) names.erase(names.begin());
      if (is_numbered(names)) std::ranges::fill(names, "");
      return;
    }
  }

  void leave_out_footer() {
    for (; last_ > first_ + 1; --last_) {
      const Line& line = lines_[last_ - 1];
      const Cells cells = cells_at(last_ - 1), top = cells_at(first_);
      const bool prose =
          dialect_.separator == ' ' && !looks_numeric(line.text) && cells.size() != top.size() &&
          looks_numeric(lines_[first_].text) &&
          std::ranges::count_if(
              cells, [](const std::string& cell) { return looks_numeric(cell) || is_gap(cell); }) *
                  2 <
              std::ssize(cells);
      if (line.comment || prose || !has_number(last_ - 1)) continue;
      if (!is_summary(cells) || is_summary(top)) return;
      if (!looks_numeric(lines_[first_].text)) {
        request_.refuse(
            fmt::format("this row may be a summary of the others; give the lines to read, as in {}",
                        rows_key(first_, last_ - 2)),
            line.number);
      }
    }
  }

  // How many columns there are, and which have numbers, from the first rows.
  void measure_columns() {
    const Cells top = cells_at(first_);
    // R heads no column for its row names.
    labelled_ |= named_ && !lines_[header_.line].comment &&
                 trimmed(lines_[first_].text).starts_with('"') &&
                 trimmed(lines_[header_.line].text).starts_with('"') &&
                 top.size() == header_.names.size() + 1 && !top.back().empty();
    const bool headed = !header_.names.empty();
    bool all_decimal = true, point_zero = false;
    numeric_.resize(std::max(header_.names.size(), top.size()));
    for (std::size_t line = first_; line < std::min(last_, first_ + sampled_rows); ++line) {
      if (lines_[line].comment) continue;
      const Cells cells = row_of(lines_[line]);
      for (std::size_t i = 0; i < std::min(filled_width(cells), numeric_.size()); ++i) {
        if (!headed && i >= header_.names.size()) header_.names.resize(i + 1);
        numeric_[i] = numeric_[i] || looks_numeric(cells[i]);
        if (line == first_ || cells[i].empty()) continue;
        all_decimal &= cells[i].find_first_of(".,e") != std::string::npos;
        point_zero |= cells[i].ends_with(dialect_.decimal + std::string("0"));
      }
    }
    if (numbered_ && !headed && first_ + 1 < last_ && (all_decimal || point_zero)) {
      request_.refuse(fmt::format("this line may be a row, or the header that pandas gives to "
                                  "columns without names; write {} for a row, or {} for a header",
                                  rows_key(first_, last_ - 1), rows_key(first_ + 1, last_ - 1)),
                      lines_[first_].number);
    }
  }

  [[nodiscard]] Cells row_of(const Line& line) const {
    Cells cells = cells_of(line.text, dialect_.separator);
    if (dialect_.separator == ' ') cells.erase(std::ranges::find(cells, "#"), cells.end());
    if (labelled_ && !cells.empty()) cells.erase(cells.begin());
    return cells;
  }

  // Every line that is not read is in a note, but for a comment that is nothing like a row.
  void pass_over(std::size_t line) {
    const Cells cells = lines_[line].comment ? headers_at(line)[0].names : cells_at(line);
    const bool as_wide = filled_width(cells) == header_.names.size();
    if (lines_[line].comment &&
        !(as_wide && line > header_.line && std::ranges::any_of(cells, looks_numeric)) &&
        !(as_wide && std::ranges::all_of(cells, looks_numeric)))
      return;
    const auto is_number = [&](const std::string& cell) {
      return cell_number(cell, dialect_.decimal).has_value();
    };
    if (!lines_[line].comment && line < first_ && layout_.first_line == 0 && as_wide &&
        std::ranges::all_of(cells, is_number)) {
      request_.refuse(fmt::format("this row is above the header; move it, or leave it out with {}",
                                  rows_key(first_, last_ - 1)),
                      lines_[line].number);
    }
    skipped_.emplace_back(trimmed(lines_[line].text));
  }

  double value_of(const Cells& cells, std::size_t column, const std::string& name,
                  const Line& line) {
    const std::string& cell = cells[column];
    // A lone column of "1,5" or "1 500" may as well be two, unless its name or the user says so.
    const bool plain = header_.names.size() == 1 && !named_ && layout_.decimal == 0;
    const auto number = plain ? parse_number(cell) : cell_number(cell, dialect_.decimal);
    has_comma_ |= cell.find(',') != std::string::npos;
    if (number && std::isfinite(*number)) return *number;
    if (request_.wanted.gaps && is_gap(cell) && !request_.wanted.is_coordinate(name))
      return std::numeric_limits<double>::quiet_NaN();
    const bool outermost =
        last_ > first_ + 1 && (&line == &lines_[first_] || &line == &lines_[last_ - 1]);
    const bool top = &line == &lines_[first_];
    request_.refuse(
        fmt::format("column {} is {}, but {} must be a finite number, such as 0{}5{}", column + 1,
                    cell.empty() ? "empty" : excerpts({&cell, 1}), name.empty() ? "it" : name,
                    dialect_.decimal,
                    outermost ? "; if the line is no row, write " +
                                    rows_key(first_ + (top ? 1 : 0), last_ - (top ? 1 : 2))
                              : ""),
        line.number);
  }

  void add_row(const Line& line) {
    Cells cells = row_of(line);
    const std::size_t width = header_.names.size(), filled = filled_width(cells);
    if (filled > width || (cells.size() < width && !header_.aligned)) {
      request_.refuse(fmt::format("this row has {} values, but the table has {} columns{}{}",
                                  filled, width, named_ ? ", " + excerpts(header_.names) : "",
                                  filled < width ? "; write nan in an empty cell" : ""),
                      line.number);
    }
    cells.resize(width);
    const auto is_blank = [&](const std::vector<std::size_t>& columns) {
      return std::ranges::all_of(columns, [&](std::size_t i) { return cells[i].empty(); });
    };
    if (std::ranges::all_of(selection_.columns, is_blank)) {
      skipped_.emplace_back(trimmed(line.text));
      return;
    }
    const std::size_t times = std::max<std::size_t>(selection_.times.size(), 1);
    request_.check_size(static_cast<double>(result_.lines.size() + times), selection_.names.size());
    for (std::size_t time = 0; time < times; ++time) {
      result_.lines.push_back(line.number);
      for (std::size_t i = 0; const std::vector<std::size_t>& columns : selection_.columns) {
        const std::string& name = selection_.names[i++];
        result_.table.values.push_back(
            columns.empty() ? selection_.times[time]
                            : value_of(cells, columns[time % columns.size()], name, line));
      }
    }
  }

  std::span<const Line> lines_;
  Dialect dialect_;
  const TableRequest& request_;
  const TableLayout& layout_ = request_.layout;
  Header header_;
  std::size_t first_ = 0, last_ = 0;  // the rows, as a range of lines_
  bool named_ = false;                // the header has a wanted name
  bool labelled_ = false;             // each row begins with a label, which is no column
  bool numbered_ = false;             // the first row is 0, 1, 2, …
  bool has_comma_ = false;
  std::vector<bool> numeric_;
  ChosenColumns selection_;
  std::vector<std::string> skipped_;
  Reading result_{dialect_};
};

// How well a dialect explains a sample of the lines, which decides whose complaint is shown.
int plausibility(std::span<const Line> lines, Dialect dialect) {
  int score = 0;
  for (std::size_t i = 0; i < lines.size(); i += 1 + lines.size() / 50) {
    for (const std::string& cell :
         lines[i].comment ? Cells() : cells_of(lines[i].text, dialect.separator))
      score += cell_number(cell, dialect.decimal) ? 2 : looks_numeric(cell) ? -1 : 0;
  }
  return score;
}

// Whether what a quote holds after its first line break could be rows itself.
bool hides_rows(std::span<const Line> lines, char separator) {
  return std::ranges::any_of(lines, [&](const Line& line) {
    const auto inner = lines_with_content(line.text.substr(row_end(line.text, false)), false);
    return std::ranges::any_of(inner, [&](const Line& each) {
      return std::ranges::any_of(cells_of(each.text, separator), looks_numeric) &&
             cells_of(each.text, separator).size() > 1;
    });
  });
}

void refuse_if_different(const Reading& one, const Reading& other, const TableRequest& request) {
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  const std::vector<double>&values = one.table.values, &others = other.table.values;
  const auto [here, there] = std::ranges::mismatch(values, others, same);
  const bool same_columns = one.table.header == other.table.header;
  if (same_columns && here == values.end() && there == others.end()) return;
  const std::size_t row =
      same_columns ? static_cast<std::size_t>(here - values.begin()) / one.table.header.size() : 0;
  const auto shown = [&](const Reading& reading) {
    const auto [separator, decimal, long_quotes] = reading.dialect;
    const std::size_t width = reading.table.header.size();
    const std::string how =
        one.dialect.long_quotes != other.dialect.long_quotes
            ? (long_quotes ? "if a quote runs on over lines" : "if a lone quote is a plain mark")
        : one.dialect.separator != other.dialect.separator
            ? "with " +
                  request.with(fmt::format("separator = \"{}\"",
                                           separator == '\t' ? "\\t" : std::string(1, separator)))
            : fmt::format("if {} parts thousands, with {}", decimal == '.' ? "a comma" : "a point",
                          request.with(fmt::format("decimal = \"{}\"", decimal)));
    if (row >= reading.lines.size()) return "missing " + how;
    return fmt::format(
        "({}) from line {} {}",
        fmt::join(
            std::span(reading.table.values).subspan(row * width, std::min<std::size_t>(width, 12)),
            ", "),
        reading.lines[row], how);
  };
  request.refuse(fmt::format("can be read in two ways: row {} is {}, but {}", row + 1, shown(one),
                             shown(other)));
}

}  // namespace

NumberTable read_text_table(std::string_view bytes, const TableRequest& request) {
  if (bytes.find('\0') != std::string_view::npos)
    request.refuse("is not UTF-8 text; save it as CSV in UTF-8");
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  const TableLayout& layout = request.layout;
  const auto occurs = [&](char mark) { return bytes.find(mark) != std::string_view::npos; };
  std::optional<Reading> taken;
  std::optional<std::pair<int, InputError>> complaint;
  for (const bool long_quotes : {false, true}) {
    const std::vector<Line> lines = lines_with_content(bytes, long_quotes);
    // A quote that is never closed would swallow the rest of the file.
    if (long_quotes && !lines.empty() && !lines.back().comment && has_lone_quote(lines.back().text))
      break;
    for (const char separator : separators) {
      if (layout.separator != 0 ? separator != layout.separator
                                : separator != ' ' && !occurs(separator))
        continue;
      if (long_quotes && !taken && complaint && hides_rows(lines, separator)) continue;
      for (const char decimal : {'.', ','}) {
        const bool possible = decimal == '.' || separator == ';' || separator == '\t' ||
                              occurs(separator == ',' ? '"' : ',');
        if (layout.decimal != 0 ? decimal != layout.decimal : !possible) continue;
        const Dialect dialect{separator, decimal, long_quotes};
        std::optional<Reading> reading;
        try {
          reading = TextReader(lines, dialect, request).read();
        } catch (const InputError& error) {
          const int score = taken ? 0 : plausibility(lines, dialect);
          if (!complaint || score > complaint->first) complaint.emplace(score, error);
        }
        if (reading && taken) refuse_if_different(*taken, *reading, request);
        if (reading && !taken) taken = std::move(reading);
      }
    }
    if (std::ranges::none_of(
            lines, [](const Line& line) { return !line.comment && has_lone_quote(line.text); }))
      break;
  }
  if (!taken) throw InputError(complaint.value().second.diagnostics());
  return std::move(taken->table);
}

}  // namespace pinnscope
