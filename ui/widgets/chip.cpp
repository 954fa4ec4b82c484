#include "ui/widgets/chip.h"

#include <QKeyEvent>
#include <QPainter>

#include "ui/plots/theme.h"

namespace pinnscope {

Chip::Chip(const QString& text, Kind kind) : kind_(kind) {
  setText(text);
  setFocusPolicy(Qt::TabFocus);
  setAttribute(Qt::WA_Hover);
  setCursor(Qt::PointingHandCursor);
  setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
}

QSize Chip::sizeHint() const {
  const int line = fontMetrics().height();
  return {fontMetrics().horizontalAdvance(text()) + 3 * line / 2, line + 10};
}

bool Chip::event(QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride ||
      static_cast<QKeyEvent*>(event)->key() != Qt::Key_Space)
    return QAbstractButton::event(event);
  event->accept();
  return true;
}

void Chip::paint_ground(QPainter& painter, const QColor& fill, const QColor& outline) const {
  const QColor ink = palette().text().color();
  const QRectF shape = QRectF(rect()).adjusted(1, 1, -1, -1);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(hasFocus() ? QPen(ink, 2) : QPen(outline, 1));
  painter.setBrush(mixed(fill, ink, isDown() ? 0.16F : underMouse() && isEnabled() ? 0.08F : 0));
  painter.drawRoundedRect(shape, shape.height() / 2, shape.height() / 2);
}

void Chip::paintEvent(QPaintEvent* /*event*/) {
  const QColor paper = palette().base().color(), ink = palette().text().color();
  const QColor accent = palette().color(QPalette::Active, QPalette::Highlight);
  const bool filled = isChecked() && kind_ == Kind::plain,
             tinted = isChecked() || kind_ == Kind::suggested;
  const QColor fill = filled ? accent : tinted ? mixed(paper, accent, 0.13F) : paper;
  QPainter painter(this);
  paint_ground(painter, fill,
               kind_ == Kind::plain ? fill
               : tinted             ? accent
                                    : mixed(paper, ink, 0.3F));
  painter.setPen(filled ? paper : tinted ? accent : ink);
  painter.drawText(rect(), Qt::AlignCenter, text());
}

}  // namespace pinnscope
