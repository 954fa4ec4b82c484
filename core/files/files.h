// Reading and writing whole files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace pinnscope {

// From UTF-8, on any system.
inline std::filesystem::path path_of(const std::string& name) {
  return std::u8string(name.begin(), name.end());
}

// Throws InputError, naming the path, if it cannot be read or is larger than `most_bytes`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::uintmax_t most_bytes);

// Replaces the file in one step, so that a full disk or a kill leaves the old one whole. Throws
// InputError for a path that cannot be written, and std::runtime_error when the writing fails.
void write_file(const std::filesystem::path& path, std::string_view content);

// Throws what write_file would for a bad path, so that long work is refused before it starts.
void check_writable(const std::filesystem::path& path);

}  // namespace pinnscope
