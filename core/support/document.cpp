#include "core/support/document.h"

#include <fmt/format.h>

#define TOML_MAX_NESTED_VALUES 16
// The parser asserts on some malformed input that it goes on to reject properly.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <set>

#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {

struct Document::Data {
  toml::table root;
  Origin origin;
  std::vector<Diagnostic> mistakes;
  std::vector<std::shared_ptr<Section::Data>> sections;
  std::map<const toml::table*, std::shared_ptr<Section::Data>> section_of;

  std::shared_ptr<Section::Data> section(const toml::table* table, const std::string& prefix);
};

struct Section::Data {
  Document::Data* document = nullptr;
  const toml::table* table = nullptr;  // null if the file has none
  std::string prefix;                  // "training."
  std::set<std::string> asked;
  std::set<const toml::node*> used;

  const toml::node* find(std::string_view key);
  void fail(std::string_view key, const std::string& message);
};

namespace {

constexpr std::string_view override_source = "--set";
constexpr std::size_t most_mistakes = 50;

// Where the string that opens at `at` ends.
std::size_t string_end(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const bool long_string = text.substr(at).starts_with(triple);
  for (std::size_t i = at + (long_string ? 3 : 1); i < text.size(); ++i) {
    if (quote == '"' && text[i] == '\\') {
      ++i;
    } else if (long_string && text.substr(i).starts_with(triple)) {
      return std::min(text.find_first_not_of(quote, i), text.size()) - 1;
    } else if (!long_string && (text[i] == quote || text[i] == '\n')) {
      return i;
    }
  }
  return text.size();
}

// The parser recurses once for each part of a dotted key, and is slow on millions of keys, so both
// are counted beforehand.
void check_keys(std::string_view text, const std::string& file) {
  constexpr int most_keys = 500'000;
  int dots = 0, keys = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '=' && ++keys > most_keys) {
      throw InputError(file, fmt::format("has more than the limit of {} keys", most_keys));
    }
    if (text[i] == '"' || text[i] == '\'') {
      i = string_end(text, i);
    } else if (text[i] == '#') {
      i = std::min(text.find('\n', i), text.size()) - 1;
    } else if (text[i] == '=' || text[i] == ',' || text[i] == '\n') {
      dots = 0;
    } else if (text[i] == '.' && ++dots >= limits::key_depth) {
      const auto line = static_cast<int>(std::ranges::count(text.substr(0, i), '\n')) + 1;
      throw InputError(std::vector<Diagnostic>{
          {.file = file,
           .line = line,
           .message = fmt::format("a key has more than {} parts", limits::key_depth)}});
    }
  }
}

// What people most often mean by a line that is not TOML.
std::string syntax_hint(std::string_view text, std::size_t line) {
  for (; line > 1 && text.find('\n') != std::string_view::npos; --line) {
    text.remove_prefix(text.find('\n') + 1);
  }
  text = text.substr(0, text.find_first_of("\n#"));
  if (text.find("“") != std::string_view::npos) return "; use straight quotes (\")";
  if (text.find('\\') != std::string_view::npos) return "; write a path with / or in single quotes";
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return "";
  std::string value(trimmed(text.substr(equals + 1)));
  if (value.empty() || value.find_first_of("\"'[{") != std::string::npos) return "";
  const bool comma = value.find(',') != std::string::npos;
  std::ranges::replace(value, ',', '.');
  if (const auto number = parse_number(value)) {
    return fmt::format("; write {}{}", *number, comma ? ", with a decimal point" : "");
  }
  return "; text and formulas need quotes around them";
}

Place place_of(const toml::node& node) {
  const toml::source_region& source = node.source();
  if (!source.path || *source.path == override_source) return {std::string(override_source), 0};
  return {*source.path, static_cast<int>(source.begin.line)};
}

