// The lab's long jobs, one at a time, with progress and a way to stop them.
#pragma once

#include "core/advice/diagnosis.h"
#include "core/lab/session/background_job.h"
#include "core/lab/session/notices.h"

namespace pinnscope {

class LongTasks {
 public:
  // Whoever makes one calls deliver() when `bell` rings.
  LongTasks(Laboratory& lab, BackgroundJob::Bell bell) : lab_(lab), job_(std::move(bell)) {}
  virtual ~LongTasks() = default;
  LongTasks(const LongTasks&) = delete;
  LongTasks& operator=(const LongTasks&) = delete;

  void deliver();

  // Descends from the run's best state, and leaves the lab running at what it found.
  void find_minimizer();
  // Solves the PDE to many digits, and leaves the lab standing at the result.
  void solve();
  void advise();
  void diagnose();

  // Solving, or the search for a minimizer, then gives the best so far.
  void stop() { job_.interrupt(); }
  [[nodiscard]] bool busy() const { return job_.busy(); }

 protected:
  virtual void progressed(const std::string& task, double share) = 0;
  virtual void ended() = 0;
  virtual void noticed(const Notice& notice) = 0;
  virtual void diagnosed(const Diagnosis& /*diagnosis*/, const Experiment& /*experiment*/) {}

 private:
  void show_front(std::shared_ptr<const Setup> front);
  void begin(std::string task, BackgroundJob::Job job);

  Laboratory& lab_;
  std::string task_;
  BackgroundJob job_;
};

}  // namespace pinnscope
