// The window, --check, the marks and the web page all judge a run here.
#include "core/lab/lessons/review.h"

#include <algorithm>
#include <set>

#include "core/experiment/experiment_file.h"
#include "core/lab/edits.h"
#include "core/lab/lessons/run_numbers.h"
#include "core/lab/offline_run.h"
#include "core/support/text.h"

namespace pinnscope {

namespace {

// The keys in which the loss of `experiment` differs from that of `base`.
std::set<std::string> loss_keys_changed(const Experiment& base, Experiment experiment) {
  experiment.title = base.title;
  experiment.minimizers = base.minimizers;
  experiment.training = base.training;
  std::set<std::string> keys;
  // Both ways round, to find a key that only one of them has.
  for (const auto& changes :
       {overrides_between(base, experiment), overrides_between(experiment, base)}) {
    for (const std::string& change : changes) keys.insert(change.substr(0, change.find('=')));
  }
  return keys;
}

// A goal is easy to meet on an easier loss, so that may differ from the step's only in the keys
// that its solution changes, and in what its controls offer.
bool has_allowed_loss(const LessonStep& step, Experiment experiment) {
  const Experiment& own = step.session.experiment;
  const auto offers = [&](const char* control) {
    return std::ranges::count(step.controls, control) > 0;
  };
  const auto matches = [&](const Experiment& base) {
    for (auto& [name, value] : experiment.problem.define) {
      const auto given = base.problem.define.find(name);
      if (offers("constants") && given != base.problem.define.end() && parse_number(value) &&
          parse_number(given->second))
        value = given->second;
    }
    return experiment.same_model(base);
  };
  if (matches(own)) return true;
  if (step.solution && !step.solution->same_model(own) &&
      std::ranges::includes(loss_keys_changed(own, *step.solution),
                            loss_keys_changed(own, experiment)))
    return true;
  return offers("problem") && std::ranges::any_of(built_in_names(), [&](const std::string& name) {
           return matches(parse_experiment(built_in_source("experiments", name)));
         });
}

}  // namespace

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
  if (!has_allowed_loss(step, experiment)) return Review::Goal::other_problem;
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
