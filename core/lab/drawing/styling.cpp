// The palette starts from Okabe and Ito's, which stays distinct under each kind of colour
// blindness.
#include "core/lab/drawing/styling.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace pinnscope::drawing {
namespace {

using Colours = std::span<const std::uint32_t>;

// The methods take their looks in the order of their list.
constexpr std::uint32_t on_light[] = {0x0072b2, 0xd55e00, 0x009e73, 0xb8569a, 0xc98a00, 0x3d9fd6,
                                      0x44338f, 0x882255, 0xc2185b, 0x5f7a00, 0x7a4b1e, 0x00666b};
constexpr std::uint32_t on_dark[] = {0x56b4e9, 0xff8c42, 0x2fd0a0, 0xe59ac4, 0xf0e442, 0xb5e0f7,
                                     0xa99bff, 0xe0708f, 0xff6f9c, 0xb5d334, 0xd9a877, 0x7fe3e8};

// Categories start with the colours that GD, SGD and the SDE do not have.
constexpr std::array<std::size_t, 8> category_order{6, 4, 5, 3, 7, 2, 1, 0};

std::span<const double> dashes(std::size_t index) {
  static const std::array<std::vector<double>, 12> patterns{{{},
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

constexpr int levels = 256;
using Gradient = std::array<std::uint32_t, levels>;

// A `power` above 1 gives more of the colours to the low end.
Gradient gradient_through(std::initializer_list<std::uint32_t> stops, double power = 1) {
  const Colours colours(stops);
  Gradient gradient{};
  for (std::size_t level = 0; level < gradient.size(); ++level) {
    const double place = std::pow(static_cast<double>(level) / (levels - 1), 1 / power) *
                         static_cast<double>(colours.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), colours.size() - 2);
    gradient[level] =
        mixed({colours[below]}, {colours[below + 1]}, place - static_cast<double>(below)).argb();
  }
  return gradient;
}

const Gradient& gradient_of(const ColourMap& map, bool dark) {
  // Viridis, whose lightness rises evenly, and ColorBrewer's blue to red.
  static const Gradient sequential = gradient_through(
      {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725});
  static const Gradient diverging = gradient_through(
      {0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b});
  // It starts off white, which is left to cells with no value yet.
  static const Gradient pale = gradient_through({0xdfecf5, 0xf3d6b3, 0xf8b373, 0xf08c3c, 0xdc6614});
  static const Gradient day =
      gradient_through({0xfffbe0, 0xe6f4d3, 0xc4e6dc, 0xb4d2ec, 0xbcb9e4}, 2);
  static const Gradient night =
      gradient_through({0x57583a, 0x37554a, 0x264a57, 0x22345a, 0x251f45}, 2);
  if (map.palette == ColourMap::Palette::backdrop) return dark ? night : day;
  if (is_pale(map)) return pale;
  return map.palette == ColourMap::Palette::diverging ? diverging : sequential;
}

}  // namespace

Colour Colour::faded(double share) const { return {rgb, std::clamp(alpha * share, 0.0, 1.0)}; }

std::uint32_t Colour::argb() const {
  return static_cast<std::uint32_t>(std::lround(255 * alpha)) << 24U | rgb;
}

std::string Colour::css() const { return fmt::format("#{:06x}", rgb); }

Colour mixed(Colour from, Colour to, double share) {
  Colour mixture;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double level = std::lerp(from.rgb >> shift & 255U, to.rgb >> shift & 255U, share);
    mixture.rgb |= static_cast<std::uint32_t>(std::lround(level)) << shift;
  }
  return mixture;
}

Styling Styling::light() {
  return {.paper = {0xffffff},
          .ink = {0x1c2127},
          .faint_ink = {0x5f6771},
          .grid = {0xe9ebee},
          .good = {0x007456},
          .caution = {0x8c5d00},
          .bad = {0xb8371a}};
}

Styling Styling::dark() {
  return {.is_dark = true,
          .paper = {0x1a1d22},
          .ink = {0xe8eaed},
          .faint_ink = {0x9aa2ad},
          .grid = {0x2c3139},
          .good = {0x45d6a8},
          .caution = {0xf2c14e},
          .bad = {0xff8a70}};
}

Styling Styling::print() {
  Styling styling = light();
  styling.ink = {0x000000};
  styling.faint_ink = {0x555555};
  styling.for_print = true;
  return styling;
}

double Styling::line_height() const { return std::round(1.25 * font_size); }

Pen Styling::pen(const Style& style) const {
  const Colours colours = is_dark ? on_dark : on_light;
  const auto index = static_cast<std::size_t>(std::max(style.index, 0));
  Pen pen{ink, line_width};
  std::size_t dash = index;
  switch (style.role) {
    case Style::Role::method: {
      const auto method = static_cast<std::size_t>(style.method);
      pen.colour = {colours[method % colours.size()]};
      dash = method + 2 * index;
      if (index > 0) pen.width *= 0.75;
      if (for_print) break;
      // Dashes cannot be seen in a noisy curve, so on screen every method is solid. The earlier
      // ones are wider, and so still show beneath a curve that coincides with theirs.
      dash = index;
      if (index == 0 && !style.faded) pen.width *= method == 0 ? 1.5 : method == 1 ? 1.2 : 1;
      break;
    }
    case Style::Role::category:
      pen.colour = {colours[category_order[index % category_order.size()]]};
      dash = (index + index / category_order.size()) % 8;
      break;
    case Style::Role::reference:
      pen.width *= 0.75;
      break;
    case Style::Role::guide:
      pen.colour = mixed(faint_ink, paper, 0.3);
      pen.width *= 0.55;
      break;
  }
  if (style.faded) pen.colour.alpha = 0.4;
  pen.dashes = dashes(dash);
  return pen;
}

int symbol_of(const Style& style) {
  const int index = std::max(style.index, 0);
  return (style.role == Style::Role::method ? static_cast<int>(style.method) + 3 * index : index) %
         symbol_count;
}

bool is_pale(const ColourMap& map) {
  return map.palette == ColourMap::Palette::sequential && !map.smooth;
}

std::vector<std::uint32_t> cell_colours(const ColourMap& map, const Range& range, bool dark) {
  const Gradient& gradient = gradient_of(map, dark);
  std::vector<std::uint32_t> colours;
  colours.reserve(map.values.size());
  const auto columns = static_cast<std::size_t>(map.columns);
  for (auto row = static_cast<std::size_t>(map.rows); row-- > 0;) {
    for (const double value : std::span(map.values).subspan(row * columns, columns)) {
      const double level = std::clamp(range.share(value), 0.0, 1.0) * (levels - 1);
      colours.push_back(std::isfinite(value) ? gradient[static_cast<std::size_t>(level)] : 0);
    }
  }
  return colours;
}

ColourMap ramp_of(const ColourMap& map) {
  ColourMap ramp{.columns = 1, .rows = 128, .palette = map.palette, .smooth = map.smooth};
  for (int row = 0; row < ramp.rows; ++row) ramp.values.push_back((row + 0.5) / ramp.rows);
  return ramp;
}

}  // namespace pinnscope::drawing
