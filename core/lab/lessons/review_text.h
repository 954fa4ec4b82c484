// What the student is told after a run.
#pragma once

#include "core/lab/lessons/lesson_text.h"
#include "core/lab/lessons/review.h"

namespace pinnscope {

struct Attempt {
  std::optional<std::size_t> prediction;
  bool is_solution = false;  // the author's
  int misses = 0;            // of the goal so far; each brings one more hint
};

// As CSS takes them.
struct Inks {
  std::string plain, good, caution, bad;
};

// Rich text.
[[nodiscard]] std::string review_text(const LessonStep& step, const Review& review,
                                      const Attempt& attempt, const Inks& inks,
                                      const PictureTag& picture);

}  // namespace pinnscope
