// A run saved in the middle, from which it goes on to the very numbers of an unbroken one.
#pragma once

#include <filesystem>
#include <string_view>

#include "core/training/simulation.h"

namespace pinnscope {

struct Row {
  std::int64_t step = 0;
  double time = 0;
  Method method = Method::gd;
  int member = 0;
  Measurement measurement;
  std::vector<double> columns;  // what was measured on request
};

struct Checkpoint {
  Experiment experiment;
  std::vector<Track> tracks;
  std::vector<Row> rows;             // recorded so far; may be empty
  std::vector<std::string> columns;  // the names of theirs
};

[[nodiscard]] std::string encode_checkpoint(const Checkpoint& checkpoint);

// Throws InputError, naming `name`, for bytes that are cut off, damaged or of another kind.
[[nodiscard]] Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name);

[[nodiscard]] bool looks_like_checkpoint(std::string_view bytes);
[[nodiscard]] Checkpoint load_checkpoint(const std::filesystem::path& path);

}  // namespace pinnscope
