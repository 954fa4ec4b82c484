// A trained network as .npy files. training.start takes the weights back by their path.
#pragma once

#include "core/training/setup.h"

namespace pinnscope {

// θ, in the order of docs/experiments.md, with the scaling that it was trained under.
[[nodiscard]] std::string weights_npy(const Vector& parameters, Scaling scale = Scaling::none);

// A row per test point: its coordinates, u, and then the true u if that is known. Test points on a
// grid keep its shape, so a[..., d] is u over d coordinates. A diagonal network gives β and its
// truth.
[[nodiscard]] std::string solution_npy(const Setup& setup, const Vector& parameters);

}  // namespace pinnscope
