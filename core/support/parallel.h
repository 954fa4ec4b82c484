// One pool of threads for the whole process, and a way to stop what runs on it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <stop_token>

namespace pinnscope {

// 0 means every core that the process may use. Call it while no parallel_for is running.
void set_thread_count(int count);
[[nodiscard]] int thread_count();

// Calls task(0) … task(count − 1) in any order, with denormals flushed, and rethrows the first
// exception. While the pool is busy, as in a nested call, the calling thread does the work alone.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

// Calls task(first, count) for segments that cover `size` entries, one for each thread if that
// pays. They begin at multiples of 256. The result of an entry must not depend on its segment.
template <class Index, class Task>
void for_segments(Index size, const Task& task) {
  constexpr Index shortest = 4096, multiple = 256;
  if (size < 2 * shortest) return task(Index{0}, size);
  const Index count = std::min(static_cast<Index>(thread_count()), size / shortest);
  const auto border = [&](std::size_t index) {
    const auto i = static_cast<Index>(index);
    return i == count ? size : size / count * i / multiple * multiple;
  };
  const auto indexed = [&](std::size_t i) { task(border(i), border(i + 1) - border(i)); };
  parallel_for(static_cast<std::size_t>(count), std::cref(indexed));
}

struct Cancelled : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

// While it lives, core calls on this thread, and the tasks they start, throw Cancelled within a
// block of points of a stop request. A step that is cut short leaves its State as it was.
// A scope with a default token shields the code inside it from an outer one.
class CancelScope {
 public:
  using Time = std::chrono::steady_clock::time_point;
  explicit CancelScope(std::stop_token token, Time deadline = Time::max());
  ~CancelScope();
  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;

  [[nodiscard]] bool cancelled() const;

 private:
  std::stop_token token_;
  Time deadline_;
  const CancelScope* outer_;
};

void throw_if_cancelled();

// Idle neurons breed denormals, which are slow. Flushing changes the last bits, so every path that
// steps has to do it, on whichever thread.
class FlushDenormals {
 public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  unsigned saved_ = 0;
};

// Told the share of the work that is done, from 0 to 1, on the calling thread. May be empty.
using Progress = std::function<void(double)>;

}  // namespace pinnscope
