// The samples of a run as curves against the step, which show no more than was measured.
#pragma once

#include "core/lab/scene.h"

namespace pinnscope {

using Samples = std::vector<const Sample*>;

// Between samples that are steps apart, a swing is a band with its mean. A few samples are points.
[[nodiscard]] Series curve(const Samples& samples, std::size_t method, std::size_t reading,
                           Style style, std::string label);

inline Style faded(Style style) {
  style.faded = true;
  return style;
}

// Each value as the mean of those up to `reach` places away, or of their `power`, in a band that
// spans them.
[[nodiscard]] Series running_mean(const Series& series, std::size_t reach, double power = 1);

// Dashed, unlike the faint lines of one step earlier and of the steps to come.
inline Style pinned(Method method, std::size_t number) {
  return faded(Style::of(method, 1 + static_cast<int>(number)));
}

inline double power_of_ten_below(double value) {
  return std::pow(10.0, std::floor(std::log10(value)));
}

// What the plots against the step share.
struct Timeline {
  explicit Timeline(const Scene& shown);

  [[nodiscard]] Axis loss_axis(std::string label) const;
  [[nodiscard]] double loss_ceiling() const { return 1e6 * std::max(starting_loss, scale); }
  [[nodiscard]] Panel frame(std::string title, Axis y) const;
  // Of one reading, for each pin and each method. Where it streams, its exact values are marks.
  [[nodiscard]] Panel curves(std::string title, Axis y, std::size_t reading) const;

  const Scene& scene;
  const std::vector<Method>& methods = scene.experiment().training.methods;
  Samples past, future;
  std::vector<Marker> marks;
  std::int64_t end = 0;
  double scale = scene.moment().setup.loss_scale(), starting_loss = 1;
};

}  // namespace pinnscope
