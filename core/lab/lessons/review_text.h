// What the student is told after a run.
#pragma once

#include "core/lab/drawing/styling.h"
#include "core/lab/lessons/answers.h"
#include "core/lab/lessons/lesson_text.h"
#include "core/lab/lessons/review.h"

namespace pinnscope {

struct Attempt {
  std::optional<std::size_t> prediction;
  bool foreseen = true;      // it was made before the run was first seen
  bool is_solution = false;  // the author's
  int misses = 0;            // of the goal so far; each brings one more hint
};

// As CSS takes them.
struct Inks {
  explicit Inks(const drawing::Styling& styling)
      : plain(styling.ink.css()),
        faint(styling.faint_ink.css()),
        good(styling.good.css()),
        caution(styling.caution.css()),
        bad(styling.bad.css()) {}
  std::string plain, faint, good, caution, bad;
};

// "3 of 3 predicted, 0 of 1 solved"; empty before any answer.
[[nodiscard]] std::string progress_text(const Lesson& lesson, const Answers& answers);

// These are rich text. A lesson's entry in the list has a tick or a ring for each step that asks.
[[nodiscard]] std::string entry_text(const Lesson& lesson, int number, const Answers& answers,
                                     const Inks& inks);
[[nodiscard]] std::string remark_text(const std::string& text, const Inks& inks);
[[nodiscard]] std::string review_text(const LessonStep& step, const Review& review,
                                      const Attempt& attempt, const Inks& inks,
                                      const PictureTag& picture);

}  // namespace pinnscope