std::string literal(const toml::node& node) {
  if (const auto* text = node.as_string()) return toml_text(text->get());
  if (const auto* whole = node.as_integer()) return fmt::format("{}", whole->get());
  if (const auto* real = node.as_floating_point()) return toml_number(real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  std::vector<std::string> items;
  if (const auto* list = node.as_array()) {
    for (const toml::node& item : *list) items.push_back(literal(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  if (const auto* table = node.as_table()) {
    for (const auto& [key, item] : *table) items.push_back(toml_text(key) + " = " + literal(item));
    return fmt::format("{{ {} }}", fmt::join(items, ", "));
  }
  return "a date or time";
}

std::string described(const toml::node& node) {
  if (node.is_table()) return "a table";
  std::string text = literal(node);
  if (text.size() <= 60) return text;
  return node.is_array() ? "a list" : "a long text";
}

std::optional<double> as_number(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* text = node.as_string()) return parse_number(text->get());
  return {};
}

std::optional<std::int64_t> as_integer(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return whole->get();
  const auto number = as_number(node);
  if (!number || !(std::abs(*number) < 9e18) || std::trunc(*number) != *number) return {};
  return static_cast<std::int64_t>(*number);
}

std::optional<bool> as_flag(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  const std::string word = lowered(trimmed(node.value_or(std::string())));
  if (word == "true" || word == "false") return word == "true";
  return {};
}

std::optional<std::string> as_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (node.is_number()) return literal(node);
  return {};
}

template <class Value>
using Conversion = std::optional<Value> (*)(const toml::node&);

template <class Value>
std::optional<Value> read_one(Section::Data& section, std::string_view key,
                              Conversion<Value> convert, std::string_view wanted) {
  const toml::node* node = section.find(key);
  if (node == nullptr) return {};
  auto value = convert(*node);
  if (!value) section.fail(key, fmt::format("is {}, but must be {}", described(*node), wanted));
  return value;
}

template <class Value>
std::optional<std::vector<Value>> read_list(Section::Data& section, std::string_view key,
                                            Conversion<Value> convert, std::string_view wanted) {
  const toml::node* node = section.find(key);
  if (node == nullptr) return {};
  std::vector<Value> values;
  const toml::array* list = node->as_array();
  for (std::size_t i = 0; i < (list == nullptr ? 1 : list->size()); ++i) {
    const toml::node& item = list == nullptr ? *node : (*list)[i];
    auto value = convert(item);
    if (!value) {
      section.fail(key, fmt::format("has {}, but must be a list of {}", described(item), wanted));
      return {};
    }
    values.push_back(std::move(*value));
  }
  return values;
}

std::optional<std::size_t> choose(Section::Data& section, std::string_view key,
                                  const std::string& word, std::span<const std::string> names) {
  const auto found = std::ranges::find(names, lowered(trimmed(word)));
  if (found != names.end()) return found - names.begin();
  section.fail(key, fmt::format("has {}, but must be {}{}", toml_text(word), listed(names, "or"),
                                suggestion(word, names)));
  return {};
}

// The spelling that `table` has for `key`, or else `key` itself.
std::string spelling_in(const toml::table& table, std::string_view key) {
  if (table.contains(key)) return std::string(key);
  const std::string wanted = lowered(key);
  for (const auto& [name, node] : table) {
    if (lowered(trimmed(name)) == wanted) return std::string(name.str());
  }
  return std::string(key);
}

void flatten(const toml::table& table, const std::string& prefix, std::vector<std::string>& into) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    if (const auto* inner = node.as_table()) {
      flatten(*inner, name + ".", into);
    } else {
      into.push_back(name + "=" + literal(node));
    }
  }
}

// "a.b[0].c" and "a.b.0.c" both give a, b, 0, c.
std::vector<std::string> key_parts(const std::string& dotted_key) {
  std::vector<std::string> parts;
  boost::split(parts, dotted_key, [](char c) { return c == '.' || c == '[' || c == ']'; });
  for (std::string& part : parts) part = std::string(trimmed(part));
  std::erase(parts, "");
  return parts;
}

