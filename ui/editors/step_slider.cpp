// Dragging the step size slider, and its keys.
#include "ui/editors/step_slider.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

constexpr int notches = 200;
constexpr double snap_pixels = 5;

double rounded(double step_size) {
  return parse_number(number_text(step_size)).value_or(step_size);
}

}  // namespace

StepSlider::StepSlider(QWidget* parent) : QAbstractSlider(parent) {
  setOrientation(Qt::Horizontal);
  setRange(0, notches);
  setFocusPolicy(Qt::StrongFocus);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  setCursor(Qt::PointingHandCursor);
  // The arrows, the wheel and screen readers all move the notch.
  connect(this, &QAbstractSlider::valueChanged, this, [this](int notch) {
    choose(rounded(track_.scale.step_size(static_cast<double>(notch) / notches)));
  });
}

void StepSlider::show_state(double step_size, StepMarks marks) {
  if (step_size == track_.step_size && marks == track_.marks) return;
  const bool resized = marks.lanes.size() != track_.marks.lanes.size();
  const bool outside = step_size < 0.999 * track_.scale.step_size(0) ||
                       step_size > 1.001 * track_.scale.step_size(1);
  const bool remarked = marks != track_.marks;
  track_.step_size = step_size;
  track_.marks = std::move(marks);
  // Lanes that follow the run must not move the scale from under the hand, nor at every frame.
  const double lowest = track_.scale.step_size(0), highest = track_.scale.step_size(1);
  const auto on_scale = [&](double size) {
    return size >= 0.999 * lowest && size <= 1.001 * highest;
  };
  const bool holds = !track_.marks.binding && !track_.scale.lens() && !resized &&
                     (isSliderDown() || (std::ranges::all_of(track_.marks.in_range, on_scale) &&
                                         highest < 2e6 * lowest));
  if ((remarked && !holds) || outside) track_.rescale();
  const QSignalBlocker quiet(this);
  setValue(static_cast<int>(std::lround(track_.scale.position(track_.step_size) * notches)));
  if (resized) updateGeometry();
  update();
}

void StepSlider::set_theme(const Theme& theme) {
  track_.theme = theme;
  updateGeometry();
  update();
}

void StepSlider::set_colours_hidden(bool hidden) {
  track_.colours_hidden = hidden;
  update();
}

QSize StepSlider::sizeHint() const { return {400, track_.height()}; }

void StepSlider::resizeEvent(QResizeEvent* /*event*/) { track_.width = width(); }

void StepSlider::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  track_.paint(painter, hasFocus());
}

void StepSlider::choose(double step_size) {
  if (step_size == track_.step_size) return;
  show_state(step_size, track_.marks);
  emit moved_to(step_size);
}

void StepSlider::drag_to(double x) {
  for (const StepMarks::Limit& limit : track_.marks.limits) {
    if (std::abs(point_of(limit.step_size).x() - x) <= snap_pixels) {
      choose(limit.step_size);
      return;
    }
  }
  choose(rounded(track_.scale.step_size((x - track_.lanes().left()) / track_.lanes().width())));
}

void StepSlider::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  const std::vector<QRectF> boxes = track_.label_boxes();
  for (std::size_t index = 0; index < boxes.size(); ++index) {
    if (boxes[index].contains(event->position())) {
      choose(track_.marks.limits[index].step_size);
      return;
    }
  }
  setSliderDown(true);
  drag_to(event->position().x());
}

void StepSlider::mouseMoveEvent(QMouseEvent* event) {
  if (isSliderDown()) drag_to(event->position().x());
}

void StepSlider::mouseReleaseEvent(QMouseEvent* /*event*/) { setSliderDown(false); }

void StepSlider::keyPressEvent(QKeyEvent* event) {
  const auto& limits = track_.marks.limits;
  if (event->key() == Qt::Key_PageUp) {
    const auto next =
        std::ranges::upper_bound(limits, track_.step_size, {}, &StepMarks::Limit::step_size);
    if (next != limits.end()) return choose(next->step_size);
  } else if (event->key() == Qt::Key_PageDown) {
    const auto next =
        std::ranges::lower_bound(limits, track_.step_size, {}, &StepMarks::Limit::step_size);
    if (next != limits.begin()) return choose(std::prev(next)->step_size);
  }
  QAbstractSlider::keyPressEvent(event);
}

}  // namespace pinnscope
