// A line of status or advice. It shows users' text as text, where Qt would take it for HTML.
#pragma once

#include <QLabel>
#include <functional>

#include "ui/plots/theme.h"

namespace pinnscope {

// Wrapped text in one of the theme's colours, which follows the application from light to dark.
class Remark : public QLabel {
 public:
  using Tone = QColor Theme::*;

  explicit Remark(const QString& text = {}, QWidget* parent = nullptr);

  void say(const QString& text, Tone tone = &Theme::faint_ink);

  // Returns whether the action worked, and says why if it threw.
  bool attempt(const std::function<void()>& action);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void take_colour();

  Tone tone_ = &Theme::faint_ink;
};

// The light or the dark one, by the widget's background.
[[nodiscard]] Theme theme_of(const QWidget& widget);

}  // namespace pinnscope
