// Legends, which stand above the axes and so never cover data.
#pragma once

#include <QPointF>
#include <QSizeF>

#include "ui/plots/lettering.h"

namespace pinnscope {

struct LegendEntry {
  QString label;
  Style style;
  Series::Shape shape = Series::Shape::line;
  bool band = false, symbols = false;
  bool upright = false;  // a vertical marker
  QPointF place;         // set by arranged_legend

  [[nodiscard]] bool looks_like(const LegendEntry& other) const {
    return style == other.style && shape == other.shape && upright == other.upright;
  }
  [[nodiscard]] bool same_as(const LegendEntry& other) const {
    return label == other.label && looks_like(other);
  }
  bool operator==(const LegendEntry&) const = default;
};

using LegendEntries = std::vector<LegendEntry>;

struct Legend {
  LegendEntries entries;
  QSizeF size{0, 0};
  bool operator==(const Legend&) const = default;
};

// Adds the entry, unless it is there already.
void add_entry(LegendEntries& entries, const LegendEntry& entry);

[[nodiscard]] LegendEntries series_entries(const Panel& panel, const Theme& theme);

// Takes out and returns the entries that several panels have, if their look means nothing else.
[[nodiscard]] LegendEntries take_shared(std::vector<LegendEntries>& panels);

// In rows of at most `width`.
[[nodiscard]] Legend arranged_legend(LegendEntries entries, double width, const Typeset& type);

void draw_legend(QPainter& painter, const Legend& legend, QPointF corner, const Typeset& type);

}  // namespace pinnscope
