#include "core/model/term_program.h"

#include <set>

namespace pinnscope {
namespace {

using formula::Graph;
using formula::Node;
using formula::Operation;

// The nodes under `root` that depend on an input from `first_slot` on.
std::set<Node> dependents(const Graph& graph, Node root, int first_slot) {
  std::set<Node> found;
  for (const Node node : graph.reachable({&root, 1})) {
    const Graph::Entry entry = graph[node];
    const bool through_operand = formula::operand_count(entry.operation) > 0 &&
                                 (found.contains(entry.a) || found.contains(entry.b));
    if (through_operand || (entry.operation == Operation::input && entry.slot >= first_slot)) {
      found.insert(node);
    }
  }
  return found;
}

struct Summand {
  int slot;
  double coefficient;
};

// Second derivatives that the formula sees only through one fixed sum, such as a Laplacian, travel
// as one channel. That is so when their partial derivatives are in a constant ratio.
std::vector<std::vector<Summand>> second_order_sums(Graph& graph, Node residual) {
  // A jump has no slope, so it would hide a dependence from that test.
  const bool jumps =
      std::ranges::any_of(dependents(graph, residual, slot::second(0, 0)), [&](Node node) {
        return graph[node].operation == Operation::step || graph[node].operation == Operation::sign;
      });
  std::vector<std::vector<Summand>> sums;
  std::vector<Node> leading_partials;
  for (const int input : graph.inputs_of(residual)) {
    if (!slot::is_second(input)) continue;
    const Node partial = graph.partial(residual, input);
    const auto ratio_to = [&](Node leading) -> std::optional<double> {
      const auto mine = graph.constant(partial), theirs = graph.constant(leading);
      if (jumps || theirs == 0.0) return {};
      if (mine && theirs) return *mine / *theirs;
      return partial == leading ? std::optional(1.0) : std::nullopt;
    };
    const auto match = std::ranges::find_if(leading_partials,
                                            [&](Node node) { return ratio_to(node).has_value(); });
    if (match == leading_partials.end()) {
      leading_partials.push_back(partial);
      sums.push_back({{input, 1}});
    } else {
      sums[static_cast<std::size_t>(match - leading_partials.begin())].push_back(
          {input, *ratio_to(*match)});
    }
  }
  return sums;
}

// Fills in the channels, and returns the channel of each slot that has one.
std::map<int, std::size_t> choose_channels(Graph& graph, Node residual, TermProgram& term) {
  std::map<int, std::size_t> channel_of{{slot::value, 0}};
  const auto first_channel = [&](int axis) {
    const auto [found, fresh] =
        channel_of.try_emplace(slot::first(axis), 1 + term.channels.first.size());
    if (fresh) term.channels.first.push_back(static_cast<std::size_t>(axis));
    return found->second;
  };
  const std::vector<int> inputs = graph.inputs_of(residual);
  for (const int input : inputs) {
    if (slot::is_first(input)) first_channel(slot::first_axis(input));
  }
  const auto sums = second_order_sums(graph, residual);
  for (const std::vector<Summand>& sum : sums) {
    auto& products = term.channels.second.emplace_back();
    for (const auto [input, coefficient] : sum) {
      const auto [a, b] = slot::second_axes(input);
      products.push_back({first_channel(a), first_channel(b), coefficient});
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    channel_of[sums[i][0].slot] = 1 + term.channels.first.size() + i;
  }
  term.used.resize(term.channels.count());
  for (const int input : inputs) {
    if (channel_of.contains(input)) term.used[channel_of[input]] = true;
  }
  return channel_of;
}

// The coordinates, then the largest parts of the formula that do not depend on u.
std::vector<Node> choose_columns(Graph& graph, Node residual, Index dimensions) {
  std::vector<Node> columns;
  columns.reserve(static_cast<std::size_t>(dimensions));
  for (int axis = 0; axis < dimensions; ++axis)
    columns.push_back(graph.input(slot::coordinate(axis)));
  std::set<Node> listed(columns.begin(), columns.end());
  const std::set<Node> on_u = dependents(graph, residual, slot::value);
  for (const Node node : on_u) {
    const Graph::Entry entry = graph[node];
    if (formula::operand_count(entry.operation) == 0) continue;
    for (const Node operand : {entry.a, entry.b}) {
      if (!on_u.contains(operand) && !graph.constant(operand) && listed.insert(operand).second) {
        columns.push_back(operand);
      }
    }
  }
  return columns;
}

// `residual` reads rows, not slots.
void compile_tapes(Graph& graph, Node residual, TermProgram& term) {
  const auto row = [&](std::size_t index) { return graph.input(static_cast<int>(index)); };
  const auto tangent_of = [&](Node node) {
    return graph.derivative(node, [&](int input) {
      const auto index = static_cast<std::size_t>(input);
      if (index == term.adjoint_row()) return row(term.adjoint_tangent_row());
      return index < term.column_count ? graph.number(0)
                                       : row(term.tangent_row(index - term.column_count));
    });
  };
  const auto tape_of = [&](const std::vector<Node>& roots) {
    formula::Tape tape = formula::compile(graph, roots, static_cast<int>(term.spare_row()) + 1);
    term.row_count = std::max(term.row_count, static_cast<std::size_t>(tape.rows));
    return tape;
  };
  std::vector<Node> seeds;
  for (std::size_t channel = 0; channel < term.used.size(); ++channel) {
    if (!term.used[channel]) continue;
    const Node partial = graph.partial(residual, static_cast<int>(term.channel_row(channel)));
    seeds.push_back(graph.multiply(row(term.adjoint_row()), partial));
  }
  term.residual = tape_of({residual});
  term.seeds = tape_of(seeds);
  term.slope = tape_of({residual, tangent_of(residual)});
  for (std::size_t i = 0, count = seeds.size(); i < count; ++i)
    seeds.push_back(tangent_of(seeds[i]));
  term.seed_tangents = tape_of(seeds);
}

}  // namespace

TermProgram compile_term(Graph& graph, Node residual, const PointSet& points) {
  TermProgram term{.points = static_cast<std::size_t>(points.count()), .paired = points.paired};
  const std::map<int, std::size_t> channel_of = choose_channels(graph, residual, term);
  const std::vector<Node> columns = choose_columns(graph, residual, points.coordinates.cols());
  term.columns = evaluate(graph, columns, points);
  term.column_count = columns.size();

  std::map<Node, int> column_of;
  for (const Node node : columns) column_of.emplace(node, static_cast<int>(column_of.size()));
  const Node over_rows = graph.rewritten(residual, [&](Node node) -> std::optional<Node> {
    if (column_of.contains(node)) return graph.input(column_of[node]);
    const Graph::Entry entry = graph[node];
    if (entry.operation != Operation::input || entry.slot < slot::value) return {};
    // The first summand of a channel stands for the whole sum.
    if (!channel_of.contains(entry.slot)) return graph.number(0);
    return graph.input(static_cast<int>(term.channel_row(channel_of.at(entry.slot))));
  });
  compile_tapes(graph, over_rows, term);
  return term;
}

std::optional<Index> first_singular_point(const TermProgram& term) {
  constexpr auto length = static_cast<Index>(simd::row_length);
  const auto kernels = simd::row_kernels<double>();
  simd::Buffer<double> buffer(term.row_count * simd::row_length);
  Eigen::Map<Matrix> rows(buffer.data(), length, static_cast<Index>(term.row_count));
  for (Index first = 0; first < term.columns.rows(); first += length) {
    const Index count = std::min(length, term.columns.rows() - first);
    rows.topLeftCorner(count, term.columns.cols()) = term.columns.middleRows(first, count);
    Eigen::Array<bool, Eigen::Dynamic, 1> finite =
        Eigen::Array<bool, Eigen::Dynamic, 1>::Zero(count);
    // Several values of u, since a formula such as log(u) is finite only for some.
    for (const double trial : {0.37, -0.61, 1.93, -47.3, 591.7}) {
      rows.middleCols(term.columns.cols(), std::ssize(term.used)).setConstant(trial);
      kernels.run_tape(term.residual.instructions, buffer.data(), static_cast<std::size_t>(count));
      finite = finite || rows.col(term.residual.outputs[0]).head(count).array().isFinite();
      if (finite.all()) break;
    }
    for (Index i = 0; i < count; ++i) {
      if (!finite[i]) return first + i;
    }
  }
  return {};
}

}  // namespace pinnscope
