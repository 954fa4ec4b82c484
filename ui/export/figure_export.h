// Figures as PNG, SVG and PDF, laid out for their own size. These need a QApplication, which may be
// an offscreen one, and run on its thread.
#pragma once

#include <QImage>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/figure/figure.h"
#include "core/lab/drawing/step_track.h"
#include "ui/plots/theme.h"

namespace pinnscope {

enum class ImageFormat : std::uint8_t { png, svg, pdf };

// The step size of the run that a figure shows.
struct RunSetting {
  std::string text;  // joins the title of a figure that has no caption
  drawing::StepTrack slider;
};

[[nodiscard]] RunSetting setting_of(const Scene& scene,
                                    bool waits = true);  // for lanes that are not there yet

struct ExportOptions {
  static constexpr double least_font_size = 8, greatest_font_size = 48;
  static constexpr double least_side = 3, greatest_side = 200;  // cm
  static constexpr int least_dpi = 50, greatest_dpi = 1200;
  static constexpr double most_pixels = 1e8;

  double width = 17.8;              // cm
  double height = 0;                // cm; 0 fits the panels, in fewer columns if they are narrow
  int dpi = 300;                    // of a PNG
  double font_size = 8;             // points, of the smallest text
  std::vector<std::string> panels;  // by id; empty for all
  int columns = 0;                  // of panels; 0 leaves it to the figure
  bool title = true;
  bool caption = true;
  bool letters = true;  // (a), (b), … before the titles of several panels
  std::string recipe;   // goes into a PNG or SVG, for read_recipe to find; may be empty
  bool slider = false;  // under the plots, if there is a `run`
  std::optional<RunSetting> run;
};

// Throws InputError for a size, font size or resolution out of range.
void check_options(const ExportOptions& options);

struct ExportPreset {
  std::string name;   // "one-column", "two-columns" or "slide"
  std::string label;  // for a menu
  ExportOptions options;
};

[[nodiscard]] std::span<const ExportPreset> export_presets();

// By name. Throws InputError, listing the names.
[[nodiscard]] ExportOptions export_preset(const std::string& name);

// By the ending, in any letter case. Throws InputError for any other.
[[nodiscard]] ImageFormat format_of(const std::filesystem::path& path);

[[nodiscard]] bool is_page_name(const std::filesystem::path& path);  // .html or .htm

// The part of the figure that the options ask for. Throws InputError for an unknown panel.
[[nodiscard]] Figure chosen_part(Figure figure, const ExportOptions& options);

// Each of these throws InputError for options out of range.
[[nodiscard]] QImage figure_image(const Figure& figure, const ExportOptions& options = {});
[[nodiscard]] std::string figure_bytes(const Figure& figure, ImageFormat format,
                                       const ExportOptions& options = {});
void copy_figure(const Figure& figure, const ExportOptions& options = {});  // to the clipboard

// In the format of the path's ending, through write_file.
void save_figure(const Figure& figure, const std::filesystem::path& path,
                 const ExportOptions& options = {});

}  // namespace pinnscope
