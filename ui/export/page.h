// A figure laid out for print. Its units are those of the print theme, and a page scales them so
// that the text comes out at the size that was asked for.
#pragma once

#include <QPdfWriter>
#include <memory>

#include "ui/export/figure_export.h"
#include "ui/plots/panel_plot.h"
#include "ui/plots/theme.h"

namespace pinnscope {

inline constexpr double points_per_cm = 72 / 2.54;

class Page {
 public:
  // Throws InputError for options out of range.
  Page(const Figure& figure, const ExportOptions& options);

  [[nodiscard]] QSizeF points() const { return points_; }

  [[nodiscard]] int columns() const { return figure_.columns; }

  // Whether the text leaves too little room for the data.
  [[nodiscard]] bool crowded() const;

  // With this many of the painter's units to a point.
  void draw(FigurePainter& painter, double units_per_point) const;

  [[nodiscard]] QImage image(double dpi) const;

 private:
  Figure figure_;
  std::shared_ptr<const Typeset> type_;
  double points_per_unit_;
  FigureLayout layout_;
  QSizeF points_;
  std::optional<drawing::StepTrack> slider_;
};

// Sets the size and the document's details. One unit of a painter is then a point.
void set_up_pdf(QPdfWriter& writer, QSizeF points, const std::string& title);

}  // namespace pinnscope
