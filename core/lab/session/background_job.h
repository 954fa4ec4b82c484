// Work that the lab must not wait for, where the latest request wins.
#pragma once

#include <string>

#include "core/lab/session/strand.h"
#include "core/support/parallel.h"

namespace pinnscope {

// A job runs on the strand, with copies of all it needs. It returns a delivery, which deliver()
// runs and which may touch anything of its owner's. Call every function from the owner's thread.
class BackgroundJob {
 public:
  using Delivery = std::function<void()>;
  using Job = std::function<Delivery(const Progress&)>;
  // Called from any thread, to have the owner call deliver() soon.
  using Bell = std::function<void()>;

  explicit BackgroundJob(Bell bell) : bell_(std::move(bell)) {}
  ~BackgroundJob() { cancel(); }
  BackgroundJob(const BackgroundJob&) = delete;
  BackgroundJob& operator=(const BackgroundJob&) = delete;

  // Takes the place of a job that has not begun. One that has is left to finish, so that a stream
  // of requests still gets answers.
  void submit(Job job, bool urgent = false);
  // For a running job: what it has so far. This replaces any that is not yet delivered.
  void tell(Delivery interim);
  // Nothing submitted so far will be delivered.
  void cancel();
  // Asks the running job to stop. If it returns all the same, that is still delivered.
  void interrupt();
  // After each job the strand rests `factor` times as long as that took beyond `allowance`.
  // Where strands share a thread, a job that would hold the others up waits until this is 0.
  void set_rest(int factor, std::chrono::milliseconds allowance);

  // Whether anything is still to be delivered.
  [[nodiscard]] bool busy() const;

  struct News {
    double share = 0;     // of the running job, if it reports any
    std::string failure;  // what a job or its delivery threw
    bool ended = false;   // a job did, and none is left
  };
  News deliver();

 private:
  Strand::Time take_turn();
  void report(double share);

  const Bell bell_;
  mutable std::mutex mutex_;  // guards everything below
  Job waiting_;
  Delivery interim_, finished_;
  bool wanted_ = false;  // a job is running, and was not cancelled
  int rest_ = 0;
  std::chrono::milliseconds allowance_{};
  double progress_ = 0;
  std::stop_source stop_;
  Strand::Time rested_at_;
  Strand strand_{[this] { return take_turn(); }};
};

// In a user's words.
[[nodiscard]] std::string failure_text(const std::exception& error);

}  // namespace pinnscope
