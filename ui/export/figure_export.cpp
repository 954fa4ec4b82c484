// Each format is made in memory, so that write_file can replace the old file in one step.
#include "ui/export/figure_export.h"

#include <fmt/format.h>

#include <QBuffer>
#include <QClipboard>
#include <QGuiApplication>
#include <QPainter>
#include <QSvgGenerator>
#include <algorithm>

#include "core/files/files.h"
#include "core/lab/plots/lab_figure.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "ui/export/page.h"
#include "ui/session/recipe.h"

namespace pinnscope {
namespace {

void write_svg(const Page& page, QBuffer& buffer) {
  QSvgGenerator generator;
  generator.setOutputDevice(&buffer);
  // The size is in whole dots, so those are small; the drawing itself is in points.
  constexpr int dots_per_point = 100;
  generator.setResolution(72 * dots_per_point);
  generator.setSize((page.points() * dots_per_point).toSize());
  generator.setViewBox(QRectF(QPointF(), page.points()));
  // The generator does not escape these, so no user's text may go there.
  generator.setTitle("pinnscope figure");
  generator.setDescription("Drawn by pinnscope " PINNSCOPE_VERSION);
  FigurePainter painter(&generator, Medium::vectors);
  page.draw(painter, 1);
}

void write_pdf(const Page& page, const std::string& title, QBuffer& buffer) {
  QPdfWriter writer(&buffer);
  set_up_pdf(writer, page.points(), title);
  FigurePainter painter(&writer, Medium::vectors);
  painter.painter().setRenderHint(QPainter::LosslessImageRendering);
  page.draw(painter, 1);
}

}  // namespace

RunSetting setting_of(const Scene& scene, bool waits) {
  const Moment& moment = scene.moment();
  RunSetting setting{step_size_text(scene),
                     {.step_size = moment.settings.step_size_at(moment.step),
                      .marks = waits ? finished_marks_of(scene) : marks_of(scene)}};
  setting.text += fmt::format("{}step {}", setting.text.empty() ? "" : ", ", moment.step);
  setting.slider.rescale();
  return setting;
}

std::span<const ExportPreset> export_presets() {
  static const ExportPreset presets[] = {
      {"one-column", "One column (8.5 cm)", {.width = 8.5}},
      {"two-columns", "Two columns (17.8 cm)", {}},
      {"slide",
       "Slide (16:9)",
       {.width = 33.867,
        .height = 19.05,
        .dpi = 144,
        .font_size = 15,
        .caption = false,
        .letters = false,
        .slider = true}},
  };
  return presets;
}

ExportOptions export_preset(const std::string& name) {
  std::vector<std::string> names;
  for (const ExportPreset& preset : export_presets()) {
    if (preset.name == lowered(trimmed(name))) return preset.options;
    names.push_back(preset.name);
  }
  throw InputError(fmt::format("the preset is \"{}\", but must be {}", name, listed(names, "or")));
}

ImageFormat format_of(const std::filesystem::path& path) {
  const std::string ending = lowered(path.extension().string());
  if (ending == ".png") return ImageFormat::png;
  if (ending == ".svg") return ImageFormat::svg;
  if (ending == ".pdf") return ImageFormat::pdf;
  throw InputError(path.string(), "a figure's name must end in .png, .svg or .pdf");
}

bool is_page_name(const std::filesystem::path& path) {
  const std::string ending = lowered(path.extension().string());
  return ending == ".html" || ending == ".htm";
}

Figure chosen_part(Figure figure, const ExportOptions& options) {
  if (!options.title) figure.title.clear();
  if (!options.caption) figure.caption.clear();
  if (options.title && !options.caption && options.run)
    figure.title += (figure.title.empty() ? "" : ": ") + options.run->text;
  if (options.panels.empty()) return figure;
  std::vector<std::string> ids;
  ids.reserve(figure.panels.size());
  for (const Panel& panel : figure.panels) ids.push_back(panel.id);
  for (const std::string& id : options.panels) {
    if (std::ranges::count(ids, id) == 0) {
      throw InputError(fmt::format("the figure has no panel \"{}\", only {}", id, listed(ids)));
    }
  }
  std::erase_if(figure.panels, [&](const Panel& panel) {
    return std::ranges::count(options.panels, panel.id) == 0;
  });
  return figure;
}

QImage figure_image(const Figure& figure, const ExportOptions& options) {
  QImage image = Page(figure, options).image(options.dpi);
  embed_recipe(image, options.recipe);
  return image;
}

std::string figure_bytes(const Figure& figure, ImageFormat format, const ExportOptions& options) {
  QByteArray bytes;
  QBuffer buffer(&bytes);
  buffer.open(QIODevice::WriteOnly);
  switch (format) {
    case ImageFormat::png:
      if (!figure_image(figure, options).save(&buffer, "PNG")) {
        throw std::runtime_error("the picture could not be encoded as PNG");
      }
      break;
    case ImageFormat::svg:
      write_svg(Page(figure, options), buffer);
      embed_recipe(bytes, options.recipe);
      break;
    case ImageFormat::pdf:
      write_pdf(Page(figure, options), figure.title, buffer);
      break;
  }
  return bytes.toStdString();
}

void copy_figure(const Figure& figure, const ExportOptions& options) {
  QGuiApplication::clipboard()->setImage(figure_image(figure, options));
}

void save_figure(const Figure& figure, const std::filesystem::path& path,
                 const ExportOptions& options) {
  write_file(path, figure_bytes(figure, format_of(path), options));
}

}  // namespace pinnscope
