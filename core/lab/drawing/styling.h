// Colours, lines and symbols, which are the same in the window, in files and in a browser.
#pragma once

#include <span>

#include "core/lab/drawing/ranges.h"

namespace pinnscope::drawing {

struct Colour {
  std::uint32_t rgb = 0;
  double alpha = 1;

  [[nodiscard]] Colour faded(double share) const;
  [[nodiscard]] std::uint32_t argb() const;
  [[nodiscard]] std::string css() const;  // "#rrggbb"
};
inline constexpr Colour clear{0, 0};

[[nodiscard]] Colour mixed(Colour from, Colour to, double share);

struct Pen {
  Colour colour = clear;
  double width = 1;
  std::span<const double> dashes{};  // in line widths; none is solid
};

inline constexpr int symbol_count = 12;

struct Styling {
  bool is_dark = false;
  Colour paper, ink, faint_ink, grid;
  Colour good, caution, bad;  // for verdicts and errors; each is readable as text on `paper`
  double font_size = 12;
  double line_width = 1.6;
  bool for_print = false;  // lines also carry a few symbols, so that they read in greyscale

  [[nodiscard]] static Styling light();
  [[nodiscard]] static Styling dark();
  [[nodiscard]] static Styling print();

  // The colours are safe for the colour-blind, and in print no two methods share a dash pattern
  // or symbol.
  [[nodiscard]] Pen pen(const Style& style) const;
  [[nodiscard]] Colour colour(const Style& style) const { return pen(style).colour; }
  [[nodiscard]] double line_height() const;
};

[[nodiscard]] int symbol_of(const Style& style);

// Measured cells get pale colours, since the predictions drawn over them are the point.
[[nodiscard]] bool is_pale(const ColourMap& map);
// One ARGB value for each cell, with the top row first. A cell with no value is clear.
[[nodiscard]] std::vector<std::uint32_t> cell_colours(const ColourMap& map, const Range& range,
                                                      bool dark);
// A colour bar's own map.
[[nodiscard]] ColourMap ramp_of(const ColourMap& map);

}  // namespace pinnscope::drawing
