// Turns the samples of one reading into a series that shows no more than was measured.
#pragma once

#include "core/figure/figure.h"
#include "core/lab/history.h"

namespace pinnscope {

using Samples = std::vector<const Sample*>;

// Between samples that are steps apart, a swing is a band with its mean. A few samples are points.
[[nodiscard]] Series curve(const Samples& samples, std::size_t method, std::size_t reading,
                           Style style, std::string label);

}  // namespace pinnscope
