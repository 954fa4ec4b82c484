// Finding a minimizer, and asking for advice.
#include "core/lab/session/long_tasks.h"

#include <fmt/ranges.h>
#include <cmath>

#include "core/advice/advice.h"
#include "core/analysis/minimize.h"
#include "core/lab/edits.h"
#include "core/lab/plots/plot_list.h"
#include "core/lab/session/laboratory.h"
#include "core/solve/solve.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

// Whatever the run has already gained is kept.
Vector best_state(const Moment& moment) {
  const Objective& objective = moment.setup.precise_objective();
  Vector best = moment.setup.centre();
  double least = objective.loss(best);
  for (const Track& track : moment.tracks) {
    if (track.member > 0 || track.diverged) continue;
    if (const double loss = objective.loss(track.state.parameters); loss < least) {
      least = loss;
      best = track.state.parameters;
    }
  }
  return best;
}

}  // namespace

void LongTasks::deliver() {
  const BackgroundJob::News news = job_.deliver();
  if (news.share > 0) progressed(task_, news.share);
  if (!news.failure.empty()) noticed({Notice::Kind::error, news.failure});
  if (!job_.busy()) show_front(nullptr);
  if (news.ended) ended();
}

void LongTasks::show_front(std::shared_ptr<const Setup> front) {
  if (!lab_.ready() || lab_.scene().view.front == front) return;
  LabView view = lab_.scene().view;
  view.front = std::move(front);
  lab_.set_view(view);
}

void LongTasks::begin(std::string task, BackgroundJob::Job job) {
  show_front(nullptr);
  task_ = std::move(task);
  job_.cancel();
  job_.submit(std::move(job));
  progressed(task_, 0);
}

void LongTasks::find_minimizer() {
  if (!lab_.ready()) return;
  lab_.pause();
  begin("Finding a minimizer", [this, moment = lab_.scene().now.moment](const Progress& progress) {
    const Objective& objective = moment->setup.precise_objective();
    const Minimum minimum = minimize(objective, best_state(*moment), 0, progress);
    return [this, moment, minimum, small = is_small(objective)] {
      if (!lab_.experiment().same_model(moment->setup.experiment())) return;
      lab_.edit([&](Experiment& experiment) {
        experiment = watching_minimizer(experiment, minimum.parameters, small);
      });
      lab_.set_speed(small ? 3 * usual_speed : unlimited_speed);
      lab_.play();
      noticed(
          {.text = fmt::format("{} {} a loss of {} in {} iterations. The lab now starts there, at "
                               "0.95 × GD's limit. Raise that past 1 to see GD leave.",
                               minimum.algorithm,
                               minimum.stop == Stop::interrupted ? "was stopped at" : "reached",
                               number_text(minimum.loss, 3), count_text(minimum.iterations))});
    };
  });
}

void LongTasks::solve() {
  if (!lab_.ready()) return;
  lab_.pause();
  begin("Solving", [this, asked = lab_.experiment()](const Progress& progress) {
    Experiment fresh = asked;
    fresh.training.start = {};
    SolveReport solution =
        pinnscope::solve(fresh, usual_solving_seconds, progress, [&](const Experiment& so_far) {
          job_.tell([this, asked, front = std::make_shared<const Setup>(so_far)] {
            show_front(lab_.experiment().same_model(asked) ? front : nullptr);
          });
        });
    const bool small = is_small(Setup(solution.experiment).objective());
    return [this, asked, solution = std::move(solution), small] {
      if (!lab_.experiment().same_model(asked)) return;
      lab_.edit([&](Experiment& experiment) {
        experiment = solution.experiment;
        experiment.minimizers.clear();
        experiment = watching_minimizer(experiment, solution.parameters, small);
        experiment.training.nudge = 0;
        if (experiment.problem.windows.empty()) return;
        experiment.minimizers = solution.experiment.minimizers;
        experiment.training.start = solution.experiment.training.start;
      });
      LabView view = lab_.scene().view;
      view.estimate = solution.estimate;
      view.front = nullptr;
      if (!view.plots.empty() && !shows(view, "error") && !shows(view, "error-map"))
        view.plots.emplace_back("error");
      lab_.set_view(view);
      const Assessment& assessment = solution.assessment;
      constexpr std::array kinds{Notice::Kind::note, Notice::Kind::warning, Notice::Kind::error};
      noticed({kinds.at(static_cast<std::size_t>(assessment.trust)),
               fmt::format("{} {} {} The lab now starts there.", solution.verdict(),
                           fmt::join(assessment.reasons, " "), solution.summary())});
    };
  });
}

void LongTasks::advise() {
  if (!lab_.ready()) return;
  const Setup& setup = lab_.scene().moment().setup;
  const Training training = restarted(setup.experiment(), lab_.settings()).training;
  begin("Trying step sizes", [this, setup, training](const Progress& progress) {
    return [this, setup, advice = pinnscope::advise(setup.with_training(training), progress)] {
      if (!lab_.experiment().same_model(setup.experiment())) return;
      Notice notice{.text = advice.reason};
      if (!std::isnan(advice.step_size)) {
        notice.offer = "Run with η = " + number_text(advice.step_size);
        notice.accept = [this, step_size = advice.step_size] {
          lab_.reset();
          lab_.set_step_size(step_size);
          lab_.play();
        };
      }
      noticed(notice);
    };
  });
}

void LongTasks::diagnose() {
  if (!lab_.ready()) return;
  const Setup& setup = lab_.scene().moment().setup;
  const Experiment experiment = restarted(setup.experiment(), lab_.settings());
  begin("Diagnosing", [this, setup, experiment](const Progress& progress) {
    return [this, experiment,
            diagnosis = pinnscope::diagnose(setup.changed_to(experiment), progress)] {
      diagnosed(diagnosis, experiment);
    };
  });
}

}  // namespace pinnscope
