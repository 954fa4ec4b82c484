#include "core/support/resources.h"

#include <algorithm>

#include "core/support/error.h"
#include "core/support/files.h"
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

Source load_source(std::string_view folder, const std::string& name_or_path) {
  const std::filesystem::path path(name_or_path);
  std::error_code ignored;
  // A folder of results often has the name of the study that made it.
  if (!std::filesystem::exists(path, ignored) || std::filesystem::is_directory(path, ignored)) {
    if (const Resource* resource = find_resource(folder, name_or_path)) {
      return {.name = std::string(resource->name), .text = std::string(resource->text)};
    }
    if (!path.has_parent_path() && !path.has_extension()) {
      throw InputError(name_or_path, "is neither a file nor one of the built-in " +
                                         std::string(folder) +
                                         suggestion(name_or_path, resource_names(folder)));
    }
  }
  return {.name = name_or_path,
          .text = read_file(path, limits::text_file_bytes),
          .directory = path.parent_path().string()};
}

}  // namespace pinnscope
