// Members of one method that take their steps together, in the lanes of a vector.
#pragma once

#include "core/training/simulation.h"

namespace pinnscope {

// Like advance_track, for those tracks that are faster so. The others stay where they are.
void advance_in_lanes(const Setup& setup, std::span<Track> tracks, std::int64_t step);

}  // namespace pinnscope
