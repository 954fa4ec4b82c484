// An entry is a small sample of its series, followed by the label.
#include "ui/plots/legend.h"

#include <QPainter>
#include <algorithm>

#include "ui/plots/series_painter.h"

namespace pinnscope {
namespace {

using Shape = Series::Shape;

double sample_width(const LegendEntry& entry, const Typeset& type) {
  const bool line = entry.shape == Shape::line || entry.shape == Shape::line_points;
  return type.em(entry.upright ? 0.5 : line ? 2.1 : 1);
}

void draw_sample(QPainter& painter, const LegendEntry& entry, const QRectF& box,
                 const Theme& theme) {
  const Look look = theme.look(entry.style);
  const QPointF centre = box.center();
  const QRectF patch = box.adjusted(0, 0.18 * box.height(), 0, -0.18 * box.height());
  if (entry.upright) {
    painter.setPen(marker_pen(entry.style, theme));
    painter.drawLine(QLineF(centre.x(), box.top(), centre.x(), box.bottom()));
    return;
  }
  if (entry.band) painter.fillRect(patch, band_colour(look, theme));
  if (entry.shape == Shape::line || entry.shape == Shape::line_points) {
    painter.setPen(look.pen);
    painter.drawLine(QLineF(box.left(), centre.y(), box.right(), centre.y()));
  }
  if (entry.shape == Shape::bars) {
    draw_bar(painter, patch, look);
  } else if (entry.shape == Shape::cloud) {
    for (const QPointF offset : {QPointF(-0.3, 0.1), QPointF(0.05, -0.2), QPointF(0.3, 0.2)}) {
      draw_speck(painter, centre + offset * box.width(), look, theme);
    }
  } else if (entry.shape != Shape::line || entry.symbols) {
    draw_symbol(painter, centre, look, theme, entry.symbols || entry.shape == Shape::open_points);
  }
}

}  // namespace

void add_entry(LegendEntries& entries, const LegendEntry& entry) {
  const auto known =
      std::ranges::find_if(entries, [&](const LegendEntry& other) { return other.same_as(entry); });
  if (known == entries.end()) {
    entries.push_back(entry);
  } else {
    known->band = known->band || entry.band;
    known->symbols = known->symbols || entry.symbols;
  }
}

LegendEntries series_entries(const Panel& panel, const Theme& theme) {
  LegendEntries entries;
  for (const Series& series : panel.series) {
    const auto drawn = [&](double y) { return !std::isnan(drawn_value(panel.y, y)); };
    if (series.label.empty() || (!panel.diagram && std::ranges::none_of(series.y, drawn))) continue;
    add_entry(entries, {.label = QString::fromStdString(series.label),
                        .style = series.style,
                        .shape = series.shape == Shape::path ? Shape::line : series.shape,
                        .band = series.shape == Shape::line && !series.low.empty(),
                        .symbols = carries_symbols(series, theme)});
  }
  return entries;
}

LegendEntries take_shared(std::vector<LegendEntries>& panels) {
  LegendEntries all;
  for (const LegendEntries& entries : panels) all.insert(all.end(), entries.begin(), entries.end());
  const auto is_shared = [&](const LegendEntry& entry) {
    const auto same = std::ranges::count_if(all, [&](auto& other) { return other.same_as(entry); });
    return same > 1 &&
           same == std::ranges::count_if(all, [&](auto& other) { return other.looks_like(entry); });
  };
  LegendEntries shared;
  for (const LegendEntry& entry : all) {
    if (is_shared(entry)) add_entry(shared, entry);
  }
  for (LegendEntries& entries : panels) std::erase_if(entries, is_shared);
  return shared;
}

Legend arranged_legend(LegendEntries entries, double width, const Typeset& type) {
  Legend legend;
  QPointF place;
  for (LegendEntry& entry : entries) {
    const double indent = sample_width(entry, type) + type.em(0.4);
    const QStringList lines = type.plain.wrapped(entry.label, width - indent, 3);
    const double needed = indent + type.plain.width(lines);
    if (place.x() > 0 && place.x() + needed > width) place = {0, legend.size.height()};
    entry.label = lines.join(u'\n');
    entry.place = place;
    legend.size =
        legend.size.expandedTo({place.x() + needed, place.y() + type.plain.height(lines)});
    place.rx() += std::ceil(needed) + type.em(1);
  }
  legend.entries = std::move(entries);
  return legend;
}

void draw_legend(QPainter& painter, const Legend& legend, QPointF corner, const Typeset& type) {
  painter.setRenderHint(QPainter::Antialiasing);
  for (const LegendEntry& entry : legend.entries) {
    const QRectF box(corner + entry.place,
                     QSizeF(sample_width(entry, type), type.plain.line_height()));
    draw_sample(painter, entry, box, type.theme);
    type.plain.draw(painter, entry.label.split(u'\n'), box.topRight() + QPointF(type.em(0.4), 0),
                    type.theme.ink);
  }
}

}  // namespace pinnscope
