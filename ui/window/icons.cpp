// Each icon is a few strokes on a grid of 24 by 24.
#include "ui/window/icons.h"

#include <QPainter>
#include <QPainterPath>

namespace pinnscope {
namespace {

void draw(QPainter& painter, Icon icon) {
  const auto fill = [&](const QPolygonF& corners) {
    QPainterPath shape;
    shape.addPolygon(corners);
    painter.fillPath(shape, painter.pen().color());
  };
  switch (icon) {
    case Icon::play:
      fill({{{6, 3}, {21, 12}, {6, 21}}});
      break;
    case Icon::pause:
      fill(QRectF(5, 4, 5, 16));
      fill(QRectF(14, 4, 5, 16));
      break;
    case Icon::step:
      fill({{{4, 4}, {16, 12}, {4, 20}}});
      fill(QRectF(17, 4, 3, 16));
      break;
    case Icon::reset:
      painter.drawArc(QRectF(4, 4, 16, 16), 200 * 16, 305 * 16);
      fill({{{2.5, 2.5}, {2.5, 10.5}, {10.5, 10.5}}});
      break;
    case Icon::gallery:
      for (const int x : {3, 14}) {
        for (const int y : {3, 14}) painter.drawRoundedRect(QRectF(x, y, 7, 7), 1, 1);
      }
      break;
    case Icon::pin:
      fill({{{7, 2}, {17, 2}, {15.5, 5}, {15.5, 10}, {19, 15}, {5, 15}, {8.5, 10}, {8.5, 5}}});
      painter.drawLine(12, 15, 12, 22);
      break;
    case Icon::camera:
      painter.drawRoundedRect(QRectF(2, 7, 20, 13), 2, 2);
      painter.drawEllipse(QPointF(12, 13.5), 3.2, 3.2);
      fill({{{7, 7}, {9, 3}, {15, 3}, {17, 7}}});
      break;
    case Icon::present:
      painter.drawRoundedRect(QRectF(2, 4, 20, 12), 1.5, 1.5);
      painter.drawLine(12, 16, 12, 21);
      painter.drawLine(7, 21, 17, 21);
      break;
  }
}

}  // namespace

QIcon drawn_icon(Icon icon, const QColor& ink) {
  constexpr int scale = 4;
  QPixmap picture(24 * scale, 24 * scale);
  picture.fill(Qt::transparent);
  QPainter painter(&picture);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.scale(scale, scale);
  painter.setPen(QPen(ink, 2.2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  draw(painter, icon);
  painter.end();
  return picture;
}

}  // namespace pinnscope
