// The network as a picture: what each neuron computes, and the weights between them.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/lab/inspect.h"
#include "core/lab/plots/cut.h"
#include "core/model/fields.h"
#include "core/model/layers.h"

namespace pinnscope {
namespace {

constexpr Index curve_nodes = 48, map_nodes = 16;
constexpr std::size_t most_weights = 36;  // between two layers

// Over the solution's axes, with the first varying fastest.
Matrix probe_points(const Fields& pinn, const LabView& view, std::span<const std::size_t> axes) {
  const Index nodes = axes.size() == 2 ? map_nodes : curve_nodes;
  Matrix points(axes.size() == 2 ? nodes * nodes : nodes, std::ssize(pinn.domain()));
  for (std::size_t axis = 0; axis < pinn.domain().size(); ++axis) {
    const auto& [name, low, high] = pinn.domain()[axis];
    const double held = held_share(pinn, view, axis);
    for (Index row = 0; row < points.rows(); ++row) {
      const Index node = axis == axes.front() ? row % nodes : row / nodes;
      const double share = std::ranges::count(axes, axis) > 0
                               ? static_cast<double>(node) / static_cast<double>(nodes - 1)
                               : held;
      points(row, static_cast<Index>(axis)) = std::lerp(low, high, share);
    }
  }
  return points;
}

double activated(Activation activation, double sum) {
  switch (activation) {
    case Activation::tanh:
      return std::tanh(sum);
    case Activation::sin:
      return std::sin(sum);
    case Activation::gelu:
      return sum * std::erfc(-sum / std::numbers::sqrt2) / 2;
    default:
      return (activation == Activation::silu ? sum : 1) / (1 + std::exp(-sum));
  }
}

std::string input_name(const Experiment& experiment, std::size_t input) {
  const Network& network = experiment.network;
  if (network.fourier.count > 0) return std::cmp_less(input, network.fourier.count) ? "sin" : "cos";
  return network.features.empty() ? experiment.problem.domain[input].name : network.features[input];
}

// The values of the inputs and of each layer, with a row per point and a column per neuron.
std::vector<Matrix> layer_values(const Experiment& experiment, const Vector& parameters,
                                 const Matrix& inputs) {
  std::vector<Matrix> values{inputs};
  const std::vector<Layer> layers = layers_of(experiment);
  for (const Layer& layer : layers) {
    Matrix sums = values.back().lazyProduct(
        Eigen::Map<const Matrix>(&parameters[layer.first], layer.inputs, layer.units));
    if (layer.biased) sums.rowwise() += parameters.segment(layer.bias(0), layer.units).transpose();
    const Activation activation = experiment.network.activation;
    if (&layer != &layers.back()) {
      sums = sums.unaryExpr([activation](double sum) { return activated(activation, sum); });
    }
    values.push_back(std::move(sums));
  }
  return values;
}

// The `most` greatest, in their own order, so that the picture holds still.
std::vector<Index> strongest(const Vector& strengths, std::size_t most) {
  std::vector<Index> units(static_cast<std::size_t>(strengths.size()));
  std::iota(units.begin(), units.end(), 0);
  std::ranges::stable_sort(units, std::greater{}, [&](Index unit) { return strengths[unit]; });
  units.resize(std::min(units.size(), most));
  std::ranges::sort(units);
  return units;
}

class Sketch {
 public:
  Sketch(const Moment& moment, const LabView& view, const Vector& parameters)
      : experiment_(moment.setup.experiment()),
        parameters_(parameters),
        layers_(layers_of(experiment_)) {
    const Fields& pinn = *fields_of(moment.setup.analysis_objective());
    const CompiledProblem& problem = pinn.parts().problem;
    for (std::size_t i = 0; i < problem.unknowns.size(); ++i)
      outputs_.push_back(problem.transformed[i] ? "net" : problem.unknowns[i]);
    const std::vector<std::size_t> axes = plotted_axes(moment.setup, view);
    rows_ = axes.size() == 2 ? map_nodes : 1;
    values_ = layer_values(experiment_, parameters,
                           evaluate(problem, problem.inputs, {probe_points(pinn, view, axes)}));
    if (view.sharpest_direction) {
      const Vector direction = quick_mode(pinn, parameters).direction.cwiseAbs();
      if (direction.allFinite() && direction.maxCoeff() > 0)
        push_ = direction / direction.maxCoeff();
    }
    for (std::size_t column = 0; column < values_.size(); ++column) add_column(column);
  }

  Diagram diagram;
  bool summarized = false;