// The table that holds the last of `parts`, made where it is missing; null if a value is in the
// way.
toml::table* parent_table(toml::table& root, std::span<const std::string> parts) {
  toml::node* node = &root;
  for (const std::string& part : parts.first(parts.size() - 1)) {
    if (toml::array* list = node->as_array()) {
      const double index = parse_number(part).value_or(-1);
      if (!(index >= 0 && index < static_cast<double>(list->size()))) return nullptr;
      node = list->get(static_cast<std::size_t>(index));
    } else if (toml::table* table = node->as_table()) {
      node = &table->insert(spelling_in(*table, part), toml::table()).first->second;
    }
  }
  return node->as_table();
}

// A table whose `value` is the text as TOML, or else as a string, or as a list of bare words.
toml::table override_value(std::string_view text) {
  try {
    const std::string line = fmt::format("value = {}", text);
    check_keys(line, std::string(override_source));
    toml::table table = toml::parse(line, override_source);
    if (table.size() == 1) return table;
  } catch (const toml::parse_error&) {  // NOLINT(bugprone-empty-catch): it is a bare string
  }
  if (!text.starts_with('[') || !text.ends_with(']')) return toml::table{{"value", text}};
  // A shell has eaten the quotes of ["gd","sgd"].
  std::vector<std::string> words;
  boost::split(words, text.substr(1, text.size() - 2), [](char c) { return c == ','; });
  toml::array list;
  for (const std::string& word : words) list.push_back(trimmed(word));
  return toml::table{{"value", list}};
}

}  // namespace

Diagnostic Origin::diagnose(const std::string& key, std::string message, int column) const {
  Diagnostic diagnostic{.file = file, .key = key, .message = std::move(message), .column = column};
  // A key that the file leaves out takes the line of the nearest table above it.
  for (std::string path = key; !path.empty();) {
    if (const auto found = places.find(path); found != places.end()) {
      if (path == key || found->second.line > 0) {
        diagnostic.file = found->second.file;
        diagnostic.line = found->second.line;
      }
      break;
    }
    const std::size_t cut = path.find_last_of(".[");
    path.resize(cut == std::string::npos ? 0 : cut);
  }
  return diagnostic;
}

const toml::node* Section::Data::find(std::string_view key) {
  asked.emplace(key);
  const toml::node* node = table == nullptr ? nullptr : table->get(spelling_in(*table, key));
  if (node != nullptr) {
    used.insert(node);
    document->origin.places[prefix + std::string(key)] = place_of(*node);
  }
  return node;
}

void Section::Data::fail(std::string_view key, const std::string& message) {
  if (document->mistakes.size() >= most_mistakes) return;
  document->mistakes.push_back(document->origin.diagnose(prefix + std::string(key), message));
}

std::shared_ptr<Section::Data> Document::Data::section(const toml::table* table,
                                                       const std::string& prefix) {
  if (table == nullptr) return std::make_shared<Section::Data>(Section::Data{this, table, prefix});
  if (table->size() > limits::keys_per_table) {
    const Place place = place_of(*table);
    throw InputError(std::vector<Diagnostic>{
        {.file = place.file,
         .line = place.line,
         .message = fmt::format("a table has more than {} keys", limits::keys_per_table)}});
  }
  std::shared_ptr<Section::Data>& known = section_of[table];
  if (!known) {
    known = std::make_shared<Section::Data>(Section::Data{this, table, prefix});
    sections.push_back(known);
  }
  return known;
}

ValueKind Section::kind(std::string_view key) const {
  const toml::node* node = data_->find(key);
  if (node == nullptr) return ValueKind::missing;
  if (node->is_number()) return ValueKind::number;
  if (node->is_string()) return ValueKind::text;
  if (node->is_boolean()) return ValueKind::flag;
  if (node->is_array()) return ValueKind::list;
  return node->is_table() ? ValueKind::table : ValueKind::other;
}

