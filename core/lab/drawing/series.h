// Draws a panel's series and markers inside its axes, and their samples for a legend.
#pragma once

#include "core/lab/drawing/sheet.h"

namespace pinnscope::drawing {

void draw_series(Sheet& sheet, const Panel& panel, const Area& area);

// What a legend shows of a series or a marker.
struct Key {
  std::string label;
  Style style;
  Series::Shape shape = Series::Shape::line;
  bool band = false, symbols = false;
  bool upright = false;  // a vertical marker

  [[nodiscard]] double width() const;  // of its sample, in ems
  [[nodiscard]] bool looks_like(const Key& other) const {
    return style == other.style && shape == other.shape && upright == other.upright;
  }
  [[nodiscard]] bool same_as(const Key& other) const {
    return label == other.label && looks_like(other);
  }
  bool operator==(const Key&) const = default;
};

// Adds the key, unless it is there already.
void add_key(std::vector<Key>& keys, const Key& key);
// Of the labelled series that have something to show.
[[nodiscard]] std::vector<Key> series_keys(const Panel& panel, bool for_print);
// Takes out and returns the keys that several panels have, if their look means nothing else.
[[nodiscard]] std::vector<Key> take_shared(std::vector<std::vector<Key>>& panels);
void draw_sample(Sheet& sheet, const Key& key, const Box& box);

}  // namespace pinnscope::drawing
