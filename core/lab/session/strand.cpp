#include "core/lab/session/strand.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace pinnscope {
namespace {

std::optional<std::vector<Strand*>> taking_turns;

}  // namespace

Strand::Strand(std::function<Time()> turn) : turn_(std::move(turn)) {
  if (sharing()) {
    taking_turns->push_back(this);
  } else {
    thread_ = std::jthread([this](const std::stop_token& closing) { serve(closing); });
  }
}

Strand::~Strand() {
  if (sharing()) std::erase(*taking_turns, this);
}

void Strand::rouse(bool urgent) {
  const std::scoped_lock lock(mutex_);
  due_ = std::min(due_, urgent ? Time() : Clock::now());
  roused_.notify_one();
}

void Strand::share_one_thread() {
  if (!sharing()) taking_turns.emplace();
}

bool Strand::sharing() { return taking_turns.has_value(); }

void Strand::take_turn() {
  if (next_turn() > Clock::now()) return;
  Strand& strand = *std::ranges::min(*taking_turns, {}, &Strand::due_);
  std::unique_lock lock(strand.mutex_);
  strand.work(lock);
}

Strand::Time Strand::next_turn() {
  return taking_turns->empty() ? never : std::ranges::min(*taking_turns, {}, &Strand::due_)->due_;
}

void Strand::serve(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (roused_.wait(lock, closing, [this] { return due_ != never; })) {
    const Time due = due_;
    if (due > Clock::now()) roused_.wait_until(lock, closing, due, [&] { return due_ != due; });
    if (closing.stop_requested()) return;
    work(lock);
  }
}

void Strand::work(std::unique_lock<std::mutex>& lock) {
  due_ = never;
  lock.unlock();
  const Time more = turn_();
  lock.lock();
  due_ = std::min(due_, more);
}

}  // namespace pinnscope
