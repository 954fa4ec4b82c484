// The column beside the plots: the list of lessons, or the step of one that is open.
#pragma once

#include <QStackedWidget>
#include <functional>
#include <memory>
#include <vector>

#include "ui/plots/theme.h"

class QAbstractButton;
class QButtonGroup;
class QLabel;
class QPushButton;
class QScrollArea;

namespace pinnscope {

class Lab;
class LessonPlayer;
struct Lesson;

class LessonPanel : public QStackedWidget {
 public:
  // `begin` opens a lesson in the player, unless the user would rather keep what is in the lab.
  LessonPanel(Lab& lab, LessonPlayer& player, std::function<void(const Lesson&)> begin,
              std::function<void()> open_file);

  void set_theme(const Theme& theme);

  // The next step, or after the last one the next lesson or the list.
  void go_on();
  void go_back();

 private:
  struct Choice {
    QWidget* row;
    QAbstractButton* button;
    QLabel* label;
  };

  [[nodiscard]] QWidget* make_list(std::function<void()> open_file);
  [[nodiscard]] QWidget* make_step_page();
  [[nodiscard]] Choice make_choice(int index);
  [[nodiscard]] const Lesson* following_lesson() const;
  void show_step();
  void show_texts();
  void show_review();

  LessonPlayer& player_;
  std::function<void(const Lesson&)> begin_;
  std::shared_ptr<const std::vector<Lesson>> built_in_;
  Theme theme_ = Theme::light();

  QScrollArea* scroll_ = nullptr;
  QLabel *heading_ = nullptr, *text_ = nullptr, *review_ = nullptr;
  QButtonGroup* group_ = nullptr;
  std::vector<Choice> choices_;
  QPushButton *back_ = nullptr, *run_ = nullptr, *next_ = nullptr, *solution_ = nullptr;
};

}  // namespace pinnscope
