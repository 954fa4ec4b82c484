// A thread for one kind of work that the window must not wait for, where the latest request wins.
#pragma once

#include <QObject>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "core/support/parallel.h"

namespace pinnscope {

// A job runs on the thread, with copies of all it needs. It returns a delivery, which the window's
// event loop runs and which may touch anything there. Call every function from the window's thread.
class LatestJob : public QObject {
  Q_OBJECT

 public:
  using Delivery = std::function<void()>;
  using Job = std::function<Delivery(const Progress&)>;

  LatestJob();
  ~LatestJob() override;

  // Takes the place of a job that has not begun. One that has is left to finish, so that a stream
  // of requests still gets answers.
  void submit(Job job);
  // For a running job: what it has so far. This replaces any that is not yet delivered.
  void tell(Delivery interim);
  // Nothing submitted so far will be delivered.
  void cancel();
  // Asks the running job to stop. If it returns all the same, that is still delivered.
  void interrupt();
  // After each job the thread rests `factor` times as long as that took beyond `allowance`.
  void set_rest(int factor, std::chrono::milliseconds allowance);

  // Whether anything is still to be delivered.
  [[nodiscard]] bool busy() const;

 signals:
  void progressed(double share);
  void failed(const QString& message);  // with what a job or its delivery threw
  void ended();                         // a job did, and none is left

 protected:
  void customEvent(QEvent* event) override;

 private:
  using Clock = std::chrono::steady_clock;

  void serve(const std::stop_token& closing);
  void report(double share);

  mutable std::mutex mutex_;  // guards everything below
  std::condition_variable_any changed_;
  Job waiting_;
  Delivery interim_, finished_;
  bool wanted_ = false;  // a job is running, and was not cancelled
  int rest_ = 0;
  std::chrono::milliseconds allowance_{};
  double progress_ = 0;
  std::stop_source stop_;
  Clock::time_point rested_at_;
  std::jthread thread_;
};

}  // namespace pinnscope
