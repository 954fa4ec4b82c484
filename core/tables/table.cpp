// Finds the wanted columns of a table by their names.
#include "core/tables/table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <cmath>
#include <filesystem>
#include <set>

#include "core/support/number_text.h"
#include "core/support/text.h"
#include "core/tables/sheet.h"

namespace pinnscope {
namespace {

// Bytes that are no UTF-8 become U+FFFD, so that a name or a note can be stored and printed.
std::string decoded(std::string_view text) {
  return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

class Selector {
 public:
  Selector(const TableRequest& request, std::span<const std::string> texts,
           const std::function<bool(std::size_t)>& has_numbers)
      : request_(request),
        texts_(texts),
        headings_(texts.begin(), texts.end()),
        has_numbers_(has_numbers),
        taken_(texts.size()) {}

  ChosenColumns run() {
    const bool named = std::ranges::count(texts_, "") < std::ssize(texts_);
    if (!named && request_.layout.columns.empty()) return by_position();
    take_stated();
    if (request_.layout.width == 0) take_by_name();
    for (const std::string& name : all_) add(name);
    for (const std::string& name : wanted_.mentioned) add(name);
    if (wanted_.others || all_.empty()) {
      for (const auto& [name, column] : request_.layout.columns) add(name);
      for (const std::size_t i : request_.layout.width == 0 ? spare() : Positions()) {
        result_.names.push_back(decoded(headings_[i].name));
        result_.columns.push_back({i});
        taken_[i] = true;
      }
    }
    check_complete();
    std::vector<std::string> unused;
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      if (taken_[i] || (texts_[i].empty() && !has_numbers_(i))) continue;
      unused.push_back(texts_[i].empty() ? fmt::format("column {}", i + 1) : texts_[i]);
    }
    if (!unused.empty())
      result_.notes.push_back("has columns that are not used: " + excerpts(unused));
    return std::move(result_);
  }

 private:
  using Positions = std::vector<std::size_t>;

  [[noreturn]] void refuse(const std::string& fault, const std::string& name) const {
    request_.refuse(fmt::format(
        "{}; its header is {}. Say which is which, by heading or position, as in {}", fault,
        excerpts(texts_), request_.with(fmt::format("columns = {{ {} = \"…\" }}", name))));
  }

  ChosenColumns by_position() {
    const std::size_t width = texts_.size();
    const bool free = wanted_.others || all_.empty();
    const std::size_t least = wanted_.some_values ? wanted_.coordinates.size() + 1 : all_.size();
    if (!free && (width < least || width > all_.size())) {
      request_.refuse(fmt::format(
          "has {} columns and no header, but needs the {} columns {}; name each, with \"\" for one "
          "to leave out, as in {}",
          width, all_.size(), listed(all_), request_.with(fmt::format("columns = {}", all_))));
    }
    for (std::size_t i = 0; i < width; ++i) {
      result_.names.push_back(free ? "" : all_[i]);
      result_.columns.push_back({i});
    }
    if (!free && width > 1)
      result_.notes.push_back("has no header, so its columns are taken as " +
                              listed(result_.names));
    return std::move(result_);
  }

  template <class Test>
  [[nodiscard]] Positions untaken(const Test& test) const {
    Positions found;
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      if (!taken_[i] && test(i)) found.push_back(i);
    }
    return found;
  }

  // pandas leaves its index without a name, and calls it "Unnamed: 0" when it is saved again.
  [[nodiscard]] Positions spare() const {
    return untaken([&](std::size_t i) {
      return !texts_[i].empty() && !texts_[i].starts_with("Unnamed: ") && has_numbers_(i);
    });
  }

  void take(const std::string& name, Positions columns) {
    for (const std::size_t i : columns) taken_[i] = true;
    if (!columns.empty()) found_[name] = std::move(columns);
  }

  void take_stated() {
    const TableLayout& layout = request_.layout;
    if (layout.width > 0 && layout.width != texts_.size())
      request_.refuse(
          fmt::format("has {} columns, but {} are listed", texts_.size(), layout.width));
    for (const auto& stated : layout.columns) {
      const std::string &name = stated.first, &text = stated.second.heading;
      const std::size_t position = stated.second.position;
      const Heading meant(text);
      Positions columns = untaken(
          [&](std::size_t i) { return position > 0 ? i + 1 == position : texts_[i] == text; });
      if (columns.empty() && position == 0 && text.find_first_of("([") >= text.find('@')) {
        columns = untaken([&](std::size_t i) {
          return headings_[i].name == meant.name &&
                 (!meant.time || headings_[i].time == meant.time) &&
                 (meant.parameters.empty() || headings_[i].parameters == meant.parameters);
        });
      }
      if (columns.empty()) {
        refuse(fmt::format("has no column {} left for {}",
                           position > 0 ? std::to_string(position) : '"' + text + '"', name),
               name);
      }
      const bool used = wanted_.others || std::ranges::count(all_, name) > 0 ||
                        std::ranges::count(wanted_.mentioned, name) > 0;
      if (!used && layout.width == 0)
        request_.refuse(
            fmt::format("is given a column for {}, but can have only {}", name, listed(all_)));
      if (used) take(name, std::move(columns));
    }
  }

