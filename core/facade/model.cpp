// Takes networks and points in, and gives values out.
#include <fmt/ranges.h>

#include "core/analysis/minimize.h"
#include "core/experiment/experiment_file.h"
#include "core/experiment/layout.h"
#include "core/experiment/validate.h"
#include "core/facade/facade.h"
#include "core/files/files.h"
#include "core/model/solution.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope::facade {
namespace {

const Fields& fields_in(const Setup& setup) {
  const Fields* fields = fields_of(setup.precise_objective());
  if (fields == nullptr) throw InputError("this experiment is no PDE, so it has no network");
  return *fields;
}

void check_points(const Setup& setup, const Matrix& points) {
  fields_in(setup);
  const Texts names = axis_names(setup.experiment().problem);
  if (points.cols() != std::ssize(names) || points.rows() == 0 || points.rows() > limits::points) {
    throw InputError(
        fmt::format("the points have the shape ({}, {}), but need from 1 to {} rows, and a column "
                    "for each of {}",
                    points.rows(), points.cols(), limits::points, listed(names)));
  }
  if (!points.allFinite()) throw InputError("some of the points are not finite");
}

Vector flattened(const std::vector<Dense>& layers, const Experiment& experiment) {
  const std::vector<Layer> layout = layers_of(experiment);
  Vector parameters(experiment.parameter_count());
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const auto& [weights, biases] = layers[i];
    const Layer& layer = layout[i];
    if (weights.cols() != layer.inputs || weights.rows() != layer.units) {
      throw InputError(
          fmt::format("layer {} maps {} inputs to {} units, but here it has to map {} to {}", i + 1,
                      weights.cols(), weights.rows(), layer.inputs, layer.units));
    }
    if (biases.size() != (layer.biased ? layer.units : 0))
      throw InputError(
          fmt::format("layer {} has {} units, but {} biases", i + 1, layer.units, biases.size()));
    if (!weights.allFinite() || !biases.allFinite())
      throw InputError(fmt::format("layer {} has weights that are not finite", i + 1));
    parameters.segment(layer.first, weights.size()) = weights.transpose().reshaped();
    parameters.segment(layer.bias(0), biases.size()) = biases;
  }
  parameters.tail(std::ssize(experiment.problem.infer)) = coefficient_start(experiment.problem);
  return parameters;
}

}  // namespace

Model Model::load(const std::string& name_or_path, const Texts& overrides) {
  return Model(Setup(load_experiment(name_or_path, overrides)));
}

Model Model::parse(const std::string& toml, const Texts& overrides) {
  return Model(Setup(parse_experiment({"", toml}, overrides)));
}

Model Model::with_overrides(const Texts& overrides) const {
  if (overrides.empty()) return *this;
  return Model(setup_.changed_to(pinnscope::with_overrides(setup_.experiment(), overrides)));
}

Model Model::with_layers(const std::vector<Dense>& layers, const std::string& activation) const {
  fields_in(setup_);
  if (layers.size() < 2) throw InputError("a network needs a hidden layer and an output layer");
  const auto named = std::ranges::find(activation_names, activation);
  if (named == activation_names.end()) {
    throw InputError(fmt::format("the activation is {}, but must be one of {}",
                                 toml_text(activation), fmt::join(activation_names, ", ")));
  }
  Experiment experiment = setup_.experiment();
  Network& network = experiment.network;
  network.activation = static_cast<Activation>(named - activation_names.begin());
  network.output_bias = layers.back().biases.size() > 0;
  network.hidden.clear();
  for (std::size_t i = 0; i + 1 < layers.size(); ++i)
    network.hidden.push_back(layers[i].weights.rows());
  experiment.problem.scale = Scaling::none;
  experiment.problem.typical.clear();
  experiment.problem.windows.clear();
  experiment.minimizers.clear();
  return Model(
      setup_.changed_to(starting_from(experiment, flattened(layers, experiment), "yours")));
}

Model Model::with_points(std::size_t term, const Matrix& points) const {
  check_points(setup_, points);
  const Matrix rows = points.transpose();
  const DataTable table{axis_names(setup_.experiment().problem),
                        {rows.data(), rows.data() + rows.size()}};
  Experiment experiment = setup_.experiment();
  std::vector<BoundaryBlock>& blocks = experiment.problem.boundary;
  if (term > blocks.size())
    throw InputError(fmt::format(
        "there are points for boundary block {}, but the problem states {}", term, blocks.size()));
  if (term == 0) {
    experiment.points.file = table;
    experiment.points.resample = 0;
    experiment.points.adaptive = false;
  } else {
    blocks[term - 1].points = table;
    blocks[term - 1].where.clear();
    blocks[term - 1].at.clear();
  }
  return Model(setup_.changed_to(std::move(experiment)));
}

