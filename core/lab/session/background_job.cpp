#include "core/lab/session/background_job.h"

#include <new>
#include <utility>

namespace pinnscope {
namespace {

// Where strands share a thread: how long a job may hold the run up, and how much of that is free.
constexpr std::chrono::milliseconds longest_turn(250), free_turn(1);

// Nothing if it was cancelled.
BackgroundJob::Delivery attempt(const BackgroundJob::Job& job, std::stop_token stop,
                                Strand::Time deadline, const Progress& progress) {
  try {
    const CancelScope scope(std::move(stop), deadline);
    const FlushDenormals flush;
    return job(progress);
  } catch (const Cancelled&) {
    return nullptr;
  } catch (...) {
    return [failure = std::current_exception()] { std::rethrow_exception(failure); };
  }
}

}  // namespace

std::string failure_text(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "There is not enough memory for this. Take fewer points, runs or neurons.";
}

void BackgroundJob::submit(Job job, bool urgent) {
  const std::scoped_lock lock(mutex_);
  waiting_ = std::move(job);
  strand_.rouse(urgent);
}

void BackgroundJob::tell(Delivery interim) {
  const std::scoped_lock lock(mutex_);
  if (wanted_) interim_ = std::move(interim);
  bell_();
}

void BackgroundJob::cancel() {
  const std::scoped_lock lock(mutex_);
  waiting_ = nullptr;
  interim_ = finished_ = nullptr;
  wanted_ = false;
  rested_at_ = {};
  stop_.request_stop();
  strand_.rouse();
}

void BackgroundJob::interrupt() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(waiting_, nullptr) && !wanted_ && !finished_) {
    finished_ = [] {};
    bell_();
  }
  stop_.request_stop();
}

void BackgroundJob::set_rest(int factor, std::chrono::milliseconds allowance) {
  const std::scoped_lock lock(mutex_);
  allowance_ = Strand::sharing() ? free_turn : allowance;
  if (std::exchange(rest_, factor) != factor) strand_.rouse();
}

bool BackgroundJob::busy() const {
  const std::scoped_lock lock(mutex_);
  return waiting_ || wanted_ || finished_;
}

BackgroundJob::News BackgroundJob::deliver() {
  std::unique_lock lock(mutex_);
  const Delivery interim = std::exchange(interim_, nullptr),
                 delivery = std::exchange(finished_, nullptr);
  const double share = wanted_ ? progress_ : 0;
  lock.unlock();

  if (interim) interim();
  if (!delivery) return {.share = share};
  try {
    delivery();
  } catch (const std::exception& error) {
    return {.failure = failure_text(error), .ended = !busy()};
  }
  return {.ended = !busy()};
}

void BackgroundJob::report(double share) {
  const std::scoped_lock lock(mutex_);
  if (!wanted_ || share < progress_ + 0.005) return;
  progress_ = share;
  bell_();
}

Strand::Time BackgroundJob::take_turn() {
  std::unique_lock lock(mutex_);
  const Strand::Time began = Strand::Clock::now();
  if (!waiting_) return Strand::never;
  if (rest_ > 0 && began < rested_at_) return rested_at_;

  Job job = std::exchange(waiting_, nullptr);
  stop_ = {};
  wanted_ = true;
  progress_ = 0;
  std::stop_token stop = stop_.get_token();
  const Strand::Time deadline =
      rest_ > 0 && Strand::sharing() ? began + longest_turn : Strand::never;
  lock.unlock();

  Delivery delivery =
      attempt(job, std::move(stop), deadline, [this](double share) { report(share); });
  const Strand::Time now = Strand::Clock::now();

  lock.lock();
  if (!std::exchange(wanted_, false)) return Strand::never;
  if (!delivery && now > deadline) {
    waiting_ = std::move(job);
    rested_at_ = Strand::never;
    return Strand::never;
  }
  finished_ = delivery ? std::move(delivery) : [] {};
  rested_at_ = now + rest_ * (now - began - allowance_);
  bell_();
  return Strand::never;
}

}  // namespace pinnscope
