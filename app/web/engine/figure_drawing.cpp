#include "app/web/engine/figure_drawing.h"

#include <cmath>

#include <map>
#include "app/web/engine/panel_drawing.h"

namespace pinnscope::web {
namespace {

using namespace drawing;

constexpr double phone_width = 560;

// The number of panels in each row, from the first that is not large.
std::vector<std::size_t> rows_of(const Figure& figure, double width, double height,
                                 double least_height) {
  const std::vector<Panel>& panels = figure.panels;
  std::vector<std::size_t> rows;
  if (width >= phone_width) {
    const std::size_t large = panels.front().large ? 1 : 0;
    const std::size_t most =
        std::max<std::size_t>(static_cast<std::size_t>(width / (phone_width / 2)), 2);
    const std::size_t each =
        std::max<std::size_t>(std::min(static_cast<std::size_t>(figure.columns), most) - large, 1);
    for (std::size_t left = panels.size() - large; left > 0; left -= rows.back())
      rows.push_back(std::min(each, left));
    return rows;
  }
  const bool roomy = height >= least_height * static_cast<double>(panels.size());
  const auto needs_row = [&](std::size_t at) {
    return roomy || panels[at].diagram || panels[at].map;
  };
  for (std::size_t at = 0; at < panels.size(); at += rows.back()) {
    const bool alone = at + 1 == panels.size() || needs_row(at) || needs_row(at + 1) ||
                       (at == 0 && panels.size() % 2 == 1);
    rows.push_back(alone ? 1 : 2);
  }
  return rows;
}

double draw_lines(Sheet& sheet, const std::string& text, const Font& font, const Box& box) {
  double top = box.top;
  for (const std::string& words : wrapped(sheet, text, font, box.width, 8)) {
    sheet.add(Text{words, {box.left, top + 0.65 * font.size}, sheet.styling.ink, 0, font});
    top += 1.3 * font.size;
  }
  return top;
}

}  // namespace

DrawnFigure draw_figure(Sheet& sheet, Figure figure, double width, double height) {
  std::vector<Panel>& panels = figure.panels;
  if (panels.empty()) return {height};
  const double em = sheet.styling.font_size, margin = sheet.live ? 1 : em;
  const bool phone = width < phone_width;
  // A phone may show only the first row, and the loss tells most about a step size.
  std::ranges::stable_partition(
      panels, [&](const Panel& panel) { return phone ? panel.id == "loss" : panel.large; });
  const bool beside = !phone && panels.size() > 1 && panels.front().large;
  panels.front().large = beside;

  Box room{margin, margin, width - 2 * margin, 0};
  if (!sheet.live) room.top = draw_lines(sheet, figure.title, {1.25 * em, true}, room) + 0.4 * em;
  std::vector<std::vector<Key>> keys;
  keys.reserve(panels.size());
  for (const Panel& panel : panels) keys.push_back(keys_of(panel, sheet.styling.for_print));
  if (const double legend = draw_legend(sheet, take_shared(keys), room); legend > 0)
    room.top += legend + 0.4 * em;

  const double across = (phone ? 0.8 : 1.8) * em, down = 0.6 * em, least = (phone ? 15 : 13) * em;
  const std::vector<std::size_t> rows = rows_of(figure, width, height, least + 2 * em);
  const auto count = static_cast<double>(rows.size());
  const double row_height = std::clamp((height - room.top - margin + down) / count - down, least,
                                       std::max(least, 0.62 * width));
  room.height = count * (row_height + down) - down;

  std::vector<Box> cells;
  Box rest = room;
  if (beside) {
    const double share = rows.front() == 1 ? 0.5 : 0.38;
    cells.push_back({room.left, room.top, share * (room.width - across), room.height});
    rest = Box::between({cells.back().right() + across, room.top}, {room.right(), room.bottom()});
  }
  for (double top = rest.top; const std::size_t in_row : rows) {
    const double pitch = (rest.width + across) / static_cast<double>(in_row);
    for (std::size_t column = 0; column < in_row; ++column)
      cells.push_back(
          {rest.left + pitch * static_cast<double>(column), top, pitch - across, row_height});
    top += row_height + down;
  }

  DrawnFigure drawn{room.bottom() + margin};
  const std::vector<Ranges> ranges = fit_ranges(panels);
  std::map<double, double> headings;  // the highest in each row, so that its axes line up
  for (std::size_t index = beside ? 1 : 0; index < panels.size(); ++index) {
    double& highest = headings[cells[index].top];
    highest =
        std::max(highest, heading_height(sheet, panels[index], keys[index], cells[index].width));
  }
  for (std::size_t index = 0; index < panels.size(); ++index) {
    const Area area{draw_panel(sheet, panels[index], ranges[index], keys[index], cells[index],
                               headings[cells[index].top]),
                    ranges[index]};
    for (const Series& series : panels[index].series) {
      if (!series.handle || series.x.empty()) continue;
      const Point place{area.x_of(series.x[0]), area.y_of(series.y[0])};
      if (area.box.contains(place)) drawn.handles.push_back({panels[index].id, area, place});
    }
  }
  if (!sheet.live)
    drawn.height = draw_lines(sheet, figure.caption, sheet.plain(),
                              {room.left, room.bottom() + 0.6 * em, room.width, 0}) +
                   margin;
  drawn.height = std::floor(drawn.height);
  return drawn;
}

}  // namespace pinnscope::web
