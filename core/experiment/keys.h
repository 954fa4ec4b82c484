// Each key of an experiment file, described once. The reader, the writer, validation, the hints for
// a misspelt key and the window's forms all work from this list.
#pragma once

#include <functional>
#include <limits>

#include "core/experiment/experiment.h"
#include "core/tables/table.h"

namespace pinnscope {

struct Bounds {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool low_excluded = false, high_excluded = false;

  // Why a value is outside, reading on from its key; empty if it is inside.
  [[nodiscard]] std::string fault(double value) const;
  [[nodiscard]] std::string fault(std::int64_t value) const;
};
inline constexpr Bounds positive{.low = 0, .low_excluded = true}, not_negative{.low = 0};
constexpr Bounds from_to(std::int64_t least, std::int64_t most) {
  return {static_cast<double>(least), static_cast<double>(most)};
}

// A file on its way into an Experiment.
struct FileReading {
  Experiment experiment;
  const Origin& origin;
  std::string directory;
  bool scaled_weights = false;  // the start is from a file that says so

  // A path in the file starts beside it; one on the command line starts in the working directory.
  std::string input_path(const std::string& key, const std::string& text);
  // The path of a file, or the table itself. `wanted` picks and orders the columns.
  DataTable table(const Section& section, const std::string& name, const WantedColumns& wanted);
};

struct ExperimentKey {
  std::string path;  // "training.step_size"
  std::string help;
  std::function<void(FileReading&, const Section&, const std::string& name)> read;
  std::function<std::string(const Experiment&)> literal;
  std::function<std::string(const Experiment&)> fault = {};  // as Bounds::fault
  Bounds range = {};
  std::span<const std::string> choices = {};
  bool always_written = false;
  bool (*condition)(const Experiment&) = nullptr;  // without it, another key takes its place

  [[nodiscard]] std::string table() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool belongs_to(ModelKind kind) const;
  [[nodiscard]] bool applies_to(const Experiment& experiment) const;

  ExperimentKey always() &&;
  ExperimentKey when(bool (*holds)(const Experiment&)) &&;
};

// In the order in which they are read and written. Minimizers have names, not keys.
[[nodiscard]] std::span<const ExperimentKey> experiment_keys();
[[nodiscard]] const ExperimentKey& experiment_key(std::string_view path);

// Reads one key's TOML literal into an experiment that need not be valid, as a form does with the
// path of a table. Throws InputError.
[[nodiscard]] Experiment with_key(Experiment experiment, std::string_view path,
                                  const std::string& literal);

}  // namespace pinnscope