  // Exact names go first, so that a column is never another's in a different letter case.
  void take_by_name() {
    const auto take_each = [&](const std::vector<std::string>& names, const auto& same) {
      for (const std::string& name : names) {
        if (!found_.contains(name))
          take(name, untaken([&](std::size_t i) { return same(headings_[i].name, name); }));
      }
    };
    take_each(all_, std::equal_to());
    take_each(wanted_.mentioned, std::equal_to());
    const bool timed =
        std::ranges::any_of(headings_, [](const Heading& each) { return each.time.has_value(); });
    take_each(all_, [&](const std::string& heading, const std::string& name) {
      return lowered(name) != "t" && lowered(heading) == lowered(name);
    });
    // T is mostly a temperature, so it is the time only where nothing else could be.
    if (!timed && spare().size() == 1) {
      take_each(all_, [](const std::string& heading, const std::string& name) {
        return heading == "T" && name == "t";
      });
    }
    if (wanted_.any_name && !found_.contains(all_.back()) && spare().size() == 1) {
      result_.notes.push_back(fmt::format("gives {} by its column {}", all_.back(),
                                          excerpts(texts_.subspan(spare()[0], 1))));
      take(all_.back(), spare());
    }
  }

  // Columns such as "u @ t=0.1" become one, beside a new column t.
  void check_times(const std::string& name, const Positions& columns) {
    std::vector<double> times;
    const Heading& first = headings_[columns[0]];
    for (const std::size_t i : columns) {
      if (headings_[i].parameters != first.parameters) {
        request_.refuse(
            fmt::format("has {} for both {} and {}; choose one, as in {}", name, first.parameters,
                        headings_[i].parameters,
                        request_.with(fmt::format("columns = {{ {} = \"{} @ {}\" }}", name,
                                                  first.name, first.parameters))));
      }
      if (headings_[i].time && stacks_times()) times.push_back(*headings_[i].time);
    }
    if (columns.size() > 1 && std::set(times.begin(), times.end()).size() < columns.size())
      refuse("has several columns named " + name, name);
    if (times.empty()) return;
    if (!result_.times.empty() && times != result_.times)
      refuse(fmt::format("has {} at other times than the other columns", name), name);
    result_.times = std::move(times);
  }

  [[nodiscard]] bool stacks_times() const {
    return wanted_.is_coordinate("t") && !found_.contains("t");
  }

  void add(const std::string& name) {
    if (std::ranges::count(result_.names, name) > 0) return;
    const auto found = found_.find(name);
    if (found != found_.end()) {
      check_times(name, found->second);
    } else if (name != "t" || !stacks_times() ||
               std::ranges::none_of(found_, [&](const auto& each) {
                 return headings_[each.second[0]].time.has_value();
               })) {
      return;
    }
    result_.names.push_back(name);
    result_.columns.push_back(found == found_.end() ? Positions() : found->second);
  }

  void check_complete() const {
    const auto has = [&](const std::string& name) {
      return std::ranges::count(result_.names, name) > 0;
    };
    const auto need = [&](const std::vector<std::string>& names, bool some) {
      const auto missing = std::ranges::find_if_not(names, has);
      if (missing == names.end() || (some && std::ranges::any_of(names, has))) return;
      refuse("has no column named " + (some ? listed(names, "or") : *missing), *missing);
    };
    need(wanted_.coordinates, wanted_.some_coordinates);
    if (!wanted_.some_values || (!wanted_.others && wanted_.mentioned.empty()))
      need(wanted_.values, wanted_.some_values);
  }

  const TableRequest& request_;
  const WantedColumns& wanted_ = request_.wanted;
  std::vector<std::string> all_ = wanted_.all();
  std::span<const std::string> texts_;
  std::vector<Heading> headings_;
  const std::function<bool(std::size_t)>& has_numbers_;
  std::vector<bool> taken_;
  std::map<std::string, Positions> found_;
  ChosenColumns result_;
};

}  // namespace

std::vector<std::string> WantedColumns::all() const {
  std::vector<std::string> names = coordinates;
  names.insert(names.end(), values.begin(), values.end());
  return names;
}

