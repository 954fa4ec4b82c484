#include "ui/plots/theme.h"

#include <algorithm>
#include <cmath>

namespace pinnscope {
namespace {

Theme theme_from(const drawing::Styling& styling) {
  return {.is_dark = styling.is_dark,
          .paper = to_qt(styling.paper),
          .ink = to_qt(styling.ink),
          .faint_ink = to_qt(styling.faint_ink),
          .grid = to_qt(styling.grid),
          .good = to_qt(styling.good),
          .caution = to_qt(styling.caution),
          .bad = to_qt(styling.bad),
          .for_print = styling.for_print};
}

}  // namespace

QColor to_qt(drawing::Colour colour) { return QColor::fromRgba(colour.argb()); }

QPen to_qt(const drawing::Pen& pen) {
  if (pen.colour.alpha == 0) return Qt::NoPen;
  QPen made(to_qt(pen.colour), pen.width, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin);
  if (!pen.dashes.empty()) made.setDashPattern(QList<qreal>(pen.dashes.begin(), pen.dashes.end()));
  return made;
}

QColor mixed(const QColor& from, const QColor& to, float share) {
  return QColor::fromRgbF(std::lerp(from.redF(), to.redF(), share),
                          std::lerp(from.greenF(), to.greenF(), share),
                          std::lerp(from.blueF(), to.blueF(), share));
}

Theme Theme::light() { return theme_from(drawing::Styling::light()); }
Theme Theme::dark() { return theme_from(drawing::Styling::dark()); }
Theme Theme::print() { return theme_from(drawing::Styling::print()); }

Theme Theme::presenting(int screen_height) const {
  Theme theme = *this;
  theme.font_size = std::clamp(screen_height / 45, 18, 32);
  theme.line_width = theme.font_size / 6.0;
  return theme;
}

drawing::Styling Theme::styling() const {
  using drawing::Styling;
  Styling styling = for_print ? Styling::print() : is_dark ? Styling::dark() : Styling::light();
  styling.font_size = font_size;
  styling.line_width = line_width;
  return styling;
}

QPen Theme::pen(const Style& style) const { return to_qt(styling().pen(style)); }

QFont Theme::font() const {
  QFont font;
  if (for_print) {
    // A page is laid out once and then scaled, so its letters must not snap to pixels.
    font.setFamily("DejaVu Sans");
    font.setHintingPreference(QFont::PreferNoHinting);
  }
  font.setPixelSize(font_size);
  return font;
}

QPalette Theme::palette() const {
  const QColor window = mixed(paper, ink, is_dark ? 0.06F : 0.045F);
  QPalette palette(is_dark ? mixed(paper, ink, 0.14F) : window, window);
  palette.setColor(QPalette::Base, paper);
  palette.setColor(QPalette::AlternateBase, window);
  palette.setColor(QPalette::ToolTipBase, paper);
  palette.setColor(QPalette::Highlight, colour(Method::gd));
  palette.setColor(QPalette::HighlightedText, paper);
  palette.setColor(QPalette::Link, colour(Method::gd));
  palette.setColor(QPalette::PlaceholderText, faint_ink);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, ink);
    palette.setColor(QPalette::Disabled, role, mixed(ink, window, 0.55F));
  }
  return palette;
}

}  // namespace pinnscope
