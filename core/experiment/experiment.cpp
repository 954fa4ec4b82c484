#include "core/experiment/experiment.h"

#include <algorithm>
#include <cmath>

#include "core/experiment/layout.h"
#include "core/experiment/problem/unknowns.h"
#include "core/support/text.h"

namespace pinnscope {

bool DataTable::operator==(const DataTable& other) const {
  return columns == other.columns &&
         std::ranges::equal(values, other.values, [](double a, double b) {
           return a == b || (std::isnan(a) && std::isnan(b));
         });
}

std::string formula_for(const ByUnknown& formulas, const std::string& unknown) {
  const auto found = formulas.find(formulas.contains(unknown) ? unknown : "");
  return found == formulas.end() ? "" : found->second;
}

std::vector<std::string> Problem::all_unknowns() const {
  return unknowns.empty() ? find_unknowns(*this) : unknowns;
}

std::int64_t Experiment::parameter_count() const {
  if (kind == ModelKind::diagonal_linear) {
    return 2 *
           (diagonal.data.rows() > 0 ? std::ssize(diagonal.data.columns) - 1 : diagonal.features);
  }
  // Summed here, since a browser's index cannot hold the count of a network that is too large.
  std::int64_t count = std::ssize(problem.infer);
  for (const Layer& layer : layers_of(*this))
    count += std::int64_t{layer.units} * (layer.inputs + (layer.biased ? 1 : 0));
  return count;
}

const Minimizer* Experiment::minimizer(const std::string& name) const {
  auto found = std::ranges::find(minimizers, name, &Minimizer::name);
  if (found == minimizers.end()) {
    found = std::ranges::find(minimizers, lowered(name),
                              [](const Minimizer& each) { return lowered(each.name); });
  }
  return found == minimizers.end() ? nullptr : &*found;
}

Experiment in_window(Experiment experiment, std::int64_t window) {
  experiment.problem.window = window;
  if (const TimeWindow* trained = experiment.problem.trained_window()) {
    std::erase_if(experiment.minimizers, [](const auto& each) { return each.name == solved_name; });
    experiment.minimizers.push_back({solved_name, trained->parameters});
  }
  return experiment;
}

bool Experiment::same_model(const Experiment& other) const {
  if (kind != other.kind) return false;
  if (kind == ModelKind::diagonal_linear) return diagonal == other.diagonal;
  return problem == other.problem && points == other.points && network == other.network;
}

bool Experiment::operator==(const Experiment& other) const {
  return same_model(other) && title == other.title && minimizers == other.minimizers &&
         training == other.training;
}

}  // namespace pinnscope
