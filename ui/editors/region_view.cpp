#include "ui/editors/region_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/plots/remark.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

constexpr double normal_length = 9;

QPointF normal_of(const RegionSketch::Edge& edge, Index row) {
  return {edge.normals(row, 0), -edge.normals(row, 1)};
}

void draw_dots(QPainter& painter, const QPolygonF& points, const QColor& colour, double size) {
  painter.setPen(QPen(colour, size, Qt::SolidLine, Qt::RoundCap));
  painter.drawPoints(points);
}

}  // namespace

RegionView::RegionView() {
  describe(*this, tr("Region"),
           tr("The region, with the outward normals of its boundary. Grey points test the "
              "equations, and coloured ones a condition. Click a part to give it a condition."));
  setMouseTracking(true);
  setMinimumSize(250, 220);
}

void RegionView::show_sketch(RegionSketch sketch) {
  sketch_ = std::move(sketch);
  hovered_.reset();
  update();
}

// Around it there is room for the names, and below for those of the faces that cannot be drawn.
QRectF RegionView::frame() const {
  const double line = fontMetrics().height();
  double hidden = 0;
  for (const RegionSketch::Edge& edge : sketch_.edges) hidden += edge.points.rows() == 0 ? 1 : 0;
  const double side =
      fontMetrics().horizontalAdvance(to_qt(sketch_.axes[0].name + "_max")) + normal_length + 12;
  const QRectF room =
      QRectF(rect()).adjusted(side, 2 * line, -side, -(2.2 + 1.3 * std::ceil(hidden / 2)) * line);
  QSizeF size(room.width(), sketch_.axes.size() == 1 ? 14 : 0.8 * room.width());
  if (sketch_.to_scale) {
    const double ratio =
        (sketch_.axes[1].high - sketch_.axes[1].low) / (sketch_.axes[0].high - sketch_.axes[0].low);
    size.setHeight(room.width() * std::clamp(ratio, 0.1, 10.0));
  }
  size.scale(room.size(), Qt::KeepAspectRatio);
  return {QPointF(room.center().x() - size.width() / 2, room.top()), size};
}

QPolygonF RegionView::pixels_of(const Matrix& points) const {
  const QRectF box = frame();
  const auto share = [&](Index row, std::size_t axis) {
    if (axis >= sketch_.axes.size()) return 0.5;
    return (points(row, static_cast<Index>(axis)) - sketch_.axes[axis].low) /
           (sketch_.axes[axis].high - sketch_.axes[axis].low);
  };
  QPolygonF pixels;
  for (Index row = 0; row < points.rows(); ++row)
    pixels << QPointF(box.left() + share(row, 0) * box.width(),
                      box.bottom() - share(row, 1) * box.height());
  return pixels;
}

QRectF RegionView::label_of(std::size_t index) const {
  const RegionSketch::Edge& edge = sketch_.edges[index];
  QRectF label(QPointF(), QSizeF(fontMetrics().size(0, to_qt(edge.name))) + QSizeF(6, 0));
  if (edge.points.rows() == 0) {
    const auto place =
        std::ranges::count_if(std::span(sketch_.edges).first(index),
                              [](const auto& each) { return each.points.rows() == 0; });
    const std::ptrdiff_t line = place / 2;
    label.moveCenter({width() * (place % 2 == 0 ? 0.35 : 0.65),
                      frame().bottom() + (2.7 + 1.3 * static_cast<double>(line)) * label.height()});
    return label;
  }
  // In a hole that has room for it, or else outside the point that is nearest to the part's middle.
  const QPolygonF pixels = pixels_of(edge.points);
  const QRectF around = pixels.boundingRect();
  const auto distance = [&](QPointF pixel) {
    return QLineF(pixel, around.center() - QPointF(0, 1)).length();
  };
  const auto nearest = std::ranges::min_element(pixels, {}, distance);
  QPointF normal = normal_of(edge, nearest - pixels.begin());
  const bool hole = edge.normals.colwise().mean().norm() < 0.2 &&
                    QPointF::dotProduct(normal, around.center() - *nearest) > 0;
  if (hole && distance(*nearest) > label.width() / 2 + normal_length)
    return label.translated(around.center() - label.center());
  if (hole) normal = -normal;
  const double gap = hole ? 3 : normal_length + 3;
  label.moveCenter(*nearest + QPointF(normal.x() * (gap + label.width() / 2),
                                      normal.y() * (gap + label.height() / 2)));
  return label;
}

