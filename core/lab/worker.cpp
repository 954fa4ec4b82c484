// The worker's loop.
#include "core/lab/worker.h"

#include <algorithm>
#include <chrono>

#include "core/support/parallel.h"

namespace pinnscope {

Worker::Worker() : thread_([this](const std::stop_token& closing) { serve(closing); }) {}

Worker::~Worker() { stop_run_.request_stop(); }

void Worker::start(std::shared_ptr<LiveRun> run) {
  stop_run_.request_stop();
  stop_run_ = {};
  const std::int64_t step = run->step();
  Job next{std::move(run), mailbox_.begin_run(), stop_run_.get_token(), step};
  const std::scoped_lock lock(mutex_);
  orders_.clear();
  orders_.emplace_back([next = std::move(next)](Job& job) { job = next; });
  ++orders_given_;
  ordered_.notify_one();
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
  ordered_.notify_one();
}

void Worker::serve(const std::stop_token& closing) {
  using Clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  const FlushDenormals flush;
  Job job;
  Clock::time_point posted;
  const auto arrived = [&job] { return !job.run || job.run->at(job.goal); };

  while (true) {
    std::unique_lock lock(mutex_);
    ordered_.wait(lock, closing, [&] { return !orders_.empty() || !arrived(); });
    if (closing.stop_requested()) return;
    const std::vector<Order> orders = std::exchange(orders_, {});
    const std::uint64_t done = orders_given_;
    lock.unlock();

    try {
      for (const Order& order : orders) {
        const CancelScope scope(job.stop);
        order(job);
      }
      if (!job.run) {
        mailbox_.post(job.id, {.orders_done = done, .arrived = true}, job.stop);
        continue;
      }
      const CancelScope scope(job.stop);
      job.run->move_towards(job.goal);
      // The clock decides only how the samples are parcelled.
      if (!arrived() && Clock::now() < posted + 10ms) continue;
      mailbox_.post(job.id, {job.run->take_recording(), job.run->moment(), done, arrived()},
                    job.stop);
      posted = Clock::now();
    } catch (const Cancelled&) {
      job.run.reset();
    } catch (const std::exception& error) {
      job.run.reset();
      mailbox_.post(job.id, {.orders_done = done, .arrived = true, .failure = error.what()},
                    job.stop);
    }
  }
}

}  // namespace pinnscope
