// A flat, round button: one of a row of views, a switch, or a suggestion.
#pragma once

#include <QAbstractButton>

class QPainter;

namespace pinnscope {

// A click leaves the focus where it was, so that Space still plays. Reached by Tab, it takes Space.
class Chip : public QAbstractButton {
 public:
  enum class Kind : std::uint8_t { plain, outlined, suggested };

  explicit Chip(const QString& text = {}, Kind kind = Kind::plain);

  [[nodiscard]] QSize sizeHint() const override;
  [[nodiscard]] QSize minimumSizeHint() const override { return sizeHint(); }

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void paint_ground(QPainter& painter, const QColor& fill, const QColor& outline) const;

 private:
  Kind kind_;
};

}  // namespace pinnscope