bool WantedColumns::is_coordinate(const std::string& name) const {
  return std::ranges::count(coordinates, name) > 0;
}

void TableRequest::refuse(const std::string& message, int line) const {
  throw InputError(
      std::vector{Diagnostic{.file = file, .line = line, .message = decoded(message)}});
}

std::string TableRequest::with(std::string_view key) const {
  return fmt::format("{{ path = \"{}\", {} }}", std::filesystem::path(file).filename().string(),
                     key);
}

void TableRequest::check_size(double rows, std::size_t columns) const {
  const std::size_t most =
      std::min(wanted.most_rows, limits::table_values / std::max<std::size_t>(columns, 1));
  if (rows > static_cast<double>(most))
    refuse(fmt::format("has more rows than the limit of {}",
                       count_text(static_cast<std::int64_t>(most))));
}

Heading::Heading(std::string_view text) {
  const std::size_t at = std::min(text.find('@'), text.size());
  name = trimmed(text.substr(0, std::min(at, text.find_first_of("(["))));
  for (std::string_view rest = text.substr(at); !rest.empty();) {
    rest.remove_prefix(1);
    const std::string_view setting = rest.substr(0, rest.find_first_of(",;"));
    rest.remove_prefix(setting.size());
    const std::size_t equals = std::min(setting.find('='), setting.size());
    const std::string_view key = trimmed(setting.substr(0, equals));
    if ((key == "t" || lowered(key) == "time") && equals < setting.size()) {
      const std::string_view value = trimmed(setting.substr(equals + 1));
      time = parse_number(value.substr(0, value.find_first_of(" [(")));
      if (time && !std::isfinite(*time)) time.reset();
    } else {
      parameters += fmt::format("{}{}", parameters.empty() ? "" : ", ", trimmed(setting));
    }
  }
}

ChosenColumns select_columns(const TableRequest& request, std::span<const std::string> headings,
                             const std::function<bool(std::size_t)>& has_numbers) {
  return Selector(request, headings, has_numbers).run();
}

void drop_empty_parts(const TableRequest& request, NumberTable& table) {
  if (table.values.empty()) request.refuse("has no rows of numbers");
  const std::size_t width = table.header.size();
  std::vector<bool> filled(width);
  for (std::size_t at = 0; at < table.values.size(); ++at) {
    if (!std::isnan(table.values[at])) filled[at % width] = true;
  }
  std::vector<std::string> kept, empty;
  for (std::size_t i = 0; i < width; ++i) (filled[i] ? kept : empty).push_back(table.header[i]);
  if (!empty.empty() && kept.size() <= request.wanted.coordinates.size())
    request.refuse("has no value for " + listed(empty, "or"));
  if (!empty.empty()) table.notes.push_back("has no value for " + listed(empty, "or"));
  // Such a row would count in the mean of its term, as if it were met exactly.
  const auto coordinates = std::ranges::count_if(
      kept, [&](const std::string& name) { return request.wanted.is_coordinate(name); });
  std::size_t size = 0, unmeasured = 0;
  for (std::size_t first = 0; first < table.values.size(); first += width) {
    const auto row = std::span(table.values).subspan(first, width);
    const auto numbers =
        std::ranges::count_if(row, [](double value) { return !std::isnan(value); });
    const bool measured =
        !request.wanted.only_measured || numbers > coordinates || numbers == std::ssize(kept);
    unmeasured += measured ? 0 : 1;
    for (std::size_t i = 0; measured && i < width; ++i) {
      if (filled[i]) table.values[size++] = row[i];
    }
  }
  if (unmeasured > 0)
    table.notes.push_back(
        fmt::format("has {} without any value, which {} left out",
                    unmeasured == 1 ? "a row" : fmt::format("{} rows", unmeasured),
                    unmeasured == 1 ? "is" : "are"));
  table.values.resize(size);
  table.header = std::move(kept);
}

std::string excerpts(std::span<const std::string> texts) {
  constexpr std::size_t most = 12;
  std::vector<std::string> shown;
  for (const std::string& text : texts.first(std::min(texts.size(), most)))
    shown.push_back(fmt::format("\"{}\"", decoded(text.substr(0, 40))));
  return fmt::format("{}{}", fmt::join(shown, ", "), texts.size() > most ? ", …" : "");
}

NumberTable parse_table(std::string_view bytes, const std::string& name,
                        const WantedColumns& wanted, const TableLayout& layout) {
  const bool arrays = bytes.starts_with("\x93NUMPY") || bytes.starts_with("PK\x03\x04");
  return (arrays ? read_array_table : read_text_table)(bytes, {name, wanted, layout});
}

}  // namespace pinnscope
