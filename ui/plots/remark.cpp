// A Remark sets only its text colour, so it still inherits the background that tells the theme.
#include "ui/plots/remark.h"

#include <QEvent>

namespace pinnscope {

Remark::Remark(const QString& text, QWidget* parent) : QLabel(parent) {
  setTextFormat(Qt::PlainText);
  setWordWrap(true);
  setTextInteractionFlags(Qt::TextSelectableByMouse);
  setMinimumWidth(40);  // or one long word would widen the window
  say(text);
}

void Remark::say(const QString& text, Tone tone) {
  constexpr qsizetype longest = 1500;
  setText(text.size() > longest ? text.left(longest) + "…" : text);
  tone_ = tone;
  take_colour();
}

bool Remark::attempt(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    say(error.what(), &Theme::bad);
    return false;
  }
}

void Remark::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) take_colour();
  QLabel::changeEvent(event);
}

void Remark::take_colour() {
  const QColor colour = theme_of(*this).*tone_;
  if (palette().color(QPalette::WindowText) == colour) return;
  QPalette own;
  own.setColor(QPalette::WindowText, colour);
  setPalette(own);
}

Theme theme_of(const QWidget& widget) {
  return widget.palette().color(QPalette::Window).lightness() < 128 ? Theme::dark()
                                                                    : Theme::light();
}

}  // namespace pinnscope
