// Neurons are boxes in columns, and weights run from the right of one to the left of the next.
#include "ui/plots/diagram_painter.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/plots/ticks.h"

namespace pinnscope {
namespace {

using Neuron = Diagram::Neuron;
using Weight = Diagram::Weight;

QColor with_alpha(QColor colour, double alpha) {
  colour.setAlphaF(static_cast<float>(std::clamp(alpha, 0.0, 1.0)));
  return colour;
}

std::vector<QRectF> boxes_of(const Diagram& diagram, const QRectF& area, const Typeset& type) {
  // Idle neurons stand close together, and leave the room to those that do something.
  const auto share_of = [](const Neuron& neuron) { return neuron.idle ? 0.3 : 1; };
  std::vector<double> counts(diagram.columns.size()), placed(counts.size());
  for (const Neuron& neuron : diagram.neurons)
    counts.at(static_cast<std::size_t>(neuron.column)) += share_of(neuron);
  const auto columns = static_cast<double>(counts.size());
  const double widest = std::min(0.55 * area.width() / columns, 9.0 * type.em(1));
  const auto size_of = [&](const Neuron& neuron) -> QSizeF {
    const double pitch =
        area.height() * share_of(neuron) / counts[static_cast<std::size_t>(neuron.column)];
    if (neuron.values.empty()) {
      const double side = std::min(0.85 * pitch, 2.2 * type.em(1));
      return {std::clamp(type.bold.width(QString::fromStdString(neuron.label)) + type.em(1),
                         std::min(side, widest), widest),
              side};
    }
    const double room = neuron.label.empty()
                            ? 0.86 * pitch
                            : std::max(pitch - 2 * type.bold.line_height(), pitch / 3);
    const double height = std::min(room, share_of(neuron) * (neuron.rows > 1 ? 1 : 0.7) * widest);
    return {std::min((neuron.rows > 1 ? 1 : 2.2) * height, widest), height};
  };

  const double left = area.left() + size_of(diagram.neurons.front()).width() / 2 + type.em(0.5);
  const double right = area.right() - size_of(diagram.neurons.back()).width() / 2 - 2;
  std::vector<QRectF> boxes;
  for (const Neuron& neuron : diagram.neurons) {
    const auto column = static_cast<std::size_t>(neuron.column);
    QRectF& box = boxes.emplace_back(QPointF(), size_of(neuron));
    box.moveCenter(
        {std::lerp(left, right, neuron.column / std::max(columns - 1, 1.0)),
         area.top() + area.height() * (placed[column] + share_of(neuron) / 2) / counts[column]});
    placed[column] += share_of(neuron);
  }
  return boxes;
}

// `share` of the way along an S-curve that leaves and arrives level.
QPointF point_along(const QRectF& from, const QRectF& to, double share) {
  return {std::lerp(from.right(), to.left(), share),
          std::lerp(from.center().y(), to.center().y(), share * share * (3 - 2 * share))};
}

void draw_weight(QPainter& painter, const Weight& weight, const QRectF& from, const QRectF& to,
                 const Theme& theme) {
  const int pieces = to.left() - from.right() > 120 ? 16 : 8;
  QPolygonF line;
  for (int piece = 0; piece <= pieces; ++piece)
    line.append(point_along(from, to, 1.0 * piece / pieces));
  const double size = std::log1p(std::min(std::abs(weight.value), 1e3));
  const double width = theme.line_width * (0.3 + 1.3 * size);
  const auto stroke = [&](const QColor& colour, double breadth) {
    painter.setPen(QPen(colour, breadth, Qt::SolidLine, Qt::FlatCap, Qt::BevelJoin));
    painter.drawPolyline(line);
  };
  if (weight.highlight > 0.05) {
    stroke(with_alpha(theme.colour(Diagram::highlighted), 0.2 + 0.35 * weight.highlight),
           width + 8 * theme.line_width * weight.highlight);
  }
  if (size < 0.01) return stroke(with_alpha(theme.faint_ink, 0.25), 0.5 * theme.line_width);
  stroke(with_alpha(theme.colour(weight.value > 0 ? Diagram::positive : Diagram::negative),
                    0.35 + size),
         width);
}

// The largest, as far as they keep clear of each other.
void label_weights(QPainter& painter, const Diagram& diagram, std::span<const QRectF> boxes,
                   const Typeset& type) {
  constexpr std::size_t most_labels = 8;
  std::vector<Weight> weights = diagram.weights;
  std::ranges::stable_sort(weights, std::greater{},
                           [](const Weight& weight) { return std::abs(weight.value); });
  std::vector<QRectF> taken;
  for (const Weight& weight : std::span(weights).first(std::min(weights.size(), most_labels))) {
    const QRectF &from = boxes[weight.from], &to = boxes[weight.to];
    const QString text = typeset_number(weight.value, std::abs(weight.value) < 100 ? 2 : 3);
    QRectF place(0, 0, type.plain.width(text) + type.em(0.6), type.plain.line_height());
    if (std::abs(weight.value) < 0.05 || to.left() - from.right() < 2.5 * place.width()) continue;
    // Near the hidden neuron, where the lines have fanned out.
    place.moveCenter(point_along(from, to, diagram.neurons[weight.from].column == 0 ? 0.78 : 0.22));
    if (std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(place); }))
      continue;
    taken.push_back(place);
    painter.setPen(Qt::NoPen);
    painter.setBrush(with_alpha(type.theme.paper, 0.92));
    painter.drawRoundedRect(place, 4, 4);
    type.plain.draw(painter, {text}, {place.center().x(), place.top()}, type.theme.ink, 0.5);
  }
}

