// The step size: its slider, its fields and its options, with what each method will do at it.
#pragma once

#include <QWidget>

#include "ui/plots/theme.h"

class QCheckBox;
class QLabel;

namespace pinnscope {

class Lab;
class LabTasks;
class NumberField;
class StepSlider;

class StepSizeControl : public QWidget {
 public:
  StepSizeControl(Lab& lab, LabTasks& tasks, QWidget* parent = nullptr);

  // A `brief` one leaves out the options.
  void set_theme(const Theme& theme, bool brief);

 private:
  void refresh();

  Lab& lab_;
  NumberField* field_;
  NumberField* ratio_;
  StepSlider* slider_;
  QCheckBox* lock_;
  QCheckBox* kick_;
  QWidget* options_ = new QWidget;
};

// One sentence for each method.
class SentenceList : public QWidget {
 public:
  explicit SentenceList(Lab& lab, QWidget* parent = nullptr);

  // A `brief` one leaves out why each outcome has its name.
  void set_theme(const Theme& theme, bool brief);
  // Leaves the predicting to a student.
  void set_withheld(bool withheld);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void refresh();
  void fit_height(bool may_shrink);

  Lab& lab_;
  Theme theme_ = Theme::light();
  bool brief_ = false;
  bool withheld_ = false;
  std::size_t lines_ = 0;
  QLabel* label_;
};

}  // namespace pinnscope
