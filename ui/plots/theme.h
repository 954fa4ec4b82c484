// The styling in Qt's terms, for the plots and for the window around them.
#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>
#include <QPen>

#include "core/lab/drawing/styling.h"

namespace pinnscope {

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

  [[nodiscard]] drawing::Styling styling() const;
  [[nodiscard]] QPen pen(const Style& style) const;
  [[nodiscard]] QColor colour(const Style& style) const { return pen(style).color(); }
  [[nodiscard]] QColor colour(Method method) const { return colour(Style::of(method)); }

  [[nodiscard]] QFont font() const;
  [[nodiscard]] QPalette palette() const;  // for the application, with the Fusion style

  bool operator==(const Theme&) const = default;
};

[[nodiscard]] QColor to_qt(drawing::Colour colour);
[[nodiscard]] QPen to_qt(const drawing::Pen& pen);

[[nodiscard]] QColor mixed(const QColor& from, const QColor& to, float share);

}  // namespace pinnscope
