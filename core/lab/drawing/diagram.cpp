// Neurons are boxes in columns, and weights run from the right of one to the left of the next.
#include "core/lab/drawing/diagram.h"

#include <algorithm>
#include <cmath>

#include "core/lab/drawing/ticks.h"

namespace pinnscope::drawing {
namespace {

using Neuron = Diagram::Neuron;
using Weight = Diagram::Weight;

std::vector<Box> boxes_of(const Sheet& sheet, const Diagram& diagram, const Box& area) {
  // Idle neurons stand close together, and leave the room to those that do something.
  const auto share_of = [](const Neuron& neuron) { return neuron.idle ? 0.3 : 1; };
  std::vector<double> counts(diagram.columns.size()), placed(counts.size());
  for (const Neuron& neuron : diagram.neurons)
    counts.at(static_cast<std::size_t>(neuron.column)) += share_of(neuron);
  const auto columns = static_cast<double>(counts.size());
  const double em = sheet.styling.font_size;
  const double widest = std::max(std::min(0.55 * area.width / columns, 9 * em), 1.0);
  const auto size_of = [&](const Neuron& neuron) -> Point {
    const double pitch =
        area.height * share_of(neuron) / counts[static_cast<std::size_t>(neuron.column)];
    if (neuron.values.empty()) {
      const double side = std::min(0.85 * pitch, 2.2 * em);
      return {std::clamp(sheet.width_of(neuron.label, sheet.bold()) + em, std::min(side, widest),
                         widest),
              side};
    }
    const double room = neuron.label.empty()
                            ? 0.86 * pitch
                            : std::max(pitch - 2 * sheet.styling.line_height(), pitch / 3);
    const double height = std::min(room, share_of(neuron) * (neuron.rows > 1 ? 1 : 0.7) * widest);
    return {std::min((neuron.rows > 1 ? 1 : 2.2) * height, widest), height};
  };

  const double left = area.left + size_of(diagram.neurons.front()).x / 2 + em / 2;
  const double right = area.right() - size_of(diagram.neurons.back()).x / 2 - 2;
  std::vector<Box> boxes;
  for (const Neuron& neuron : diagram.neurons) {
    const auto column = static_cast<std::size_t>(neuron.column);
    const Point size = size_of(neuron);
    boxes.push_back(Box::around(
        {std::lerp(left, right, neuron.column / std::max(columns - 1, 1.0)),
         area.top + area.height * (placed[column] + share_of(neuron) / 2) / counts[column]},
        size.x, size.y));
    placed[column] += share_of(neuron);
  }
  return boxes;
}

// `share` of the way along an S-curve that leaves and arrives level.
Point point_along(const Box& from, const Box& to, double share) {
  return {std::lerp(from.right(), to.left, share),
          std::lerp(from.centre().y, to.centre().y, share * share * (3 - 2 * share))};
}

Pen halo(const Styling& styling, double highlight, double width) {
  return {styling.colour(Diagram::highlighted).faded(0.2 + 0.35 * highlight),
          width + 8 * styling.line_width * highlight};
}

void draw_weight(Sheet& sheet, const Weight& weight, const Box& from, const Box& to) {
  const Styling& styling = sheet.styling;
  const int pieces = to.left - from.right() > 120 ? 16 : 8;
  Points line;
  for (int piece = 0; piece <= pieces; ++piece)
    line.push_back(point_along(from, to, 1.0 * piece / pieces));
  const double size = std::log1p(std::fmin(std::abs(weight.value), 1e3));
  const double width = styling.line_width * (0.3 + 1.3 * size);
  if (weight.highlight > 0.05) sheet.add(Line{line, halo(styling, weight.highlight, width)});
  const Colour colour = styling.colour(weight.value > 0 ? Diagram::positive : Diagram::negative);
  sheet.add(Line{std::move(line), size < 0.01
                                      ? Pen{styling.faint_ink.faded(0.25), 0.5 * styling.line_width}
                                      : Pen{colour.faded(0.35 + size), width}});
}

// The largest, as far as they keep clear of each other.
void label_weights(Sheet& sheet, const Diagram& diagram, std::span<const Box> boxes) {
  constexpr std::size_t most_labels = 8;
  const Styling& styling = sheet.styling;
  std::vector<Weight> weights = diagram.weights;
  std::ranges::stable_sort(weights, std::greater{},
                           [](const Weight& weight) { return std::abs(weight.value); });
  std::vector<Box> taken;
  for (const Weight& weight : std::span(weights).first(std::min(weights.size(), most_labels))) {
    const Box &from = boxes[weight.from], &to = boxes[weight.to];
    const std::string text = typeset_number(weight.value, std::abs(weight.value) < 100 ? 2 : 3);
    // Near the hidden neuron, where the lines have fanned out.
    const Box place = Box::around(
        point_along(from, to, diagram.neurons[weight.from].column == 0 ? 0.78 : 0.22),
        sheet.width_of(text, sheet.plain()) + 0.6 * styling.font_size, styling.line_height());
    if (std::abs(weight.value) < 0.05 || to.left - from.right() < 2.5 * place.width ||
        std::ranges::any_of(taken, [&](const Box& other) { return other.meets(place); }))
      continue;
    taken.push_back(place);
    sheet.add(Patch{place, styling.paper.faded(0.92), {}, 4});
    sheet.add(Text{text, place.centre(), styling.ink, 0.5, sheet.plain()});
  }
}

Pixels field_of(const Neuron& neuron, const Box& box, const Styling& styling) {
  const Colour high = styling.colour(Diagram::positive), low = styling.colour(Diagram::negative);
  const std::size_t columns = neuron.values.size() / static_cast<std::size_t>(neuron.rows);
  Pixels field{.box = box, .columns = static_cast<int>(columns), .shown = box};
  for (auto row = static_cast<std::size_t>(neuron.rows); row-- > 0;) {
    for (const double value : std::span(neuron.values).subspan(row * columns, columns)) {
      field.colours.push_back(
          mixed(styling.paper, value > 0 ? high : low, 0.85 * std::fmin(std::abs(value), 1))
              .argb());
    }
  }
  return field;
}

void draw_neuron(Sheet& sheet, const Neuron& neuron, const Box& box) {
  const Styling& styling = sheet.styling;
  const double corner = neuron.values.empty() ? box.height / 2
                        : neuron.rows > 1     ? 1
                                              : std::min(box.height / 5, 6.0);
  if (neuron.highlight > 0.05)
    sheet.add(Patch{box, clear, halo(styling, neuron.highlight, 0), corner});
  sheet.add(Patch{box,
                  neuron.idle ? styling.paper : mixed(styling.paper, styling.grid, 0.5),
                  {neuron.idle ? mixed(styling.paper, styling.faint_ink, 0.35) : styling.faint_ink},
                  corner});

  const double line = styling.line_height();
  const auto name_at = [&](double y) {
    if (neuron.label.empty()) return;
    sheet.add(Text{elided(sheet, neuron.label, sheet.bold(), box.width),
                   {box.centre().x, y},
                   styling.ink,
                   0.5,
                   sheet.bold()});
  };
  if (neuron.values.empty()) {
    if (box.height >= 0.8 * line) name_at(box.centre().y);
    return;
  }
  if (neuron.rows > 1) {
    sheet.add(field_of(neuron, box.grown(-1, -1), styling));
  } else {
    const double margin = std::min(box.height / 7, 8.0);
    const Box inner = box.grown(-margin, -margin);
    Points curve;
    for (double node = 0; const double value : neuron.values) {
      const double share = node++ / std::max(static_cast<double>(neuron.values.size()) - 1, 1.0);
      if (std::isfinite(value))
        curve.push_back(
            {inner.left + share * inner.width, inner.centre().y - value * inner.height / 2});
    }
    sheet.add(Line{
        std::move(curve),
        {styling.ink.faded(neuron.idle ? 0.3 : 1), styling.line_width * (neuron.idle ? 0.6 : 1)}});
  }
  name_at(box.top - line / 2);
}

}  // namespace

void draw_diagram(Sheet& sheet, const Diagram& diagram, const Box& area) {
  if (diagram.neurons.empty()) return;
  const double line = sheet.styling.line_height();
  const std::vector<Box> boxes =
      boxes_of(sheet, diagram, {area.left, area.top, area.width, area.height - line});
  for (const Weight& weight : diagram.weights)
    draw_weight(sheet, weight, boxes.at(weight.from), boxes.at(weight.to));
  for (std::size_t index = 0; index < boxes.size(); ++index)
    draw_neuron(sheet, diagram.neurons[index], boxes[index]);
  label_weights(sheet, diagram, boxes);

  double free_from = 0;
  for (std::size_t index = 0; index < boxes.size(); ++index) {
    const int column = diagram.neurons[index].column;
    if (index > 0 && diagram.neurons[index - 1].column == column) continue;
    const std::string& caption = diagram.columns[static_cast<std::size_t>(column)];
    const double centre = boxes[index].centre().x,
                 half = sheet.width_of(caption, sheet.plain()) / 2;
    if (centre - half < free_from) continue;
    sheet.add(Text{caption,
                   {centre, area.bottom() - line / 2 + 2},
                   sheet.styling.faint_ink,
                   0.5,
                   sheet.plain()});
    free_from = centre + half + sheet.styling.font_size / 2;
  }
}

}  // namespace pinnscope::drawing
