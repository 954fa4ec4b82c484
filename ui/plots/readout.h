// The values under the cursor, in words.
#pragma once

#include <QString>

#include "ui/plots/sheet_painter.h"

namespace pinnscope {

// One line for each coordinate, then one for the map's cell and for each curve there, or for a
// point that is within `reach` of the cursor. Empty outside the axes.
[[nodiscard]] QString readout(const Panel& panel, const PlotArea& area, QPointF cursor,
                              double reach);

}  // namespace pinnscope
