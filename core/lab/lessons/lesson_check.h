// Plays a lesson with no window, to see whether its runs bear out what it says.
#pragma once

#include <functional>

#include "core/lab/lessons/lesson.h"

namespace pinnscope {

struct CheckedStatement {
  std::size_t step = 0;  // from 0
  std::int64_t seed = 0;
  std::string text;
  bool holds = false;
};

// Checks each step's expected answer and findings. Of an exercise it checks that the set-up misses
// the goal, and that the solution reaches it and bears out the findings. A step with any randomness
// is run on `seeds` seeds, its own first. Throws InputError if a run fails.
void check_lesson(const Lesson& lesson, int seeds,
                  const std::function<void(const CheckedStatement&)>& report);

}  // namespace pinnscope
