// The script is written call by call, as a person would, so that it is easy to change.
#include "ui/export/data_export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/files/document.h"
#include "core/support/text.h"
#include "ui/plots/sheet_painter.h"

namespace pinnscope {
namespace {

constexpr auto script_helpers = R"python(
rows = defaultdict(list)
with open(Path(__file__).with_name(DATA), newline="", encoding="utf-8") as file:
    for row in csv.DictReader(file):
        rows[int(row["series"])].append(row)


def column(series, name, floor=-np.inf):
    values = np.array([float(row[name] or np.nan) for row in rows[series]])
    return np.maximum(np.where(np.abs(values) > 1e150, np.nan, values), floor)


def curve(ax, series, spread=None, floor=-np.inf, **style):
    x, y = column(series, "x"), column(series, "y", floor)
    low, high = column(series, "low", floor), column(series, "high", floor)
    ax.plot(x, y, **style)
    if spread == "band":
        ax.fill_between(x, low, high, color=style["color"], alpha=0.2, lw=0)
    elif spread == "bars":
        ax.vlines(x, low, high, color=style["color"], lw=0.8)


def bars(ax, series, width, **style):
    ax.bar(column(series, "x"), column(series, "y"), width, alpha=0.5, **style)


def field(ax, series, shape, label, **style):
    x, y, value = (column(series, name).reshape(shape) for name in ("x", "y", "value"))
    mesh = ax.pcolormesh(x, y, np.maximum(value, style["norm"].vmin), rasterized=True, **style)
    ax.figure.colorbar(mesh, ax=ax, label=label)


plt.rcParams.update({"font.size": 8, "axes.spines.top": False, "axes.spines.right": False})
)python";

// TOML's strings are also Python's. Matplotlib would read the text between two $ as a formula.
std::string shown_text(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '$') escaped += '\\';
    escaped += character;
  }
  return toml_text(escaped);
}

std::string colour_argument(const Style& style) {
  return fmt::format("color=\"{}\"", Theme::print().colour(style).name().toStdString());
}

std::string line_arguments(const Style& style) {
  const QPen pen = Theme::print().pen(style);
  std::string arguments = fmt::format("{}, lw={:.2g}", colour_argument(style), 0.7 * pen.widthF());
  if (pen.style() != Qt::SolidLine) {
    arguments += fmt::format(", dashes=({})", fmt::join(pen.dashPattern(), ", "));
  }
  return style.faded ? arguments + ", alpha=0.4" : arguments;
}

std::string label_argument(const std::string& label) {
  return label.empty() ? "" : ", label=" + shown_text(label);
}

std::string series_call(const Series& series, int number, const Axis& y) {
  using Shape = Series::Shape;
  if (series.shape == Shape::bars) {
    return fmt::format("bars(ax, {}, {}, {}{})\n", number, bar_width(series),
                       colour_argument(series.style), label_argument(series.label));
  }
  const bool joined = series.shape == Shape::line || series.shape == Shape::path;
  std::string call = fmt::format("curve(ax, {}", number);
  if (!series.low.empty()) call += joined ? ", \"band\"" : ", \"bars\"";
  if (y.floor && std::isfinite(*y.floor)) call += fmt::format(", floor={}", *y.floor);
  call += ", " + (joined || series.shape == Shape::line_points
                      ? line_arguments(series.style)
                      : colour_argument(series.style) + ", ls=\"none\"");
  if (series.shape == Shape::cloud) {
    call += ", marker=\".\", ms=2, alpha=0.5";
  } else if (!joined) {
    const auto symbol = static_cast<std::size_t>(drawing::symbol_of(series.style));
    call += fmt::format(", marker=\"{}\", ms=3.5", "os^Dvp<>hPHX"[symbol]);
  }
  if (series.shape == Shape::open_points) call += ", mfc=\"white\"";
  return call + label_argument(series.label) + ")\n";
}

std::string field_call(const ColourMap& map, int number, const Range& range) {
  return fmt::format("field(ax, {}, ({}, {}), {}, cmap=\"{}\", shading=\"{}\", norm={}({}, {}))\n",
                     number, map.rows, map.columns, shown_text(map.scale.label),
                     map.palette == ColourMap::Palette::diverging ? "RdBu_r"
                     : drawing::is_pale(map)                      ? "Wistia"
                                                                  : "viridis",
                     map.smooth ? "gouraud" : "nearest",
                     range.logarithmic ? "LogNorm" : "Normalize", range.low, range.high);
}

std::string axis_call(char side, const Axis& axis, const Range& range) {
  std::vector<std::string> names;
  std::ranges::transform(axis.categories, std::back_inserter(names), shown_text);
  return fmt::format("ax.set({0}label={1}, {0}scale=\"{2}\", {0}lim=({3}, {4}))\n", side,
                     shown_text(axis.label), axis.logarithmic ? "log" : "linear", range.low,
                     range.high) +
         (names.empty() ? ""
                        : fmt::format("ax.set_{}ticks(range({}), [{}])\n", side, names.size(),
                                      fmt::join(names, ", ")));
}

