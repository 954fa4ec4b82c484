// Reviews each step as the window would after its run.
#include "core/lab/lessons/lesson_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/lab/lessons/review.h"

namespace pinnscope {
namespace {

bool depends_on_seed(const Experiment& experiment) {
  const Training& training = experiment.training;
  return training.start.random() || training.nudged != Nudged::sharpest ||
         std::ranges::any_of(training.methods, uses_batch);
}

Review reviewed(const Lesson& lesson, const LessonStep& step, const Experiment& experiment) {
  try {
    return review_of(step, experiment);
  } catch (const InputError& error) {
    throw InputError(lesson.name,
                     fmt::format("the step \"{}\" cannot be run: {}", step.title, error.what()));
  }
}

void check_step(const Lesson& lesson, const LessonStep& step,
                const std::function<void(std::string, bool)>& report) {
  Review review = reviewed(lesson, step, step.session.experiment);
  if (!step.choices.empty()) {
    std::string text = "Expected: " + step.choices[step.expected].text;
    if (review.happened != step.expected) {
      text += " Found: " +
              (review.happened ? step.choices[*review.happened].text : "none of the choices.");
    }
    report(text, review.happened == step.expected);
  }
  if (step.is_exercise()) {
    report("As it is set up, the exercise is not yet solved.", review.goal == Review::Goal::missed);
    if (!step.solution) return;
    review = reviewed(lesson, step, *step.solution);
    report("The solution reaches the goal.", review.goal == Review::Goal::reached);
  }
  for (const Review::Finding& finding : review.findings) report(finding.text, finding.holds);
}

}  // namespace

void check_lesson(const Lesson& lesson, int seeds,
                  const std::function<void(const CheckedStatement&)>& report) {
  for (std::size_t position = 0; position < lesson.steps.size(); ++position) {
    LessonStep step = lesson.steps[position];

    const bool random = depends_on_seed(step.session.experiment) ||
                        (step.solution && depends_on_seed(*step.solution));
    std::int64_t& seed = step.session.experiment.training.seed;
    for (int trial = 0; trial < (random ? seeds : 1); ++trial) {
      // With ^, a seed at the end of its range has no sum to overflow.
      seed = lesson.steps[position].session.experiment.training.seed ^ trial;
      if (step.solution) step.solution->training.seed = seed;
      check_step(lesson, step, [&](std::string text, bool holds) {
        report({position, seed, std::move(text), holds});
      });
    }
  }
}

}  // namespace pinnscope
