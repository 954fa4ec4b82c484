// Made-up figures that use everything the renderer can draw, and the worst that it may be given.
#pragma once

#include <cmath>
#include <limits>

#include "core/figure/figure.h"

namespace pinnscope::samples {

inline Series sampled(std::string label, Style style, int count, double from, double to,
                      auto function) {
  Series series{.label = std::move(label), .style = style};
  for (int i = 0; i < count; ++i) {
    series.x.push_back(std::lerp(from, to, i / (count - 1.0)));
    series.y.push_back(function(series.x.back()));
  }
  return series;
}

inline Series with_spread(Series series, double factor, Series::Shape shape = Series::Shape::line) {
  series.shape = shape;
  for (const double y : series.y) {
    series.low.push_back(y / factor);
    series.high.push_back(y * factor);
  }
  return series;
}

inline ColourMap field(int nodes, auto function) {
  ColourMap map{.columns = nodes, .rows = nodes, .x_first = -1, .y_first = -1, .smooth = true};
  for (int row = 0; row < nodes; ++row) {
    for (int column = 0; column < nodes; ++column) {
      map.values.push_back(function(2.0 * column / (nodes - 1) - 1, 2.0 * row / (nodes - 1) - 1));
    }
  }
  return map;
}

// Three noisy curves with bands on a logarithmic axis.
inline Panel noisy_panel(const std::string& id, double phase) {
  Panel panel{.id = id,
              .title = id,
              .x = {.label = "step", .link = "step"},
              .y = {.label = "L", .logarithmic = true, .floor = 1e-16}};
  for (const Method method : {Method::gd, Method::sgd, Method::sde}) {
    const double order = static_cast<int>(method);
    const auto loss = [&](double step) {
      return std::exp(-order * step / 300 + 2 * std::sin(step * step * (1 + order) + phase));
    };
    panel.series.push_back(
        with_spread(sampled(label(method), Style::of(method), 1000, 0, 2997, loss), 5));
  }
  return panel;
}

// As heavy as the live lab gets.
inline Figure live(double phase = 0) {
  Figure figure{.title = "Helmholtz in 2D", .caption = "Made-up curves.", .columns = 3};
  for (const char* id : {"loss", "noise", "sharpness"})
    figure.panels.push_back(noisy_panel(id, phase));
  for (const char* id : {"predicted", "exact", "error"}) {
    figure.panels.push_back(
        {.id = id,
         .title = id,
         .x = {.label = "x"},
         .y = {.label = "y"},
         .map = field(64, [&](double x, double y) { return std::tanh(x + y + phase); })});
  }
  figure.panels.back().map->palette = ColourMap::Palette::diverging;
  return figure;
}

// Values and texts that have broken other plots.
inline Figure hostile() {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const std::string markup = "<b>$x$</b> & \"]]></svg>\x01\\ ü";
  const Series wild{.label = markup,
                    .style = Style::of(Method::sgd),
                    .x = {0, 1, 2, 3, 4, 5, 6, 7, 8},
                    .y = {1, 0, 2, nan, 3, 1e300, -1e300, infinity, 1e-320}};
  Figure figure{.title = markup, .caption = markup, .columns = 3};
  figure.panels = {
      {.id = "linear", .title = markup, .x = {.label = markup}, .series = {with_spread(wild, 2)}},
      {.id = "=log",
       .y = {.logarithmic = true},
       .series = {wild},
       .markers = {{.position = nan, .label = "?"}}},
      {.id = "point", .series = {{.shape = Series::Shape::points, .x = {1e-5}, .y = {0}}}},
      {.id = "backwards",
       .x = {.least = 2, .greatest = 1},
       .y = {.logarithmic = true, .least = -1},
       .series = {wild}},
      {.id = "blank", .map = field(2, [](double, double) { return nan; })},
      {.id = "empty", .note = "Nothing yet."}};
  return figure;
}

}  // namespace pinnscope::samples
