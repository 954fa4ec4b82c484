// What a student has predicted and solved, and the file that is handed in. docs/lessons.md has it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "core/lab/lessons/unicode.h"

namespace pinnscope {

inline constexpr int answers_format = 1;
inline constexpr std::size_t most_answers_bytes = 16U << 20U;

// It goes by titles and words, not by positions, so it still fits a lesson that was rearranged.
// In Answers, `lesson` and `step` are simplified, since mail programs and editors add spaces.
struct Answer {
  std::string lesson;  // the title
  std::string step;    // LessonStep::key

  std::string prediction;  // the choice's text as the lesson's file has it; empty for none
  bool revealed = false;   // the run has been seen, so the prediction, or the lack of one, stands

  // Of the first run that solved the exercise, or else of the last: overrides of its experiment.
  std::optional<std::vector<std::string>> settings;
  bool solved = false;        // as the window saw it; marking runs the settings again
  bool saw_solution = false;  // before it was solved

  bool operator==(const Answer&) const = default;
};

struct Answers {
  std::string student;
  std::vector<Answer> list;

  // A blank one if there is none.
  [[nodiscard]] Answer to(const std::string& lesson, const std::string& step) const;
  void put(Answer answer);
  // Takes from `other` what is missing here, or has got further there.
  void merge(const Answers& other);

  bool operator==(const Answers&) const = default;
};

// By its first lines, whatever it is called. Never throws.
[[nodiscard]] bool is_answer_file(const std::filesystem::path& path);

// "answers-Ada-L-Batch-noise.json". The lesson may be empty.
[[nodiscard]] std::string answers_file_name(const std::string& student, const std::string& lesson);

[[nodiscard]] std::string encode_answers(const Answers& answers);
// Throws InputError, naming `name`.
[[nodiscard]] Answers decode_answers(std::string_view text, const std::string& name);

}  // namespace pinnscope
