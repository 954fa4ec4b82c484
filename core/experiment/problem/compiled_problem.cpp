#include "core/experiment/problem/compiled_problem.h"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>

#include "core/experiment/layout.h"
#include "core/experiment/problem/stages.h"
#include "core/numerics/random.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using formula::Error;
using Kind = FormulaSymbol::Kind;

void compile_domain(const Experiment& experiment, Names& names, CompiledProblem& compiled) {
  const bool normalized =
      experiment.network.normalize || experiment.problem.scale == Scaling::automatic;
  for (const Coordinate& coordinate : experiment.problem.domain) {
    Interval interval{coordinate.name};
    names.attempt("problem.domain." + coordinate.name, [&] {
      const double low = names.constant(coordinate.low), high = names.constant(coordinate.high);
      if (low >= high)
        throw Error(
            fmt::format("runs from {} to {}, but the lower bound must come first", low, high));
      interval = {coordinate.name, low, high};
    });
    Algebra& algebra = compiled.algebra;
    const Node position = algebra.coordinate(compiled.axes());
    const double length = normalized ? (interval.high - interval.low) / 2 : 1;
    const double middle = normalized ? std::midpoint(interval.low, interval.high) : 0;
    algebra.lengths.push_back(length);
    compiled.inputs.push_back(
        algebra.divide(algebra.subtract(position, algebra.number(middle)), algebra.number(length)));
    compiled.domain.push_back(interval);
  }
}

void compile_fields(const Problem& problem, Names& names, CompiledProblem& compiled) {
  for (const auto& named : problem.fields) {
    Axes& axes = compiled.algebra.field_axes.emplace_back();
    auto& field = compiled.fields.emplace_back();
    names.attempt("problem.fields." + named.first, [&] {
      const auto& [name, table] = named;
      for (int axis = 0; const Coordinate& coordinate : problem.domain) {
        if (axes.size() < table.columns.size() && table.columns[axes.size()] == coordinate.name)
          axes.push_back(axis);
        ++axis;
      }
      if (axes.empty() || axes.size() + 1 != table.columns.size() || table.rows() == 0) {
        throw Error(fmt::format(
            "needs a table with columns for some of the coordinates and for {}, but has {}", name,
            table.columns.empty() ? "none" : listed(table.columns)));
      }
      const Eigen::Map<const Matrix> rows(table.values.data(), std::ssize(table.columns),
                                          static_cast<Index>(table.rows()));
      field = std::make_shared<Interpolant>(rows.topRows(std::ssize(axes)),
                                            rows.bottomRows(1).transpose());
    });
  }
}

void compile_inputs(const Experiment& experiment, Names& names, CompiledProblem& compiled) {
  const Network& network = experiment.network;
  Algebra& algebra = compiled.algebra;
  compiled.plain_inputs = network.features.empty() && network.fourier.count <= 0;
  if (!network.features.empty()) compiled.inputs.clear();
  for (std::size_t i = 0; i < network.features.size(); ++i) {
    names.attempt(fmt::format("network.features[{}]", i),
                  [&] { compiled.inputs.push_back(names.known(network.features[i])); });
  }
  if (network.fourier.count <= 0) return;
  names.attempt("network.fourier", [&] {
    Matrix frequencies(std::ssize(compiled.inputs), network.fourier.count);
    RandomStream(experiment.points.seed, 2)
        .fill_normal({Purpose::points},
                     {frequencies.data(), static_cast<std::size_t>(frequencies.size())});
    std::vector<Node> sines, cosines;
    for (const auto& frequency : frequencies.colwise()) {
      Node phase = algebra.number(0);
      for (Index i = 0; const Node input : compiled.inputs)
        phase = algebra.add(phase, algebra.scaled(network.fourier.scale * frequency[i++], input));
      sines.push_back(algebra.make(formula::Operation::sin, phase));
      cosines.push_back(algebra.make(formula::Operation::cos, phase));
    }
    compiled.inputs = sines;
    compiled.inputs.insert(compiled.inputs.end(), cosines.begin(), cosines.end());
  });
}

void check_named_unknowns(const std::string& key, const ByUnknown& table, Names& names,
                          const CompiledProblem& compiled) {
  for (const auto& entry : table) {
    names.attempt(fmt::format("{}.{}", key, entry.first), [&] {
      if (!entry.first.empty() && std::ranges::count(compiled.unknowns, entry.first) == 0)
        throw Error(fmt::format("is no unknown; they are {}", listed(compiled.unknowns)));
    });
  }
}

