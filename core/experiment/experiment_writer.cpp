// Writes an experiment as TOML, or as the overrides that lead to it from another.
#include <fmt/format.h>

#include <algorithm>

#include "core/experiment/experiment_file.h"
#include "core/experiment/keys.h"
#include "core/experiment/layout.h"
#include "core/experiment/literals.h"

namespace pinnscope {
namespace {

// A key with its value as a TOML literal. A list of tables has one literal per line.
struct Entry {
  std::string table, key, value;
  bool always = false;  // written even when it has its default
};

// As neurons where that is possible, since those still fit when the layer is widened.
std::string minimizer_literal(const Experiment& experiment, const std::vector<double>& parameters) {
  const Network& network = experiment.network;
  if (experiment.kind != ModelKind::pinn || network.hidden.size() != 1 ||
      !has_plain_neurons(experiment) || std::ssize(parameters) != experiment.parameter_count() ||
      (network.output_bias && parameters.back() != 0)) {
    return fmt::format("{{ parameters = {} }}", numbers_literal(parameters));
  }
  const std::vector<Layer> layers = layers_of(experiment);
  std::vector<std::vector<double>> neurons(static_cast<std::size_t>(network.hidden[0]));
  for (std::size_t unit = 0; unit < neurons.size(); ++unit) {
    for (const Index i : neuron_parameters(layers, 0, static_cast<Index>(unit))) {
      neurons[unit].push_back(parameters[static_cast<std::size_t>(i)]);
    }
  }
  while (!neurons.empty() && std::ranges::count(neurons.back(), 0.0) == std::ssize(neurons.back()))
    neurons.pop_back();
  const auto neuron_literal = [](std::span<const double> values) {
    const std::size_t inputs = values.size() - 2;
    return fmt::format("{{ a = {}, w = {}, b = {} }}", toml_number(values.back()),
                       list_literal(values.first(inputs), toml_number),
                       toml_number(values[inputs]));
  };
  return fmt::format("{{ neurons = {} }}", list_literal(neurons, neuron_literal, 1));
}

std::vector<Entry> entries_of(const Experiment& experiment) {
  std::vector<Entry> entries;
  for (const ExperimentKey& key : experiment_keys()) {
    if (!key.applies_to(experiment)) continue;
    const bool always =
        key.always_written || (key.path == "model.kind" && experiment.kind != ModelKind::pinn);
    entries.push_back({key.table(), key.name(), key.literal(experiment), always});
  }
  for (const Minimizer& minimizer : experiment.minimizers) {
    entries.insert(std::ranges::find(entries, "training", &Entry::table),
                   {"minimizers", key_literal(minimizer.name),
                    minimizer_literal(experiment, minimizer.parameters)});
  }
  return entries;
}

bool contains(const std::vector<Entry>& entries, const Entry& wanted) {
  return std::ranges::any_of(entries, [&](const Entry& entry) {
    return entry.table == wanted.table && entry.key == wanted.key && entry.value == wanted.value;
  });
}

}  // namespace

std::string to_toml(const Experiment& experiment) {
  const std::vector<Entry> defaults = entries_of({.kind = experiment.kind});
  std::string text = fmt::format("format = {}\n", experiment_format);
  std::string table;
  for (const Entry& entry : entries_of(experiment)) {
    if (!entry.always && contains(defaults, entry)) continue;
    if (entry.table != table) text += fmt::format("\n[{}]\n", table = entry.table);
    text += fmt::format("{} = {}\n", entry.key, entry.value);
  }
  return text;
}

std::vector<std::string> overrides_between(const Experiment& base, const Experiment& wanted) {
  const std::vector<Entry> old = entries_of(base);
  std::vector<std::string> overrides, minimizers;
  const bool new_minimizers = base.minimizers != wanted.minimizers;
  for (Entry entry : entries_of(wanted)) {
    const bool known = contains(old, entry);
    for (std::size_t at = 0; (at = entry.value.find('\n', at)) != std::string::npos;) {
      entry.value.replace(at, entry.value.compare(at, 3, "\n  ") == 0 ? 3 : 1, " ");
    }
    if (entry.table == "minimizers") {
      minimizers.push_back(entry.key + " = " + entry.value);
    } else if (!known) {
      overrides.push_back(fmt::format("{}{}{}={}", entry.table, entry.table.empty() ? "" : ".",
                                      entry.key, entry.value));
    }
  }
  if (new_minimizers)
    overrides.push_back("minimizers=" + inline_table(minimizers, std::identity()));
  return overrides;
}

}  // namespace pinnscope
