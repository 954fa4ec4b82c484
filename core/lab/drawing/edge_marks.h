// Says where an axis does not show a value as it is: at its floor, and beyond its ends.
#pragma once

#include "core/lab/drawing/sheet.h"
#include "core/lab/drawing/ticks.h"

namespace pinnscope::drawing {

// If a curve rests on the floor, its tick reads "≤ 10⁻¹⁶". `room` is the least share between
// labels.
void mark_floor(const Panel& panel, const Range& range, double room, Ticks& ticks);

// The same for the ends of a colour bar that the map's values pass.
void mark_colour_ends(const ColourMap& map, const Range& range, double room, Ticks& ticks);

// Arrowheads along the edge where a curve is beyond it, and how far the furthest goes.
void draw_off_scale(Sheet& sheet, const Panel& panel, const Area& area);

}  // namespace pinnscope::drawing
