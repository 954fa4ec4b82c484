#include "core/lab/plots/curves.h"

#include <cmath>

namespace pinnscope {

Series curve(const Samples& samples, std::size_t method, std::size_t reading, Style style,
             std::string label) {
  constexpr std::size_t fewest_to_join = 16;
  Series series{.label = std::move(label), .style = style};
  bool banded = false;
  double last_mean = not_measured;
  for (const Sample* sample : samples) {
    const auto [middle, low, high, before] = sample->at(method, reading);
    if (std::isnan(middle)) continue;
    const auto step = static_cast<double>(sample->step);

    // It swings if one step moves it further than all those since the last sample have.
    const double mean = std::isnan(before) ? middle : (middle + before) / 2;
    const bool swings = std::abs(middle - before) > std::abs(mean - last_mean);
    last_mean = mean;
    series.x.push_back(step);
    series.y.push_back(swings ? mean : middle);
    series.low.push_back(low);
    series.high.push_back(high);
    banded = banded || low < high;
  }
  if (!banded || style.faded) {
    series.low.clear();
    series.high.clear();
  }
  const auto count = static_cast<double>(series.x.size());
  if (count > 0 && count < fewest_to_join &&
      (count == 1 || series.x.back() - series.x.front() >= count))
    series.shape = Series::Shape::points;
  return series;
}

}  // namespace pinnscope
