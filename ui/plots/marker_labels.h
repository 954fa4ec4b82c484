// Labels for a panel's markers, which never collide, however close the lines are.
#pragma once

#include "ui/plots/legend.h"
#include "ui/plots/sheet_painter.h"

namespace pinnscope {

struct MarkerLabel {
  QString text;
  Style style;
  double position = 0;
  bool vertical = true;
  bool operator==(const MarkerLabel&) const = default;
};

struct MarkerLabels {
  std::vector<MarkerLabel> above;   // of vertical lines, over the axes
  std::vector<MarkerLabel> beside;  // of horizontal lines, right of the axes
  std::vector<MarkerLabel> strip;   // of stretches, in a band of their own on top of the axes
  std::vector<MarkerLabel> inside;  // next to the line, where there is room

  [[nodiscard]] int height_above(const Typeset& type) const;
  [[nodiscard]] int width_beside(const Typeset& type) const;
  bool operator==(const MarkerLabels&) const = default;
};

// For a panel of this width. Labels that fit nowhere around the axes are added to `legend`.
[[nodiscard]] MarkerLabels marker_labels(const Panel& panel, const Ranges& ranges, double width,
                                         const Typeset& type, LegendEntries& legend);

void draw_marker_labels(QPainter& painter, const MarkerLabels& labels, const PlotArea& area,
                        QSizeF panel, const Typeset& type);

}  // namespace pinnscope
