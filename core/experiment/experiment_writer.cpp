// Writes an experiment as TOML, or as the overrides that lead to it from another.
#include <fmt/format.h>

#include <algorithm>

#include "core/experiment/experiment_file.h"
#include "core/model/layers.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

// A key with its value as a TOML literal. A list of tables has one literal per line.
struct Entry {
  std::string table, key, value;
  bool always = false;  // written even when it has its default
};

std::string key_literal(const std::string& key) {
  const bool bare =
      !key.empty() &&
      lowered(key).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  return bare ? key : toml_text(key);
}

// A formula that is just a number is written as one, if that keeps its text.
std::string formula_literal(const std::string& text) {
  const auto number = parse_number(text);
  return number && toml_number(*number) == text ? text : toml_text(text);
}

template <class Range, class Literal>
std::string list_literal(const Range& values, const Literal& literal, std::size_t per_line = 0) {
  const bool broken = per_line > 0 && std::size(values) > (per_line == 1 ? 0 : per_line);
  std::string text = "[";
  std::size_t count = 0;
  for (const auto& value : values) {
    if (count > 0) text += ',';
    text += broken && count % per_line == 0 ? "\n  " : count > 0 ? " " : "";
    text += literal(value);
    ++count;
  }
  return text + (broken ? ",\n]" : "]");
}

std::string whole(std::int64_t value) { return fmt::format("{}", value); }
std::string count_or(std::int64_t value, std::string_view word) {
  return value == 0 ? toml_text(word) : whole(value);
}
std::string numbers_literal(const std::vector<double>& values) {
  return list_literal(values, toml_number, 4);
}

template <class Choice>
std::string chosen(Choice value, std::span<const std::string> names) {
  return toml_text(names[static_cast<std::size_t>(value)]);
}

std::string table_literal(const DataTable& table) {
  return fmt::format("{{ columns = {}, values = {} }}", list_literal(table.columns, toml_text),
                     list_literal(table.values, toml_number, table.columns.size()));
}

template <class Range, class Pair>
std::string inline_table(const Range& items, const Pair& pair) {
  std::vector<std::string> pairs;
  pairs.reserve(std::size(items));
  for (const auto& item : items) pairs.push_back(pair(item));
  return pairs.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(pairs, ", "));
}

std::string block_literal(const BoundaryBlock& block) {
  std::string text = fmt::format("{{ where = {}, condition = {}",
                                 list_literal(block.where, toml_text), toml_text(block.condition));
  if (block.weight != 1) text += ", weight = " + toml_number(block.weight);
  if (block.periodic_order != 1) text += ", periodic_order = " + whole(block.periodic_order);
  return text + " }";
}

std::string change_literal(const Change& change) {
  std::string text = "{ step = " + whole(change.step);
  if (change.step_size) text += ", step_size = " + toml_number(*change.step_size);
  if (change.batch) text += ", batch = " + count_or(*change.batch, "all");
  if (change.kick) text += ", kick = " + toml_number(*change.kick);
  return text + " }";
}

