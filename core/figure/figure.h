// A figure as plain data. One renderer in ui/plots draws it on screen and in files.
// All text is plain Unicode, never markup. A value that is not finite leaves a gap.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/experiment/method.h"

namespace pinnscope {

// How a series or marker looks. The theme turns it into a colour, a line style and a symbol, so
// that a method looks the same everywhere.
struct Style {
  enum class Role : std::uint8_t {
    method,     // the method's own colour and line
    category,   // the index-th of a palette of distinct looks
    reference,  // ink: an exact solution or a prediction; `index` picks the dash pattern
    guide,      // faint: contours, change marks, points left out of a fit
  };
  Role role = Role::category;
  Method method = Method::gd;
  int index = 0;       // with Role::method, 0 is the method's line and others are thinner variants
  bool faded = false;  // a pinned run, a previous iterate, one member of many

  [[nodiscard]] static Style of(Method method, int variant = 0) {
    return {.role = Role::method, .method = method, .index = variant};
  }
  [[nodiscard]] static Style category(int index) { return {.index = index}; }
  [[nodiscard]] static Style reference(int index = 0) {
    return {.role = Role::reference, .index = index};
  }
  [[nodiscard]] static Style guide() { return {.role = Role::guide}; }
  bool operator==(const Style&) const = default;
};

struct Series {
  enum class Shape : std::uint8_t {
    line,         // x ascending; low and high make a band
    path,         // joined in the given order: an orbit, an ellipse, a contour
    points,       // low and high make error bars
    open_points,  // hollow symbols
    line_points,  // symbols joined by a line; low and high make error bars
    cloud,        // many small dots
    bars,         // a histogram or stems: x has the centres
  };
  std::string label;  // empty keeps it out of the legend
  Shape shape = Shape::line;
  Style style;
  std::vector<double> x, y;
  std::vector<double> low, high;  // empty, or one per x
  double bar_width = 0;           // in units of x; 0 takes the least spacing
  bool estimate = false;          // y is from a sample, and low and high are its interval
  bool handle = false;            // on screen, its first point can be dragged
  bool operator==(const Series&) const = default;
};

// A straight line across the panel. The label of a vertical guide names the stretch that it begins.
struct Marker {
  enum class Direction : std::uint8_t { vertical, horizontal };
  Direction direction = Direction::vertical;
  double position = 0;
  std::string label;
  Style style = Style::reference();
  bool operator==(const Marker&) const = default;
};

struct Axis {
  std::string label;
  bool logarithmic = false;
  std::optional<double> least, greatest;  // unset ends follow the data
  std::optional<double> floor;            // smaller values, zero included, are drawn here
  std::string link;                       // axes with the same name zoom and pan together
  std::vector<std::string> categories;    // if any, they name the places 0, 1, …

  bool operator==(const Axis&) const = default;
};

// Cells that are evenly spaced on the panel's axes, so geometrically on a logarithmic one.
struct ColourMap {
  enum class Palette : std::uint8_t {
    sequential,
    diverging,
    backdrop,  // soft, for the ground under lines of any colour
  };
  int columns = 0, rows = 0;
  double x_first = 0, x_last = 1, y_first = 0, y_last = 1;  // centres of the outer cells
  std::vector<double> values;                               // values[row * columns + column]
  Axis scale;                                               // the colour bar
  Palette palette = Palette::sequential;
  bool smooth = false;  // a field is interpolated; measured cells are not
  bool operator==(const ColourMap&) const = default;
};

// A network as columns of neurons, in place of a panel's axes.
struct Diagram {
  struct Neuron {
    int column = 0;
    std::string label;           // if there are no values, it is drawn as this name
    std::vector<double> values;  // from −1 to 1: a curve, or a map with the bottom row first
    int rows = 1;
    bool idle = false;
    double highlight = 0;  // from 0 to 1
    bool operator==(const Neuron&) const = default;
  };
  struct Weight {
    std::size_t from = 0, to = 0;  // in `neurons`
    double value = 0;
    double highlight = 0;
    bool operator==(const Weight&) const = default;
  };

  // Of the weights by their sign, and of the highlights, for a legend.
  static constexpr Style positive{.index = 0}, negative{.index = 3}, highlighted{.index = 1};

  std::vector<std::string> columns;  // their captions
  std::vector<Neuron> neurons;       // in each column from the top
  std::vector<Weight> weights;
  bool operator==(const Diagram&) const = default;
};

struct Panel {
  std::string id;  // stable, such as "loss": names it in exports, and keeps its zoom across updates
  std::string title;
  Axis x, y;
  std::vector<Series> series;
  std::vector<Marker> markers;
  std::optional<ColourMap> map;
  std::string note;    // shown in place of the data while there is none
  bool large = false;  // takes the figure's first column, and the others fill rows beside it
  std::optional<Diagram> diagram;
  bool equal_scales = false;  // a unit is as long on both axes, so that a circle is round
  bool operator==(const Panel&) const = default;
};

struct Figure {
  std::string title;
  std::string caption;
  int columns = 2;  // panels fill rows of this length; a short last row is stretched
  std::vector<Panel> panels;
  bool operator==(const Figure&) const = default;
};

}  // namespace pinnscope
