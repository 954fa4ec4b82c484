// The column beside the plots: the list of lessons, or the step of one that is open.
#pragma once

#include <QStackedWidget>
#include <functional>
#include <map>
#include <vector>

#include "ui/plots/theme.h"

class QAbstractButton;
class QLabel;
class QPushButton;
class QScrollArea;

namespace pinnscope {

class Lab;
class LessonList;
class LessonPlayer;
struct Lesson;

class LessonPanel : public QStackedWidget {
 public:
  // `begin` opens a lesson in the player, unless the user would rather keep what is in the lab.
  LessonPanel(Lab& lab, LessonPlayer& player, std::function<void(const Lesson&)> begin);

  [[nodiscard]] LessonList& list() const { return *list_; }
  void set_theme(const Theme& theme);
  // The next step, or after the last one the next lesson or the list.
  void go_on();
  void go_back();
  // For a clicker's one button: shows the rest of the text, or runs the step, or else goes on.
  void advance();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  struct ChoiceRow {
    QWidget* row;
    QAbstractButton* button;
    QLabel* label;
  };

  [[nodiscard]] QWidget* make_step_page();
  [[nodiscard]] ChoiceRow make_choice(std::size_t index);
  [[nodiscard]] std::string picture_tag(const std::string& file);
  void show_step();
  void show_texts();
  void show_review();

  Lab& lab_;
  LessonPlayer& player_;
  std::function<void(const Lesson&)> begin_;
  Theme theme_ = Theme::light();
  std::map<std::pair<std::string, int>, QString> picture_tags_;  // by file and width

  LessonList* list_;
  QScrollArea* scroll_ = nullptr;
  QLabel *heading_ = nullptr, *text_ = nullptr, *review_ = nullptr;
  std::vector<ChoiceRow> choices_;
  QPushButton *back_ = nullptr, *run_ = nullptr, *next_ = nullptr, *solution_ = nullptr;
};

}  // namespace pinnscope