Model Model::with_starts(const std::vector<std::pair<std::string, Vector>>& starts) const {
  if (starts.empty()) throw InputError("there are no weights to start from");
  Experiment experiment = setup_.experiment();
  experiment.minimizers.clear();
  for (const auto& [name, parameters] : starts)
    experiment = starting_from(experiment, parameters, name);
  return Model(setup_.changed_to(std::move(experiment)));
}

std::string Model::to_toml() const { return pinnscope::to_toml(setup_.experiment()); }

void save_text(const std::filesystem::path& path, const std::string& text) {
  write_file(path, text);
}

void Model::save(const std::filesystem::path& path) const { write_file(path, to_toml()); }

double Model::loss() const { return setup_.precise_objective().loss(parameters()); }

NamedValues Model::stability() const {
  const StepRule& rule = setup_.training().rule;
  const StepLimits limits = setup_.limits(rule);
  return {{"loss", loss()},
          {"relative_error", setup_.precise_objective().relative_error(parameters())},
          {"sharpness", setup_.mode().sharpness},
          {"gd", limits.gd},
          {"momentum", limit_of(Method::momentum, limits, rule)},
          {"sgd_mean_square", limits.sgd_mean_square},
          {"sgd_typical", limits.sgd_typical}};
}

Vector Model::curvature_product(const Vector& direction) const {
  if (direction.size() != parameters().size())
    throw InputError(fmt::format("the direction has {} entries, but the model has {} parameters",
                                 direction.size(), parameters().size()));
  return setup_.precise_objective().curvature_product(parameters(), direction, Curvature::hessian,
                                                      {});
}

std::pair<double, Vector> top_eigenpair(const LinearMap& map, Index size, const Vector& guess) {
  constexpr Index basis = 8;
  if (size < 1) throw InputError("there are no parameters");
  const auto checked = [&](const Vector& direction) {
    Vector product = map(direction);
    if (product.size() != size)
      throw InputError(
          fmt::format("a product has {} entries in place of {}", product.size(), size));
    return product;
  };
  Matrix dense(size <= basis ? size : 0, size <= basis ? size : 0);
  for (Index i = 0; i < dense.cols(); ++i) dense.col(i) = checked(Vector::Unit(size, i));
  const Eigenpairs top =
      size <= basis ? symmetric_eigenpairs((dense + dense.transpose()) / 2)
                    : lanczos(checked, size, {.tolerance = 3e-3, .basis = basis, .guess = guess});
  return {top.values[0], top.vectors.col(0)};
}

std::vector<Interval> Model::domain() const {
  const std::span<const Interval> axes = fields_in(setup_).whole_domain();
  return {axes.begin(), axes.end()};
}

Texts Model::unknowns() const { return fields_in(setup_).unknowns(); }

Texts Model::coefficients() const {
  Texts names;
  for (const auto& [name, guess] : setup_.experiment().problem.infer) names.push_back(name);
  return names;
}

std::string Model::activation() const {
  return activation_names[static_cast<std::size_t>(setup_.experiment().network.activation)];
}

std::vector<Dense> Model::layers() const {
  if (const std::size_t windows = setup_.experiment().problem.windows.size(); windows > 0) {
    throw InputError(
        fmt::format("this solution was marched, so it has {} networks in place of one; "
                    "call it at the points that you need",
                    windows));
  }
  const CompiledProblem& problem = fields_in(setup_).parts().problem;
  std::vector<Dense> layers;
  for (const Layer& layer : layers_of(setup_.experiment())) {
    layers.push_back({parameters()
                          .segment(layer.first, layer.units * layer.inputs)
                          .reshaped(layer.inputs, layer.units)
                          .transpose(),
                      parameters().segment(layer.bias(0), layer.biased ? layer.units : 0)});
  }
  if (problem.output_sizes.size() == 0) return layers;
  auto& [weights, biases] = layers.back();
  weights = problem.output_sizes.asDiagonal() * weights;
  if (biases.size() == 0) biases.setZero(weights.rows());
  biases = problem.output_offsets + problem.output_sizes.cwiseProduct(biases);
  return layers;
}

Matrix Model::inputs(const Matrix& points) const {
  check_points(setup_, points);
  const CompiledProblem& problem = fields_in(setup_).parts().problem;
  return evaluate(problem, problem.inputs, {points});
}

bool Model::has_features() const { return !fields_in(setup_).parts().problem.plain_inputs; }

Matrix Model::values(const Texts& formulas, const Matrix& points, bool masked) const {
  check_points(setup_, points);
  if (formulas.empty()) throw InputError("there is no formula to evaluate");
  Matrix values = Solution(fields_in(setup_), parameters()).values(formulas, points);
  if (masked) fields_in(setup_).mask(points, values);
  return values;
}

Vector Model::exact(const std::string& formula, const Matrix& points) const {
  check_points(setup_, points);
  return fields_in(setup_).exact_of(formula, points);
}

Texts overrides_in(const std::string& toml) {
  Document document({"", toml});
  return document.root().as_overrides("set");
}

}  // namespace pinnscope::facade
