// Reads a key that names a table: a path, a path with what is to be said of it, or the table
// itself.
#include <algorithm>

#include "core/experiment/key_kinds.h"
#include "core/files/files.h"

namespace pinnscope {
namespace {

void read_columns(const Section& entry, TableLayout& layout) {
  if (entry.kind("columns") != ValueKind::table) {
    for (const std::string& name : entry.texts("columns").value_or(Formulas())) {
      const TableLayout::Column column{.position = ++layout.width};
      if (!trimmed(name).empty() && !layout.columns.emplace(trimmed(name), column).second)
        entry.fail("columns", fmt::format("has {} twice", name));
    }
    return;
  }
  const Section columns = entry.table("columns");
  for (const std::string& name : columns.keys()) {
    TableLayout::Column& column = layout.columns[std::string(trimmed(name))];
    if (columns.kind(name) != ValueKind::number) {
      column.heading = trimmed(columns.text(name).value_or(""));
    } else if (const std::int64_t position = columns.integer(name).value_or(1); position >= 1) {
      column.position = static_cast<std::size_t>(position);
    } else {
      columns.fail(name, fmt::format("is {}, but columns count from 1", position));
    }
  }
}

char read_mark(const Section& entry, const char* key, std::string_view marks) {
  const auto text = entry.text(key);
  if (!text) return 0;
  if (text->size() == 1 && marks.find((*text)[0]) != std::string_view::npos) return (*text)[0];
  Formulas names;
  for (const char mark : marks) names.push_back(mark == '\t' ? R"("\t")" : toml_text({&mark, 1}));
  entry.fail(key, fmt::format("is {}, but must be {}", toml_text(*text), listed(names, "or")));
  return 0;
}

TableLayout layout_in(const Section& entry) {
  TableLayout layout{.separator = read_mark(entry, "separator", ",;\t| "),
                     .decimal = read_mark(entry, "decimal", ".,")};
  read_columns(entry, layout);
  read_value(entry, "order", layout.order);
  if (const auto lines = entry.integers("lines")) {
    if (lines->empty() || lines->size() > 2 || lines->front() < 1 ||
        lines->front() > lines->back() || lines->back() > 1'000'000'000) {
      entry.fail("lines", "must be the first line of the rows, from 1, or the first and the last");
    } else {
      layout.first_line = static_cast<int>(lines->front());
      layout.last_line = lines->size() == 2 ? static_cast<int>(lines->back()) : 0;
    }
  }
  return layout;
}

}  // namespace

DataTable FileReading::table(const Section& section, const std::string& name,
                             const WantedColumns& wanted) {
  const bool described = section.kind(name) == ValueKind::table;
  const Section entry = described ? section.table(name) : section;
  if (described && !entry.has("path")) {
    return {entry.texts("columns").value_or(std::vector<std::string>()),
            entry.numbers("values").value_or(std::vector<double>())};
  }
  const std::string key = described ? "path" : name;
  const auto text = entry.text(key);
  if (!text) return {};
  const TableLayout layout = described ? layout_in(entry) : TableLayout();
  try {
    const std::string path = input_path(entry.path(key), *text);
    NumberTable table = parse_table(read_file(path, limits::text_file_bytes), path, wanted, layout);
    for (std::string& note : table.notes) note = fmt::format("{} {}.", trimmed(*text), note);
    return {std::move(table.header), std::move(table.values), true, std::move(table.notes)};
  } catch (const InputError& error) {
    section.fail(name, fmt::format("cannot be used: {}", error.what()));
    return {};
  }
}

}  // namespace pinnscope
