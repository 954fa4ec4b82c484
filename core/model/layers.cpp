#include "core/model/layers.h"

namespace pinnscope {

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
  parameters.tail(std::ssize(experiment.problem.infer)) = coefficient_start(experiment.problem);
  return parameters;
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
