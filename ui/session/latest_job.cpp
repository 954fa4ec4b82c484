// The job's thread, and the way back from it.
#include "ui/session/latest_job.h"

#include <QCoreApplication>
#include <QEvent>
#include <utility>

namespace pinnscope {
namespace {

LatestJob::Delivery attempt(const LatestJob::Job& job, std::stop_token stop,
                            const Progress& progress) {
  try {
    const CancelScope scope(std::move(stop));
    const FlushDenormals flush;
    return job(progress);
  } catch (const Cancelled&) {
    return [] {};
  } catch (...) {
    return [failure = std::current_exception()] { std::rethrow_exception(failure); };
  }
}

// The event only wakes the window's thread. The data changes hands under the lock.
void wake(QObject& receiver) { QCoreApplication::postEvent(&receiver, new QEvent(QEvent::User)); }

}  // namespace

LatestJob::LatestJob() : thread_([this](const std::stop_token& closing) { serve(closing); }) {}

LatestJob::~LatestJob() { cancel(); }

void LatestJob::submit(Job job) {
  const std::scoped_lock lock(mutex_);
  waiting_ = std::move(job);
  changed_.notify_one();
}

void LatestJob::tell(Delivery interim) {
  const std::scoped_lock lock(mutex_);
  if (wanted_) interim_ = std::move(interim);
  wake(*this);
}

void LatestJob::cancel() {
  const std::scoped_lock lock(mutex_);
  waiting_ = nullptr;
  interim_ = finished_ = nullptr;
  wanted_ = false;
  rested_at_ = {};
  stop_.request_stop();
  changed_.notify_one();
}

void LatestJob::interrupt() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(waiting_, nullptr) && !wanted_ && !finished_) {
    finished_ = [] {};
    wake(*this);
  }
  stop_.request_stop();
}

void LatestJob::set_rest(int factor, std::chrono::milliseconds allowance) {
  const std::scoped_lock lock(mutex_);
  allowance_ = allowance;
  if (std::exchange(rest_, factor) != factor) changed_.notify_one();
}

bool LatestJob::busy() const {
  const std::scoped_lock lock(mutex_);
  return waiting_ || wanted_ || finished_;
}

void LatestJob::customEvent(QEvent* /*event*/) {
  std::unique_lock lock(mutex_);
  const Delivery interim = std::exchange(interim_, nullptr),
                 delivery = std::exchange(finished_, nullptr);
  const double share = wanted_ ? progress_ : 0;
  lock.unlock();

  if (interim) interim();
  if (!delivery) {
    if (share > 0) emit progressed(share);
    return;
  }
  try {
    delivery();
  } catch (const std::exception& error) {
    emit failed(QString::fromUtf8(error.what()));
  }
  if (!busy()) emit ended();
}

void LatestJob::report(double share) {
  const std::scoped_lock lock(mutex_);
  if (!wanted_ || share < progress_ + 0.005) return;
  progress_ = share;
  wake(*this);
}

void LatestJob::serve(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, closing, [this] { return static_cast<bool>(waiting_); })) {
    const auto rested = [this] { return rest_ == 0 || Clock::now() >= rested_at_; };
    if (!rested()) changed_.wait_until(lock, closing, Clock::time_point(rested_at_), rested);
    if (!waiting_) continue;

    const Job job = std::exchange(waiting_, nullptr);
    stop_ = {};
    wanted_ = true;
    progress_ = 0;
    std::stop_token stop = stop_.get_token();
    lock.unlock();

    const auto began = Clock::now();
    Delivery delivery = attempt(job, std::move(stop), [this](double share) { report(share); });
    const auto now = Clock::now();

    lock.lock();
    if (!std::exchange(wanted_, false)) continue;
    finished_ = std::move(delivery);
    rested_at_ = now + rest_ * (now - began - allowance_);
    wake(*this);
  }
}

}  // namespace pinnscope
