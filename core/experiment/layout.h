// The sizes that an experiment implies: the blocks of θ, which are each layer's weights and biases
// and last the coefficients to infer, and the nodes of its grids.
#pragma once

#include "core/experiment/experiment.h"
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

// The parameters of a hidden neuron: its weights in, its bias, and its weights out.
[[nodiscard]] std::vector<Index> neuron_parameters(std::span<const Layer> layers, std::size_t layer,
                                                   Index unit);

// Whether each hidden neuron reads the coordinates, and θ holds nothing but one unknown's network.
[[nodiscard]] bool has_plain_neurons(const Experiment& experiment);

// The coefficients' first entries of θ. With automatic scaling each counts in units of its guess.
[[nodiscard]] Vector coefficient_start(const Problem& problem);
[[nodiscard]] Vector coefficient_units(const Problem& problem);

// The nodes per coordinate of a grid layout.
[[nodiscard]] std::vector<std::int64_t> grid_nodes(const Points& points, std::size_t dimensions);
// The same for the test points; empty if they are no grid.
[[nodiscard]] std::vector<std::int64_t> test_nodes(const Points& points, std::size_t dimensions);

}  // namespace pinnscope
