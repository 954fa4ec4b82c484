// New starts for an experiment: a given θ, or a sharper θ with the same solution.
#include "core/analysis/minimize.h"
#include "core/model/layers.h"

namespace pinnscope {
namespace {

// The same network with idle neurons at the end of its last hidden layer.
Vector widened(const Vector& parameters, const Experiment& from, const Experiment& to) {
  const std::vector<Layer> narrow = layers_of(from), wide = layers_of(to);
  const std::size_t last = narrow.size() - 2;
  Vector result = Vector::Zero(to.parameter_count());
  result.head(narrow[last].first) = parameters.head(narrow[last].first);
  for (Index unit = 0; unit < narrow[last].units; ++unit) {
    result(neuron_parameters(wide, last, unit)) = parameters(neuron_parameters(narrow, last, unit));
  }
  const Index after = parameters.size() - narrow.back().bias(0);  // biases and coefficients
  result.tail(after) = parameters.tail(after);
  return result;
}

std::vector<Index> idle_units(const Vector& parameters, const std::vector<Layer>& layers) {
  const std::size_t last = layers.size() - 2;
  std::vector<Index> units;
  for (Index unit = 0; unit < layers[last].units; ++unit) {
    if (parameters(neuron_parameters(layers, last, unit)).isZero(0)) units.push_back(unit);
  }
  return units;
}

}  // namespace

Experiment split_neuron(const Experiment& experiment, const Vector& parameters, double split) {
  if (experiment.kind != ModelKind::pinn) throw InputError("only a PINN has neurons to split");
  Experiment result = experiment;
  Vector split_parameters = parameters;
  if (split != 0) {
    const std::vector<Layer> old_layers = layers_of(experiment);
    Index source = 0;
    const Layer& output = old_layers.back();
    if (parameters.segment(output.first, output.inputs * output.units)
            .reshaped(output.inputs, output.units)
            .rowwise()
            .norm()
            .maxCoeff(&source) == 0) {
      throw InputError("every output weight is zero, so no neuron can be split");
    }
    result.network.hidden.back() +=
        std::max<Index>(0, 2 - std::ssize(idle_units(parameters, old_layers)));
    for (Minimizer& minimizer : result.minimizers) {
      const Vector wide = widened(
          Eigen::Map<Vector>(minimizer.parameters.data(), parameters.size()), experiment, result);
      minimizer.parameters.assign(wide.begin(), wide.end());
    }
    split_parameters = widened(parameters, experiment, result);
    const std::vector<Layer> layers = layers_of(result);
    const std::size_t last = layers.size() - 2;
    const std::vector<Index> spare = idle_units(split_parameters, layers);
    const Vector neuron = split_parameters(neuron_parameters(layers, last, source));
    for (const Index unit : {source, spare[0], spare[1]}) {
      split_parameters(neuron_parameters(layers, last, unit)) = neuron;
      for (Index reader = 0; reader < output.units; ++reader)
        split_parameters[layers.back().weight(reader, unit)] *=
            unit == source ? 1 + 2 * split : -split;
    }
  }
  result.training.start = {.parameters = {split_parameters.begin(), split_parameters.end()}};
  return result;
}

Experiment starting_from(const Experiment& experiment, const Vector& parameters,
                         const std::string& name) {
  Experiment result = experiment;
  std::erase_if(result.minimizers, [&](const Minimizer& each) { return each.name == name; });
  result.minimizers.push_back({name, {parameters.begin(), parameters.end()}});
  result.training.start = {.name = name};
  result.training.changes.clear();
  return result;
}

}  // namespace pinnscope
