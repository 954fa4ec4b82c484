// The few controls above the slider, each under its caption.
#pragma once

#include <QWidget>
#include <functional>
#include <span>

class QLabel;

namespace pinnscope {

class FlowLayout;
class Lab;

class ChoiceBar : public QWidget {
 public:
  // `settings` holds the controls that show_controls can bring here.
  ChoiceBar(Lab& lab, QWidget& settings, QWidget* problems, QWidget* last);

  // The step size, and these of control_names(). Any others go back to the settings.
  void show_controls(std::span<const std::string> names);
  void keep_equation(bool keep);  // even where it takes another row

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  // A control of the settings, with the stand-in that keeps its place there.
  struct Loan {
    QWidget *control, *stand_in, *frame;
  };

  void fit_equation();

  QWidget& settings_;
  QWidget *problem_, *minimizer_, *last_;
  QLabel* equation_;
  bool keeps_equation_ = false;
  FlowLayout* row_;
  std::vector<std::string> names_;
  std::vector<Loan> loans_;
};

}  // namespace pinnscope
