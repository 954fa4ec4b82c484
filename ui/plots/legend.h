// Legends, which stand above the axes and so never cover data.
#pragma once

#include <QPointF>
#include <QSizeF>

#include "core/lab/drawing/series.h"
#include "ui/plots/lettering.h"

namespace pinnscope {

using LegendEntries = std::vector<drawing::Key>;

struct Legend {
  LegendEntries entries;
  QList<QPointF> places;
  QSizeF size{0, 0};
  bool operator==(const Legend&) const = default;
};

// In rows of at most `width`.
[[nodiscard]] Legend arranged_legend(LegendEntries entries, double width, const Typeset& type);

void draw_legend(QPainter& painter, const Legend& legend, QPointF corner, const Typeset& type);

}  // namespace pinnscope
