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

using ColourCounts = std::map<QRgb, double>;

// Each time, the colour that is worst served by those so far. One of the 256 entries stays free,
// for cgif to mark unchanged pixels.
QList<QRgb> palette_for(const ColourCounts& counts) {
  struct Candidate {
    QRgb colour;
    double weight;
    int distance = 1 << 20;  // squared, to the nearest in the palette
  };
  std::vector<Candidate> candidates;
  for (const auto& [colour, count] : counts) candidates.push_back({colour, std::sqrt(count)});
  QList<QRgb> palette;
  while (palette.size() < std::min<qsizetype>(std::ssize(candidates), 255)) {
    const auto need = [](const Candidate& each) { return each.weight * each.distance; };
    const QRgb added = palette.emplace_back(std::ranges::max(candidates, {}, need).colour);
    for (Candidate& each : candidates) {
      const int red = qRed(each.colour) - qRed(added), green = qGreen(each.colour) - qGreen(added),
                blue = qBlue(each.colour) - qBlue(added);
      each.distance = std::min(each.distance, red * red + green * green + blue * blue);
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
  void count_colours(const QImage& image) {
    for (int row = 0; row < image.height(); ++row) {
      const std::span pixels(reinterpret_cast<const QRgb*>(image.constScanLine(row)),
                             static_cast<std::size_t>(image.width()));
      for (auto from = pixels.begin(), to = from; from != pixels.end(); from = to) {
        while (to != pixels.end() && *to == *from) ++to;
        counts[*from] += static_cast<double>(to - from);
      }
    }
  }

  void start(QSize first) {
    if (std::max(first.width(), first.height()) > 4000) {
      throw InputError("an animation may be at most 4000 pixels wide and high; lower the dpi");
    }
    size = first;
    palette = palette_for(counts);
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
  ColourCounts counts;
  QList<QRgb> palette;
  QSize size;
  std::string bytes;
  std::unique_ptr<CGIF, int (*)(CGIF*)> gif{nullptr, cgif_close};
};

ExportOptions GifWriter::default_options() {
  return {.width = 900 * 2.54 / 96,
          .dpi = 96,
          .font_size = 10,
          .caption = false,
          .letters = false,
          .slider = true};
}

GifWriter::GifWriter(ExportOptions options) : parts_(std::make_unique<Parts>(std::move(options))) {}
GifWriter::~GifWriter() = default;

void GifWriter::expect(const Figure& figure) {
  parts_->count_colours(Page(figure, parts_->options).image(parts_->options.dpi));
}

void GifWriter::add(const Figure& figure, double seconds, std::optional<RunSetting> run) {
  Parts& parts = *parts_;
  parts.options.run = std::move(run);
  const Page page(figure, parts.options);
  const QImage image = page.image(parts.options.dpi);
  if (!parts.gif) {
    parts.count_colours(image);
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
