// The lab's long jobs, one at a time, with progress and a way to stop them.
#pragma once

#include <QObject>

#include "core/advice/diagnosis.h"
#include "ui/session/latest_job.h"

namespace pinnscope {

class Lab;

class LabTasks : public QObject {
  Q_OBJECT

 public:
  explicit LabTasks(Lab& lab, QObject* parent = nullptr);

  // Descends from the run's best state, and leaves the lab running at what it found.
  void find_minimizer();
  // Solves the PDE to many digits, and leaves the lab standing at the result.
  void solve();
  void advise();
  void diagnose();

  // Solving, or the search for a minimizer, then gives the best so far.
  void stop() { job_.interrupt(); }
  [[nodiscard]] bool busy() const { return job_.busy(); }

 signals:
  void progressed(const QString& task, double share);
  void ended();
  void informed(const QString& message);
  void solved(pinnscope::Trust trust, const QString& message);
  void advised(double step_size, const QString& reason);
  void diagnosed(const pinnscope::Diagnosis& diagnosis, const pinnscope::Experiment& experiment);
  void failed(const QString& message);

 private:
  void begin(const QString& task, LatestJob::Job job);

  Lab& lab_;
  QString task_;
  LatestJob job_;
};

}  // namespace pinnscope
