#include "core/experiment/layout.h"

#include <cmath>

namespace pinnscope {
namespace {

std::int64_t nodes_per_side(std::int64_t total, std::size_t dimensions) {
  return std::llround(std::pow(static_cast<double>(total), 1 / static_cast<double>(dimensions)));
}

Vector guesses(const Problem& problem) {
  Vector values(std::ssize(problem.infer));
  for (Index i = 0; const auto& [name, guess] : problem.infer) values[i++] = guess;
  return values;
}

}  // namespace

std::vector<Layer> layers_of(const Experiment& experiment) {
  const Network& network = experiment.network;
  std::vector<Layer> layers;
  Layer next{.inputs = network.fourier.count > 0  ? static_cast<Index>(2 * network.fourier.count)
                       : network.features.empty() ? std::ssize(experiment.problem.domain)
                                                  : std::ssize(network.features)};
  for (const std::int64_t width : network.hidden) {
    next.units = static_cast<Index>(width);
    layers.push_back(next);
    next = {.inputs = next.units, .first = next.end()};
  }
  next.units = std::ssize(experiment.problem.all_unknowns());
  next.biased = network.output_bias;
  layers.push_back(next);
  return layers;
}

std::vector<Index> neuron_parameters(std::span<const Layer> layers, std::size_t layer, Index unit) {
  const Layer &own = layers[layer], &next = layers[layer + 1];
  std::vector<Index> indices;
  indices.reserve(static_cast<std::size_t>(own.inputs + 1 + next.units));
  for (Index input = 0; input < own.inputs; ++input) indices.push_back(own.weight(unit, input));
  indices.push_back(own.bias(unit));
  for (Index reader = 0; reader < next.units; ++reader)
    indices.push_back(next.weight(reader, unit));
  return indices;
}

bool has_plain_neurons(const Experiment& experiment) {
  return experiment.network.features.empty() && experiment.network.fourier.count == 0 &&
         experiment.problem.infer.empty() && experiment.problem.all_unknowns().size() == 1;
}

Vector coefficient_start(const Problem& problem) {
  return guesses(problem).cwiseQuotient(coefficient_units(problem));
}

Vector coefficient_units(const Problem& problem) {
  return guesses(problem).unaryExpr([&](double guess) {
    return problem.scale == Scaling::automatic && guess != 0 ? std::abs(guess) : 1.0;
  });
}

std::vector<std::int64_t> grid_nodes(const Points& points, std::size_t dimensions) {
  if (!points.grid.empty()) return points.grid;
  return std::vector(dimensions, std::max<std::int64_t>(2, nodes_per_side(1000, dimensions)));
}

std::vector<std::int64_t> test_nodes(const Points& points, std::size_t dimensions) {
  const std::int64_t nodes = nodes_per_side(points.test, dimensions);
  if (points.test_layout != Layout::grid || nodes < 4) return {};
  return std::vector(dimensions, nodes);
}

}  // namespace pinnscope
