// Starts for a network, and its idle neurons.
#pragma once

#include "core/experiment/layout.h"
#include "core/numerics/random.h"

namespace pinnscope {

// Glorot uniform weights and zero biases. A diagonal network starts at its scale.
[[nodiscard]] Vector random_start(const Experiment& experiment, const RandomStream& random);

// 1 for each parameter of a neuron whose parameters are all zero, and 0 for the others.
[[nodiscard]] Vector idle_mask(const Experiment& experiment, const Vector& parameters);

}  // namespace pinnscope
