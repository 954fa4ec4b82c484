// The live lab's page: its controls laid out around its plots.
#pragma once

#include <QWidget>
#include <functional>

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

  LabPage(Lab& lab, LabTasks& tasks, std::function<void(const QString&)> choose_problem,
          std::function<void()> edit_problem);

  void set_look(const Theme& theme, bool presenting, Parts parts);
  [[nodiscard]] FigureView& figure_view() const { return *figure_view_; }

 private:
  QScrollArea* sidebar_;
  StepSizeControl* step_size_;
  SentenceList* sentences_;
  FigureView* figure_view_;
  QWidget* view_bar_;
};

}  // namespace pinnscope
