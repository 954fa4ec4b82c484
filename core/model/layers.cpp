#include "core/model/layers.h"

namespace pinnscope {

std::vector<Layer> layers_of(const Experiment& experiment) {
  std::vector<Layer> layers;
  Layer next{.inputs = std::ssize(experiment.problem.domain)};
  for (const std::int64_t width : experiment.network.hidden) {
    next.units = width;
    layers.push_back(next);
    next = {.inputs = width, .first = next.end()};
  }
  next.units = 1;
  next.biased = experiment.network.output_bias;
  layers.push_back(next);
  return layers;
}

Vector random_start(const Experiment& experiment, const RandomStream& random) {
  Vector parameters(experiment.parameter_count());
  if (experiment.kind == ModelKind::diagonal_linear) {
    return parameters.setConstant(experiment.diagonal.scale);
  }
  random.fill_uniform({Purpose::start},
                      {parameters.data(), static_cast<std::size_t>(parameters.size())});
  for (const Layer& layer : layers_of(experiment)) {
    const double reach = std::sqrt(6 / static_cast<double>(layer.inputs + layer.units));
    auto weights = parameters.segment(layer.first, layer.units * layer.inputs).array();
    weights = reach * (2 * weights - 1);
    parameters.segment(layer.bias(0), layer.end() - layer.bias(0)).setZero();
  }
  return parameters;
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

Vector idle_mask(const Experiment& experiment, const Vector& parameters) {
  if (experiment.kind == ModelKind::diagonal_linear)
    return (parameters.array() == 0).cast<double>();
  Vector mask = Vector::Zero(parameters.size());
  const std::vector<Layer> layers = layers_of(experiment);
  for (std::size_t layer = 0; layer + 1 < layers.size(); ++layer) {
    for (Index unit = 0; unit < layers[layer].units; ++unit) {
      const std::vector<Index> indices = neuron_parameters(layers, layer, unit);
      if (parameters(indices).isZero(0)) mask(indices).setOnes();
    }
  }
  return mask;
}

}  // namespace pinnscope
