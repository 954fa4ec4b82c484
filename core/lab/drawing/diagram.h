// Draws a network as columns of neurons.
#pragma once

#include "core/lab/drawing/sheet.h"

namespace pinnscope::drawing {

void draw_diagram(Sheet& sheet, const Diagram& diagram, const Box& area);

}  // namespace pinnscope::drawing
