#include "ui/plots/sheet_painter.h"

#include <QFontMetricsF>
#include <QHash>
#include <QPainter>

#include "ui/plots/lettering.h"

namespace pinnscope {
namespace {

QRectF rect_of(const drawing::Box& box) { return {box.left, box.top, box.width, box.height}; }

QBrush brush_of(drawing::Colour fill) { return fill.alpha > 0 ? QBrush(to_qt(fill)) : QBrush(); }

QFont font_of(const Theme& theme, const drawing::Font& wanted) {
  QFont font = theme.font();
  font.setPixelSize(std::max(qRound(wanted.size), 1));
  font.setBold(wanted.bold);
  font.setItalic(wanted.italic);
  return font;
}

// Shaping the same labels each frame would take milliseconds.
double width_in(const Theme& theme, const std::string& text, const drawing::Font& font) {
  thread_local QHash<std::pair<std::string, int>, double> widths;
  if (widths.size() > 2000) widths.clear();
  const int look = 8 * qRound(font.size) + (theme.for_print ? 4 : 0) + (font.bold ? 2 : 0) +
                   (font.italic ? 1 : 0);
  double& width = widths[{text, look}];
  if (width == 0)
    width = QFontMetricsF(font_of(theme, font)).horizontalAdvance(QString::fromStdString(text));
  return width;
}

struct MarkPainter {
  void operator()(const drawing::Line& line) const {
    QPolygonF points;
    points.reserve(std::ssize(line.points));
    for (const auto& [x, y] : line.points) points.append({x, y});
    const bool filled = line.fill.alpha > 0;
    painter.setRenderHint(QPainter::Antialiasing,
                          !(filled && line.hasty && medium == Medium::screen));
    if (line.hasty && !filled) return stroke_busy(points, line.pen);
    painter.setPen(to_qt(line.pen));
    painter.setBrush(brush_of(line.fill));
    filled ? painter.drawPolygon(points) : painter.drawPolyline(points);
  }

  void stroke_busy(const QPolygonF& line, const drawing::Pen& pen) const {
    if (medium == Medium::screen) {
      // Hairlines side by side are a hundred times faster than one wider pen.
      painter.setPen(QPen(to_qt(pen.colour), 0));
      painter.drawPolyline(line);
      for (int pass = 1; pass < std::min(qRound(pen.width / pixel), 3); ++pass)
        painter.drawPolyline(
            line.translated(pass == 1 ? pixel : 0, pixel * (pass == 1 ? 0.7 : -0.7)));
      return;
    }
    // The rasterizer's time grows with the square of a path's length, so it gets short ones.
    painter.setPen(QPen(to_qt(pen.colour), pen.width, Qt::SolidLine, Qt::FlatCap, Qt::BevelJoin));
    const qsizetype stretch = medium == Medium::image ? 8 : line.size();
    for (qsizetype first = 0; first + 1 < line.size(); first += stretch)
      painter.drawPolyline(&line[first],
                           static_cast<int>(std::min(stretch + 1, line.size() - first)));
  }

  void operator()(const drawing::Patch& patch) const {
    const QRectF rect = rect_of(patch.box);
    painter.setRenderHint(QPainter::Antialiasing, !(patch.hasty && medium == Medium::screen));
    if (patch.corner == 0 && patch.pen.colour.alpha == 0)
      return painter.fillRect(rect, to_qt(patch.fill));
    painter.setPen(to_qt(patch.pen));
    painter.setBrush(brush_of(patch.fill));
    if (2 * patch.corner >= std::max(rect.width(), rect.height())) return painter.drawEllipse(rect);
    painter.drawRoundedRect(rect, patch.corner, patch.corner);
  }

  void operator()(const drawing::Text& text) const {
    painter.setFont(font_of(theme, text.font));
    painter.setPen(to_qt(text.colour));
    painter.drawText(QPointF(text.at.x - text.align * width_in(theme, text.words, text.font),
                             qRound(text.at.y + 0.35 * text.font.size)),
                     printable(QString::fromStdString(text.words)));
  }

  void operator()(const drawing::Pixels& pixels) const {
    painter.setRenderHint(QPainter::SmoothPixmapTransform, pixels.smooth);
    painter.drawImage(rect_of(pixels.box), image_of(pixels.colours, pixels.columns));
  }

  QPainter& painter;
  const Theme& theme;
  Medium medium;
  double pixel;
};

}  // namespace

QImage image_of(const std::vector<std::uint32_t>& colours, int columns) {
  // A cell is either clear or opaque, so its colour counts as premultiplied.
  QImage image(columns, static_cast<int>(colours.size()) / columns,
               QImage::Format_ARGB32_Premultiplied);
  std::ranges::copy(colours, reinterpret_cast<QRgb*>(image.bits()));
  return image;
}

drawing::Sheet sheet_for(const Theme& theme) {
  return {theme.styling(), std::bind_front(width_in, theme)};
}

void paint_sheet(QPainter& painter, const Theme& theme, Medium medium,
                 const std::function<void(drawing::Sheet&)>& draw) {
  drawing::Sheet sheet = sheet_for(theme);
  sheet.live = medium == Medium::screen;
  sheet.detail = sheet.live ? 1 / painter.device()->devicePixelRatioF() : 0.25;
  draw(sheet);
  for (const drawing::Mark& mark : sheet.marks)
    std::visit(MarkPainter{painter, theme, medium, sheet.detail}, mark);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setBrush(Qt::NoBrush);
}

}  // namespace pinnscope
