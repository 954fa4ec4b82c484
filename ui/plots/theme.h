// Colours, lines, symbols and sizes, for the plots and for the window around them.
#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>
#include <QPen>
#include <cstdint>
#include <span>

#include "core/figure/figure.h"

namespace pinnscope {

enum class Symbol : std::uint8_t {
  circle,
  square,
  triangle,
  diamond,
  triangle_down,
  pentagon,
  triangle_left,
  triangle_right,
  hexagon,
  pentagon_down,
  hexagon_flat,
  square_tilted,
};

struct Look {
  QPen pen;  // colour, width and dashes
  Symbol symbol = Symbol::circle;
};

struct Theme {
  bool is_dark = false;
  QColor paper, ink, faint_ink, grid;
  QColor good, caution, bad;  // for verdicts and errors; each is readable as text on `paper`
  int font_size = 12;         // in logical pixels
  double line_width = 1.6;
  bool for_print = false;  // lines also carry a few symbols, so that they read in greyscale

  [[nodiscard]] static Theme light();
  [[nodiscard]] static Theme dark();
  [[nodiscard]] static Theme print();
  [[nodiscard]] Theme presenting(int screen_height = 720) const;  // with large text and thick lines

  // The colours are safe for the colour-blind, and in print no two methods share a dash pattern
  // or symbol.
  [[nodiscard]] Look look(const Style& style) const;
  [[nodiscard]] QColor colour(const Style& style) const { return look(style).pen.color(); }
  [[nodiscard]] QColor colour(Method method) const { return colour(Style::of(method)); }

  [[nodiscard]] QFont font() const;
  [[nodiscard]] QPalette palette() const;  // for the application, with the Fusion style

  bool operator==(const Theme&) const = default;
};

// Evenly spaced from the low end of a colour bar to the high one.
[[nodiscard]] std::span<const QRgb> map_colours(ColourMap::Palette palette);

[[nodiscard]] QColor mixed(const QColor& from, const QColor& to, float share);

}  // namespace pinnscope
