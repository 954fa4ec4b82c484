// The thread that owns the live run. Orders go in, and frames come out.
#pragma once

#include <functional>
#include <string>
#include <thread>

#include "core/lab/live_run.h"
#include "core/lab/mailbox.h"

namespace pinnscope {

struct Frame {
  Recording recording;
  std::shared_ptr<const Moment> moment;  // null after a failure, which ends the run
  std::uint64_t orders_done = 0;
  bool arrived = false;  // nothing more comes until the next order
  std::string failure;
};

// Call every function from one thread. None waits for the run.
class Worker {
 public:
  Worker();
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // Stops the earlier run within a block of points, and drops its frames. The new one is paused.
  void start(std::shared_ptr<LiveRun> run);

  // `steps` on from wherever the run is, but not past `at_most`. 0 pauses it.
  void advance(std::int64_t steps, std::int64_t at_most);
  // One step more than was asked for so far.
  void step_once();
  void go_to(std::int64_t step);
  void change(const Change& change);
  void set_steps(std::int64_t steps);
  void rewrite(const Training& training);

  [[nodiscard]] std::vector<Frame> drain() { return mailbox_.drain(); }

  // A frame answers the first `orders_done` of these.
  [[nodiscard]] std::uint64_t orders_given() const { return orders_given_; }

 private:
  struct Job {
    std::shared_ptr<LiveRun> run;
    RunId id{};
    std::stop_token stop;
    std::int64_t goal = 0;
  };
  using Order = std::function<void(Job&)>;

  void send(Order order);
  void serve(const std::stop_token& closing);

  Mailbox<Frame> mailbox_{8};
  std::stop_source stop_run_;
  std::mutex mutex_;  // guards orders_, and writes to orders_given_
  std::condition_variable_any ordered_;
  std::vector<Order> orders_;
  std::uint64_t orders_given_ = 0;
  std::jthread thread_;
};

}  // namespace pinnscope