std::optional<std::size_t> RegionView::edge_at(QPointF position) const {
  std::optional<std::size_t> found;
  double least = normal_length + 1;
  for (std::size_t i = 0; i < sketch_.edges.size(); ++i) {
    if (label_of(i).contains(position)) return i;
    for (const QPointF pixel : pixels_of(sketch_.edges[i].points)) {
      const double distance = QLineF(pixel, position).length();
      if (distance < least) std::tie(least, found) = std::pair(distance, i);
    }
  }
  return found;
}

void RegionView::paint_edge(QPainter& painter, std::size_t index) const {
  const RegionSketch::Edge& edge = sketch_.edges[index];
  const QColor colour =
      hovered_ == index ? palette().color(QPalette::Highlight) : theme_of(*this).ink;
  const QPolygonF pixels = pixels_of(edge.points);
  draw_dots(painter, pixels, colour, hovered_ == index ? 6 : 1.3);
  // The points fill the part ever more finely, so taking each that is far from those before is
  // even.
  QPolygonF feet;
  painter.setPen(QPen(hovered_ == index ? colour : theme_of(*this).faint_ink, 1));
  for (qsizetype i = 0; i < pixels.size(); ++i) {
    if (std::ranges::any_of(feet,
                            [&](QPointF foot) { return QLineF(foot, pixels[i]).length() < 24; }))
      continue;
    feet << pixels[i];
    const QPointF normal = normal_of(edge, i), tip = pixels[i] + normal_length * normal,
                  across(normal.y(), -normal.x());
    painter.drawLine(pixels[i], tip);
    painter.drawPolyline(
        QPolygonF{tip - 3 * normal + 2 * across, tip, tip - 3 * normal - 2 * across});
  }
}

void RegionView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Theme theme = theme_of(*this);
  painter.fillRect(rect(), theme.paper);
  if (sketch_.axes.empty()) {
    painter.setPen(theme.faint_ink);
    painter.drawText(
        rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
        tr("The region is drawn here once the domain and the shapes have no mistakes."));
    return;
  }
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  constexpr int cells = RegionSketch::cells;
  QImage image(cells, cells, QImage::Format_RGB32);
  for (int cell = 0; const bool inside : sketch_.inside) {
    image.setPixelColor(cell % cells, cells - 1 - cell / cells,
                        inside ? mixed(theme.paper, theme.ink, 0.1F) : theme.paper);
    ++cell;
  }
  painter.drawImage(frame(), image);
  draw_dots(painter, pixels_of(sketch_.interior), mixed(theme.paper, theme.ink, 0.45F), 1.6);
  for (std::size_t i = 0; i < sketch_.edges.size(); ++i) paint_edge(painter, i);
  for (const auto& [block, points] : sketch_.held)
    draw_dots(painter, pixels_of(points), theme.colour(Style::category(block)),
              points.rows() < 10 ? 8 : 3.5);
  for (std::size_t i = 0; i < sketch_.edges.size(); ++i) {
    painter.fillRect(label_of(i), theme.paper);
    painter.setPen(hovered_ == i ? palette().color(QPalette::Highlight) : theme.ink);
    painter.drawText(label_of(i), Qt::AlignCenter, to_qt(sketch_.edges[i].name));
  }
}

void RegionView::mouseMoveEvent(QMouseEvent* event) {
  hovered_ = edge_at(event->position());
  setCursor(hovered_ ? Qt::PointingHandCursor : Qt::ArrowCursor);
  update();
}

void RegionView::mousePressEvent(QMouseEvent* event) {
  if (const auto edge = edge_at(event->position()))
    emit part_clicked(to_qt(sketch_.edges[*edge].name));
}

void RegionView::leaveEvent(QEvent* /*event*/) {
  hovered_.reset();
  update();
}

}  // namespace pinnscope
