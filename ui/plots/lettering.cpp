// Text never passes through Qt's rich text here, so a title that looks like HTML stays a title.
#include "ui/plots/lettering.h"

#include <QPainter>
#include <QTextLayout>

namespace pinnscope {
namespace {

QFont emboldened(QFont font) {
  font.setBold(true);
  return font;
}

}  // namespace

QString printable(QString text) {
  for (QChar& character : text) {
    if (character.category() == QChar::Other_Control || character.isNonCharacter()) {
      character = u' ';
    }
  }
  return text;
}

double Lettering::width(const QString& text) const {
  if (const auto known = widths_.constFind(text); known != widths_.constEnd()) return *known;
  if (widths_.size() > 2000) widths_.clear();
  return *widths_.insert(text, metrics_.horizontalAdvance(text));
}

double Lettering::width(const QStringList& lines) const {
  double widest = 0;
  for (const QString& line : lines) widest = std::max(widest, width(line));
  return widest;
}

QStringList Lettering::wrapped(const QString& text, double room, int most_lines) const {
  if (text.isEmpty()) return {};
  const QString shown = printable(text.left(10'000));
  if (shown.size() < 200 && width(shown) <= room) return {shown};

  QTextLayout layout(shown, font_);
  QTextOption option;
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  layout.setTextOption(option);
  layout.beginLayout();
  QStringList lines;
  for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
    line.setLineWidth(room);
    if (lines.size() + 1 >= most_lines) {
      lines.append(metrics_.elidedText(shown.mid(line.textStart()), Qt::ElideRight, room));
      break;
    }
    lines.append(shown.mid(line.textStart(), line.textLength()).trimmed());
  }
  layout.endLayout();
  return lines;
}

void Lettering::draw(QPainter& painter, const QStringList& lines, QPointF top, const QColor& colour,
                     double align) const {
  painter.setFont(font_);
  painter.setPen(colour);
  double baseline = top.y() + qRound(0.95 * font_.pixelSize());
  for (const QString& line : lines) {
    painter.drawText(QPointF(top.x() - (align == 0 ? 0 : align * width(line)), baseline), line);
    baseline += line_height();
  }
}

Typeset::Typeset(const Theme& theme)
    : theme(theme), plain(theme.font()), bold(emboldened(theme.font())) {}

}  // namespace pinnscope
