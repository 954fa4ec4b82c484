// All frames share one palette, so that nothing flickers and cgif stores only what changed.
#include "ui/export/gif_writer.h"

#include <cgif.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/support/error.h"
#include "ui/export/page.h"

namespace pinnscope {
namespace {

// The colours that the print theme draws with, and their blends with the paper. One of the 256
// entries stays free, for cgif to mark unchanged pixels.
QList<QRgb> gif_palette() {
  const Theme theme = Theme::print();
  QList<QRgb> palette;
  const auto ramp = [&](const QColor& from, const QColor& to, int steps) {
    for (int i = 1; i <= steps; ++i) {
      palette.append(mixed(from, to, static_cast<float>(i) / static_cast<float>(steps)).rgb());
    }
  };
  ramp(theme.ink, theme.paper, 22);
  palette << theme.ink.rgb() << theme.grid.rgb();
  for (int i = 0; i < 8; ++i) ramp(theme.paper, theme.colour(Style::category(i)), 10);
  for (const auto& [map, steps] : {std::pair(ColourMap::Palette::sequential, 9),
                                   std::pair(ColourMap::Palette::diverging, 6)}) {
    const auto stops = map_colours(map);
    palette.append(QColor(stops[0]).rgb());
    for (std::size_t i = 1; i < stops.size(); ++i) ramp(stops[i - 1], stops[i], steps);
  }
  // Where bands overlap.
  for (const int red : {165, 190, 215}) {
    for (const int green : {185, 200, 215}) {
      for (const int blue : {170, 190, 210}) palette.append(qRgb(red, green, blue));
    }
  }
  return palette;
}

// A run's first frame has single points, around which an axis is only made up.
bool has_extent(const Panel& panel) {
  const auto long_enough = [](const Series& series) { return series.x.size() > 1; };
  return has_data(panel) && (has_map(panel) || std::ranges::any_of(panel.series, long_enough));
}

int append_to(void* text, const std::uint8_t* bytes, std::size_t count) {
  static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), count);
  return 0;
}

}  // namespace

struct GifWriter::Parts {
  void start(QSize first) {
    if (std::max(first.width(), first.height()) > 4000) {
      throw InputError("an animation may be at most 4000 pixels wide and high; lower the dpi");
    }
    size = first;
    std::vector<std::uint8_t> table;
    for (const QRgb colour : std::as_const(palette)) {
      for (const int part : {qRed(colour), qGreen(colour), qBlue(colour)}) {
        table.push_back(static_cast<std::uint8_t>(part));
      }
    }
    CGIF_Config config{.pGlobalPalette = table.data(),
                       .attrFlags = CGIF_ATTR_IS_ANIMATED,
                       .width = static_cast<std::uint16_t>(size.width()),
                       .height = static_cast<std::uint16_t>(size.height()),
                       .numGlobalPaletteEntries = static_cast<std::uint16_t>(palette.size()),
                       .pWriteFn = append_to,
                       .pContext = &bytes};
    gif.reset(cgif_newgif(&config));
    if (!gif) throw std::runtime_error("the animation could not be started");
  }

  ExportOptions options;
  QList<QRgb> palette = gif_palette();
  QSize size;
  std::string bytes;
  std::unique_ptr<CGIF, int (*)(CGIF*)> gif{nullptr, cgif_close};
};

ExportOptions GifWriter::default_options() {
  return {.width = 900 * 2.54 / 96, .dpi = 96, .font_size = 10, .caption = false, .letters = false};
}

GifWriter::GifWriter(ExportOptions options) : parts_(std::make_unique<Parts>(std::move(options))) {}
GifWriter::~GifWriter() = default;

void GifWriter::add(const Figure& figure, double seconds) {
  Parts& parts = *parts_;
  const Page page(figure, parts.options);
  const QImage image = page.image(parts.options.dpi);
  if (!parts.gif) {
    parts.start(image.size());
    // Later frames keep the first one's size and columns, whatever their legends need.
    parts.options.height =
        std::max(page.points().height() / points_per_cm, ExportOptions::least_side);
    parts.options.columns = page.columns();
  }
  const QImage indexed =
      image.copy({{}, parts.size}).convertToFormat(QImage::Format_Indexed8, parts.palette);
  std::vector<std::uint8_t> pixels;
  for (int row = 0; row < indexed.height(); ++row) {
    pixels.insert(pixels.end(), indexed.constScanLine(row),
                  indexed.constScanLine(row) + indexed.width());
  }
  // Browsers slow down anything under two hundredths of a second.
  CGIF_FrameConfig frame{
      .pImageData = pixels.data(),
      .genFlags = CGIF_FRAME_GEN_USE_TRANSPARENCY | CGIF_FRAME_GEN_USE_DIFF_WINDOW,
      .delay = static_cast<std::uint16_t>(std::clamp(std::lround(100 * seconds), 2L, 6000L))};
  if (cgif_addframe(parts.gif.get(), &frame) != CGIF_OK) {
    throw std::runtime_error("a frame of the animation could not be encoded");
  }
}

std::string GifWriter::finish() {
  if (!parts_->gif) throw InputError("there is nothing to animate yet");
  if (cgif_close(parts_->gif.release()) != CGIF_OK) {
    throw std::runtime_error("the animation could not be encoded");
  }
  return std::exchange(parts_->bytes, {});
}

void hold_axes(std::span<Figure> frames) {
  std::map<std::string, Ranges> widest;
  const auto widen = [](Range& range, const Range& other) {
    range.low = std::min(range.low, other.low);
    range.high = std::max(range.high, other.high);
  };
  for (const Figure& frame : frames) {
    const std::vector<Ranges> ranges = fit_ranges(frame.panels);
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (!has_extent(frame.panels[i])) continue;
      Ranges& held = widest.try_emplace(frame.panels[i].id, ranges[i]).first->second;
      widen(held.x, ranges[i].x);
      widen(held.y, ranges[i].y);
      widen(held.colour, ranges[i].colour);
    }
  }
  for (Figure& frame : frames) {
    for (Panel& panel : frame.panels) {
      if (const auto held = widest.find(panel.id); held != widest.end())
        fix_ranges(panel, held->second);
    }
  }
}

}  // namespace pinnscope
