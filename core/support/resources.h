// The files under resources/, which the build embeds.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pinnscope {

struct Resource {
  std::string_view folder;  // "experiments", "studies" or "lessons"
  std::string_view name;    // the file's name without ".toml"
  std::string_view text;
};

// Sorted by folder, then name.
[[nodiscard]] std::span<const Resource> resources();
[[nodiscard]] std::vector<std::string> resource_names(std::string_view folder);

// A text with the name that messages give it.
struct Source {
  std::string name;
  std::string text;
  std::string directory;  // where its relative paths start; empty for the working directory
};

[[nodiscard]] bool is_resource(std::string_view folder, std::string_view name);

// The file at this path if there is one, and otherwise the resource of this name. Throws
// InputError.
[[nodiscard]] Source load_source(std::string_view folder, const std::string& name_or_path);

}  // namespace pinnscope
