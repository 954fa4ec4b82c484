// Finding a minimizer, and asking for advice.
#include "ui/session/lab_tasks.h"

#include <fmt/ranges.h>
#include <cmath>

#include "core/advice/advice.h"
#include "core/analysis/minimize.h"
#include "core/lab/edits.h"
#include "core/lab/plots/plot_list.h"
#include "core/solve/solve.h"
#include "core/support/number_text.h"
#include "ui/session/lab.h"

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

LabTasks::LabTasks(Lab& lab, QObject* parent) : QObject(parent), lab_(lab) {
  connect(&job_, &LatestJob::progressed, this,
          [this](double share) { emit progressed(task_, share); });
  connect(&job_, &LatestJob::failed, this, &LabTasks::failed);
  connect(&job_, &LatestJob::ended, this, &LabTasks::ended);
}

void LabTasks::begin(const QString& task, LatestJob::Job job) {
  task_ = task;
  job_.cancel();
  job_.submit(std::move(job));
  emit progressed(task_, 0);
}

void LabTasks::find_minimizer() {
  if (!lab_.ready()) return;
  lab_.pause();
  begin(tr("Finding a minimizer"),
        [this, moment = lab_.scene().now.moment](const Progress& progress) {
          const Objective& objective = moment->setup.precise_objective();
          const Minimum minimum = minimize(objective, best_state(*moment), 0, progress);
          return [this, moment, minimum, small = is_small(objective)] {
            if (!lab_.experiment().same_model(moment->setup.experiment())) return;
            lab_.edit([&](Experiment& experiment) {
              experiment = watching_minimizer(experiment, minimum.parameters, small);
            });
            lab_.set_speed(small ? 3 * usual_speed : unlimited_speed);
            lab_.play();
            emit informed(QString::fromStdString(fmt::format(
                "{} {} a loss of {} in {} iterations. The lab now starts there, at "
                "0.95 × GD's limit. Raise that past 1 to see GD leave.",
                minimum.algorithm, minimum.stop == Stop::interrupted ? "was stopped at" : "reached",
                number_text(minimum.loss, 3), count_text(minimum.iterations))));
          };
        });
}

void LabTasks::solve() {
  if (!lab_.ready()) return;
  lab_.pause();
  begin(tr("Solving"), [this, asked = lab_.experiment()](const Progress& progress) {
    Experiment fresh = asked;
    fresh.training.start = {};
    SolveReport solution = pinnscope::solve(fresh, usual_solving_seconds, progress);
    const bool small = is_small(Setup(solution.experiment).objective());
    return [this, asked, solution = std::move(solution), small] {
      if (!lab_.experiment().same_model(asked)) return;
      lab_.edit([&](Experiment& experiment) {
        experiment = solution.experiment;
        experiment.minimizers.clear();
        experiment = watching_minimizer(experiment, solution.parameters, small);
        experiment.training.nudge = 0;
      });
      LabView view = lab_.scene().view;
      view.estimate = solution.estimate;
      if (!view.plots.empty() && !shows(view, "error") && !shows(view, "error-map"))
        view.plots.emplace_back("error");
      lab_.set_view(view);
      const Assessment& assessment = solution.assessment;
      emit solved(assessment.trust, QString::fromStdString(fmt::format(
                                        "{} {} {} The lab now starts there.", solution.verdict(),
                                        fmt::join(assessment.reasons, " "), solution.summary())));
    };
  });
}

void LabTasks::advise() {
  if (!lab_.ready()) return;
  const Setup& setup = lab_.scene().moment().setup;
  const Training training = restarted(setup.experiment(), lab_.settings()).training;
  begin(tr("Trying step sizes"), [this, setup, training](const Progress& progress) {
    return [this, setup, advice = pinnscope::advise(setup.with_training(training), progress)] {
      if (!lab_.experiment().same_model(setup.experiment())) return;
      const QString reason = QString::fromStdString(advice.reason);
      std::isnan(advice.step_size) ? emit informed(reason) : emit advised(advice.step_size, reason);
    };
  });
}

void LabTasks::diagnose() {
  if (!lab_.ready()) return;
  const Setup& setup = lab_.scene().moment().setup;
  const Experiment experiment = restarted(setup.experiment(), lab_.settings());
  begin(tr("Diagnosing"), [this, setup, experiment](const Progress& progress) {
    return [this, experiment,
            diagnosis = pinnscope::diagnose(setup.changed_to(experiment), progress)] {
      emit diagnosed(diagnosis, experiment);
    };
  });
}

}  // namespace pinnscope
