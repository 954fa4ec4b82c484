// Text above and below the axes wraps to the whole panel, which settles the heights. Those give the
// vertical ticks and so the side margins, and only then are the horizontal ticks chosen.
#include "ui/plots/figure_layout.h"

#include <QPainter>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/lab/drawing/edge_marks.h"

namespace pinnscope {
namespace {

// In ems.
constexpr double edge = 0.4;
constexpr double tick_depth = 0.6;
constexpr double bar_gap = 0.5;
constexpr double bar_thickness = 0.75;

QString text(const std::string& utf8) { return QString::fromStdString(utf8); }

int rounded_up(double length) { return static_cast<int>(std::ceil(length)); }

int heading_height(const PanelLayout& layout, const Typeset& type) {
  return type.bold.height(layout.title) +
         (layout.legend_beside_title ? 0 : rounded_up(layout.legend.size.height()));
}

void set_top_and_bottom(const Panel& panel, LegendEntries entries, PanelLayout& layout,
                        const Typeset& type) {
  const int room = layout.cell.width() - type.em(2 * edge);
  layout.title = type.bold.wrapped(text(panel.title), room, 3);
  layout.legend = arranged_legend(std::move(entries), room, type);
  layout.legend_beside_title =
      layout.title.size() == 1 &&
      type.bold.width(layout.title) + layout.legend.size.width() + type.em(7) <= room &&
      layout.legend.size.height() <= type.plain.line_height();
  layout.x.label = type.plain.wrapped(text(axis_label(panel.x, layout.ranges.x)), room, 2);
  layout.x.depth = panel.diagram ? 0 : type.em(tick_depth) + type.plain.line_height();
  layout.margins.setTop(type.em(edge + 0.55) + heading_height(layout, type) +
                        layout.markers.height_above(type));
  layout.margins.setBottom(layout.x.depth + type.plain.height(layout.x.label) + type.em(edge));
}

// Returns the width that the ticks and label need.
int set_upright(const Axis& axis, const Range& range, const PanelLayout& panel, AxisLayout& layout,
                const Typeset& type, const std::function<void(double room)>& mark_ends) {
  const double height = panel.area().rect.height();
  if (!panel.empty) {
    layout.ticks = ticks_for(axis, range, height, [&](const std::string&) { return type.em(1.9); });
    // A marked end shows its whole value, so not beside ticks that leave a power of ten out.
    if (axis_label(axis, range) == axis.label) mark_ends(type.em(1.2) / height);
  }
  const double room = std::min(height + 2 * panel.margins.bottom(), height + type.em(3.5));
  layout.label = type.plain.wrapped(text(axis_label(axis, range)), room, 3);
  layout.depth = type.em(tick_depth + 0.3) + rounded_up(type.plain.width(labels_of(layout.ticks)));
  return layout.depth + type.plain.height(layout.label) + type.em(edge);
}

void set_sides(const Panel& panel, PanelLayout& layout, const Typeset& type) {
  if (panel.diagram) {
    layout.margins.setLeft(type.em(edge));
    layout.margins.setRight(type.em(1.6));
    return;
  }
  layout.margins.setLeft(set_upright(
      panel.y, layout.ranges.y, layout, layout.y, type,
      [&](double room) { drawing::mark_floor(panel, layout.ranges.y, room, layout.y.ticks); }));
  layout.margins.setRight(
      has_map(panel)
          ? type.em(bar_gap + bar_thickness) +
                set_upright(panel.map->scale, layout.ranges.colour, layout, layout.colour, type,
                            [&](double room) {
                              drawing::mark_colour_ends(*panel.map, layout.ranges.colour, room,
                                                        layout.colour.ticks);
                            })
          : std::max(type.em(1.6), layout.markers.width_beside(type)));
}

// Gives each panel the largest `margin` among those that are `alike`.
void align(std::vector<PanelLayout>& panels, auto alike, int (QMargins::*margin)() const,
           void (QMargins::*set)(int)) {
  for (PanelLayout& panel : panels) {
    for (const PanelLayout& other : panels) {
      if (!alike(panel, other)) continue;
      (panel.margins.*set)(std::max((panel.margins.*margin)(), (other.margins.*margin)()));
    }
  }
}

void hold_still(PanelLayout& panel, const PanelLayout& earlier, const Typeset& type) {
  if (panel.cell != earlier.cell) return;
  const auto held = [&](int wanted, int before) {
    return before > wanted && before - wanted < type.em(1.5) ? before : wanted;
  };
  panel.margins.setLeft(held(panel.margins.left(), earlier.margins.left()));
  panel.margins.setRight(held(panel.margins.right(), earlier.margins.right()));
}

// Gives up the width or the height that is too much, unless that would leave only a sliver.
void keep_shape(const Panel& panel, PanelLayout& layout, const Typeset& type) {
  const auto& [x, y, colour] = layout.ranges;
  const QSizeF room = layout.area().rect.size();
  const QSizeF shape = QSizeF(x.high - x.low, y.high - y.low).scaled(room, Qt::KeepAspectRatio);
  if (!(std::min(shape.width(), shape.height()) >= type.em(4))) return;
  const QSize spare = (room - shape).toSize();
  layout.margins +=
      QMargins(spare.width() / 2, 0, spare.width() - spare.width() / 2, spare.height());
  layout.indent = spare.width() / 2;
  const QMargins margins = layout.margins;
  set_sides(panel, layout, type);  // for the ticks of the new height
  layout.margins = margins;
}

// Sets each cell's left and width. Until the heights are known, its y is its row, and −1 for the
// large panel. Returns the number of rows.
int set_columns(const Figure& figure, FigureLayout& layout, const Typeset& type) {
  const auto found = std::ranges::find_if(figure.panels, &Panel::large);
  const bool beside =
      found != figure.panels.end() && figure.columns > 1 && figure.panels.size() > 1;
  const int count = static_cast<int>(figure.panels.size()) - (beside ? 1 : 0);
  const int columns = std::max(1, figure.columns - (beside ? 1 : 0));
  // The large one gives way before the others get narrow.
  const int whole = layout.size.width(), others = std::min(columns, count);
  const int left = beside ? std::clamp(whole - others * type.em(20.5), whole / (others + 1),
                                       whole * (others == 1 ? 58 : 42) / 100)
                          : 0;
  const int width = whole - left;
  int place = 0;
  for (std::size_t i = 0; i < figure.panels.size(); ++i) {
    if (beside && &figure.panels[i] == &*found) {
      layout.panels[i].cell = QRect(0, -1, left, 0);
      continue;
    }
    const int row = place / columns, column = place++ % columns;
    const int in_row = std::min(columns, count - row * columns);
    const int from = width * column / in_row;
    layout.panels[i].cell = QRect(left + from, row, width * (column + 1) / in_row - from, 0);
  }
  return (count + columns - 1) / columns;
}

// Returns the height of the title and the shared legend.
int set_heading(const Figure& figure, LegendEntries shared, FigureLayout& layout,
                const Typeset& type) {
  const int margin = type.em(edge);
  const int room = layout.size.width() - 2 * margin;
  layout.title = type.bold.wrapped(text(figure.title), room, 4);
  layout.legend = arranged_legend(std::move(shared), room, type);
  const QSizeF legend = layout.legend.size;
  const int title_height = type.bold.height(layout.title);
  if (layout.title.size() == 1 && legend.height() <= title_height &&
      type.bold.width(layout.title) + legend.width() + type.em(3) <= room) {
    layout.legend_corner = QPointF(std::floor(room - legend.width()), margin);
    return margin + title_height;
  }
  const int top = margin + title_height + (title_height > 0 ? type.em(0.25) : 0);
  layout.legend_corner = QPointF(margin + std::floor((room - legend.width()) / 2), top);
  return title_height == 0 && legend.isEmpty() ? 0 : top + rounded_up(legend.height());
}

int caption_height(const FigureLayout& layout, const Typeset& type) {
  return layout.caption.isEmpty() ? 0 : type.plain.height(layout.caption) + type.em(2 * edge);
}

// Where something of this width starts if it wants to start at `wanted`, within the panel.
double kept_inside(double wanted, double width, const PanelLayout& layout, const Typeset& type) {
  const double margin = type.em(edge);
  return std::floor(std::max(margin, std::min(wanted, layout.cell.width() - margin - width)));
}

void draw_upright(QPainter& painter, const QStringList& lines, QPointF middle,
                  const Typeset& type) {
  if (lines.isEmpty()) return;
  painter.save();
  painter.translate(middle);
  painter.rotate(-90);
  type.plain.draw(painter, lines, {}, type.theme.ink, 0.5);
  painter.restore();
}

}  // namespace

QStringList labels_of(const Ticks& ticks) {
  QStringList labels;
  for (const std::string& label : ticks.labels) labels << text(label);
  return labels;
}

PlotArea PanelLayout::area() const {
  // QCustomPlot's axis lines run along the last row of its rectangle, one short of the margin.
  return {QRectF(margins.left(), margins.top() - 1,
                 std::max(1, cell.width() - margins.left() - margins.right()),
                 std::max(1, cell.height() - margins.top() - margins.bottom())),
          ranges};
}

QRectF PanelLayout::colour_bar(const Typeset& type) const {
  const QRectF axes = area().rect;
  return {axes.right() + type.em(bar_gap), axes.top(), 1.0 * type.em(bar_thickness), axes.height()};
}

FigureLayout lay_out(const Figure& figure, std::span<const Ranges> ranges, QSize size,
                     const Typeset& type, const FigureLayout* earlier) {
  const std::size_t count = figure.panels.size();
  const bool fitted = size.height() == 0;
  const auto columns = static_cast<std::size_t>(std::max(1, figure.columns));
  FigureLayout layout{.size = size, .panels = std::vector<PanelLayout>(count)};
  const int rows = set_columns(figure, layout, type);

  std::vector<LegendEntries> entries;
  for (std::size_t i = 0; i < count; ++i) {
    PanelLayout& panel = layout.panels[i];
    panel.ranges = ranges[i];
    panel.empty = !has_data(figure.panels[i]);
    entries.push_back(drawing::series_keys(figure.panels[i], type.theme.for_print));
    if (panel.empty) continue;
    panel.markers =
        marker_labels(figure.panels[i], ranges[i], panel.cell.width(), type, entries.back());
  }
  int top = set_heading(figure, take_shared(entries), layout, type);
  layout.caption = type.plain.wrapped(text(figure.caption), size.width() - type.em(2 * edge),
                                      fitted ? 60 : size.height() / 4 / type.plain.line_height());

  for (std::size_t i = 0; i < count; ++i) {
    set_top_and_bottom(figure.panels[i], std::move(entries[i]), layout.panels[i], type);
  }
  const auto same_row = [](auto& one, auto& other) { return one.cell.y() == other.cell.y(); };
  align(layout.panels, same_row, &QMargins::top, &QMargins::setTop);
  align(layout.panels, same_row, &QMargins::bottom, &QMargins::setBottom);

  // All axes get the same height, whatever the text around them takes.
  std::vector<int> around(static_cast<std::size_t>(rows));
  for (const PanelLayout& panel : layout.panels) {
    if (panel.cell.y() >= 0)
      around[static_cast<std::size_t>(panel.cell.y())] =
          panel.margins.top() + panel.margins.bottom();
  }
  const int spare = size.height() - top - caption_height(layout, type) -
                    std::reduce(around.begin(), around.end());
  const int typical_width = size.width() / std::max(1, static_cast<int>(std::min(columns, count)));
  // Many rows get lower axes, so that the figure still fits on a page.
  const int tallest = type.em(rows < 2 ? 24 : std::max(8, 30 / rows));
  const int axes_height =
      fitted ? std::clamp(qRound(0.62 * (typical_width - type.em(6))), type.em(8), tallest)
             : std::max(type.em(1), spare / std::max(rows, 1));
  std::vector<int> tops{top};
  for (const int margins : around) tops.push_back(top += axes_height + margins);
  for (std::size_t i = 0; i < count; ++i) {
    PanelLayout& panel = layout.panels[i];
    const bool large = panel.cell.y() < 0;
    const auto row = static_cast<std::size_t>(std::max(panel.cell.y(), 0));
    panel.cell.moveTop(tops[row]);
    panel.cell.setHeight((large ? tops.back() : tops[row + 1]) - tops[row]);
    set_sides(figure.panels[i], panel, type);
    if (earlier != nullptr && earlier->panels.size() == count) {
      hold_still(panel, earlier->panels[i], type);
    }
  }
  if (fitted) layout.size.setHeight(std::max(type.em(2), top + caption_height(layout, type)));

  // A colour bar needs much room, which a curve above or below it should not have to give up.
  const auto same_left = [](auto& one, auto& other) {
    return one.cell.x() == other.cell.x() && (one.x.depth > 0) == (other.x.depth > 0);
  };
  const auto same_right = [](auto& one, auto& other) {
    return one.cell.x() == other.cell.x() && one.cell.right() == other.cell.right() &&
           (one.colour.depth > 0) == (other.colour.depth > 0);
  };
  align(layout.panels, same_left, &QMargins::left, &QMargins::setLeft);
  align(layout.panels, same_right, &QMargins::right, &QMargins::setRight);
  for (std::size_t i = 0; i < count; ++i) {
    PanelLayout& panel = layout.panels[i];
    if (panel.empty || panel.x.depth == 0) continue;
    if (figure.panels[i].equal_scales) keep_shape(figure.panels[i], panel, type);
    panel.x.ticks =
        ticks_for(figure.panels[i].x, panel.ranges.x, panel.area().rect.width(),
                  [&](const std::string& label) {
                    return std::max(type.plain.width(text(label)), 1.5 * type.em(1)) + type.em(1.1);
                  });
  }
  return layout;
}

int readable_height(const FigureLayout& layout, const Typeset& type) {
  if (layout.panels.empty()) return 0;
  int height = layout.panels.front().cell.top() + caption_height(layout, type);
  for (const PanelLayout& panel : layout.panels) {
    if (panel.cell.x() == 0) height += panel.margins.top() + type.em(10) + panel.margins.bottom();
  }
  return height;
}

void draw_surround(QPainter& painter, const FigureLayout& layout, const Typeset& type) {
  const double margin = type.em(edge);
  type.bold.draw(painter, layout.title, {margin, margin},
                 type.theme.for_print ? type.theme.ink : type.theme.faint_ink);
  draw_legend(painter, layout.legend, layout.legend_corner, type);
  type.plain.draw(painter, layout.caption,
                  {margin, layout.size.height() - margin - type.plain.height(layout.caption)},
                  type.theme.for_print ? type.theme.ink : type.theme.faint_ink);
}

void draw_panel_text(QPainter& painter, const Panel& panel, const PanelLayout& layout,
                     const Typeset& type) {
  const PlotArea area = layout.area();
  const QRectF& axes = area.rect;
  const QColor& ink = type.theme.ink;
  const double top = type.em(edge);
  const double title_width = type.bold.width(layout.title);
  const double legend_width = layout.legend.size.width();
  const double title_left = kept_inside(
      axes.left(), title_width + (layout.legend_beside_title ? legend_width + type.em(1) : 0),
      layout, type);
  type.bold.draw(painter, layout.title, {title_left, top}, ink);
  const QPointF legend_corner =
      layout.legend_beside_title
          ? QPointF(std::floor(std::max(axes.right() - legend_width,
                                        title_left + title_width + type.em(1))),
                    top)
          : QPointF(kept_inside(axes.left(), legend_width, layout, type),
                    top + type.bold.height(layout.title));
  draw_legend(painter, layout.legend, legend_corner, type);
  paint_sheet(painter, type.theme, Medium::image, [&](drawing::Sheet& sheet) {
    if (!layout.empty) draw_off_scale(sheet, panel, {box_of(axes), area.ranges});
  });
  draw_marker_labels(painter, layout.markers, area, layout.cell.size(), type);

  const double label_width = type.plain.width(layout.x.label);
  const double label_left =
      kept_inside(axes.center().x() - label_width / 2, label_width, layout, type);
  type.plain.draw(painter, layout.x.label,
                  {label_left + label_width / 2, axes.bottom() + layout.x.depth}, ink, 0.5);
  draw_upright(painter, layout.y.label, {top + layout.indent, axes.center().y()}, type);
  draw_upright(painter, layout.colour.label,
               {layout.colour_bar(type).right() + layout.colour.depth, axes.center().y()}, type);

  if (!layout.empty) return;
  const QStringList note = type.plain.wrapped(
      panel.note.empty() ? "No data" : text(panel.note), axes.width() - type.em(1),
      static_cast<int>(axes.height()) / type.plain.line_height());
  type.plain.draw(painter, note, axes.center() - QPointF(0, type.plain.height(note) / 2.0),
                  type.theme.faint_ink, 0.5);
}

}  // namespace pinnscope
