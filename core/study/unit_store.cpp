#include "core/study/unit_store.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, name, title, kind, assignments, experiment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, title, recipes, shard)

namespace {

// Raise it whenever a kind of study changes what its units hold, other than by adding to their end.
constexpr int units_format = 2;
constexpr std::string_view signature = "pinnscope-units";

std::string checksum(std::string_view text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", crc.checksum());
}

// Takes what comes before the next separator off the front of `text`.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), piece.size() + 1));
  return piece;
}

double read_number(std::string_view word) { return parse_number(word).value_or(not_a_number); }

std::string shortened(std::string text) {
  constexpr std::size_t longest = 200;
  return text.size() > longest ? text.substr(0, text.find('=')) + "=…" : std::move(text);
}

std::string difference_between(const Recipe& found, const Recipe& expected) {
  if (found.kind != expected.kind) return fmt::format("study.kind={}", found.kind);
  for (const std::string& assignment : found.assignments) {
    if (std::ranges::count(expected.assignments, assignment) == 0) return assignment;
  }
  for (const std::string& assignment : expected.assignments) {
    if (std::ranges::count(found.assignments, assignment) == 0) return "no " + assignment;
  }
  if (found.experiment == expected.experiment) return "";
  const Experiment first = parse_experiment({.name = "a shard", .text = found.experiment});
  const Experiment second = parse_experiment({.name = "a shard", .text = expected.experiment});
  if (first == second) return "";
  if (first.title != second.title) return fmt::format("the experiment \"{}\"", first.title);
  const auto overrides = overrides_between(second, first);
  return overrides.empty() ? "another experiment" : shortened(overrides.front());
}

// A directory that shards were merged into also has the whole study, which is no shard of theirs.
std::vector<StoredShard> shards_in(const std::filesystem::path& directory) {
  std::vector<StoredShard> shards;
  for (const auto& file : shard_files(directory)) shards.push_back(load_units(file));
  if (shards.empty()) {
    throw InputError(directory.string(), "holds no shard; it should be a study's --out directory");
  }
  if (shards.size() > 1) {
    std::erase_if(shards, [](const StoredShard& one) { return one.manifest.shard.count == 1; });
  }
  return shards;
}

}  // namespace

void make_directory(const std::filesystem::path& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  // Another shard may have made it at the same moment.
  if (std::error_code ignored; error && !std::filesystem::is_directory(directory, ignored)) {
    throw InputError(directory.string(), "cannot be made a directory: " + error.message());
  }
}

void store_units(const std::filesystem::path& directory, const Manifest& manifest,
                 std::span<const Unit> units) {
  std::string text = fmt::format("{} {}\n", signature, units_format);
  const auto add = [&](const std::string& line) {
    text += fmt::format("{} {}\n", checksum(line), line);
  };
  add(nlohmann::json(manifest).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  for (std::size_t index = 0; index < units.size(); ++index) {
    if (!units[index].empty()) add(fmt::format("{} {}", index, fmt::join(units[index], " ")));
  }
  write_file(
      directory / fmt::format("units-{}-of-{}.txt", manifest.shard.index, manifest.shard.count),
      text);
}

std::vector<std::filesystem::path> shard_files(const std::filesystem::path& directory) {
  std::error_code error;
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("units-") && name.ends_with(".txt")) files.push_back(entry.path());
  }
  if (error) throw InputError(directory.string(), "cannot be read: " + error.message());
  std::ranges::sort(files);
  return files;
}

