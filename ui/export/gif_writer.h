// An animated GIF from a sequence of figures.
#pragma once

#include <memory>

#include "ui/export/figure_export.h"

namespace pinnscope {

// Frames are compressed as they come. Use it on the application's thread, one frame per timer tick
// if the window has to stay alive. Give the figures fixed axis ends (hold_axes), or the axes jump.
class GifWriter {
 public:
  // 900 pixels wide, with text for a screen.
  [[nodiscard]] static ExportOptions default_options();

  explicit GifWriter(ExportOptions options = default_options());
  ~GifWriter();
  GifWriter(const GifWriter&) = delete;
  GifWriter& operator=(const GifWriter&) = delete;

  // The palette is made for the first frame, and for the later ones that were shown here before it.
  void expect(const Figure& figure);
  // The first frame sets the height, if the options leave it open.
  void add(const Figure& figure, double seconds = 0.08, std::optional<RunSetting> run = {});

  // The file's bytes, for write_file. Throws InputError if no frame was added.
  [[nodiscard]] std::string finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Gives all frames the same axes and colour scales, wide enough for the data of each.
void hold_axes(std::span<Figure> frames);

}  // namespace pinnscope
