#include "core/model/term_program.h"

#include <algorithm>
#include <set>

namespace pinnscope {
namespace {

using formula::Operation;

class Columns {
 public:
  explicit Columns(const std::vector<Node>& inputs) : nodes_(inputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i) places_.emplace(inputs[i], i);
  }

  std::size_t add(Node node) {
    const auto [found, fresh] = places_.try_emplace(node, nodes_.size());
    if (fresh) nodes_.push_back(node);
    return found->second;
  }

  // The largest parts of the formulas that do not depend on θ.
  void add_parts_of(const Algebra& algebra, std::span<const Node> formulas) {
    std::set<Node> trained;
    const auto add_if_fixed = [&](Node node) {
      if (!trained.contains(node) && !algebra.constant(node)) add(node);
    };
    for (const Node node : algebra.reachable(formulas)) {
      const auto [operation, a, b, value, slot] = algebra[node];
      if (operation == Operation::input && algebra.symbol_of(slot).trained()) trained.insert(node);
      if (formula::operand_count(operation) == 0 || !(trained.contains(a) || trained.contains(b)))
        continue;
      trained.insert(node);
      add_if_fixed(a);
      add_if_fixed(b);
    }
    std::ranges::for_each(formulas, add_if_fixed);
  }

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] std::optional<std::size_t> place_of(Node node) const {
    return places_.contains(node) ? std::optional(places_.at(node)) : std::nullopt;
  }

 private:
  std::vector<Node> nodes_;
  std::map<Node, std::size_t> places_;
};

void add_input_slopes(CompiledProblem& problem, Columns& columns, TermProgram& term) {
  Algebra& algebra = problem.algebra;
  for (std::size_t channel = 1; channel < term.channels(); ++channel) {
    const DerivativePlan::Channel& sum = term.plan.channels[channel];
    if (problem.plain_inputs) {
      if (sum[0].first.size() == 1)
        term.input_slopes.push_back({channel, static_cast<std::size_t>(sum[0].first[0]), {}, 1});
      continue;
    }
    for (std::size_t input = 0; input < problem.inputs.size(); ++input) {
      Node slope = algebra.number(0);
      for (auto [axes, factor] : sum) {
        for (const int axis : axes) factor *= algebra.lengths[static_cast<std::size_t>(axis)];
        slope =
            algebra.add(slope, algebra.scaled(factor, algebra.along(problem.inputs[input], axes)));
      }
      const std::optional<double> constant = algebra.constant(slope);
      if (!constant) term.input_slopes.push_back({channel, input, columns.add(slope)});
      if (constant.value_or(0) != 0) term.input_slopes.push_back({channel, input, {}, *constant});
    }
  }
}

// The inputs of `residuals` are rows, not symbols.
void compile_tapes(formula::Graph& graph, std::vector<Node> residuals, TermProgram& term) {
  const auto row = [&](std::size_t index) { return graph.input(static_cast<int>(index)); };
  const auto with_tangents = [&](std::vector<Node> nodes) {
    for (std::size_t i = 0, count = nodes.size(); i < count; ++i) {
      nodes.push_back(graph.derivative(nodes[i], [&](int input) {
        const auto index = static_cast<std::size_t>(input);
        if (index < term.column_count) return graph.number(0);
        return row(index + (index < term.adjoint_row(0) ? term.variables() : term.residuals));
      }));
    }
    return nodes;
  };
  const auto tape_of = [&](const std::vector<Node>& roots) {
    formula::Tape tape = formula::compile(graph, roots, static_cast<int>(term.spare_row()) + 1);
    term.row_count = std::max(term.row_count, static_cast<std::size_t>(tape.rows));
    return tape;
  };
  std::vector<Node> seeds;
  for (const std::size_t variable : term.seeded) {
    Node& seed = seeds.emplace_back(graph.number(0));
    for (std::size_t k = 0; k < residuals.size(); ++k) {
      const Node partial =
          graph.partial(residuals[k], static_cast<int>(term.variable_row(variable)));
      seed = graph.add(seed, graph.multiply(row(term.adjoint_row(k)), partial));
    }
  }
  term.values = tape_of(residuals);
  term.seeds = tape_of(seeds);
  term.slopes = tape_of(with_tangents(std::move(residuals)));
  term.seed_tangents = tape_of(with_tangents(std::move(seeds)));
}

}  // namespace