std::vector<std::string> Section::keys() const {
  if (data_->table == nullptr) return {};
  // The parser sorts keys; this restores the file's order, with overrides last.
  std::vector<std::tuple<bool, toml::source_position, std::string>> found;
  for (const auto& [key, node] : *data_->table) {
    found.emplace_back(place_of(node).line == 0, node.source().begin, key.str());
  }
  std::sort(found.begin(), found.end());
  std::vector<std::string> names;
  names.reserve(found.size());
  for (auto& entry : found) names.push_back(std::move(std::get<std::string>(entry)));
  return names;
}

std::optional<double> Section::number(std::string_view key) const {
  return read_one(*data_, key, as_number, "a number, such as 0.05");
}

std::optional<std::int64_t> Section::integer(std::string_view key) const {
  return read_one(*data_, key, as_integer, "a whole number");
}

std::optional<bool> Section::flag(std::string_view key) const {
  return read_one(*data_, key, as_flag, "true or false");
}

std::optional<std::string> Section::text(std::string_view key) const {
  return read_one(*data_, key, as_text, "text in quotes");
}

std::optional<std::string> Section::formula(std::string_view key) const {
  return read_one(*data_, key, as_text, "a number, or a formula in quotes");
}

std::optional<std::vector<double>> Section::numbers(std::string_view key) const {
  return read_list(*data_, key, as_number, "numbers");
}

std::optional<std::vector<std::int64_t>> Section::integers(std::string_view key) const {
  return read_list(*data_, key, as_integer, "whole numbers");
}

std::optional<std::vector<std::string>> Section::texts(std::string_view key) const {
  return read_list(*data_, key, as_text, "texts in quotes");
}

std::optional<std::vector<std::string>> Section::formulas(std::string_view key) const {
  return read_list(*data_, key, as_text, "numbers or formulas");
}

std::optional<std::size_t> Section::choice(std::string_view key,
                                           std::span<const std::string> names) const {
  const auto word = read_one(*data_, key, as_text, listed(names, "or"));
  return word ? choose(*data_, key, *word, names) : std::nullopt;
}

std::optional<std::vector<std::size_t>> Section::choices(std::string_view key,
                                                         std::span<const std::string> names) const {
  const auto words = texts(key);
  if (!words) return {};
  std::vector<std::size_t> positions;
  for (const std::string& word : *words) {
    const auto position = choose(*data_, key, word, names);
    if (!position) return {};
    positions.push_back(*position);
  }
  return positions;
}

Section Section::table(std::string_view key) const {
  const toml::node* node = data_->find(key);
  if (node != nullptr && !node->is_table()) {
    fail(key, fmt::format("is {}, but must be a table", described(*node)));
  }
  return Section(data_->document->section(node == nullptr ? nullptr : node->as_table(),
                                          fmt::format("{}{}.", data_->prefix, key)));
}

std::vector<Section> Section::tables(std::string_view key) const {
  const toml::node* node = data_->find(key);
  if (node == nullptr) return {};
  std::vector<Section> sections;
  const toml::array* list = node->as_array();
  for (std::size_t i = 0; i < (list == nullptr ? 1 : list->size()); ++i) {
    const toml::node& item = list == nullptr ? *node : (*list)[i];
    if (!item.is_table()) {
      fail(key, fmt::format("has {}, but must be a list of tables", described(item)));
      return {};
    }
    const std::string name = fmt::format("{}{}[{}]", data_->prefix, key, i);
    data_->document->origin.places[name] = place_of(item);
    sections.push_back(Section(data_->document->section(item.as_table(), name + ".")));
  }
  return sections;
}

std::vector<std::string> Section::as_overrides(std::string_view key) const {
  const toml::node* node = data_->find(key);
  std::vector<std::string> overrides;
  if (node == nullptr) return overrides;
  if (const auto* inner = node->as_table()) {
    flatten(*inner, "", overrides);
  } else {
    fail(key, fmt::format("is {}, but must be a table", described(*node)));
  }
  return overrides;
}

void Section::fail(std::string_view key, const std::string& message) const {
  data_->find(key);
  data_->fail(key, message);
}

