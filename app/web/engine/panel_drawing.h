// One panel with its title, legend and axes. The window leaves these to Qt and QCustomPlot.
#pragma once

#include "core/lab/drawing/series.h"

namespace pinnscope::web {

// At most `most_lines`, of which the last may end in an ellipsis.
[[nodiscard]] std::vector<std::string> wrapped(const drawing::Sheet& sheet, const std::string& text,
                                               const drawing::Font& font, double room,
                                               std::size_t most_lines);

// In rows from the top of `box`. Returns their height.
double draw_legend(drawing::Sheet& sheet, std::span<const drawing::Key> keys,
                   const drawing::Box& box);

// Of its series, and of the markers that have no label beside them.
[[nodiscard]] std::vector<drawing::Key> keys_of(const Panel& panel, bool for_print);
[[nodiscard]] double heading_height(const drawing::Sheet& sheet, const Panel& panel,
                                    std::span<const drawing::Key> keys, double width);

// Returns the rectangle of its axes, which begin at least `heading` below the top.
drawing::Box draw_panel(drawing::Sheet& sheet, const Panel& panel, const Ranges& ranges,
                        std::span<const drawing::Key> keys, const drawing::Box& cell,
                        double heading);

}  // namespace pinnscope::web