// As neurons where that is possible, since those still fit when the layer is widened.
std::string minimizer_literal(const Experiment& experiment, const std::vector<double>& parameters) {
  const Network& network = experiment.network;
  if (experiment.kind != ModelKind::pinn || network.hidden.size() != 1 ||
      std::ssize(parameters) != experiment.parameter_count() ||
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

void add_pinn(const Experiment& experiment, std::vector<Entry>& entries) {
  const Problem& problem = experiment.problem;
  const Points& points = experiment.points;
  const Network& network = experiment.network;
  const auto bounds = [](const Coordinate& each) {
    return fmt::format("{} = [{}, {}]", key_literal(each.name), formula_literal(each.low),
                       formula_literal(each.high));
  };
  const auto definition = [](const auto& each) {
    return key_literal(each.first) + " = " + formula_literal(each.second);
  };
  entries.insert(entries.end(),
                 {{"problem", "domain", inline_table(problem.domain, bounds), true},
                  {"problem", "equation", toml_text(problem.equation), true},
                  {"problem", "exact", toml_text(problem.exact)},
                  {"problem", "define", inline_table(problem.define, definition)},
                  {"problem", "equation_weight", toml_number(problem.equation_weight)},
                  {"problem", "boundary", list_literal(problem.boundary, block_literal, 1)},
                  {"problem", "reference", table_literal(problem.reference)}});
  if (points.layout == Layout::grid) {
    entries.push_back({"points", "grid", list_literal(points.grid, whole)});
  } else {
    entries.insert(entries.end(), {{"points", "layout", chosen(points.layout, layout_names())},
                                   {"points", "interior", whole(points.interior)},
                                   {"points", "boundary", whole(points.boundary)}});
  }
  entries.insert(entries.end(),
                 {{"points", "test", whole(points.test)},
                  {"points", "test_layout", chosen(points.test_layout, layout_names())},
                  {"points", "seed", whole(points.seed)},
                  {"network", "hidden", list_literal(network.hidden, whole), true},
                  {"network", "activation", chosen(network.activation, activation_names())},
                  {"network", "output_bias", network.output_bias ? "true" : "false"}});
}

void add_diagonal(const DiagonalModel& model, std::vector<Entry>& entries) {
  entries.insert(entries.end(), {{"model", "depth", whole(model.depth), true},
                                 {"model", "scale", toml_number(model.scale), true},
                                 {"model", "samples", whole(model.samples)},
                                 {"model", "features", whole(model.features)},
                                 {"model", "nonzero", whole(model.nonzero)},
                                 {"model", "test_samples", whole(model.test_samples)},
                                 {"model", "seed", whole(model.seed)},
                                 {"model", "data", table_literal(model.data)},
                                 {"model", "test_data", table_literal(model.test_data)}});
}

void add_training(const Training& training, std::vector<Entry>& entries) {
  const auto add = [&](std::string key, std::string value, bool always = false) {
    entries.push_back({"training", std::move(key), std::move(value), always});
  };
  const StepRule& rule = training.rule;
  const Start& start = training.start;
  add("start", start.parameters.empty() ? toml_text(start.name) : numbers_literal(start.parameters),
      true);
  add("methods",
      list_literal(training.methods, [](Method method) { return toml_text(name(method)); }), true);
  add(training.step_ratio ? "step_ratio" : "step_size",
      toml_number(training.step_ratio.value_or(training.step_size)), true);
  add("batch", count_or(rule.batch, "all"), true);
  add("boundary_batch", count_or(rule.boundary_batch, "all"));
  add("steps", whole(training.steps), true);
  add("members", whole(training.members));
  add("nudge", toml_number(training.nudge));
  add("nudged", chosen(training.nudged, nudged_names()));
  add("seed", whole(training.seed), true);
  add("precision", chosen(training.precision, precision_names()));
  add("substeps", count_or(rule.substeps, "automatic"));
  add("noise", toml_number(rule.noise));
  add("noise_scaling", chosen(rule.noise_scaling, noise_scaling_names()));
  add("regularization", toml_number(rule.regularization));
  add("regularization_power", toml_number(rule.regularization_power));
  add("momentum", toml_number(rule.momentum));
  add("warmup", whole(rule.warmup));
  add("decay", toml_number(rule.decay));
  add("decay_steps", whole(rule.decay_steps));
  add("clip", toml_number(rule.clip));
  add("record_every", count_or(training.record_every, "automatic"));
  add("polish", whole(training.polish));
  add("changes", list_literal(training.changes, change_literal, 1));
}

std::vector<Entry> entries_of(const Experiment& experiment) {
  std::vector<Entry> entries{{"", "title", toml_text(experiment.title)},
                             {"model", "kind", chosen(experiment.kind, model_kind_names()),
                              experiment.kind != ModelKind::pinn}};
  if (experiment.kind == ModelKind::pinn) {
    add_pinn(experiment, entries);
  } else {
    add_diagonal(experiment.diagonal, entries);
  }
  for (const Minimizer& minimizer : experiment.minimizers) {
    entries.push_back({"minimizers", key_literal(minimizer.name),
                       minimizer_literal(experiment, minimizer.parameters)});
  }
  add_training(experiment.training, entries);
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