Document::Document(const Source& source) : data_(std::make_unique<Data>()) {
  data_->origin.file = source.name;
  if (source.text.starts_with("\xFF\xFE") || source.text.starts_with("\xFE\xFF")) {
    throw InputError(source.name, "is in UTF-16; save it as UTF-8");
  }
  check_keys(source.text, source.name);
  try {
    data_->root = toml::parse(source.text, source.name.empty() ? "text" : source.name);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw InputError(std::vector<Diagnostic>{
        {.file = source.name,
         .line = static_cast<int>(line),
         .message = fmt::format("this is not valid TOML: {}{}", error.description(),
                                syntax_hint(source.text, line))}});
  }
}

Document::~Document() = default;

std::string Document::set(const std::string& assignment) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(std::string(override_source),
                      fmt::format("{} {}", toml_text(assignment.substr(0, 100)), cause));
  };
  const std::size_t equals = assignment.find('=');
  const std::vector<std::string> parts = key_parts(assignment.substr(0, equals));
  if (equals == std::string::npos || parts.empty()) {
    throw refuse("must have the form key=value, such as training.step_size=0.05");
  }
  if (parts.size() > limits::key_depth) throw refuse("has too many parts in its key");
  toml::table* table = parent_table(data_->root, parts);
  if (table == nullptr) throw refuse("sets a key inside something that is not a table");
  toml::table value = override_value(trimmed(std::string_view(assignment).substr(equals + 1)));
  // Under `define`, k and K are different names.
  const bool own_name = parts.size() > 1 && lowered(parts[parts.size() - 2]) == "define";
  table->insert_or_assign(own_name ? parts.back() : spelling_in(*table, parts.back()),
                          std::move(*value.get("value")));
  return lowered(fmt::format("{}", fmt::join(parts, ".")));
}

void Document::erase(const std::string& dotted_key) {
  const std::vector<std::string> parts = key_parts(dotted_key);
  if (toml::table* table = parent_table(data_->root, parts)) {
    table->erase(spelling_in(*table, parts.back()));
  }
}

Section Document::root() { return Section(data_->section(&data_->root, "")); }

void Document::check_format(int newest) {
  const std::int64_t format = root().integer("format").value_or(1);
  if (format >= 1 && format <= newest) return;
  throw InputError(std::vector{origin().diagnose(
      "format", fmt::format("is {}, but this version of pinnscope reads formats from 1 up to {}",
                            format, newest))});
}

const Origin& Document::origin() const { return data_->origin; }

std::vector<Diagnostic> Document::mistakes() const {
  std::vector<Diagnostic> all = data_->mistakes;
  for (const auto& section : data_->sections) {
    const std::vector<std::string> known(section->asked.begin(), section->asked.end());
    for (const auto& [key, node] : *section->table) {
      if (section->used.contains(&node) || all.size() >= most_mistakes) continue;
      std::string hint = suggestion(key.str(), known);
      if (hint.empty()) hint = "; the keys here are " + listed(known);
      const bool twice = section->asked.contains(lowered(trimmed(key.str())));
      const Place place = place_of(node);
      all.push_back({.file = place.file,
                     .line = place.line,
                     .key = section->prefix + std::string(key.str()),
                     .message = twice ? "is given twice, in different letter case"
                                      : "is not a known key" + hint});
    }
  }
  std::ranges::stable_sort(all, {}, &Diagnostic::line);
  return all;
}

void Document::finish() const {
  if (auto all = mistakes(); !all.empty()) throw InputError(std::move(all));
}

std::string toml_text(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') result += '\\';
    result += code < 0x20 || code == 0x7F ? fmt::format("\\u{:04X}", code) : std::string(1, letter);
  }
  return result + '"';
}

std::string toml_number(double value) {
  // "-0" would read back as the integer 0.
  return value == 0 && std::signbit(value) ? "-0.0" : fmt::format("{}", value);
}

}  // namespace pinnscope
