#include "core/support/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif
#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#define PINNSCOPE_X86
#endif

namespace pinnscope {
namespace {

thread_local const CancelScope* current_scope = nullptr;

// The steps of a deep network follow each other faster than a sleeping thread wakes, so spin first.
template <class Value>
void await_change(const std::atomic<Value>& value, Value old) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (value.load() == old) {
    if (std::chrono::steady_clock::now() > deadline) value.wait(old);
#ifdef PINNSCOPE_X86
    _mm_pause();
#endif
  }
}

// A scheduler or taskset may allow fewer cores than the machine has.
int usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

// One call of parallel_for. A helper that comes late finds no index left, and touches nothing else.
class Job {
 public:
  Job(std::size_t count, const std::function<void(std::size_t)>& task)
      : count_(count), task_(task), scope_(current_scope) {}

  void work() {
    const CancelScope* const own_scope = std::exchange(current_scope, scope_);
    const FlushDenormals flush;
    for (std::size_t index = next_++; index < count_; index = next_++) {
      try {
        if (!failed_) task_(index);
      } catch (...) {
        if (!failed_.exchange(true)) failure_ = std::current_exception();
      }
      if (++done_ == count_) done_.notify_all();
    }
    current_scope = own_scope;
  }

  void wait() {
    for (std::size_t seen = done_; seen != count_; seen = done_) await_change(done_, seen);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  std::size_t count_;
  const std::function<void(std::size_t)>& task_;
  const CancelScope* scope_;
  std::atomic<std::size_t> next_ = 0, done_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

class Pool {
 public:
  Pool() { resize(0); }
  ~Pool() { resize(1); }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  void resize(int threads) {
    for (std::jthread& helper : helpers_) helper.request_stop();
    post(nullptr);
    helpers_.clear();
    if (threads <= 0) threads = usable_cores();
    for (int i = 1; i < threads; ++i) {
      helpers_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(helpers_.size()) + 1; }

  // False if the pool is taken.
  bool run(std::size_t count, const std::function<void(std::size_t)>& task) {
    if (helpers_.empty() || busy_.exchange(true)) return false;
    const auto job = std::make_shared<Job>(count, task);
    post(job);
    job->work();
    // Free already: the last long task may now share its own blocks among the idle threads.
    busy_ = false;
    job->wait();
    return true;
  }

 private:
  void post(std::shared_ptr<Job> job) {
    {
      const std::scoped_lock lock(mutex_);
      job_ = std::move(job);
    }
    ++generation_;
    generation_.notify_all();
  }

  void serve(const std::stop_token& stop) {
    for (std::uint32_t seen = generation_; !stop.stop_requested(); seen = generation_) {
      std::unique_lock lock(mutex_);
      const std::shared_ptr<Job> job = job_;
      lock.unlock();
      if (job) job->work();
      await_change(generation_, seen);
    }
  }

  std::atomic<bool> busy_ = false;
  std::atomic<std::uint32_t> generation_ = 0;
  std::mutex mutex_;  // guards job_
  std::shared_ptr<Job> job_;
  std::vector<std::jthread> helpers_;
};

Pool& pool() {
  static Pool instance;
  return instance;
}

}  // namespace

void set_thread_count(int count) { pool().resize(count); }

int thread_count() { return pool().size(); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count > 1 && pool().run(count, task)) return;
  const FlushDenormals flush;
  for (std::size_t index = 0; index < count; ++index) task(index);
}

CancelScope::CancelScope(std::stop_token token, Time deadline)
    : token_(std::move(token)), deadline_(deadline), outer_(std::exchange(current_scope, this)) {}

bool CancelScope::cancelled() const {
  return token_.stop_requested() || (deadline_ != Time::max() && Time::clock::now() > deadline_);
}

CancelScope::~CancelScope() { current_scope = outer_; }

void throw_if_cancelled() {
  if (current_scope != nullptr && current_scope->cancelled()) throw Cancelled();
}

#ifdef PINNSCOPE_X86
namespace {
constexpr unsigned flush_bits = 0x8040;  // of results, and of operands
}

// Writing the register stalls the pipeline, so nested guards only read it.
FlushDenormals::FlushDenormals() : saved_(_mm_getcsr()) {
  if ((saved_ & flush_bits) != flush_bits) _mm_setcsr(saved_ | flush_bits);
}

FlushDenormals::~FlushDenormals() {
  if ((saved_ & flush_bits) != flush_bits) _mm_setcsr(saved_);
}
#else
// Other processors handle denormals at full speed.
FlushDenormals::FlushDenormals() { static_cast<void>(saved_); }
FlushDenormals::~FlushDenormals() = default;
#endif

}  // namespace pinnscope
