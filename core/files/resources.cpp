#include "core/files/resources.h"

#include <algorithm>
#include <regex>
#include <sstream>

#include "core/files/files.h"
#include "core/support/error.h"
#include "core/support/hints.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

const Resource* find_resource(std::string_view folder, std::string_view name) {
  const std::string wanted = lowered(trimmed(name));
  const auto all = resources();
  const auto found = std::ranges::find_if(
      all, [&](const Resource& each) { return each.folder == folder && each.name == wanted; });
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

std::vector<std::string> resource_names(std::string_view folder) {
  std::vector<std::string> names;
  for (const Resource& resource : resources()) {
    if (resource.folder == folder) names.emplace_back(resource.name);
  }
  return names;
}

bool is_resource(std::string_view folder, std::string_view name) {
  return find_resource(folder, name) != nullptr;
}

Source built_in_source(std::string_view folder, const std::string& name) {
  const Resource* resource = find_resource(folder, name);
  if (resource == nullptr) {
    throw InputError(name, "is neither a file nor one of the built-in " + std::string(folder) +
                               suggestion(name, resource_names(folder)));
  }
  return {.name = std::string(resource->name), .text = std::string(resource->text)};
}

bool means_built_in(std::string_view folder, const std::string& name,
                    const std::filesystem::path& path) {
  if (!is_resource(folder, name)) return false;
  // Notes, results and folders are often named after the experiment that they are about.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return true;
  try {
    const std::string text = read_file(path, limits::text_file_bytes);
    static const std::regex table(R"(^\s*\[*\s*(problem|model|study|lesson|step)\s*[\].=])",
                                  std::regex::icase);
    std::istringstream lines(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    for (std::string line; std::getline(lines, line);) {
      if (std::regex_search(line.substr(0, 80), table)) return false;
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is no file of ours
  }
  return true;
}

Source load_source(std::string_view folder, const std::string& name_or_path) {
  const std::filesystem::path path(name_or_path);
  std::error_code ignored;
  const bool missing =
      !std::filesystem::exists(path, ignored) || std::filesystem::is_directory(path, ignored);
  if (means_built_in(folder, name_or_path, path) ||
      (missing && !path.has_parent_path() && !path.has_extension())) {
    return built_in_source(folder, name_or_path);
  }
  return {.name = name_or_path,
          .text = read_file(path, limits::text_file_bytes),
          .directory = path.parent_path().string(),
          .is_file = true};
}

}  // namespace pinnscope
