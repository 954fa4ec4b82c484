// What the list of lessons and a lesson's step are both made of.
#pragma once

#include <QAbstractButton>
#include <QBoxLayout>
#include <QLabel>
#include <QScrollArea>

namespace pinnscope {

// Wrapped rich text. A button's own text can neither wrap nor hold a formula, so one of these
// stands beside it and hands it the clicks.
class RichLabel : public QLabel {
 public:
  explicit RichLabel(const QString& name = {}, QAbstractButton* button = nullptr)
      : button_(button) {
    setObjectName(name);
    setTextFormat(Qt::RichText);
    setWordWrap(true);
    setAlignment(Qt::AlignLeft | Qt::AlignTop);
    if (button != nullptr) setCursor(Qt::PointingHandCursor);
  }

 protected:
  void mousePressEvent(QMouseEvent* /*event*/) override {
    if (button_ != nullptr) button_->click();
  }

 private:
  QAbstractButton* button_;
};

[[nodiscard]] inline QScrollArea* scrolling(QVBoxLayout* column) {
  auto* content = new QWidget;
  content->setLayout(column);
  content->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  column->setContentsMargins(12, 4, 12, 8);
  auto* area = new QScrollArea;
  area->setWidget(content);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return area;
}

}  // namespace pinnscope