// `number` counts the series through the figure, with a map before the panel's curves.
std::string panel_calls(const Panel& panel, const Ranges& ranges, int& number) {
  std::string calls = fmt::format("ax.set_title({}, loc=\"left\")\n", shown_text(panel.title));
  calls += axis_call('x', panel.x, ranges.x) + axis_call('y', panel.y, ranges.y);
  if (has_map(panel)) calls += field_call(*panel.map, ++number, ranges.colour);
  bool labelled = false;
  for (const Series& series : panel.series) {
    calls += series_call(series, ++number, panel.y);
    labelled = labelled || !series.label.empty();
  }
  for (const Marker& marker : panel.markers) {
    if (!std::isfinite(marker.position)) continue;
    calls += fmt::format(
        "ax.ax{}line({}, {}{})\n", marker.direction == Marker::Direction::vertical ? 'v' : 'h',
        marker.position, line_arguments(marker.style), label_argument(marker.label));
    labelled = labelled || !marker.label.empty();
  }
  return labelled ? calls + "ax.legend(loc=\"best\")\n" : calls;
}

std::string cell_at(const std::vector<double>& values, std::size_t i) {
  return i < values.size() ? csv_number(values[i]) : "";
}

double centre_of(int index, int count, const Range& centres) {
  return index == 0 ? centres.low : centres.value(1.0 * index / (count - 1));
}

}  // namespace

std::string figure_csv(const Figure& figure) {
  const bool estimates = std::ranges::any_of(figure.panels, [](const Panel& panel) {
    return std::ranges::any_of(panel.series, &Series::estimate);
  });
  const auto ending = [&](bool estimate) { return !estimates ? "\n" : estimate ? ",1\n" : ",0\n"; };
  std::string csv =
      fmt::format("panel,series,label,x,y,low,high,value{}\n", estimates ? ",estimate" : "");
  int number = 0;
  for (const Panel& panel : figure.panels) {
    const auto next_series = [&](const std::string& label) {
      return fmt::format("{},{},{}", csv_text(panel.id), ++number, csv_text(label));
    };
    if (has_map(panel)) {
      const ColourMap& map = *panel.map;
      ++number;
      const auto start = [&](int cell) {
        std::string label = map.scale.label;
        for (const auto& [axis, place] :
             {std::pair(&panel.x, cell % map.columns), {&panel.y, cell / map.columns}}) {
          if (place < std::ssize(axis->categories))
            label += "; " + axis->label + ' ' + axis->categories.begin()[place];
        }
        return fmt::format("{},{},{}", csv_text(panel.id), number, csv_text(label));
      };
      const Range xs{map.x_first, map.x_last, panel.x.logarithmic};
      const Range ys{map.y_first, map.y_last, panel.y.logarithmic};
      for (int cell = 0; const double value : map.values) {
        csv += fmt::format(
            "{},{},{},,,{}{}", start(cell), centre_of(cell % map.columns, map.columns, xs),
            centre_of(cell / map.columns, map.rows, ys), csv_number(value), ending(false));
        ++cell;
      }
    }
    for (const Series& series : panel.series) {
      const std::string start = next_series(series.label);
      for (std::size_t i = 0; i < series.x.size(); ++i) {
        csv +=
            fmt::format("{},{},{},{},{},{}", start, cell_at(series.x, i), cell_at(series.y, i),
                        cell_at(series.low, i), cell_at(series.high, i), ending(series.estimate));
      }
    }
  }
  return csv;
}

std::string figure_script(const Figure& figure, const std::string& csv_name) {
  const auto count = std::max<std::size_t>(figure.panels.size(), 1);
  const auto columns = std::min(static_cast<std::size_t>(std::max(figure.columns, 1)), count);
  const auto rows = (count + columns - 1) / columns;
  std::string script = fmt::format(
      "# Draws a figure from pinnscope again. Name a file to save it there, or none to see it.\n"
      "import csv\nimport sys\nfrom collections import defaultdict\nfrom pathlib import Path\n\n"
      "import matplotlib.pyplot as plt\nimport numpy as np\n"
      "from matplotlib.colors import LogNorm, Normalize\n\nDATA = {}\n{}"
      "figure = plt.figure(figsize=({:.2f}, {:.2f}), "
      "layout=\"constrained\")\nfigure.suptitle({})\n",
      toml_text(csv_name), script_helpers, 3.5 * static_cast<double>(columns),
      2.6 * static_cast<double>(rows), shown_text(figure.title));
  const std::vector<Ranges> ranges = fit_ranges(figure.panels);
  int number = 0;
  for (std::size_t i = 0; i < figure.panels.size(); ++i) {
    script += fmt::format("\nax = figure.add_subplot({}, {}, {})\n", rows, columns, i + 1);
    script += panel_calls(figure.panels[i], ranges[i], number);
  }
  return script +
         "\nif len(sys.argv) > 1:\n    figure.savefig(sys.argv[1], dpi=300)\nelse:\n    "
         "plt.show()\n";
}

CompanionFile save_figure_data(const Figure& figure, const std::filesystem::path& csv) {
  return write_with_companion(csv, figure_csv(figure), "_plot.py",
                              figure_script(figure, csv.filename().string()));
}

}  // namespace pinnscope
