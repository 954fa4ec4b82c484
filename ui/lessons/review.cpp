// The window, --check, the marks and the web page all judge a run here.
#include "ui/lessons/review.h"

#include <algorithm>

#include "ui/lessons/quantities.h"
#include "ui/session/offline_run.h"

namespace pinnscope {

bool same_but_for_seed(Experiment first, const Experiment& second) {
  first.training.seed = second.training.seed;
  return first == second;
}

Review::Goal objection_to(const LessonStep& step, const Experiment& experiment) {
  const Experiment& own = step.session.experiment;
  const Experiment& solution = step.solution ? *step.solution : own;
  const std::vector<Change>& changes = experiment.training.changes;
  const bool steady = changes.empty() || changes.back().step == 0 ||
                      changes == own.training.changes || changes == solution.training.changes;
  if (!steady) return Review::Goal::changed_on_the_way;
  if (!step.is_exercise()) return Review::Goal::none;
  // Without a solution to go by, changing the problem may be the very task.
  if (step.solution && solution.same_model(own) && !experiment.same_model(own))
    return Review::Goal::other_problem;
  if (experiment.training.steps > std::max(own.training.steps, solution.training.steps))
    return Review::Goal::changed_on_the_way;
  return Review::Goal::none;
}

Review review_of(const LessonStep& step, const Scene& scene, const StepSettings& settings) {
  const Quantities run(scene, settings);
  Review review{.as_set_up = same_but_for_seed(step.session.experiment, scene.experiment()),
                .explanation = run.filled_in(step.explanation),
                .goal = objection_to(step, scene.experiment())};
  for (const Choice& choice : step.choices) {
    if (!review.happened && run.holds(choice.when)) review.happened = review.choices.size();
    review.choices.push_back({run.filled_in(choice.text), choice.when, run.filled_in(choice.hint)});
  }
  for (const Statement& finding : step.findings) {
    review.findings.push_back({run.filled_in(finding.text), run.holds(finding.when)});
  }
  if (!step.is_exercise() || review.goal != Review::Goal::none) return review;
  review.shortfall = run.shortfall(step.goal);
  review.goal = review.shortfall.empty() ? Review::Goal::reached : Review::Goal::missed;
  for (const Statement& hint : step.hints) {
    if (hint.when.empty() || run.holds(hint.when)) review.hints.push_back(run.filled_in(hint.text));
  }
  return review;
}

Review review_of(const LessonStep& step, const Experiment& experiment) {
  OfflineRun run{Setup(experiment)};
  const Scene& scene = run.last_scene();
  return review_of(step, scene, scene.moment().settings);
}

}  // namespace pinnscope
