// Dragging the step size slider, and its keys.
#include "ui/editors/step_slider.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/plots/sheet_painter.h"

namespace pinnscope {

StepSlider::StepSlider(QWidget* parent) : QAbstractSlider(parent) {
  setOrientation(Qt::Horizontal);
  setRange(0, drawing::StepTrack::notches);
  setFocusPolicy(Qt::StrongFocus);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  setCursor(Qt::PointingHandCursor);
  // The arrows, the wheel and screen readers all move the notch.
  connect(this, &QAbstractSlider::valueChanged, this,
          [this](int notch) { choose(track_.at_notch(notch)); });
}

void StepSlider::show_state(double step_size, StepMarks marks) {
  if (step_size == track_.step_size && marks == track_.marks) return;
  const bool resized = marks.lanes.size() != track_.marks.lanes.size();
  track_.show(step_size, std::move(marks), isSliderDown());
  const QSignalBlocker quiet(this);
  setValue(track_.notch());
  if (resized) updateGeometry();
  update();
}

void StepSlider::set_theme(const Theme& theme) {
  theme_ = theme;
  updateGeometry();
  update();
}

void StepSlider::set_colours_hidden(bool hidden) {
  track_.colours_hidden = hidden;
  update();
}

QSize StepSlider::sizeHint() const { return {400, qRound(track_.height(sheet_for(theme_)))}; }

QPointF StepSlider::point_of(double step_size) const {
  const auto [x, y] = track_.point_of(sheet_for(theme_), step_size);
  return {x, y};
}

void StepSlider::resizeEvent(QResizeEvent* /*event*/) { track_.width = width(); }

void StepSlider::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paint_sheet(painter, theme_, Medium::screen,
              [this](drawing::Sheet& sheet) { track_.draw(sheet, hasFocus()); });
}

void StepSlider::choose(double step_size) {
  if (step_size == track_.step_size) return;
  show_state(step_size, track_.marks);
  emit moved_to(step_size);
}

void StepSlider::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  const QPointF place = event->position();
  if (const auto limit = track_.limit_named_at(sheet_for(theme_), {place.x(), place.y()}))
    return choose(*limit);
  setSliderDown(true);
  mouseMoveEvent(event);
}

void StepSlider::mouseMoveEvent(QMouseEvent* event) {
  if (isSliderDown()) choose(track_.dragged_to(sheet_for(theme_), event->position().x()));
}

void StepSlider::mouseReleaseEvent(QMouseEvent* /*event*/) { setSliderDown(false); }

void StepSlider::keyPressEvent(QKeyEvent* event) {
  const bool up = event->key() == Qt::Key_PageUp;
  if (const auto limit = track_.limit_beyond(up); limit && (up || event->key() == Qt::Key_PageDown))
    return choose(*limit);
  QAbstractSlider::keyPressEvent(event);
}

}  // namespace pinnscope
