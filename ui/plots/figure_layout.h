// Where everything in a figure goes, for a given size and font.
#pragma once

#include <QRect>

#include "core/lab/drawing/ticks.h"
#include "ui/plots/marker_labels.h"

namespace pinnscope {

[[nodiscard]] QStringList labels_of(const Ticks& ticks);

struct AxisLayout {
  Ticks ticks;
  QStringList label;
  int depth = 0;  // from the axis line to the label
  bool operator==(const AxisLayout&) const = default;
};

// Apart from `cell`, positions count from the panel's own corner.
struct PanelLayout {
  QRect cell;
  QMargins margins;
  int indent = 0;  // of the left margin, the part that only keeps the shape of the axes
  Ranges ranges;
  QStringList title;
  Legend legend;
  bool legend_beside_title = false;
  MarkerLabels markers;
  AxisLayout x, y, colour;
  bool empty = false;  // nothing to draw, so the note is shown

  [[nodiscard]] PlotArea area() const;
  [[nodiscard]] QRectF colour_bar(const Typeset& type) const;
  bool operator==(const PanelLayout&) const = default;
};

struct FigureLayout {
  QSize size;
  QStringList title, caption;
  Legend legend;  // what several panels have in common
  QPointF legend_corner;
  std::vector<PanelLayout> panels;
};

// A height of 0 takes what the panels need.
// The axes of a row share their top and bottom, and those of a column their sides. With an
// `earlier` layout, margins keep their width where it is a little too large, so that a live plot
// holds still.
[[nodiscard]] FigureLayout lay_out(const Figure& figure, std::span<const Ranges> ranges, QSize size,
                                   const Typeset& type, const FigureLayout* earlier = nullptr);

// The least height at which the figure is easy to read on screen.
[[nodiscard]] int readable_height(const FigureLayout& layout, const Typeset& type);

// The title, the shared legend and the caption.
void draw_surround(QPainter& painter, const FigureLayout& layout, const Typeset& type);

// A panel's title, legend, labels and note.
void draw_panel_text(QPainter& painter, const Panel& panel, const PanelLayout& layout,
                     const Typeset& type);

}  // namespace pinnscope
