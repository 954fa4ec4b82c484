// Edits of an experiment, as plain functions.
#include "core/lab/edits.h"

#include <algorithm>
#include <array>

#include "core/analysis/minimize.h"
#include "core/experiment/experiment_file.h"

namespace pinnscope {
namespace {

Vector to_vector(const std::vector<double>& values) {
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

const std::vector<double>& start_of(const Experiment& experiment) {
  const Start& start = experiment.training.start;
  const Minimizer* named = start.parameters.empty() ? experiment.minimizer(start.name) : nullptr;
  return named != nullptr ? named->parameters : start.parameters;
}

// The c for which splitting `root` gives `start`. For c > 0 the parameters are affine in c.
std::optional<double> split_between(const Experiment& experiment, const Vector& root,
                                    const Vector& start) {
  if (root == start) return 0;
  const Vector at_one = to_vector(start_of(split_neuron(experiment, root, 1)));
  if (at_one.size() != start.size()) return {};
  const Vector slope = to_vector(start_of(split_neuron(experiment, root, 2))) - at_one;
  const double amount = 1 + slope.dot(start - at_one) / slope.squaredNorm();
  const bool fits = (at_one + (amount - 1) * slope - start).norm() <= 1e-10 * start.norm();
  return fits && amount > 0 ? std::optional(amount) : std::nullopt;
}

}  // namespace

Experiment opening_example() {
  Experiment experiment = parse_experiment(built_in_source("experiments", opening_name));
  experiment.training.step_ratio = 1.1;
  experiment.training.nudged = Nudged::sharpest;
  experiment.training.nudge = visible_nudge;
  return experiment;
}

std::vector<std::string> built_in_names() {
  const std::array<std::string, 3> teaching{opening_name, "helmholtz-2d", "allen-cahn-2d"};
  std::vector<std::string> names = resource_names("experiments");
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    const auto rank = std::ranges::find(teaching, name) - teaching.begin();
    return std::pair(rank, name.starts_with("deep-"));
  });
  return names;
}

Experiment built_in_like(const std::string& name, const Experiment& current) {
  Experiment experiment = parse_experiment(built_in_source("experiments", name));
  if (experiment.minimizers.empty()) return experiment;
  const Start own = experiment.training.start;
  const bool alike = current.training.step_ratio && !current.training.start.random();
  experiment.training = (alike ? current : opening_example()).training;
  experiment.training.offset.clear();
  const Start& start = experiment.training.start;
  if (!start.parameters.empty() || experiment.minimizer(start.name) == nullptr) {
    experiment.training.start = own;
  }
  return experiment;
}

Experiment restarted(Experiment experiment, const StepSettings& settings) {
  Training& training = experiment.training;
  const auto resized = [](const Change& change) { return change.step_size.has_value(); };
  const bool as_given = training.step_ratio ? std::ranges::none_of(training.changes, resized)
                                            : training.step_size == settings.step_size;
  if (!as_given) {
    training.step_size = settings.step_size;
    training.step_ratio.reset();
  }
  training.rule.batch = settings.rule.batch;
  training.changes.clear();
  return experiment;
}

Experiment watching_minimizer(const Experiment& experiment, const Vector& parameters,
                              bool small_model) {
  Experiment found = starting_from(experiment, parameters, "found");
  // The limits are those of plain steps, so the schedule, clipping and injected noise are dropped.
  Training training{.start = found.training.start,
                    .step_ratio = 0.95,
                    .rule = {.batch = found.training.rule.batch,
                             .boundary_batch = found.training.rule.boundary_batch},
                    .nudge = small_kick,
                    .nudged = Nudged::sharpest,
                    .seed = found.training.seed};
  if (!small_model) {
    training.methods = {Method::gd, Method::sgd};
    training.precision = found.training.precision;
  }
  found.training = training;
  return found;
}

std::optional<Split> split_of(const Experiment& experiment) {
  const std::vector<double>& start = start_of(experiment);
  if (experiment.kind != ModelKind::pinn || start.empty()) return {};
  for (const Minimizer& minimizer : experiment.minimizers) {
    try {
      const auto amount =
          split_between(experiment, to_vector(minimizer.parameters), to_vector(start));
      if (amount) return Split{minimizer.parameters, *amount};
    } catch (const InputError&) {
      continue;  // it has no neuron to split
    }
  }
  return Split{start, 0};
}

Experiment with_split(Experiment experiment, double amount) {
  const std::optional<Split> split = split_of(experiment);
  if (!split) return experiment;
  experiment.training.offset.clear();
  // The root has to be listed, or the way back to it would be lost.
  if (std::ranges::count(experiment.minimizers, split->root, &Minimizer::parameters) == 0) {
    std::erase_if(experiment.minimizers,
                  [](const Minimizer& one) { return one.name == "unsplit"; });
    experiment.minimizers.push_back({"unsplit", split->root});
  }
  Experiment result = split_neuron(experiment, to_vector(split->root), amount);
  const auto named = std::ranges::find(result.minimizers, start_of(result), &Minimizer::parameters);
  if (named != result.minimizers.end()) result.training.start = {.name = named->name};
  return result;
}

}  // namespace pinnscope
