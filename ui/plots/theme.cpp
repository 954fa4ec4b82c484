// The palette starts from Okabe and Ito's, which stays distinct under each kind of colour
// blindness.
#include "ui/plots/theme.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace pinnscope {
namespace {

// The methods take their looks in the order of their list.
constexpr std::array<QRgb, 12> on_light{0x0072b2, 0xd55e00, 0x009e73, 0xb8569a, 0xc98a00, 0x3d9fd6,
                                        0x44338f, 0x882255, 0xc2185b, 0x5f7a00, 0x7a4b1e, 0x00666b};
constexpr std::array<QRgb, 12> on_dark{0x56b4e9, 0xff8c42, 0x2fd0a0, 0xe59ac4, 0xf0e442, 0xb5e0f7,
                                       0xa99bff, 0xe0708f, 0xff6f9c, 0xb5d334, 0xd9a877, 0x7fe3e8};

// Categories start with the colours that GD, SGD and the SDE do not have.
constexpr std::array<std::size_t, 8> category_order{6, 4, 5, 3, 7, 2, 1, 0};

// In line widths; the first is solid.
QList<qreal> dashes(std::size_t index) {
  static const std::array<QList<qreal>, 12> patterns{{{},
                                                      {4, 2},
                                                      {6, 1.5, 1.2, 1.5},
                                                      {1.2, 1.6},
                                                      {8, 3},
                                                      {4, 1.5, 1.2, 1.5, 1.2, 1.5},
                                                      {2.4, 2.4},
                                                      {7, 1.5, 3, 1.5},
                                                      {12, 2},
                                                      {3, 1},
                                                      {9, 1.5, 1.2, 1.5, 1.2, 1.5},
                                                      {1.2, 1.2, 1.2, 4}}};
  return patterns[index % patterns.size()];
}

}  // namespace

QColor mixed(const QColor& from, const QColor& to, float share) {
  return QColor::fromRgbF(std::lerp(from.redF(), to.redF(), share),
                          std::lerp(from.greenF(), to.greenF(), share),
                          std::lerp(from.blueF(), to.blueF(), share));
}

// Viridis, whose lightness rises evenly, and ColorBrewer's blue to red.
std::span<const QRgb> map_colours(ColourMap::Palette palette) {
  static constexpr QRgb sequential[] = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                        0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  static constexpr QRgb diverging[] = {0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7,
                                       0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b};
  return palette == ColourMap::Palette::diverging ? diverging : sequential;
}

Theme Theme::light() {
  return {.paper = Qt::white,
          .ink = QColor(0x1c2127),
          .faint_ink = QColor(0x666e78),
          .grid = QColor(0xe9ebee),
          .good = QColor(0x00795a),
          .caution = QColor(0x946200),
          .bad = QColor(0xbf3a1c)};
}

Theme Theme::dark() {
  return {.is_dark = true,
          .paper = QColor(0x1a1d22),
          .ink = QColor(0xe8eaed),
          .faint_ink = QColor(0x9aa2ad),
          .grid = QColor(0x2c3139),
          .good = QColor(0x45d6a8),
          .caution = QColor(0xf2c14e),
          .bad = QColor(0xff8a70)};
}

Theme Theme::print() {
  Theme theme = light();
  theme.ink = Qt::black;
  theme.faint_ink = QColor(0x555555);
  theme.for_print = true;
  return theme;
}

Theme Theme::presenting(int screen_height) const {
  Theme theme = *this;
  theme.font_size = std::clamp(screen_height / 45, 18, 32);
  theme.line_width = theme.font_size / 6.0;
  return theme;
}

Look Theme::look(const Style& style) const {
  const auto& colours = is_dark ? on_dark : on_light;
  const auto index = static_cast<std::size_t>(std::max(style.index, 0));
  QColor colour = ink;
  double width = line_width;
  std::size_t dash = index;
  std::size_t symbol = index;
  switch (style.role) {
    case Style::Role::method: {
      const auto method = static_cast<std::size_t>(style.method);
      colour = colours[method % colours.size()];
      dash = method + 2 * index;
      symbol = method + 3 * index;
      if (index > 0) width *= 0.75;
      if (for_print) break;
      // Dashes cannot be seen in a noisy curve, so on screen every method is solid. The earlier
      // ones are wider, and so still show beneath a curve that coincides with theirs.
      dash = index;
      if (index == 0 && !style.faded) width *= method == 0 ? 1.5 : method == 1 ? 1.2 : 1;
      break;
    }
    case Style::Role::category:
      colour = colours[category_order[index % category_order.size()]];
      dash = (index + index / category_order.size()) % 8;
      break;
    case Style::Role::reference:
      width *= 0.75;
      break;
    case Style::Role::guide:
      colour = mixed(faint_ink, paper, 0.3F);
      width *= 0.55;
      break;
  }
  if (style.faded) colour.setAlphaF(0.4F);
  QPen pen(colour, width, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin);
  if (const auto pattern = dashes(dash); !pattern.isEmpty()) pen.setDashPattern(pattern);
  return {pen, static_cast<Symbol>(symbol % 12)};
}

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
