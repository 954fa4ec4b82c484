// Holds a finished run against what a lesson's step says of it.
#pragma once

#include "core/lab/lessons/lesson.h"

namespace pinnscope {

// Its texts have the run's numbers filled in.
struct Review {
  struct Finding {
    std::string text;
    bool holds = false;
  };
  enum class Goal : std::uint8_t { none, reached, missed, changed_on_the_way, other_problem };

  bool as_set_up = true;  // the student changed nothing but the seed
  std::vector<Choice> choices;
  std::optional<std::size_t> happened;  // the first choice that is true
  std::vector<Finding> findings;
  std::string explanation;
  Goal goal = Goal::none;
  // After a miss:
  std::vector<std::string> hints;  // those of the author's that fit this run
  std::string shortfall;           // the part of the goal that failed
};

// Whether both are the same experiment, with any seed.
[[nodiscard]] bool same_but_for_seed(Experiment first, const Experiment& second);

// Why a run of this experiment is no answer to the step, or Goal::none if it is one.
[[nodiscard]] Review::Goal objection_to(const LessonStep& step, const Experiment& experiment);

// `settings` may be newer than the scene's.
[[nodiscard]] Review review_of(const LessonStep& step, const Scene& scene,
                               const StepSettings& settings);
// Runs the experiment to its end first.
[[nodiscard]] Review review_of(const LessonStep& step, const Experiment& experiment);

}  // namespace pinnscope