QImage field_of(const Neuron& neuron, const Theme& theme) {
  const int columns = static_cast<int>(neuron.values.size()) / neuron.rows;
  const QColor high = theme.colour(Diagram::positive), low = theme.colour(Diagram::negative);
  QImage image(columns, neuron.rows, QImage::Format_RGB32);
  auto value = neuron.values.begin();
  for (int row = neuron.rows - 1; row >= 0; --row) {
    for (int column = 0; column < columns; ++column, ++value) {
      const auto share = static_cast<float>(0.85 * std::fmin(std::abs(*value), 1));
      image.setPixel(column, row, mixed(theme.paper, *value > 0 ? high : low, share).rgb());
    }
  }
  return image;
}

void draw_neuron(QPainter& painter, const Neuron& neuron, const QRectF& box, const Typeset& type) {
  const Theme& theme = type.theme;
  const double corner = neuron.values.empty() ? box.height() / 2
                        : neuron.rows > 1     ? 1
                                              : std::min(box.height() / 5, 6.0);
  if (neuron.highlight > 0.05) {
    painter.setPen(
        QPen(with_alpha(theme.colour(Diagram::highlighted), 0.2 + 0.35 * neuron.highlight),
             8 * theme.line_width * neuron.highlight));
    painter.drawRoundedRect(box, corner, corner);
  }
  painter.setPen(
      QPen(neuron.idle ? mixed(theme.paper, theme.faint_ink, 0.35F) : theme.faint_ink, 1));
  painter.setBrush(neuron.idle ? theme.paper : mixed(theme.paper, theme.grid, 0.5F));
  painter.drawRoundedRect(box, corner, corner);
  painter.setBrush(Qt::NoBrush);

  const QStringList label = type.bold.wrapped(QString::fromStdString(neuron.label), box.width(), 1);
  const double line = type.bold.line_height();
  if (neuron.values.empty()) {
    if (box.height() >= 0.8 * line)
      type.bold.draw(painter, label, box.center() - QPointF(0, line / 2), theme.ink, 0.5);
    return;
  }
  if (neuron.rows > 1) {
    painter.drawImage(box.adjusted(1, 1, -1, -1), field_of(neuron, theme));
  } else {
    const double margin = std::min(box.height() / 7, 8.0);
    const QRectF inner = box.adjusted(margin, margin, -margin, -margin);
    QPolygonF curve;
    for (double node = 0; const double value : neuron.values) {
      const double share = node++ / std::max(static_cast<double>(neuron.values.size()) - 1, 1.0);
      if (std::isfinite(value))
        curve.append({inner.left() + share * inner.width(),
                      inner.center().y() - value * inner.height() / 2});
    }
    painter.setPen(QPen(with_alpha(theme.ink, neuron.idle ? 0.3 : 1),
                        theme.line_width * (neuron.idle ? 0.6 : 1)));
    painter.drawPolyline(curve);
  }
  type.bold.draw(painter, label, {box.center().x(), box.top() - line}, theme.ink, 0.5);
}

}  // namespace

void draw_diagram(QPainter& painter, const Diagram& diagram, const QRectF& area,
                  const Typeset& type) {
  if (diagram.neurons.empty()) return;
  const double line = type.plain.line_height();
  const std::vector<QRectF> boxes = boxes_of(diagram, area.adjusted(0, 0, 0, -line), type);
  painter.save();
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  painter.setBrush(Qt::NoBrush);
  for (const Weight& weight : diagram.weights)
    draw_weight(painter, weight, boxes.at(weight.from), boxes.at(weight.to), type.theme);
  for (std::size_t index = 0; index < boxes.size(); ++index)
    draw_neuron(painter, diagram.neurons[index], boxes[index], type);
  label_weights(painter, diagram, boxes, type);

  double free_from = 0;
  for (std::size_t index = 0; index < boxes.size(); ++index) {
    const int column = diagram.neurons[index].column;
    if (index > 0 && diagram.neurons[index - 1].column == column) continue;
    const QString caption =
        QString::fromStdString(diagram.columns[static_cast<std::size_t>(column)]);
    const double centre = boxes[index].center().x(), half = type.plain.width(caption) / 2;
    if (centre - half < free_from) continue;
    type.plain.draw(painter, {caption}, {centre, area.bottom() - line + 2}, type.theme.faint_ink,
                    0.5);
    free_from = centre + half + type.em(0.5);
  }
  painter.restore();
}

}  // namespace pinnscope
