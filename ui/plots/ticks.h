// Where an axis has its ticks, and how numbers are written in a figure.
#pragma once

#include <QStringList>
#include <functional>

#include "ui/plots/ranges.h"

namespace pinnscope {

struct Ticks {
  QList<double> major, minor;
  QStringList labels;  // one per major tick
  bool operator==(const Ticks&) const = default;
};

// The finest round ticks for which each label, with the `room` it asks for, fits into `length`.
[[nodiscard]] Ticks ticks_for(const Axis& axis, const Range& range, double length,
                              const std::function<double(const QString&)>& room);

// The label with the power of ten that the ticks leave out, if any: "step size (×10⁻⁵)".
[[nodiscard]] QString axis_label(const Axis& axis, const Range& range);

// "0.0642", "−3" or "1.75×10⁻⁵", in any locale.
[[nodiscard]] QString typeset_number(double value, int digits = 4);

}  // namespace pinnscope
