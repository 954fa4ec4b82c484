// One panel as a QCustomPlot, on screen or on a page. Only its source file sees that library.
#pragma once

#include <QWidget>
#include <memory>

#include "ui/plots/figure_layout.h"

namespace pinnscope {

class PanelPlot {
 public:
  explicit PanelPlot(QWidget* parent);
  ~PanelPlot();
  PanelPlot(const PanelPlot&) = delete;
  PanelPlot& operator=(const PanelPlot&) = delete;

  // Moves the widget to its cell, and has it drawn again only if something differs.
  void set(const Panel& panel, const PanelLayout& layout, std::shared_ptr<const Typeset> type);

  [[nodiscard]] QWidget* widget() const;
  [[nodiscard]] const Panel& panel() const;
  [[nodiscard]] const PanelLayout& layout() const;

  class Plot;

 private:
  std::unique_ptr<Plot> plot_;
};

// Only the data, with no axes or words, on a clear ground.
[[nodiscard]] QImage thumbnail(const Panel& panel, QSize size, const Theme& theme);

// A painter on a page or an image, which can also draw whole figures.
class FigurePainter {
 public:
  FigurePainter(QPaintDevice* device, Medium medium);
  ~FigurePainter();
  FigurePainter(const FigurePainter&) = delete;
  FigurePainter& operator=(const FigurePainter&) = delete;

  [[nodiscard]] QPainter& painter() const;

  // With its top left corner at the painter's origin.
  void draw(const Figure& figure, const FigureLayout& layout,
            const std::shared_ptr<const Typeset>& type);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnscope
