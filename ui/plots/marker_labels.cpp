// Labels outside the axes are pushed apart, and each is tied to its line by a short leader.
#include "ui/plots/marker_labels.h"

#include <QPainter>
#include <algorithm>
#include <cmath>
#include <ranges>

namespace pinnscope {
namespace {

constexpr double leader = 0.6;  // in ems

double room_along(const MarkerLabel& label, const Typeset& type) {
  return label.vertical ? type.plain.width(label.text) + type.em(0.7) : type.plain.line_height();
}

QColor text_colour(const MarkerLabel& label, const Theme& theme) {
  if (label.style.role == Style::Role::guide || label.style.faded) return theme.faint_ink;
  return theme.is_dark ? theme.colour(label.style) : theme.colour(label.style).darker(115);
}

void draw_outside(QPainter& painter, std::vector<MarkerLabel> labels, const PlotArea& area,
                  QSizeF panel, double lift, const Typeset& type) {
  if (labels.empty()) return;
  const bool vertical = labels.front().vertical;
  const auto pixel = [&](const MarkerLabel& label) {
    return vertical ? area.x_of(label.position) : area.y_of(label.position);
  };
  std::ranges::stable_sort(labels, {}, pixel);
  std::vector<double> wanted;
  std::vector<double> sizes;
  for (const MarkerLabel& label : labels) {
    wanted.push_back(pixel(label));
    sizes.push_back(room_along(label, type));
  }
  const double line = type.plain.line_height();
  const auto centres =
      vertical ? drawing::spread_out(wanted, sizes, 0, panel.width())
               : drawing::spread_out(wanted, sizes, area.rect.top() - line / 2, area.rect.bottom());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const QColor colour = text_colour(labels[i], type.theme);
    painter.setPen(QPen(colour, 0.5 * type.theme.line_width));
    if (vertical) {
      // The leader goes to the nearest part of the label, since one to its middle would lie flat.
      const double reach = std::max(0.0, sizes[i] / 2 - type.em(1));
      const QPointF end(std::clamp(wanted[i], centres[i] - reach, centres[i] + reach),
                        area.rect.top() - lift - type.em(leader));
      painter.drawLine(QPointF(wanted[i], area.rect.top() - lift), end);
      type.plain.draw(painter, {labels[i].text}, {centres[i], end.y() - line}, colour, 0.5);
    } else {
      const QPointF end(area.rect.right() + type.em(leader) - 2, centres[i]);
      painter.drawLine(QPointF(area.rect.right(), wanted[i]), end);
      type.plain.draw(painter, {labels[i].text}, end + QPointF(2, -line / 2), colour);
    }
  }
}

int strip_height(const MarkerLabels& labels, const Typeset& type) {
  return labels.strip.empty() ? 0 : type.plain.line_height();
}

// Each label stays within its own stretch, and gives up words before it would reach into the next.
void draw_strip(QPainter& painter, const std::vector<MarkerLabel>& labels, const PlotArea& area,
                const Typeset& type) {
  const QRectF& rect = area.rect;
  const double line = type.plain.line_height();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const double from = std::max(area.x_of(labels[i].position), rect.left());
    const double to = i + 1 < labels.size()
                          ? std::min(area.x_of(labels[i + 1].position), rect.right())
                          : rect.right();
    if (to - from < 2) continue;
    painter.fillRect(QRectF(from, rect.top() - line, to - from - 1, line - 1), type.theme.grid);
    const QString first = labels[i].text.section(',', 0, 0);
    for (const QString& text : {labels[i].text, first, first.section("= ", -1)}) {
      if (type.plain.width(text) + 4 > to - from) continue;
      type.plain.draw(painter, {text}, {from + 2, rect.top() - line}, type.theme.ink);
      break;
    }
  }
}

void draw_inside(QPainter& painter, const std::vector<MarkerLabel>& labels, const PlotArea& area,
                 const Typeset& type) {
  const QRectF& rect = area.rect;
  const double line = type.plain.line_height();
  QColor backing = type.theme.paper;
  backing.setAlphaF(0.75F);
  std::vector<QRectF> taken;
  for (const MarkerLabel& label : std::views::reverse(labels)) {
    const QSizeF size(type.plain.width(label.text) + 4, line);
    const double x = area.x_of(label.position);
    const double y = area.y_of(label.position);
    for (int attempt = 0; attempt < 4; ++attempt) {
      const bool first_side = attempt % 2 == 0;
      const int row = attempt / 2;
      const QRectF box(
          label.vertical
              ? QPointF(first_side ? x + 1 : x - 1 - size.width(), rect.top() + row * line)
              : QPointF(row == 0 ? rect.right() - size.width() : rect.left() + 2,
                        first_side ? y - 1 - line : y + 1),
          size);
      const auto overlaps = [&](const QRectF& other) { return other.intersects(box); };
      if (!rect.adjusted(-1, -1, 1, 1).contains(box) || std::ranges::any_of(taken, overlaps))
        continue;
      taken.push_back(box);
      painter.fillRect(box, backing);
      type.plain.draw(painter, {label.text}, box.topLeft() + QPointF(2, 0),
                      text_colour(label, type.theme));
      break;
    }
  }
}

}  // namespace

int MarkerLabels::height_above(const Typeset& type) const {
  return strip_height(*this, type) +
         (above.empty() ? 0 : type.plain.line_height() + type.em(leader - 0.4));
}

int MarkerLabels::width_beside(const Typeset& type) const {
  double widest = 0;
  for (const MarkerLabel& label : beside) widest = std::max(widest, type.plain.width(label.text));
  return beside.empty() ? 0 : qRound(widest) + type.em(leader + 0.3);
}

MarkerLabels marker_labels(const Panel& panel, const Ranges& ranges, double width,
                           const Typeset& type, LegendEntries& legend) {
  MarkerLabels labels;
  for (const Marker& marker : panel.markers) {
    const bool vertical = marker.direction == Marker::Direction::vertical;
    const double position = drawn_value(vertical ? panel.x : panel.y, marker.position);
    const bool guide = marker.style.role == Style::Role::guide;
    // A stretch may begin left of what is on show.
    if (marker.label.empty() ||
        (!(guide && vertical) && !(vertical ? ranges.x : ranges.y).contains(position)))
      continue;
    auto& group =
        vertical ? (guide ? labels.strip : labels.above) : (guide ? labels.inside : labels.beside);
    group.push_back({type.plain.wrapped(QString::fromStdString(marker.label), width, 1).join(u' '),
                     marker.style, position, vertical});
  }

  // A legend can name only a line whose style no other has.
  const auto move_away = [&](std::vector<MarkerLabel>& group) {
    for (const MarkerLabel& label : group) {
      if (std::ranges::count(group, label.style, &MarkerLabel::style) > 1) {
        labels.inside.push_back(label);
      } else {
        drawing::add_key(
            legend,
            {.label = label.text.toStdString(), .style = label.style, .upright = label.vertical});
      }
    }
    group.clear();
  };
  double needed = 0;
  for (const MarkerLabel& label : labels.above) needed += room_along(label, type);
  if (needed > width) move_away(labels.above);
  if (panel.map || labels.beside.size() > 4 || labels.width_beside(type) > 0.16 * width) {
    move_away(labels.beside);
  }
  return labels;
}

void draw_marker_labels(QPainter& painter, const MarkerLabels& labels, const PlotArea& area,
                        QSizeF panel, const Typeset& type) {
  draw_strip(painter, labels.strip, area, type);
  draw_outside(painter, labels.above, area, panel, strip_height(labels, type), type);
  draw_outside(painter, labels.beside, area, panel, 0, type);
  draw_inside(painter, labels.inside, area, type);
}

}  // namespace pinnscope
