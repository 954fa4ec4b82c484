// The picture of the step size slider, for the window, slides, animations and web pages.
#pragma once

#include <QRectF>
#include <QString>
#include <vector>

#include "core/lab/step_marks.h"
#include "ui/plots/theme.h"
#include "ui/widgets/step_scale.h"

class QPainter;

namespace pinnscope {

// The limits are marked, and each method that has one has a coloured lane.
struct StepTrack {
  double step_size = 0.001;
  StepMarks marks;
  StepScale scale{{}, {0.001}};
  Theme theme = Theme::light();
  double width = 400;
  bool colours_hidden = false;

  // To the marks and the step size.
  void rescale();

  [[nodiscard]] int height() const;
  [[nodiscard]] QRectF lanes() const;
  [[nodiscard]] QPointF point_of(double value) const;
  [[nodiscard]] std::vector<QRectF> label_boxes() const;  // one for each limit
  void paint(QPainter& painter, bool focused = false) const;

 private:
  [[nodiscard]] QFont small_font() const;
  [[nodiscard]] QString label_of(const StepMarks::Limit& limit) const;
  void paint_lanes(QPainter& painter) const;
  void paint_word(QPainter& painter, const QRectF& part, const QString& word) const;
  void paint_limits(QPainter& painter) const;
  void paint_ticks(QPainter& painter) const;
};

}  // namespace pinnscope
