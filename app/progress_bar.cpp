#include "app/progress_bar.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace pinnscope {
namespace {

std::string clock_text(double seconds) {
  const auto whole = static_cast<long long>(seconds);
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

void put(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      painter_([this](const std::stop_token& done) { keep_drawing(done); }) {}

void ProgressBar::show(double share) {
  const std::scoped_lock lock(mutex_);
  if (first_share_ < 0) first_share_ = share;
  share_ = std::clamp(share, 0.0, 1.0);
  shown_ = Clock::now();
}

void ProgressBar::clear() { painter_ = {}; }

std::string ProgressBar::line(bool terminal) const {
  const auto since_start = [&](Clock::time_point time) {
    return std::chrono::duration<double>(time - began_).count();
  };
  std::string text = label_;
  if (first_share_ >= 0) text += fmt::format(" {:3.0f}%", 100 * share_);
  constexpr int cells = 30;
  if (terminal && first_share_ >= 0)
    text +=
        fmt::format(" [{:<{}}]", std::string(static_cast<std::size_t>(share_ * cells), '#'), cells);
  text += fmt::format(" {} so far", clock_text(since_start(Clock::now())));
  if (first_share_ >= 0 && share_ > first_share_)
    text += fmt::format(", about {} left",
                        clock_text(since_start(shown_) * (1 - share_) / (share_ - first_share_)));
  return text;
}

void ProgressBar::keep_drawing(const std::stop_token& done) {
  using std::chrono::milliseconds;
  const bool terminal = isatty(fileno(stderr)) != 0;
  bool drawn = false;
  std::condition_variable_any idle;
  std::unique_lock lock(mutex_);
  for (milliseconds pause(1000);
       !idle.wait_for(lock, done, pause, [&] { return done.stop_requested(); });
       pause = milliseconds(terminal ? 100 : 15000)) {
    put(terminal ? fmt::format("\r{}\x1b[K", line(true)) : line(false) + "\n");
    drawn = true;
  }
  if (terminal && drawn) put("\r\x1b[K");
}

}  // namespace pinnscope
