// The live lab's page: its controls laid out around its plots.
#pragma once

#include <QWidget>
#include <functional>
#include <string>
#include <vector>
#include "core/lab/session/tutor.h"

class QLabel;
class QScrollArea;

namespace pinnscope {

class Chip;
class ChoiceBar;
class FigureView;
class Lab;
class LabTasks;
class OutcomeBadges;
class StepSizeControl;
struct Theme;

class LabPage : public QWidget {
 public:
  // No plot's axes are lower than this, in pixels: fewer plots are shown instead.
  static constexpr int least_plot_height = 120;

  // What the page asks of the window.
  struct Requests {
    std::function<void(const QString&)> choose_problem;
    std::function<void()> open_gallery, edit_problem, toggle_settings, begin_lessons;
  };

  // Which controls are shown.
  struct Parts {
    bool settings = false, step_size = true, outcomes = true, view_bar = true;
  };

  LabPage(Lab& lab, LabTasks& tasks, QWidget* lesson_column, const Requests& requests);

  void set_look(const Theme& theme, bool presenting, Parts parts);
  void set_lesson_layout(const LessonLayout& layout);

  [[nodiscard]] FigureView& figure_view() const { return *figure_view_; }

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  [[nodiscard]] QWidget* make_heading(const Requests& requests);
  void connect_figure();
  void show_parts();
  void show_invitation();
  void show_figure();
  void suit_plots();

  Lab& lab_;
  Parts parts_;
  LessonLayout lesson_;
  bool presenting_ = false;
  bool level_ =
      false;  // the solution is a constant, so the shape of the loss is shown in its place
  QWidget* lesson_column_;
  QScrollArea* sidebar_;
  QWidget* heading_ = nullptr;
  QLabel *question_ = nullptr, *invitation_ = nullptr;
  Chip *first_lesson_ = nullptr, *settings_button_;
  ChoiceBar* choices_ = nullptr;
  StepSizeControl* step_size_;
  OutcomeBadges* outcomes_;
  FigureView* figure_view_;
  QWidget* view_bar_;
  QWidget* more_plots_;  // stands in for the view bar's list while that is hidden
};

}  // namespace pinnscope