void compile_transforms(const Network& network, Names& names, CompiledProblem& compiled) {
  check_named_unknowns("network.transform", network.transform, names, compiled);
  Algebra& algebra = compiled.algebra;
  for (int index = 0; const std::string& unknown : compiled.unknowns) {
    const bool own = network.transform.contains(unknown);
    const std::string text = formula_for(network.transform, unknown);
    Node& transform = compiled.transforms.emplace_back(algebra.symbol({Kind::output, index++}));
    compiled.transformed.push_back(!trimmed(text).empty());
    if (!compiled.transformed.back()) continue;
    names.attempt(own ? "network.transform." + unknown : "network.transform", [&] {
      if (names.defines("net"))
        throw Error(
            "needs net for the network's output, but the file defines that name; rename it");
      const Node node = names.formula(text, {{"net", transform}});
      if (algebra.uses(node, Kind::unknown) || algebra.uses(node, Kind::normal) ||
          algebra.uses(node, Kind::source) || !algebra.uses(node, Kind::output))
        throw Error(
            "must be a formula of the coordinates and net, the network's raw output, as in x*(1 - "
            "x)*net");
      transform = node;
    });
  }
}

}  // namespace

std::vector<Node> TermFormulas::formulas() const {
  std::vector<Node> nodes;
  nodes.reserve(residuals.size());
  for (const Residual& residual : residuals) nodes.push_back(residual.formula);
  return nodes;
}

Node CompiledProblem::on_exact(Node node) {
  return algebra.with_unknowns(node, [&](int index) {
    const auto at = static_cast<std::size_t>(index);
    if (!exact[at])
      throw Error(
          fmt::format("needs the exact {}, which problem.exact does not give", unknowns[at]));
    return *exact[at];
  });
}

Node CompiledProblem::on_network(Node node) {
  return algebra.with_unknowns(
      node, [&](int index) { return transforms[static_cast<std::size_t>(index)]; });
}

std::vector<BoundaryPart> CompiledProblem::parts() const {
  std::vector<BoundaryPart> all;
  for (int axis = 0; const Interval& interval : domain) {
    all.push_back({interval.name + "_min", axis, false});
    all.push_back({interval.name + "_max", axis++, true});
  }
  for (int body = 0; const Body& each : bodies) all.push_back({.name = each.name, .body = body++});
  return all;
}

CompiledProblem compile_problem(const Experiment& experiment) {
  const Problem& problem = experiment.problem;
  CompiledProblem compiled{
      .space_axes = static_cast<int>(std::ssize(problem.domain) -
                                     std::ranges::count(problem.domain, "t", &Coordinate::name)),
      .unknowns = problem.all_unknowns(),
      .coefficient_units = coefficient_units(problem),
      .focus = problem.focus};
  if (problem.unknowns.empty() && compiled.unknowns[0] != "u") {
    compiled.notices.push_back(fmt::format(
        "There is no u, so {} {}.", listed(compiled.unknowns),
        compiled.unknowns.size() == 1 ? "is taken as the unknown" : "are taken as the unknowns"));
  }
  Names names(experiment, compiled);
  compile_fields(problem, names, compiled);
  names.check_own_names();
  compile_domain(experiment, names, compiled);
  check_named_unknowns("problem.exact", problem.exact, names, compiled);
  for (int index = 0; index < std::ssize(compiled.unknowns); ++index) {
    compiled.exact.emplace_back();
    names.attempt("problem.exact", [&] { compiled.exact.back() = names.exact(index); });
  }
  compile_inputs(experiment, names, compiled);
  compile_transforms(experiment.network, names, compiled);
  compile_shapes(problem, names, compiled);
  compile_terms(experiment, names, compiled);
  return compiled;
}

Node compile_formula(const std::string& text, const Experiment& experiment,
                     CompiledProblem& problem) {
  const Node node = Names(experiment, problem).formula(text);
  if (problem.algebra.uses(node, Kind::normal) || problem.algebra.uses(node, Kind::source))
    throw Error("uses a normal or an undefined f, which exist only in the problem's own formulas");
  return node;
}

}  // namespace pinnscope
