// Earlier and later settings of the lab.
#pragma once

#include <chrono>
#include <deque>
#include <string>
#include <utility>

#include "core/experiment/experiment.h"

namespace pinnscope {

class UndoHistory {
 public:
  struct Entry {
    Experiment experiment;
    std::string source;
    std::optional<std::int64_t> step;  // to go back to; without one, the run starts again
  };

  // `before` is what an edit is about to replace. A drag is many edits with one `gesture`, and only
  // its first is kept.
  void note(Entry before, const std::string& gesture) {
    constexpr std::size_t most_entries = 100;
    const auto now = std::chrono::steady_clock::now();
    const bool same_drag =
        !gesture.empty() && gesture == gesture_ && now < noted_ + std::chrono::seconds(1);
    gesture_ = gesture;
    noted_ = now;
    later_.clear();
    if (same_drag) return;
    if (earlier_.size() == most_entries) earlier_.pop_front();
    earlier_.push_back(std::move(before));
  }

  [[nodiscard]] bool can_undo() const { return !earlier_.empty(); }
  [[nodiscard]] bool can_redo() const { return !later_.empty(); }
  [[nodiscard]] Entry undo(Entry current) { return trade(earlier_, later_, std::move(current)); }
  [[nodiscard]] Entry redo(Entry current) { return trade(later_, earlier_, std::move(current)); }

 private:
  Entry trade(std::deque<Entry>& from, std::deque<Entry>& to, Entry current) {
    gesture_.clear();
    to.push_back(std::move(current));
    Entry entry = std::move(from.back());
    from.pop_back();
    return entry;
  }

  std::deque<Entry> earlier_, later_;
  std::string gesture_;
  std::chrono::steady_clock::time_point noted_;
};

}  // namespace pinnscope