 private:
  [[nodiscard]] double push(Index parameter) const {
    return push_.size() > 0 ? push_[parameter] : 0;
  }

  // How much each neuron's changes over the domain matter to the next layer.
  [[nodiscard]] Vector strengths(std::size_t column) const {
    const Matrix& values = values_[column];
    if (column == layers_.size()) return Vector::Ones(values.cols());
    const Layer& next = layers_[column];
    const Eigen::Map<const Matrix> out(&parameters_[next.first], next.inputs, next.units);
    return out.rowwise().norm().cwiseProduct(values.cwiseAbs().colwise().maxCoeff().transpose());
  }

  void add_column(std::size_t column) {
    const bool input = column == 0, output = column == layers_.size();
    const Matrix& values = values_[column];
    const Vector strength = strengths(column);
    const std::vector<Index> units = strongest(strength, layers_.size() == 2 ? 12 : 6);
    const std::string what =
        input    ? "in"
        : output ? "out"
                 : activation_names[static_cast<std::size_t>(experiment_.network.activation)];
    const bool all = std::ssize(units) == values.cols();
    summarized |= !all;
    diagram.columns.push_back(!all ? fmt::format("{} of {}", units.size(), values.cols())
                              : input || output ? what
                                                : fmt::format("{} {}", units.size(), what));

    const std::size_t first = diagram.neurons.size();
    for (const Index unit : units) {
      Diagram::Neuron neuron{.column = static_cast<int>(column), .rows = rows_};
      if (input) {
        neuron.label = input_name(experiment_, static_cast<std::size_t>(unit));
      } else {
        const double size = values.col(unit).cwiseAbs().maxCoeff();
        const Vector scaled = values.col(unit) / (output && size > 0 ? size : std::max(size, 1.0));
        neuron.values.assign(scaled.begin(), scaled.end());
        neuron.idle = strength[unit] <= 1e-3 * strength.maxCoeff();
        if (layers_[column - 1].biased) neuron.highlight = push(layers_[column - 1].bias(unit));
        if (output) neuron.label = outputs_[static_cast<std::size_t>(unit)];
      }
      diagram.neurons.push_back(std::move(neuron));
    }
    if (!input) add_weights(layers_[column - 1], units, first);
    earlier_ = units;
  }

  void add_weights(const Layer& layer, std::span<const Index> units, std::size_t first) {
    std::vector<Diagram::Weight> weights;
    for (std::size_t to = 0; to < units.size(); ++to) {
      for (std::size_t from = 0; from < earlier_.size(); ++from) {
        const Index index = layer.weight(units[to], earlier_[from]);
        weights.push_back(
            {first - earlier_.size() + from, first + to, parameters_[index], push(index)});
      }
    }
    std::ranges::stable_sort(weights, std::greater{},
                             [](const Diagram::Weight& weight) { return std::abs(weight.value); });
    summarized |= weights.size() > most_weights;
    if (weights.size() > most_weights) weights.resize(most_weights);
    diagram.weights.insert(diagram.weights.end(), weights.rbegin(), weights.rend());
  }

  const Experiment& experiment_;
  const Vector& parameters_;
  std::vector<Layer> layers_;
  std::vector<std::string> outputs_;  // their names
  std::vector<Matrix> values_;
  Vector push_;  // the size of each part of the sharpest direction, up to 1; may be empty
  int rows_ = 1;
  std::vector<Index> earlier_;  // the units of the column before
};

}  // namespace

Panel network_panel(const Moment& moment, const LabView& view) {
  const Track& track = moment.members(shown_method(moment.setup.training(), view)).front();
  Panel panel{.id = "network", .title = fmt::format("{}'s network", moment.label_of(track.method))};
  if (moment.setup.training().members > 1) panel.title += ", first run";
  if (track.diverged || !track.state.parameters.allFinite()) {
    panel.note = moment.label_of(track.method) + " has diverged. The timeline goes back.";
    return panel;
  }
  Sketch sketch(moment, view, track.state.parameters);
  if (sketch.summarized) panel.title += ", its strongest neurons";
  panel.diagram = std::move(sketch.diagram);
  panel.series = {
      {.label = "weight > 0", .shape = Series::Shape::bars, .style = Diagram::positive},
      {.label = "weight < 0", .shape = Series::Shape::bars, .style = Diagram::negative}};
  if (view.sharpest_direction) {
    panel.series.push_back({.label = "sharpest direction",
                            .shape = Series::Shape::bars,
                            .style = Diagram::highlighted});
  }
  return panel;
}

}  // namespace pinnscope
