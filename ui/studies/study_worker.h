// Runs one study on its own thread, and keeps the latest news for the window to collect.
#pragma once

#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "core/study/study.h"
#include "core/support/parallel.h"

namespace pinnscope {

class StudyWorker {
 public:
  struct News {
    std::optional<StudyProgress> progress;
    std::optional<StudyResult> result;
    std::string failure;
    bool ended = false;
  };

  explicit StudyWorker(const Study& study)
      : thread_([this, study](const std::stop_token& stop) { work(study, stop); }) {}

  void request_stop() { thread_.request_stop(); }

  // What has happened since the last call. A newer result replaces one that was not collected.
  [[nodiscard]] News collect() {
    const std::scoped_lock lock(mutex_);
    News news = std::exchange(news_, {});
    news_.failure = news.failure;  // so that it is still there with `ended`
    return news;
  }

 private:
  void post(auto News::* field, auto value) {
    const std::scoped_lock lock(mutex_);
    news_.*field = std::move(value);
  }

  void work(const Study& study, const std::stop_token& stop) {
    try {
      const CancelScope scope(stop);
      post(&News::result,
           study.run({.progress = [this](const StudyProgress& now) { post(&News::progress, now); },
                      .partial =
                          [this](StudyResult so_far) { post(&News::result, std::move(so_far)); }}));
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) post(&News::failure, error.what());
    }
    post(&News::ended, true);
  }

  std::mutex mutex_;  // guards news_
  News news_;
  std::jthread thread_;  // last, so that it stops before the rest goes
};

}  // namespace pinnscope
