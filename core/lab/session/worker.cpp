// The worker's loop.
#include "core/lab/session/worker.h"

#include <algorithm>
#include <chrono>

#include <utility>
#include "core/lab/session/background_job.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

// The run waits rather than lose a frame: what is plotted must not depend on how busy the lab was.
constexpr std::size_t most_frames = 8;

}  // namespace

Worker::~Worker() { stop_run_.request_stop(); }

void Worker::start(std::shared_ptr<LiveRun> run) {
  stop_run_.request_stop();
  stop_run_ = {};
  const std::int64_t step = run->step();
  Job next{std::move(run), stop_run_.get_token(), step};
  {
    const std::scoped_lock lock(mutex_);
    orders_.clear();
    frames_.clear();
  }
  send([next = std::move(next)](Job& job) { job = next; });
}

void Worker::advance(std::int64_t steps, std::int64_t at_most) {
  send([steps, at_most](Job& job) {
    if (!job.run) return;
    const std::int64_t step = job.run->step();
    job.goal = step + std::clamp<std::int64_t>(at_most - step, 0, steps);
  });
}

void Worker::step_once() {
  send([](Job& job) { ++job.goal; });
}

void Worker::go_to(std::int64_t step) {
  send([step](Job& job) { job.goal = std::max<std::int64_t>(step, 0); });
}

void Worker::change(const Change& change) {
  send([change](Job& job) {
    if (!job.run) return;
    // A change that follows a move back belongs at the step moved to.
    if (job.goal < job.run->step()) {
      while (!job.run->at(job.goal)) job.run->move_towards(job.goal);
    }
    job.run->change(change);
  });
}

void Worker::set_steps(std::int64_t steps) {
  send([steps](Job& job) {
    if (!job.run) return;
    if (job.run->at(job.goal)) job.goal = job.run->step();
    job.run->set_steps(std::max(steps, job.run->step()));
  });
}

void Worker::rewrite(const Training& training) {
  send([training](Job& job) {
    if (!job.run) return;
    job.run->rewrite(training);
    job.goal = job.run->step();
  });
}

void Worker::send(Order order) {
  const std::scoped_lock lock(mutex_);
  orders_.push_back(std::move(order));
  ++orders_given_;
  strand_.rouse();
}

std::vector<Frame> Worker::drain() {
  const std::scoped_lock lock(mutex_);
  if (frames_.size() >= most_frames) strand_.rouse();
  return std::exchange(frames_, {});
}

// A run that was replaced has been stopped, so none of its frames gets through.
void Worker::post(Frame frame) {
  const std::scoped_lock lock(mutex_);
  if (!job_.stop.stop_requested()) frames_.push_back(std::move(frame));
  posted_ = Strand::Clock::now();
}

Strand::Time Worker::take_turn() {
  using namespace std::chrono_literals;
  const auto arrived = [this] { return !job_.run || job_.run->at(job_.goal); };
  std::unique_lock lock(mutex_);
  if (frames_.size() >= most_frames || (orders_.empty() && arrived())) return Strand::never;
  const std::vector<Order> orders = std::exchange(orders_, {});
  const std::uint64_t done = orders_given_;
  lock.unlock();

  try {
    const FlushDenormals flush;
    for (const Order& order : orders) {
      const CancelScope scope(job_.stop);
      order(job_);
    }
    if (job_.run) {
      const CancelScope scope(job_.stop);
      job_.run->move_towards(job_.goal);
      // The clock decides only how the samples are parcelled.
      if (arrived() || Strand::Clock::now() >= posted_ + 10ms)
        post({job_.run->take_recording(), job_.run->moment(), done, arrived()});
    } else {
      post({.orders_done = done, .arrived = true});
    }
  } catch (const Cancelled&) {
    job_.run.reset();
  } catch (const std::exception& error) {
    job_.run.reset();
    post({.orders_done = done, .arrived = true, .failure = failure_text(error)});
  }
  return arrived() ? Strand::never : Strand::Clock::now();
}

}  // namespace pinnscope
