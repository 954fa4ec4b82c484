// A study: many runs of one experiment, described by a TOML file. docs/studies.md has the keys.
// It is a fixed list of work units, each of which gives the same numbers wherever and whenever it
// is computed. So threads, shards and interruptions cannot change its tables.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/files/resources.h"
#include "core/study/result.h"

namespace pinnscope {

inline constexpr int study_format = 1;

// Something that a user may want to change. `key` + "=" + a new value is an override.
struct StudySetting {
  std::string key;                   // "study.rows", "training.batch"
  std::string label;                 // "Batch size"
  std::string help;                  // one sentence
  std::string value;                 // as it would be typed: 50, [8, 32], low
  std::vector<std::string> choices;  // if it is one of a few words, or a list of them
  bool open_choice = false;          // a path will also do, as for study.experiment
};

struct Shard {
  int index = 1;  // from 1
  int count = 1;
  bool operator==(const Shard&) const = default;
};

// "K/N". Throws InputError.
[[nodiscard]] Shard parse_shard(const std::string& text);

struct StudyProgress {
  double share = 0;         // of the work, from 0 to 1
  double seconds_left = 0;  // NaN until it can be told
};

// The callbacks may be empty. They are called one at a time, but from any of the pool's threads.
struct StudyOptions {
  std::function<void(const StudyProgress&)> progress;  // about ten times a second
  std::function<void(StudyResult)> partial;            // at the start, then a few times a second
  Shard shard;
  // If set, finished units are kept here and taken up again, and a complete result is written here.
  std::filesystem::path directory;
  std::filesystem::path stored;  // if set, its units are taken up, and it is left as it is
};

// Cheap to copy, and safe to share between threads.
class Study {
 public:
  // Reads and validates, but computes nothing. Each override is "dotted.key=value": study.* goes to
  // the study and any other key to its experiment. Throws InputError.
  explicit Study(const Source& source, std::span<const std::string> overrides = {});

  // The same, of this experiment in place of the one that the study names.
  Study(const Source& source, const Experiment& experiment,
        std::span<const std::string> overrides = {});

  [[nodiscard]] const std::string& name() const;  // the built-in name, or the path
  [[nodiscard]] const std::string& title() const;
  [[nodiscard]] const std::string& description() const;  // a few sentences for a newcomer
  [[nodiscard]] const std::vector<StudySetting>& settings() const;
  [[nodiscard]] std::size_t figure_count() const;
  [[nodiscard]] std::vector<std::string> input_files() const;

  // A file that needs no other, and that gives the same results.
  [[nodiscard]] std::string to_toml() const;

  // Belongs on a worker thread. A stop request through CancelScope ends it early: it then returns
  // what it has, with `complete` false, or throws Cancelled if it was still preparing.
  // Throws InputError if the experiment does not suit it, or the directory holds another study.
  [[nodiscard]] StudyResult run(const StudyOptions& options = {}) const;

  struct Data;

 private:
  friend std::optional<Source> stored_study(const std::filesystem::path& directory);
  explicit Study(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

// A path or a built-in name.
[[nodiscard]] Study load_study(const std::string& name_or_path,
                               std::span<const std::string> overrides = {});

// Of the study whose units a directory holds, if it holds any. Throws InputError for damaged ones.
[[nodiscard]] std::optional<Source> stored_study(const std::filesystem::path& directory);

// The built-in names in the order for a menu: stability, then `paper`, then theory.
[[nodiscard]] std::vector<std::string> study_names();

// Joins the directories of all shards of one study, and writes the result to `directory`. Throws
// InputError, naming each shard that is missing, repeated, unfinished or from another study.
[[nodiscard]] StudyResult merge_shards(std::span<const std::filesystem::path> shards,
                                       const std::filesystem::path& directory);

}  // namespace pinnscope
