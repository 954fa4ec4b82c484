// The lessons to choose from, each with ticks for what has been answered.
#pragma once

#include <QWidget>
#include <deque>
#include <functional>

#include "core/lab/lessons/lesson.h"
#include "ui/plots/theme.h"

class QGridLayout;
class QLabel;
class QVBoxLayout;

namespace pinnscope {

class LessonPlayer;

// The built-in lessons, and then the files that were last opened.
class LessonList : public QWidget {
 public:
  LessonList(const LessonPlayer& player, std::function<void(const Lesson&)> begin);

  void set_theme(const Theme& theme);
  // As buttons under the list.
  void offer(const QList<QAction*>& commands);
  // The next of the built-in ones, or null.
  [[nodiscard]] const Lesson* after(const Lesson& lesson) const;
  [[nodiscard]] std::vector<Lesson> from_files();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct Entry {
    Lesson lesson;
    QWidget* start;
    QLabel* label;
  };

  void add(Lesson lesson);
  void add_remembered();
  void show_entries();

  const LessonPlayer& player_;
  std::function<void(const Lesson&)> begin_;
  Theme theme_ = Theme::light();
  std::deque<Entry> entries_;
  std::size_t built_in_ = 0;
  bool remembered_ = false;
  QVBoxLayout* rows_;
  QGridLayout* commands_;
};

}  // namespace pinnscope
