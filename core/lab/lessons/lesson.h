// A lesson as plain data, and its reader. docs/lessons.md describes the file.
#pragma once

#include <map>
#include <span>

#include "core/lab/session_file.h"

namespace pinnscope {

inline constexpr int lesson_format = 3;

// Something said about a run, and the condition under which it is true.
struct Statement {
  std::string text;
  std::string when;
};

struct Choice {
  std::string text;
  std::string when;
  std::string hint;  // for a student who chose this, when something else happened
};

struct Picture {
  std::string format;  // "png", "jpeg" or "svg"
  std::string bytes;
};

struct LessonStep {
  static constexpr std::size_t most_choices = 6;

  std::string title;
  std::string key;  // the title, with a number if an earlier step has the same
  std::string text;
  Session session;                 // what the lab is set to
  std::vector<std::string> plots;  // the ids of those shown; empty for the lab's usual ones

  std::vector<std::string> controls;  // of control_names(), to stand beside the step size
  bool hides_colours = false;         // of the slider, until the prediction is made

  std::string question;
  std::vector<Choice> choices;  // the first that is true is what happened
  std::size_t expected = 0;     // by the lesson's author
  std::vector<Statement> findings;
  std::string explanation;

  // Only an exercise has these.
  std::string goal;
  std::optional<Experiment> solution;
  std::vector<Statement> hints;  // `when` may be empty

  [[nodiscard]] bool is_exercise() const { return !goal.empty(); }
  // The position of the choice with this text, however it is spaced.
  [[nodiscard]] std::optional<std::size_t> choice_of(std::string_view prediction) const;
};

struct Lesson {
  std::string name;  // of the built-in lesson, or the file's path
  std::string title;
  std::string summary;
  std::vector<LessonStep> steps;            // at least one
  std::map<std::string, Picture> pictures;  // by the file's name, as the texts give it
};

// The overrides reach every step's experiment. Throws InputError with all mistakes.
[[nodiscard]] Lesson parse_lesson(const Source& source,
                                  std::span<const std::string> overrides = {});

// In the order in which they are taught.
[[nodiscard]] std::vector<Lesson> built_in_lessons();

}  // namespace pinnscope
