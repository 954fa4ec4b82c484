// A lesson as plain data, and its reader. docs/lessons.md describes the file.
#pragma once

#include <span>

#include "ui/session/session_file.h"

namespace pinnscope {

inline constexpr int lesson_format = 1;

// Something said about a run, and the condition under which it is true.
struct Statement {
  std::string text;
  std::string when;
};

struct LessonStep {
  static constexpr std::size_t most_choices = 6;

  std::string title;
  std::string text;
  Session session;                 // what the lab is set to
  std::vector<std::string> plots;  // the ids of those shown; empty for the lab's usual ones

  std::string question;
  std::vector<Statement> choices;  // the first that is true is what happened
  std::size_t expected = 0;        // by the lesson's author
  std::vector<Statement> findings;
  std::string explanation;

  // Only an exercise has these.
  std::string goal;
  std::optional<Experiment> solution;

  [[nodiscard]] bool is_exercise() const { return !goal.empty(); }
};

struct Lesson {
  std::string name;  // of the built-in lesson, or the file's path
  std::string title;
  std::string summary;
  std::vector<LessonStep> steps;  // at least one
};

// The overrides reach every step's experiment. Throws InputError with all mistakes.
[[nodiscard]] Lesson parse_lesson(const Source& source,
                                  std::span<const std::string> overrides = {});

// In the order in which they are taught.
[[nodiscard]] std::vector<Lesson> built_in_lessons();

}  // namespace pinnscope
