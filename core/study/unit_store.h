// The finished units of one shard, as a file. docs/studies.md describes the format.
#pragma once

#include <map>

#include "core/study/definition.h"

namespace pinnscope {

struct Manifest {
  std::string title;
  std::vector<Recipe> recipes;
  Shard shard;
};

struct StoredShard {
  std::string file;
  Manifest manifest;
  std::map<std::size_t, Unit> units;
  std::size_t damaged_lines = 0;  // left out, so their units are computed again
};

// Throws InputError if that is impossible.
void make_directory(const std::filesystem::path& directory);

// Replaces the shard's file in one step, with every unit that is done.
void store_units(const std::filesystem::path& directory, const Manifest& manifest,
                 std::span<const Unit> units);

// The files of all shards in the directory, sorted. Throws InputError if it cannot be read.
[[nodiscard]] std::vector<std::filesystem::path> shard_files(
    const std::filesystem::path& directory);

// Keeps every unit that is whole. Throws InputError for a file of another kind, or one that no
// longer says which study it belongs to.
[[nodiscard]] StoredShard load_units(const std::filesystem::path& file);

// One of each shard of one study. Throws InputError, naming each that is missing, repeated or from
// another study.
[[nodiscard]] std::vector<StoredShard> load_shards(
    std::span<const std::filesystem::path> directories);

// What tells the first study from the second, such as "training.steps=300"; empty if nothing does.
[[nodiscard]] std::string difference_between(const Manifest& found, const Manifest& expected);

}  // namespace pinnscope
