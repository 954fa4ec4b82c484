// The files under resources/, which the build embeds.
#pragma once

#include <filesystem>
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
  bool is_file = false;   // `name` is its path
};

[[nodiscard]] bool is_resource(std::string_view folder, std::string_view name);

// Whether `name` is a resource's, and there is no experiment, study or lesson at `path`.
[[nodiscard]] bool means_built_in(std::string_view folder, const std::string& name,
                                  const std::filesystem::path& path);

// Both throw InputError. The first never looks at a file.
[[nodiscard]] Source built_in_source(std::string_view folder, const std::string& name);
[[nodiscard]] Source load_source(std::string_view folder, const std::string& name_or_path);

}  // namespace pinnscope
