// Where each layer of a network lies in θ.
#pragma once

#include "core/experiment/experiment.h"
#include "core/support/random.h"
#include "core/support/types.h"

namespace pinnscope {

struct Layer {
  Index inputs = 0, units = 0;
  Index first = 0;  // the weights, one unit's row after another, then the biases
  bool biased = true;

  [[nodiscard]] Index weight(Index unit, Index input) const {
    return first + unit * inputs + input;
  }
  [[nodiscard]] Index bias(Index unit) const { return first + units * inputs + unit; }
  [[nodiscard]] Index end() const { return bias(biased ? units : 0); }
};

// The hidden layers, then the output.
[[nodiscard]] std::vector<Layer> layers_of(const Experiment& experiment);

// Glorot uniform weights and zero biases. A diagonal network starts at its scale.
[[nodiscard]] Vector random_start(const Experiment& experiment, const RandomStream& random);

// The parameters of a hidden neuron: its weights in, its bias, and its weights out.
[[nodiscard]] std::vector<Index> neuron_parameters(std::span<const Layer> layers, std::size_t layer,
                                                   Index unit);

// 1 for each parameter of a neuron whose parameters are all zero, and 0 for the others.
[[nodiscard]] Vector idle_mask(const Experiment& experiment, const Vector& parameters);

}  // namespace pinnscope
