// The drawing in the problem editor: the region, its named parts with their normals, and the
// points.
#pragma once

#include <QWidget>

#include "ui/editors/region_sketch.h"

namespace pinnscope {

class RegionView : public QWidget {
  Q_OBJECT

 public:
  RegionView();

  void show_sketch(RegionSketch sketch);
  [[nodiscard]] const RegionSketch& sketch() const { return sketch_; }
  // Where a part's name is written.
  [[nodiscard]] QRectF label_of(std::size_t index) const;

 signals:
  void part_clicked(const QString& name);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  [[nodiscard]] QRectF frame() const;
  [[nodiscard]] QPolygonF pixels_of(const Matrix& points) const;

  [[nodiscard]] std::optional<std::size_t> edge_at(QPointF position) const;
  void paint_edge(QPainter& painter, std::size_t index) const;

  RegionSketch sketch_;
  std::optional<std::size_t> hovered_;
};

}  // namespace pinnscope
