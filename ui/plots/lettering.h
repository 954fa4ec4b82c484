// Measures, wraps and draws plain text in one font.
#pragma once

#include <QFontMetricsF>
#include <QHash>
#include <QStringList>

#include "ui/plots/theme.h"

class QPainter;

namespace pinnscope {

// With spaces for control characters, which XML cannot hold and no font draws.
[[nodiscard]] QString printable(QString text);

class Lettering {
 public:
  explicit Lettering(const QFont& font) : font_(font), metrics_(font) {}

  [[nodiscard]] double width(const QString& text) const;
  [[nodiscard]] double width(const QStringList& lines) const;
  [[nodiscard]] int line_height() const { return qRound(1.25 * font_.pixelSize()); }
  [[nodiscard]] int height(const QStringList& lines) const {
    return static_cast<int>(lines.size()) * line_height();
  }

  // Empty text has no lines. Text that needs more than `most_lines` ends in an ellipsis.
  [[nodiscard]] QStringList wrapped(const QString& text, double room, int most_lines) const;

  // `top` is where the first line's box starts; `align` is 0 for left, 0.5 for centre, 1 for right.
  void draw(QPainter& painter, const QStringList& lines, QPointF top, const QColor& colour,
            double align = 0) const;

 private:
  QFont font_;
  QFontMetricsF metrics_;
  mutable QHash<QString, double>
      widths_;  // shaping the same labels each frame would take milliseconds
};

// A theme with its two fonts.
struct Typeset {
  explicit Typeset(const Theme& theme);

  [[nodiscard]] int em(double count) const { return qRound(count * theme.font_size); }

  Theme theme;
  Lettering plain, bold;
};

}  // namespace pinnscope
