// An entry is a small sample of its series, followed by the label.
#include "ui/plots/legend.h"

#include <QPainter>
#include <algorithm>

#include <cmath>
#include "ui/plots/sheet_painter.h"

namespace pinnscope {

Legend arranged_legend(LegendEntries entries, double width, const Typeset& type) {
  Legend legend;
  QPointF place;
  for (drawing::Key& entry : entries) {
    const double indent = type.em(entry.width()) + type.em(0.4);
    const QStringList lines =
        type.plain.wrapped(QString::fromStdString(entry.label), width - indent, 3);
    const double needed = indent + type.plain.width(lines);
    if (place.x() > 0 && place.x() + needed > width) place = {0, legend.size.height()};
    entry.label = lines.join(u'\n').toStdString();
    legend.places.append(place);
    legend.size =
        legend.size.expandedTo({place.x() + needed, place.y() + type.plain.height(lines)});
    place.rx() += std::ceil(needed) + type.em(1);
  }
  legend.entries = std::move(entries);
  return legend;
}

void draw_legend(QPainter& painter, const Legend& legend, QPointF corner, const Typeset& type) {
  for (qsizetype index = 0; const drawing::Key& entry : legend.entries) {
    const QRectF box(corner + legend.places[index++],
                     QSizeF(type.em(entry.width()), type.plain.line_height()));
    paint_sheet(painter, type.theme, Medium::image,
                [&](drawing::Sheet& sheet) { draw_sample(sheet, entry, box_of(box)); });
    type.plain.draw(painter, QString::fromStdString(entry.label).split(u'\n'),
                    box.topRight() + QPointF(type.em(0.4), 0), type.theme.ink);
  }
}

}  // namespace pinnscope
