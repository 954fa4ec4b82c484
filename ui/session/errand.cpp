// The errand's thread.
#include "ui/session/errand.h"

#include <exception>
#include <utility>

namespace pinnscope {
namespace {

Errand::Delivery attempt(const Errand::Job& job, std::stop_token stop, const Progress& progress) {
  try {
    const CancelScope scope(std::move(stop));
    const FlushDenormals flush;
    return job(progress);
  } catch (const Cancelled&) {
    return {};
  } catch (...) {
    return [failure = std::current_exception()] { std::rethrow_exception(failure); };
  }
}

}  // namespace

Errand::Errand() : thread_([this](const std::stop_token& closing) { serve(closing); }) {}

Errand::~Errand() { cancel(); }

void Errand::submit(Job job) {
  const std::scoped_lock lock(mutex_);
  waiting_ = std::move(job);
  progress_ = 0;
  submitted_.notify_one();
}

void Errand::interrupt() {
  const std::scoped_lock lock(mutex_);
  waiting_ = nullptr;
  stop_.request_stop();
}

void Errand::cancel() {
  const std::scoped_lock lock(mutex_);
  waiting_ = nullptr;
  finished_ = nullptr;
  wanted_ = false;
  rested_at_ = {};
  stop_.request_stop();
}

void Errand::deliver() {
  std::unique_lock lock(mutex_);
  const Delivery delivery = std::exchange(finished_, nullptr);
  lock.unlock();
  if (delivery) delivery();
}

bool Errand::busy() const {
  const std::scoped_lock lock(mutex_);
  return waiting_ || wanted_ || finished_;
}

bool Errand::rested() const {
  const std::scoped_lock lock(mutex_);
  return Clock::now() >= rested_at_;
}

void Errand::serve(const std::stop_token& closing) {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, closing, [this] { return static_cast<bool>(waiting_); })) {
    const Job job = std::exchange(waiting_, nullptr);
    stop_ = {};
    wanted_ = true;
    std::stop_token stop = stop_.get_token();
    lock.unlock();

    const auto began = Clock::now();
    Delivery delivery = attempt(job, std::move(stop), [this](double done) { progress_ = done; });
    const auto ended = Clock::now();

    lock.lock();
    if (!std::exchange(wanted_, false)) continue;
    if (delivery) finished_ = std::move(delivery);
    // A job that fits in a frame may run in every frame; a longer one gets a tenth of the time.
    rested_at_ = ended + 9 * (ended - began - 33ms);
  }
}

}  // namespace pinnscope