std::shared_ptr<const TermProgram> compile_term(CompiledProblem& problem,
                                                std::vector<Node> residuals) {
  Algebra& algebra = problem.algebra;
  for (Node& residual : residuals) residual = problem.on_network(residual);
  TermProgram term{.plan = plan_derivatives(algebra, residuals),
                   .inputs = problem.inputs.size(),
                   .outputs = problem.unknowns.size(),
                   .coefficients = static_cast<std::size_t>(problem.coefficient_units.size()),
                   .residuals = residuals.size()};
  Columns columns(problem.inputs);
  add_input_slopes(problem, columns, term);
  columns.add_parts_of(algebra, residuals);
  term.columns = PointFormulas(problem, columns.nodes());
  term.column_count = columns.nodes().size();

  std::set<std::size_t> seeded;
  const auto row_of = [&](Node node) -> std::optional<Node> {
    if (const auto column = columns.place_of(node); column && !algebra.constant(node))
      return algebra.input(static_cast<int>(*column));
    if (algebra[node].operation != Operation::input) return {};
    const FormulaSymbol symbol = algebra.symbol_of(algebra[node].slot);
    const bool coefficient = symbol.kind == FormulaSymbol::Kind::coefficient;
    if (!symbol.trained()) return {};
    if (!coefficient && !term.plan.channel_of.contains(symbol)) return algebra.number(0);
    const auto index = static_cast<std::size_t>(symbol.index);
    const std::size_t variable = coefficient
                                     ? term.first_coefficient() + index
                                     : index * term.channels() + term.plan.channel_of.at(symbol);
    seeded.insert(variable);
    return algebra.input(static_cast<int>(term.variable_row(variable)));
  };
  for (Node& residual : residuals) residual = algebra.rewritten(residual, row_of);
  term.seeded.assign(seeded.begin(), seeded.end());
  compile_tapes(algebra, std::move(residuals), term);
  return std::make_shared<TermProgram>(std::move(term));
}

std::vector<Index> singular_rows(const TermProgram& term, const Matrix& columns) {
  constexpr auto length = static_cast<Index>(simd::row_length);
  const auto kernels = simd::row_kernels<double>();
  simd::Buffer<double> buffer(term.row_count * simd::row_length);
  Eigen::Map<Matrix> rows(buffer.data(), length, static_cast<Index>(term.row_count));
  const auto variables = static_cast<Index>(term.variables());
  std::vector<Index> singular;
  for (Index first = 0; first < columns.rows(); first += length) {
    const Index count = std::min(length, columns.rows() - first);
    rows.topLeftCorner(count, columns.cols()) = columns.middleRows(first, count);
    Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic> finite(count, term.residuals);
    finite.setZero();
    // Several values, all different, since log(u) or 1/(u − v) is finite only for some.
    for (const double trial : {0.37, -0.61, 1.93, -47.3, 591.7}) {
      rows.middleCols(columns.cols(), variables).rowwise() =
          Eigen::RowVectorXd::LinSpaced(variables, 1.1 * trial, trial);
      kernels.run_tape(term.values.instructions, buffer.data(), static_cast<std::size_t>(count));
      finite = finite || rows(Eigen::seqN(0, count), term.values.outputs).array().isFinite();
      if (finite.all()) break;
    }
    for (Index i = 0; i < count; ++i) {
      const auto is_finite = [&](std::size_t column) {
        return std::isfinite(columns(first + i, static_cast<Index>(column)));
      };
      const bool inputs_finite =
          columns.row(first + i).head(static_cast<Index>(term.inputs)).allFinite() &&
          std::ranges::all_of(term.input_slopes, [&](const auto& slope) {
            return !slope.column || is_finite(*slope.column);
          });
      if (!inputs_finite || !finite.row(i).all()) singular.push_back(first + i);
    }
  }
  return singular;
}

}  // namespace pinnscope
