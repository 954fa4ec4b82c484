// A run saved in the middle, from which it goes on to the very numbers of an unbroken one.
#pragma once

#include <filesystem>
#include <string_view>

#include "core/reports/json.h"

namespace pinnscope {

struct Checkpoint {
  Experiment experiment;
  std::vector<Track> tracks;
  std::vector<Row> rows;  // recorded so far; may be empty
};

[[nodiscard]] std::string encode_checkpoint(const Checkpoint& checkpoint);

// Throws InputError, naming `name`, for bytes that are cut off, damaged or of another kind.
[[nodiscard]] Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name);

[[nodiscard]] bool looks_like_checkpoint(std::string_view bytes);
[[nodiscard]] Checkpoint load_checkpoint(const std::filesystem::path& path);

}  // namespace pinnscope
