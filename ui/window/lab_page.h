// The live lab's page: its controls laid out around its plots.
#pragma once

#include <QWidget>
#include <functional>
#include <string>
#include <vector>

class QScrollArea;

namespace pinnscope {

class FigureView;
class Lab;
class LabTasks;
class SentenceList;
class StepSizeControl;
struct Theme;

class LabPage : public QWidget {
 public:
  // Which controls are shown.
  struct Parts {
    bool settings = true, step_size = true, sentences = true, view_bar = true;
  };

  // What a lesson changes.
  struct LessonLayout {
    bool shown = false;              // its column stands in place of the settings
    std::vector<std::string> plots;  // only these, if the lab has them all
    bool question_open = false;      // the sentences would give the answer away
    bool operator==(const LessonLayout&) const = default;
  };

  LabPage(Lab& lab, LabTasks& tasks, QWidget* lesson_column,
          std::function<void(const QString&)> choose_problem, std::function<void()> edit_problem);

  void set_look(const Theme& theme, bool presenting, Parts parts);
  void set_lesson_layout(const LessonLayout& layout);
  [[nodiscard]] FigureView& figure_view() const { return *figure_view_; }

 private:
  void show_parts();
  void show_figure();

  Lab& lab_;
  Parts parts_;
  LessonLayout lesson_;
  QWidget* lesson_column_;
  QScrollArea* sidebar_;
  StepSizeControl* step_size_;
  SentenceList* sentences_;
  FigureView* figure_view_;
  QWidget* view_bar_;
};

}  // namespace pinnscope
