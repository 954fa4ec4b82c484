// The strand that owns the live run. Orders go in, and frames come out.
#pragma once

#include <functional>
#include <string>

#include "core/lab/live_run.h"
#include "core/lab/session/strand.h"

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
  Worker() = default;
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

  [[nodiscard]] std::vector<Frame> drain();  // oldest first

  // A frame answers the first `orders_done` of these.
  [[nodiscard]] std::uint64_t orders_given() const { return orders_given_; }

 private:
  struct Job {
    std::shared_ptr<LiveRun> run;

    std::stop_token stop;
    std::int64_t goal = 0;
  };
  using Order = std::function<void(Job&)>;

  void send(Order order);
  Strand::Time take_turn();
  void post(Frame frame);

  // Only the strand touches these.
  Job job_;
  Strand::Time posted_;

  std::stop_source stop_run_;
  std::mutex mutex_;  // guards orders_ and frames_, and writes to orders_given_
  std::vector<Order> orders_;
  std::vector<Frame> frames_;
  std::uint64_t orders_given_ = 0;
  Strand strand_{[this] { return take_turn(); }};
};

}  // namespace pinnscope
