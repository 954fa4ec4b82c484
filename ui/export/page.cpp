// Nothing is grabbed from the screen: a page has its own ticks, legends and line breaks.
#include "ui/export/page.h"

#include <fmt/format.h>

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "core/support/error.h"

namespace pinnscope {
namespace {

constexpr double narrowest_panel = 18;  // in ems
constexpr double slider_margin = 0.5;

void check_within(const char* name, double value, double least, double greatest, const char* unit) {
  if (value >= least && value <= greatest) return;
  throw InputError(fmt::format("the figure's {} is {:g} {}, but must be from {:g} to {:g}", name,
                               value, unit, least, greatest));
}

}  // namespace

void check_options(const ExportOptions& options) {
  using Limits = ExportOptions;
  check_within("width", options.width, Limits::least_side, Limits::greatest_side, "cm");
  if (options.height != 0) {
    check_within("height", options.height, Limits::least_side, Limits::greatest_side, "cm");
  }
  check_within("font size", options.font_size, Limits::least_font_size, Limits::greatest_font_size,
               "pt");
  check_within("resolution", options.dpi, Limits::least_dpi, Limits::greatest_dpi, "dpi");
}

Page::Page(const Figure& figure, const ExportOptions& options)
    : figure_(chosen_part(figure, options)),
      type_(std::make_shared<Typeset>(Theme::print())),
      points_per_unit_(options.font_size / type_->theme.font_size),
      points_(QSizeF(options.width, options.height) * points_per_cm) {
  check_options(options);
  if (options.letters && figure_.panels.size() > 1 && figure_.panels.size() <= 26) {
    for (char letter = 'a'; Panel& panel : figure_.panels) {
      panel.title = fmt::format("({}) {}", letter++, panel.title);
    }
  }
  QSizeF units = points_ / points_per_unit_;
  if (options.slider && options.run) {
    slider_ = options.run->slider;

    slider_->width = units.width() - type_->em(2 * slider_margin);
  }
  const int under_plots =
      slider_ ? qRound(slider_->height(sheet_for(type_->theme))) + type_->em(slider_margin) : 0;
  if (options.height > 0) units.setHeight(std::max(units.height() - under_plots, 1.0));
  if (options.columns > 0) {
    figure_.columns = options.columns;
  } else if (options.height == 0) {
    const int fitting = static_cast<int>(units.width()) / type_->em(narrowest_panel);
    figure_.columns = std::max(1, std::min(figure_.columns, fitting));
  }
  layout_ =
      lay_out(figure_, fit_ranges(figure_.panels),
              QSize(static_cast<int>(units.width()), static_cast<int>(units.height())), *type_);
  if (options.height == 0)
    points_.setHeight((layout_.size.height() + under_plots) * points_per_unit_);
}

bool Page::crowded() const {
  return std::ranges::any_of(layout_.panels, [&](const PanelLayout& panel) {
    const QRectF axes = panel.area().rect;
    return std::min(axes.width(), axes.height()) < type_->em(4.5);
  });
}

void Page::draw(FigurePainter& painter, double units_per_point) const {
  QPainter& plain = painter.painter();
  plain.save();
  plain.scale(units_per_point, units_per_point);
  plain.fillRect(QRectF(QPointF(), points_), type_->theme.paper);
  plain.scale(points_per_unit_, points_per_unit_);
  painter.draw(figure_, layout_, type_);
  if (slider_) {
    plain.translate(type_->em(slider_margin), layout_.size.height());
    paint_sheet(plain, type_->theme, Medium::image,
                [this](drawing::Sheet& sheet) { slider_->draw(sheet); });
  }
  plain.restore();
}

QImage Page::image(double dpi) const {
  const QSizeF pixels = points_ * dpi / 72;
  if (pixels.width() * pixels.height() > ExportOptions::most_pixels) {
    throw InputError(fmt::format(
        "the picture would have {:.0f} × {:.0f} pixels, but may have at most {:.0f} million; lower "
        "the dpi, or save it as SVG or PDF",
        pixels.width(), pixels.height(), ExportOptions::most_pixels / 1e6));
  }
  QImage image(pixels.toSize().expandedTo({1, 1}), QImage::Format_ARGB32_Premultiplied);
  if (image.isNull()) throw std::bad_alloc();
  image.fill(type_->theme.paper);
  {
    FigurePainter painter(&image, Medium::image);
    draw(painter, dpi / 72);
  }
  // Drawing on an opaque format would give the letters the coloured fringes of a screen.
  image.convertTo(QImage::Format_RGB32);
  image.setDotsPerMeterX(qRound(dpi / 0.0254));
  image.setDotsPerMeterY(qRound(dpi / 0.0254));
  return image;
}

void set_up_pdf(QPdfWriter& writer, QSizeF points, const std::string& title) {
  writer.setResolution(72);
  writer.setPageSize(QPageSize(QSizeF(std::ceil(points.width()), std::ceil(points.height())),
                               QPageSize::Point, {}, QPageSize::ExactMatch));
  writer.setPageMargins({});
  writer.setTitle(QString::fromStdString(title));
  writer.setCreator("pinnscope " PINNSCOPE_VERSION);
}

}  // namespace pinnscope
