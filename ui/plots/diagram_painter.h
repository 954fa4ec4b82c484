// Draws a network's neurons and weights.
#pragma once

#include "ui/plots/lettering.h"

namespace pinnscope {

// A weight's width grows with the logarithm of its size, on one scale for every network, so that
// two pictures can be compared.
void draw_diagram(QPainter& painter, const Diagram& diagram, const QRectF& area,
                  const Typeset& type);

}  // namespace pinnscope
