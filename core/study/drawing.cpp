#include "core/study/drawing.h"

#include <array>
#include <cmath>

#include "core/study/trial.h"

namespace pinnscope {

namespace {

bool digit_at(const std::string& text, std::size_t place) {
  return place < text.size() && text[place] >= '0' && text[place] <= '9';
}

// The digits from `place` on, raised and without leading zeros. Moves `place` past them.
std::string raised_digits(const std::string& text, std::size_t& place) {
  constexpr std::array raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string digits;
  while (text[place] == '0' && digit_at(text, place + 1)) ++place;
  while (digit_at(text, place)) digits += raised[static_cast<std::size_t>(text[place++] - '0')];
  return digits;
}

}  // namespace

std::string typeset(const std::string& text) {
  std::string result;
  for (std::size_t place = 0; place < text.size();) {
    const std::string_view rest = std::string_view(text).substr(place);
    if ((rest.starts_with("e-") || rest.starts_with("e+")) && digit_at(text, place - 1) &&
        digit_at(text, place + 2)) {
      result += result == "1" || result.ends_with(" 1") ? "0" : "×10";
      if (rest[1] == '-') result += "⁻";
      place += 2;
      result += raised_digits(text, place);
    } else if (rest.starts_with('^') && digit_at(text, place + 1) &&
               rest.find_first_not_of("0123456789", 1) == rest.npos) {
      result += raised_digits(text, ++place);
    } else {
      result += text[place++];
    }
  }
  return result;
}

Axis log_axis(std::string label) { return {.label = std::move(label), .logarithmic = true}; }

Axis loss_axis(const Setup& setup, std::string label) {
  Axis axis = log_axis(std::move(label));
  axis.floor = std::pow(epsilon_of(setup) / 10, 2);
  return axis;
}

Series series_of(Method method, Shape shape) {
  return {.label = label(method), .shape = shape, .style = Style::of(method)};
}

Marker vertical(double position, std::string label, Style style) {
  return {Marker::Direction::vertical, position, std::move(label), style};
}

Marker horizontal(double position, std::string label, Style style) {
  return {Marker::Direction::horizontal, position, std::move(label), style};
}

void add_point(Series& series, double x, double y) {
  series.x.push_back(x);
  series.y.push_back(y);
}

void add_point(Series& series, double x, const Estimate& y) {
  add_point(series, x, y.value);
  series.low.push_back(y.low);
  series.high.push_back(y.high);
}

void add_spread(Series& series, double x, const std::vector<double>& values) {
  add_point(series, x, {quantile(values, 0.5), quantile(values, 0.1), quantile(values, 0.9)});
}

Series spread_over_steps(Method method, const Units& units, std::size_t cell,
                         std::size_t first_field, std::span<const std::int64_t> steps) {
  Series series = series_of(method);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    add_spread(series, static_cast<double>(steps[i]), units.of(cell, first_field + i));
  }
  return series;
}

Table series_table(std::string name, std::string title, const Panel& panel) {
  Table table{.name = std::move(name),
              .title = std::move(title),
              .columns = {"series", "x", "y", "low", "high"},
              .detail = true};
  for (const Series& series : panel.series) {
    const bool banded = !series.low.empty();
    for (std::size_t i = 0; i < series.x.size() && !series.label.empty(); ++i) {
      table.rows.push_back({series.label, series.x[i], series.y[i],
                            banded ? series.low[i] : not_a_number,
                            banded ? series.high[i] : not_a_number});
    }
  }
  return table;
}

std::vector<NamedLimit> named_limits(const StepLimits& limits) {
  return {{"gd", "GD limit", Style::reference(0), limits.gd},
          {"sgd_mean_square", "SGD mean-square", Style::reference(1), limits.sgd_mean_square},
          {"sgd_typical", "SGD typical", Style::reference(2), limits.sgd_typical}};
}

}  // namespace pinnscope
