// Where an axis has its ticks, and how numbers are written in a figure.
#pragma once

#include <functional>

#include "core/lab/drawing/ranges.h"

namespace pinnscope {

struct Ticks {
  std::vector<double> major, minor;
  std::vector<std::string> labels;  // one per major tick
  bool operator==(const Ticks&) const = default;
};

// The finest round ticks for which each label, with the `room` it asks for, fits into `length`.
[[nodiscard]] Ticks ticks_for(const Axis& axis, const Range& range, double length,
                              const std::function<double(const std::string&)>& room);

// The label with the power of ten that the ticks leave out, if any: "step size (×10⁻⁵)".
[[nodiscard]] std::string axis_label(const Axis& axis, const Range& range);

// "0.0642", "−3" or "1.75×10⁻⁵", in any locale.
[[nodiscard]] std::string typeset_number(double value, int digits = 4);

}  // namespace pinnscope