StoredShard load_units(const std::filesystem::path& file) {
  StoredShard stored{.file = file.string()};
  std::string content = read_file(file, limits::binary_file_bytes);
  std::erase(content, '\r');  // in case it travelled as text
  std::string_view text = content, heading = take(text, '\n');
  if (take(heading, ' ') != signature) throw InputError(stored.file, "holds no units of a study");
  const std::string_view format = take(heading, ' ');
  if (format != "1" && format != "2") {
    throw InputError(stored.file,
                     fmt::format("has format {}, but this version reads formats from 1 up to {}",
                                 format.substr(0, 10), units_format));
  }
  const auto damaged = [&] {
    return InputError(stored.file, "is cut off or damaged; delete it to compute its units again");
  };
  // Format 1 has one checksum for all, so only a file that plainly breaks off can be trusted in
  // part.
  if (format == "1" && heading != checksum(text)) {
    if (text.ends_with('\n')) throw damaged();
    text = text.substr(0, text.rfind('\n') + 1);
    stored.damaged_lines = 1;
  }
  const auto take_line = [&] {
    std::string_view line = take(text, '\n');
    if (format == "1") return line;
    const std::string_view sum = take(line, ' ');
    return sum == checksum(line) ? line : std::string_view();
  };
  try {
    stored.manifest = nlohmann::json::parse(take_line()).get<Manifest>();
  } catch (const nlohmann::json::exception&) {
    throw damaged();
  }
  const Shard shard = stored.manifest.shard;
  if (shard.index < 1 || shard.index > shard.count || stored.manifest.recipes.empty()) {
    throw damaged();
  }
  while (!text.empty()) {
    std::string_view line = take_line();
    if (line.empty()) {
      ++stored.damaged_lines;
      continue;
    }
    const double index = read_number(take(line, ' '));
    if (!(index >= 0 && index < 1e9)) throw damaged();
    Unit& unit = stored.units[static_cast<std::size_t>(index)];
    while (!line.empty()) unit.push_back(read_number(take(line, ' ')));
  }
  return stored;
}

std::vector<StoredShard> load_shards(std::span<const std::filesystem::path> directories) {
  std::vector<StoredShard> shards;
  for (const auto& directory : directories) {
    std::ranges::move(shards_in(directory), std::back_inserter(shards));
  }
  if (shards.empty()) throw InputError("there are no shards to merge");

  const StoredShard& first = shards.front();
  const int count = first.manifest.shard.count;
  std::vector<Diagnostic> mistakes;
  std::map<int, std::string> seen;
  for (const StoredShard& one : shards) {
    const Shard shard = one.manifest.shard;
    const auto refuse = [&](const std::string& reason) {
      mistakes.push_back(
          {.file = one.file,
           .message = fmt::format("shard {}/{} {}", shard.index, shard.count, reason)});
    };
    if (shard.count != count) {
      refuse(fmt::format("does not go with {}, which is one of {}", first.file, count));
    } else if (!seen.emplace(shard.index, one.file).second) {
      refuse("is repeated; it is also in " + seen[shard.index]);
    } else if (const auto other = difference_between(one.manifest, first.manifest);
               !other.empty()) {
      refuse(fmt::format("has {}, unlike {}", other, first.file));
    }
  }
  constexpr std::size_t most_named = 50;
  std::vector<std::string> missing;
  for (int index = 1; index <= count && missing.size() <= most_named; ++index) {
    if (seen.contains(index)) continue;
    missing.push_back(missing.size() < most_named ? fmt::format("{}/{}", index, count) : "more");
  }
  if (!missing.empty()) {
    mistakes.push_back({.message = missing.size() == 1
                                       ? "shard " + missing.front() + " is missing"
                                       : "shards " + listed(missing) + " are missing"});
  }
  if (!mistakes.empty()) throw InputError(std::move(mistakes));
  return shards;
}

std::string difference_between(const Manifest& found, const Manifest& expected) {
  if (found.recipes.size() != expected.recipes.size()) {
    return fmt::format("the {} parts of \"{}\"", found.recipes.size(), found.title);
  }
  for (std::size_t i = 0; i < found.recipes.size(); ++i) {
    std::string difference = difference_between(found.recipes[i], expected.recipes[i]);
    if (!difference.empty()) return difference;
  }
  return "";
}

}  // namespace pinnscope
