// Everything in the lab, to and from files.
#pragma once

#include "core/lab/scene.h"
#include "core/run/checkpoint.h"

namespace pinnscope {

inline constexpr int session_format = 3;
inline constexpr const char* session_ending = ".pinnscope";

// In steps per second.
inline constexpr int usual_speed = 30;
inline constexpr int unlimited_speed = 0;

inline constexpr std::array speeds{3, 10, usual_speed, 90, 300, 900, 3000, 30000, unlimited_speed};

// A run from a minimizer is about each step. Any other should last some seconds, to be watched.
inline int watching_speed(const Experiment& experiment) {
  if (!experiment.minimizers.empty()) return usual_speed;
  return *std::lower_bound(speeds.begin() + 2, speeds.end() - 1, experiment.training.steps / 10);
}

struct Controls {
  int speed = usual_speed;
  bool step_size_locked = true;  // another minimizer keeps η, and not its ratio to the limit
  bool auto_kick = true;         // dragging past a limit kicks a converged run
  std::optional<double> target_loss;
  bool operator==(const Controls&) const = default;
};

// What is left unset stays as the lab has it.
struct Session {
  Experiment experiment;
  std::string source;  // the built-in name or the experiment file that it came from, if any
  std::optional<LabView> view;
  std::optional<Controls> controls;
  std::optional<int> speed;
  std::optional<std::vector<Pin>> pins;
  std::string filling_panel;
  std::string answers;  // to lessons, as an answer file has them; may be empty

  // A run to go on from.
  std::vector<Track> tracks;
  std::vector<Vector> previous;  // as in Moment
  History history;
  std::vector<Row> rows;             // a checkpoint has these in place of a history
  std::vector<std::string> columns;  // the names of theirs
};

[[nodiscard]] std::string encode_session(const Session& session);

inline constexpr int recipe_format = 2;
// Far below the 64 MB of text that Pillow accepts in one picture.
inline constexpr std::size_t most_recipe_bytes = 5'000'000;
// A session as a picture carries it. Throws InputError for one over most_recipe_bytes.
[[nodiscard]] std::string recipe_text(std::string_view recipe);

[[nodiscard]] bool looks_like_session(std::string_view text);

// Throws InputError, naming `name`.
[[nodiscard]] Session decode_session(std::string_view text, const std::string& name);

}  // namespace pinnscope
