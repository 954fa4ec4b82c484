#include "core/experiment/experiment.h"

#include <algorithm>
#include <array>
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

Formulas BoundaryBlock::all_conditions() const {
  return conditions.empty() ? Formulas{condition} : conditions;
}

Formulas Problem::all_equations() const {
  return equations.empty() ? Formulas{equation} : equations;
}

std::vector<std::string> Problem::all_unknowns() const {
  return unknowns.empty() ? find_unknowns(*this) : unknowns;
}

std::int64_t Experiment::parameter_count() const {
  if (kind == ModelKind::diagonal_linear) {
    return 2 *
           (diagonal.data.rows() > 0 ? std::ssize(diagonal.data.columns) - 1 : diagonal.features);
  }
  return layers_of(*this).back().end() + std::ssize(problem.infer);
}

const Minimizer* Experiment::minimizer(const std::string& name) const {
  auto found = std::ranges::find(minimizers, name, &Minimizer::name);
  if (found == minimizers.end()) {
    found = std::ranges::find(minimizers, lowered(name),
                              [](const Minimizer& each) { return lowered(each.name); });
  }
  return found == minimizers.end() ? nullptr : &*found;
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

std::span<const std::string> model_kind_names() {
  static const std::array<std::string, 2> names{"pinn", "diagonal-linear"};
  return names;
}

std::span<const std::string> activation_names() {
  static const std::array<std::string, 5> names{"tanh", "sigmoid", "sin", "silu", "gelu"};
  return names;
}

std::span<const std::string> schedule_names() {
  static const std::array<std::string, 2> names{"constant", "cosine"};
  return names;
}

std::span<const std::string> scaling_names() {
  static const std::array<std::string, 2> names{"none", "automatic"};
  return names;
}

std::span<const std::string> layout_names() {
  static const std::array<std::string, 3> names{"grid", "random", "sobol"};
  return names;
}

std::span<const std::string> precision_names() {
  static const std::array<std::string, 2> names{"f64", "f32"};
  return names;
}

std::span<const std::string> nudged_names() {
  static const std::array<std::string, 3> names{"all", "idle", "sharpest"};
  return names;
}

std::span<const std::string> noise_scaling_names() {
  static const std::array<std::string, 2> names{"step", "gradient"};
  return names;
}

}  // namespace pinnscope
