// A line that goes up and down at every point would be drawn as a block.
#pragma once

#include <optional>

#include "core/lab/drawing/sheet.h"

namespace pinnscope::drawing {

// The line with each such stretch as its mean, in a band that reaches its highs and lows. Nothing
// if it has none whose points are closer than `spacing`, so that zooming in shows every swing
// again.
[[nodiscard]] std::optional<Series> with_swings_as_bands(const Series& series, const Area& area,
                                                         double spacing);

}  // namespace pinnscope::drawing
