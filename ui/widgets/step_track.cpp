// Lanes, limits, ticks and the handle, from the top down.
#include "ui/widgets/step_track.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <array>
#include <cmath>

#include "core/support/number_text.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

QString name_of(const StepMarks::Lane& lane) {
  return to_qt(label(lane.method) + (lane.kind.empty() ? "" : ", " + lane.kind));
}

QString text_of(const StepMarks::Limit& limit) {
  return to_qt(limit.name + ' ' + number_text(limit.step_size));
}

}  // namespace

int StepTrack::height() const {
  return static_cast<int>(lanes().bottom()) + QFontMetrics(small_font()).height() + 5;
}

void StepTrack::rescale() {
  std::vector<double> limits;
  limits.reserve(marks.limits.size());
  for (const StepMarks::Limit& limit : marks.limits) {
    if (marks.binding) limits.push_back(limit.step_size);
  }
  std::vector<double> others = marks.in_range;
  others.push_back(step_size);
  scale = StepScale(std::move(limits), others);
}

QFont StepTrack::small_font() const {
  QFont font = theme.font();
  font.setPixelSize(theme.font_size - 1);
  return font;
}

QRectF StepTrack::lanes() const {
  const QFontMetricsF metrics(small_font());
  double left = metrics.horizontalAdvance("SGD");
  for (const StepMarks::Lane& lane : marks.lanes) {
    left = std::max(left, metrics.horizontalAdvance(name_of(lane)));
  }
  left += 14;
  const auto count = static_cast<double>(std::max<std::size_t>(marks.lanes.size(), 1));
  return {left, metrics.height() + (count > 2 ? 5 : 7), width - left - 14,
          count * (metrics.height() + (count > 2   ? -1
                                       : count > 1 ? 2
                                                   : 7))};
}

QPointF StepTrack::point_of(double value) const {
  const QRectF box = lanes();
  return {box.left() + box.width() * scale.position(value), box.center().y()};
}

// Without its value where the labels would not fit side by side, and shorter still if need be.
QString StepTrack::label_of(const StepMarks::Limit& limit) const {
  const QFontMetricsF metrics(small_font());
  const auto form = [](const StepMarks::Limit& each, int brevity) {
    return brevity == 0 ? text_of(each)
           : brevity == 1
               ? to_qt(each.name)
               : to_qt(each.name).replace("Momentum", "Mom.").replace("mean-square", "m.s.");
  };
  for (int brevity = 0; brevity < 2; ++brevity) {
    double needed = 0;
    for (const StepMarks::Limit& each : marks.limits)
      needed += metrics.horizontalAdvance(form(each, brevity)) + metrics.height();
    if (needed <= width) return form(limit, brevity);
  }
  return form(limit, 2);
}

// Each as near its limit as the others allow.
std::vector<QRectF> StepTrack::label_boxes() const {
  const QFontMetricsF metrics(small_font());
  std::vector<QRectF> boxes;
  boxes.reserve(marks.limits.size());
  for (const StepMarks::Limit& limit : marks.limits) {
    const double wide = metrics.horizontalAdvance(label_of(limit)) + metrics.height();
    boxes.emplace_back(point_of(limit.step_size).x() - wide / 2, 0, wide, metrics.height());
  }
  for (int round = 0; round < 30 && !boxes.empty(); ++round) {
    for (std::size_t index = 1; index < boxes.size(); ++index) {
      const double overlap = std::max(boxes[index - 1].right() - boxes[index].left(), 0.0);
      boxes[index - 1].translate(-overlap / 2, 0);
      boxes[index].translate(overlap / 2, 0);
    }
    boxes.front().moveLeft(std::max(boxes.front().left(), 0.0));
    boxes.back().moveRight(std::min<double>(boxes.back().right(), width));
  }
  return boxes;
}

void StepTrack::paint_lanes(QPainter& painter) const {
  const QRectF box = lanes();
  QPainterPath outline;
  outline.addRoundedRect(box, 4, 4);
  painter.fillPath(outline, theme.grid);
  const double height =
      box.height() / static_cast<double>(std::max<std::size_t>(marks.lanes.size(), 1));
  double top = box.top();
  for (const StepMarks::Lane& lane : marks.lanes) {
    painter.setPen(theme.colour(lane.method));
    painter.drawText(QRectF(0, top, box.left() - 9, height), Qt::AlignRight | Qt::AlignVCenter,
                     name_of(lane));
    const auto range = [&](double from, double to, const QColor& colour, const QString& word) {
      const QRectF part(from, top, to - from, height - 1);
      QPainterPath shape;
      shape.addRect(part);
      painter.fillPath(shape & outline, mixed(theme.paper, colour, 0.36F));
      paint_word(painter, part, word);
    };
    if (colours_hidden) {
      range(box.left(), box.right(), theme.faint_ink, QObject::tr("for you to predict"));
      top += height;
      continue;
    }
    const std::array colours{mixed(theme.paper, theme.faint_ink, 0.5F), theme.good,
                             QColor(0xff, 0xb0, 0x00), theme.bad};
    for (const auto& [from, to, look, word] : lane.ranges) {
      if (from >= to) continue;
      range(from > 0 ? point_of(from).x() : box.left(),
            std::isinf(to) ? box.right() : point_of(to).x(),
            colours.at(static_cast<std::size_t>(look)), to_qt(word));
    }
    top += height;
  }
}

