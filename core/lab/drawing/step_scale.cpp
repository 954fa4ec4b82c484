// A piecewise logarithmic scale.
#include "core/lab/drawing/step_scale.h"

#include <algorithm>
#include <cmath>

namespace pinnscope {
namespace {

double interpolate(const std::vector<double>& from, const std::vector<double>& to, double value) {
  const auto next = std::upper_bound(from.begin() + 1, from.end() - 1, value);
  const auto index = static_cast<std::size_t>(next - from.begin());
  const double share = (value - from[index - 1]) / (from[index] - from[index - 1]);
  return std::lerp(to[index - 1], to[index], std::clamp(share, 0.0, 1.0));
}

}  // namespace

StepScale::StepScale(std::vector<double> limits, const std::vector<double>& others) {
  constexpr double lens_share = 0.62;
  std::ranges::sort(limits);
  const auto same = [](double a, double b) { return b < a * (1 + 1e-6); };
  limits.erase(std::unique(limits.begin(), limits.end(), same), limits.end());

  std::vector<double> lens;
  if (!limits.empty()) {
    lens = {0.3 * limits.front(), 0.8 * limits.front()};
    lens.insert(lens.end(), limits.begin(), limits.end());
    lens.insert(lens.end(), {1.25 * limits.back(), 3 * limits.back()});
  }
  std::vector<double> covered = others;
  covered.insert(covered.end(), lens.begin(), lens.end());
  const auto [least, greatest] = std::ranges::minmax(covered);
  const double spare = covered.size() == 1 ? 2 : limits.empty() ? -1e-9 : 1e-9;
  const double low = std::floor(std::log10(least) - spare);
  const double high = std::ceil(std::log10(greatest) + spare);

  logarithms_ = {low};
  positions_ = {0};
  for (std::size_t knot = 0; knot < lens.size(); ++knot) {
    logarithms_.push_back(std::log10(lens[knot]));
    positions_.push_back(std::lerp((logarithms_.back() - low) / (high - low),
                                   static_cast<double>(knot) / static_cast<double>(lens.size() - 1),
                                   lens_share));
  }
  logarithms_.push_back(high);
  positions_.push_back(1);
}

double StepScale::position(double step_size) const {
  return interpolate(logarithms_, positions_, std::log10(step_size));
}

double StepScale::step_size(double position) const {
  return std::pow(10.0, interpolate(positions_, logarithms_, position));
}

std::optional<std::pair<double, double>> StepScale::lens() const {
  if (positions_.size() < 5) return {};
  return std::pair(positions_[1], positions_[positions_.size() - 2]);
}

}  // namespace pinnscope
