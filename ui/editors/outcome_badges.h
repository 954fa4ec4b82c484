// A badge for each method with its outcome in a word. A click puts that method in focus,
// and one sentence under them says what is happening to it.
#pragma once

#include <QWidget>

#include "ui/plots/theme.h"

class QAbstractButton;
class QLabel;

namespace pinnscope {

class Lab;

class OutcomeBadges : public QWidget {
 public:
  explicit OutcomeBadges(Lab& lab, QWidget* parent = nullptr);
  // Switches between the lane of the method in focus, and all of them.
  [[nodiscard]] QAbstractButton& all_lanes() const { return *all_lanes_; }
  void show_sentence(bool shown);
  void set_theme(const Theme& theme);
  // Leaves the predicting to a student.
  void set_withheld(bool withheld);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  class Badge;

  void refresh();

  Lab& lab_;
  Theme theme_ = Theme::light();
  bool withheld_ = false;
  QWidget* row_;
  QLabel* sentence_;
  QAbstractButton* all_lanes_;
  std::vector<Badge*> badges_;
};

}  // namespace pinnscope