// In the middle of its range, or else of the wider part of it that the handle leaves free.
void StepTrack::paint_word(QPainter& painter, const QRectF& part, const QString& word) const {
  const double wide = painter.fontMetrics().horizontalAdvance(word) + 6;
  const double handle = point_of(step_size).x(), reach = 0.5 * theme.font_size + 3;
  QRectF room = part;
  if (std::abs(handle - part.center().x()) < wide / 2 + reach) {
    handle < part.center().x() ? room.setLeft(handle + reach) : room.setRight(handle - reach);
  }
  if (room.width() < wide) return;
  painter.setPen(theme.ink);
  painter.drawText(room, Qt::AlignCenter, word);
}

void StepTrack::paint_limits(QPainter& painter) const {
  const QRectF box = lanes();
  const std::vector<QRectF> boxes = label_boxes();
  const QRectF caption(box.left(), 0,
                       painter.fontMetrics().horizontalAdvance(to_qt(marks.caption)) + 8,
                       painter.fontMetrics().height());
  painter.setPen(theme.faint_ink);
  if (boxes.empty() || boxes.front().left() > caption.right())
    painter.drawText(caption, to_qt(marks.caption));
  for (std::size_t index = 0; index < boxes.size(); ++index) {
    const StepMarks::Limit& limit = marks.limits[index];
    const double x = point_of(limit.step_size).x();
    const double height = box.height() / static_cast<double>(marks.lanes.size());
    const QRectF& text = boxes[index];
    const QPointF anchor(std::clamp(x, text.left() + 8, text.right() - 8), text.bottom() + 1);
    painter.setPen(QPen(theme.faint_ink, 1));
    painter.drawPolyline(QPolygonF{{anchor, {x, box.top() - 1}, {x, box.top() + 2}}});
    painter.setPen(QPen(theme.ink, 1.6, Qt::SolidLine, Qt::FlatCap));
    for (const std::size_t lane : limit.lanes) {
      const double top = box.top() + height * static_cast<double>(lane);
      painter.drawLine(QPointF(x, top), QPointF(x, top + height - 1));
    }
    if (std::ranges::count(limit.lanes, 0U) == 0) painter.setPen(theme.faint_ink);
    painter.drawText(text, Qt::AlignCenter, label_of(limit));
  }
}

// Round values first, so that the finer ones appear only where the lens makes room for them.
void StepTrack::paint_ticks(QPainter& painter) const {
  const QRectF box = lanes();
  const QFontMetricsF metrics(small_font());
  const auto first = static_cast<int>(std::lround(std::log10(scale.step_size(0))));
  const auto last = static_cast<int>(std::lround(std::log10(scale.step_size(1))));
  std::vector<QRectF> taken;
  painter.setPen(theme.faint_ink);
  if (const auto lens = scale.lens()) {
    const QRectF band(QPointF(box.left() + lens->first * box.width(), box.bottom() + 4),
                      QSizeF((lens->second - lens->first) * box.width(), metrics.height() + 2));
    QPainterPath shape;
    shape.addRoundedRect(band, 4, 4);
    painter.fillPath(shape, mixed(theme.paper, theme.grid, 0.7F));
    const QString cue = QObject::tr("stretched scale");
    if (metrics.horizontalAdvance(cue) < band.width() / 2) {
      QFont slanted = small_font();
      slanted.setItalic(true);
      painter.setFont(slanted);
      painter.drawText(band.adjusted(6, 0, 0, 0), Qt::AlignVCenter, cue, &taken.emplace_back());
      painter.setFont(small_font());
    }
  }
  for (const double digit : {1.0, 5.0, 2.0, 3.0, 7.0, 4.0, 6.0, 8.0, 1.5}) {
    for (int decade = first; decade < last + (digit == 1 ? 1 : 0); ++decade) {
      const double value = digit * std::pow(10.0, decade);
      const QString text = to_qt(number_text(value, 2));
      const double x = point_of(value).x();
      const double wide = metrics.horizontalAdvance(text);
      QRectF place(x - wide / 2, box.bottom() + 5, wide, metrics.height());
      place.moveRight(std::min<double>(place.right(), width));
      const double room = digit == 1 ? 8 : 1.6 * metrics.height();
      const QRectF needed = place.adjusted(-room, 0, room, 0);
      if (std::ranges::any_of(taken,
                              [&](const QRectF& other) { return other.intersects(needed); })) {
        continue;
      }
      taken.push_back(place);
      painter.drawLine(QPointF(x, box.bottom()), QPointF(x, box.bottom() + 4));
      painter.drawText(place, Qt::AlignCenter | Qt::TextDontClip, text);
    }
  }
}

void StepTrack::paint(QPainter& painter, bool focused) const {
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(small_font());
  paint_lanes(painter);
  paint_limits(painter);
  paint_ticks(painter);

  const QRectF box = lanes();
  const double half = 0.5 * theme.font_size;
  const double x = point_of(step_size).x();
  const QRectF handle(x - half, box.top() - 4, 2 * half, box.height() + 7);
  const QColor accent = theme.colour(Method::gd);
  painter.setPen(QPen(focused ? theme.ink : theme.paper, 1.5));
  painter.setBrush(accent);
  painter.drawRoundedRect(handle, half - 1, half - 1);
  painter.setPen(QPen(theme.paper, 1.5));
  painter.drawLine(QPointF(x, box.top() + 4), QPointF(x, box.bottom() - 5));
}

}  // namespace pinnscope
