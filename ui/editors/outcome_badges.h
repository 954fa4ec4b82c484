// A badge for each method with its outcome in a word. A click on one shows its whole sentence.
#pragma once

#include <QWidget>

#include "ui/plots/theme.h"

class QLabel;

namespace pinnscope {

class Lab;

class OutcomeBadges : public QWidget {
 public:
  explicit OutcomeBadges(Lab& lab, QWidget* parent = nullptr);
  void set_theme(const Theme& theme);
  // Leaves the predicting to a student.
  void set_withheld(bool withheld);

 private:
  class Badge;

  void refresh();

  Lab& lab_;
  Theme theme_ = Theme::light();
  bool withheld_ = false;
  std::optional<Method> explained_;
  QWidget* row_;
  QLabel* sentence_;
  std::vector<Badge*> badges_;
};

}  // namespace pinnscope
