// The step size slider, with the limits marked and a coloured lane for each method that has one.
#pragma once

#include <QAbstractSlider>

#include "core/lab/drawing/step_track.h"
#include "ui/plots/theme.h"

namespace pinnscope {

// Keys: the arrows move it a little, Page Up and Page Down go to the next limit.
class StepSlider : public QAbstractSlider {
  Q_OBJECT

 public:
  explicit StepSlider(QWidget* parent = nullptr);

  void show_state(double step_size, StepMarks marks);
  void set_theme(const Theme& theme);
  // Leaves it to a student to say which ranges are stable.
  void set_colours_hidden(bool hidden);

  [[nodiscard]] double step_size() const { return track_.step_size; }
  [[nodiscard]] QPointF point_of(double step_size) const;
  [[nodiscard]] QSize sizeHint() const override;

 signals:
  void moved_to(double step_size);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void choose(double step_size);

  drawing::StepTrack track_;
  Theme theme_ = Theme::light();
};

}  // namespace pinnscope
