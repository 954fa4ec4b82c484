// Numbers for labels and sentences, whatever the locale.
#include "core/support/number_text.h"

#include <fmt/format.h>

#include <cmath>

namespace pinnscope {

std::string number_text(double value, int digits) {
  if (std::isnan(value)) return "undefined";
  if (std::isinf(value)) return value > 0 ? "∞" : "−∞";
  if (std::abs(value) >= std::pow(10.0, digits) - 0.5 && std::abs(value) < 1e6) {
    return fmt::format("{:.0f}", value);
  }
  std::string text = fmt::format("{:.{}g}", value, digits);
  const std::size_t mark = text.find('e');
  if (mark == std::string::npos) return text;
  return fmt::format("{}e{}", text.substr(0, mark), std::stoi(text.substr(mark + 1)));
}

int digits_to_tell(double one, double other) {
  int digits = 3;
  while (digits < 17 && one != other && number_text(one, digits) == number_text(other, digits))
    ++digits;
  return digits;
}

std::string change_text(double from, double to) {
  const int digits = digits_to_tell(from, to);
  return fmt::format("from {} to {}", number_text(from, digits), number_text(to, digits));
}

std::string count_text(std::int64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string ratio_text(double ratio) {
  if (!(ratio >= 0.1 && ratio < 100)) return number_text(ratio, 2);
  const double gap = std::abs(ratio - 1);
  if (gap < 1e-9 || gap >= 0.02) return fmt::format("{:.2f}", ratio);
  return fmt::format("{:.{}f}", ratio, gap >= 0.002 ? 3 : 5);
}

}  // namespace pinnscope
