// Picks the wanted columns out of a sheet, by name.
#include "core/support/table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/support/sheet.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

std::vector<std::string> names_of(const Sheet& sheet) {
  std::vector<std::string> names;
  for (const Column& column : sheet) names.push_back(Heading(column.name).name);
  return names;
}

std::string header_seen(const Sheet& sheet) {
  constexpr std::size_t most = 12;
  std::vector<std::string> names;
  for (const Column& column : std::span(sheet).first(std::min(sheet.size(), most)))
    names.push_back(fmt::format("\"{}\"", column.name.substr(0, 40)));
  return fmt::format("{}{}", fmt::join(names, ", "), sheet.size() > most ? ", …" : "");
}

// Columns such as "u @ t=0.1" become one, beside a new column t, and the others are repeated.
Sheet stacked_by_time(const Sheet& sheet, const std::string& file) {
  std::vector<double> times;
  std::map<std::string, std::vector<double>> times_of;
  for (const Column& column : sheet) {
    if (const Heading heading(column.name); heading.time) {
      times_of[heading.name].push_back(*heading.time);
      times = times_of[heading.name];
    }
  }
  if (times.empty()) return sheet;
  const std::size_t rows = sheet.front().values.size();
  Sheet stacked{{.name = "t"}};
  for (const double time : times) stacked[0].values.insert(stacked[0].values.end(), rows, time);
  std::map<std::string, std::size_t> place;
  for (const Column& column : sheet) {
    const Heading heading(column.name);
    if (heading.time && times_of[heading.name] != times) {
      throw InputError(file,
                       fmt::format("has {} at other times than the other columns; its header is {}",
                                   heading.name, header_seen(sheet)));
    }
    if (!heading.time || !place.contains(heading.name)) {
      place[heading.name] = stacked.size();
      stacked.push_back({.name = heading.name});
    }
    Column& joined = stacked[place[heading.name]];
    if (!joined.flaw) joined.flaw = column.flaw;
    if (!joined.gap) joined.gap = column.gap;
    for (std::size_t copy = 0; copy < (heading.time ? 1 : times.size()); ++copy)
      joined.values.insert(joined.values.end(), column.values.begin(), column.values.end());
  }
  return stacked;
}

Sheet picked(Sheet sheet, const std::string& file, const WantedColumns& wanted) {
  const std::vector<std::string> all = wanted.all();
  if (std::ranges::all_of(sheet, [](const Column& column) { return column.name.empty(); })) {
    const std::size_t least = wanted.some_values ? wanted.coordinates.size() + 1 : all.size();
    if (sheet.size() < std::min(least, all.size()) || sheet.size() > all.size()) {
      throw InputError(file,
                       fmt::format("has {} columns and no header, but needs the {} columns {}",
                                   sheet.size(), all.size(), listed(all)));
    }
    for (std::size_t i = 0; i < sheet.size(); ++i) sheet[i].name = all[i];
    return sheet;
  }
  const std::string seen = header_seen(sheet);
  if (std::ranges::count(all, "t") > 0 && std::ranges::count(names_of(sheet), "t") == 0)
    sheet = stacked_by_time(sheet, file);
  // A column that has one wanted name exactly is not another's in a different letter case.
  const std::vector<std::string> names = names_of(sheet);
  Sheet result;
  std::vector<bool> taken(sheet.size());
  for (const std::string& name : all) {
    std::vector<std::size_t> found = matches(names, name);
    std::erase_if(found, [&](std::size_t i) {
      return names[i] != name && std::ranges::count(all, names[i]) > 0;
    });
    if (found.empty() && !wanted.needs(name)) continue;
    if (found.size() != 1) {
      throw InputError(
          file,
          fmt::format("has {} named {}: it needs one each for {}, and its header is {}",
                      found.empty() ? "no column" : "several columns", name, listed(all), seen));
    }
    result.push_back(std::move(sheet[found[0]]));
    result.back().name = name;
    taken[found[0]] = true;
  }
  if (wanted.some_values && !wanted.others && result.size() == wanted.coordinates.size()) {
    throw InputError(file, fmt::format("has no column named {}; its header is {}",
                                       listed(wanted.values, "or"), seen));
  }
  for (std::size_t i = 0; i < sheet.size() && wanted.others; ++i) {
    const bool remarks = sheet[i].flaw && std::ranges::none_of(sheet[i].values, [](double value) {
                           return std::isfinite(value);
                         });
    if (!taken[i] && !remarks) result.push_back(std::move(sheet[i]));
  }
  return result;
}

}  // namespace

std::vector<std::string> WantedColumns::all() const {
  std::vector<std::string> names = coordinates;
  names.insert(names.end(), values.begin(), values.end());
  return names;
}

bool WantedColumns::needs(const std::string& name) const {
  if (std::ranges::count(coordinates, name) > 0) return !some_coordinates;
  return !some_values || (values.size() == 1 && !others);
}

Heading::Heading(std::string_view text) {
  const std::size_t at = std::min(text.find('@'), text.size());
  name = trimmed(text.substr(0, std::min(at, text.find_first_of("(["))));
  for (std::string_view rest = text.substr(at); !rest.empty();) {
    rest.remove_prefix(1);
    const std::string_view setting = rest.substr(0, rest.find_first_of(",;"));
    rest.remove_prefix(setting.size());
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos || trimmed(setting.substr(0, equals)) != "t") continue;
    const std::string_view value = trimmed(setting.substr(equals + 1));
    time = parse_number(value.substr(0, value.find_first_of(" [(")));
  }
}

std::vector<std::size_t> matches(std::span<const std::string> names, const std::string& wanted) {
  const bool exactly = std::ranges::count(names, wanted) > 0;
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (exactly ? names[i] == wanted : lowered(names[i]) == lowered(wanted)) found.push_back(i);
  }
  return found;
}

NumberTable parse_table(std::string_view bytes, const std::string& name,
                        const WantedColumns& wanted) {
  Sheet sheet = bytes.starts_with("\x93NUMPY")    ? read_npy_sheet(bytes, name)
                : bytes.starts_with("PK\x03\x04") ? read_npz_sheet(bytes, name, wanted)
                                                  : read_text_sheet(bytes, name, wanted);
  if (sheet.empty() || sheet.front().values.empty())
    throw InputError(name, "has no rows of numbers");
  if (!wanted.all().empty()) sheet = picked(std::move(sheet), name, wanted);
  NumberTable table{.header = names_of(sheet)};
  std::optional<Diagnostic> flaw;
  for (const Column& column : sheet) {
    const bool may_gape = wanted.gaps && std::ranges::count(wanted.coordinates, column.name) == 0;
    for (const auto& each : {column.flaw, may_gape ? std::nullopt : column.gap}) {
      if (each && (!flaw || each->line < flaw->line)) flaw = each;
    }
  }
  if (flaw) throw InputError(std::vector{*flaw});
  for (std::size_t row = 0; row < sheet.front().values.size(); ++row) {
    for (const Column& column : sheet) table.values.push_back(column.values[row]);
  }
  return table;
}

}  // namespace pinnscope
