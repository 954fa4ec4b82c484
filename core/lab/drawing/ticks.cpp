// QCustomPlot's tickers know nothing of the room that a label needs, and give a logarithmic axis of
// less than a decade one tick or none.
#include "core/lab/drawing/ticks.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

namespace pinnscope {
namespace {

int decade_of(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

std::string with_minus(const std::string& text) { return boost::replace_all_copy(text, "-", "−"); }

std::string power_of_ten(int exponent) {
  constexpr std::array raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = exponent < 0 ? "10⁻" : "10";
  for (const char digit : std::to_string(std::abs(exponent)))
    text += raised.at(static_cast<std::size_t>(digit - '0'));
  return text;
}

// Under a decade, round values serve better than powers.
bool evenly_ticked(const Range& range) { return !range.logarithmic || range.high < 8 * range.low; }

int common_exponent(const Range& range) {
  if (!evenly_ticked(range)) return 0;
  const int exponent = decade_of(std::max(std::abs(range.low), std::abs(range.high)));
  return exponent < -3 || exponent > 5 ? exponent : 0;
}

// Ticks at the multiples of digit × 10^decade.
Ticks even_ticks(const Range& range, int digit, int decade) {
  const double step = digit * std::pow(10.0, decade);
  const int exponent = common_exponent(range);
  Ticks ticks;
  const auto last = static_cast<std::int64_t>(std::floor(range.high / step + 1e-6));
  for (auto i = static_cast<std::int64_t>(std::ceil(range.low / step - 1e-6)); i <= last; ++i) {
    const double value = static_cast<double>(i) * step;
    ticks.major.push_back(std::clamp(value, range.low, range.high));
    ticks.labels.push_back(i == 0
                               ? "0"
                               : with_minus(fmt::format("{:.{}f}", value / std::pow(10.0, exponent),
                                                        std::max(0, exponent - decade))));
  }
  return ticks;
}

// Ticks at each of `digits` × 10ⁿ, for every n that is a multiple of `stride`.
Ticks power_ticks(const Range& range, std::initializer_list<int> digits, int stride) {
  const Range loose{range.low * (1 - 1e-9), range.high * (1 + 1e-9)};
  const bool plain = range.low > 0.002 && range.high < 5000;
  const int first = decade_of(range.low);
  const int last = decade_of(range.high);
  Ticks ticks;
  for (int decade = first; decade <= last; ++decade) {
    for (int digit = 1; digit < 10; ++digit) {
      const double value = digit * std::pow(10.0, decade);
      if (!loose.contains(value)) continue;
      if (decade % stride == 0 && std::ranges::count(digits, digit) > 0) {
        ticks.major.push_back(std::clamp(value, range.low, range.high));
        ticks.labels.push_back(plain        ? fmt::format("{:g}", value)
                               : digit == 1 ? power_of_ten(decade)
                                            : std::to_string(digit) + "×" + power_of_ten(decade));
      } else if (digit == 1 ? stride <= 5 : stride == 1 && last - first <= 7) {
        ticks.minor.push_back(value);
      }
    }
  }
  return ticks;
}

}  // namespace

Ticks ticks_for(const Axis& axis, const Range& range, double length,
                const std::function<double(const std::string&)>& room) {
  // Candidates come finest first. One that leaves under two ticks loses to the crowded one before.
  Ticks best;
  const auto settles = [&](Ticks ticks) {
    if (ticks.major.size() < 2 && !best.major.empty()) return true;
    best = std::move(ticks);
    for (std::size_t i = 1; i < best.major.size(); ++i) {
      const double gap = (range.share(best.major[i]) - range.share(best.major[i - 1])) * length;
      if (gap < (room(best.labels[i]) + room(best.labels[i - 1])) / 2) return false;
    }
    return true;
  };
  for (std::size_t stride = 1; stride <= axis.categories.size(); ++stride) {
    Ticks named;
    for (std::size_t place = 0; place < axis.categories.size(); place += stride) {
      if (!range.contains(static_cast<double>(place))) continue;
      named.major.push_back(static_cast<double>(place));
      named.labels.push_back(axis.categories[place]);
    }
    if (settles(named)) return best;
  }
  const double most = std::clamp(length / room("0"), 3.0, 10.0);

  if (evenly_ticked(range)) {
    const double span = range.high - range.low;
    const double finest =
        std::max(span / std::max(most, 5.0), range.whole && span >= 1 ? 1.0 : 0.0);
    for (int decade = decade_of(finest);; ++decade) {
      for (const int digit : {1, 2, 5}) {
        if (digit * std::pow(10.0, decade) < finest * (1 - 1e-9)) continue;
        if (settles(even_ticks(range, digit, decade))) return best;
      }
    }
  }
  const double decades = std::log10(range.high / range.low);
  if (decades < 2.5 && settles(power_ticks(range, {1, 2, 5}, 1))) return best;
  if (decades < 2.5 && settles(power_ticks(range, {1, 3}, 1))) return best;
  for (const int stride : {1, 2, 3, 4, 5, 10, 20, 25, 50, 100}) {
    if (decades / stride <= most + 1 && settles(power_ticks(range, {1}, stride))) break;
  }
  return best;
}

std::string axis_label(const Axis& axis, const Range& range) {
  const std::string& label = axis.label;
  const int exponent = common_exponent(range);
  if (exponent == 0) return label;
  const std::string factor = "×" + power_of_ten(exponent);
  return label.empty() ? factor : label + " (" + factor + ")";
}

std::string typeset_number(double value, int digits) {
  if (std::isnan(value)) return "none";
  if (std::isinf(value)) return value > 0 ? "∞" : "−∞";
  if (std::abs(value) >= 1000 && std::abs(value) < 1e9 && value == std::floor(value)) digits = 9;
  const std::string text = fmt::format("{:.{}g}", value, digits);
  const std::size_t power = text.find('e');
  return with_minus(text.substr(0, power)) +
         (power == std::string::npos ? "" : "×" + power_of_ten(std::stoi(text.substr(power + 1))));
}

}  // namespace pinnscope
