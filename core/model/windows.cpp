#include "core/model/windows.h"

#include <fmt/format.h>

#include "core/experiment/problem/initial_values.h"
#include "core/model/points.h"
#include "core/model/scaling.h"
#include "core/model/solution.h"
#include "core/support/number_text.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

// A miss of a condition goes straight into the solution, and stays in every later window. The
// equation's partly cancels.
constexpr double condition_weight = 10;

// The inputs run over the window as they did over all times. If one is of time alone, those that
// also depend on the place stay as they are, since they follow something that moves.
void narrow(CompiledProblem& problem, const TimeWindow& window) {
  Algebra& algebra = problem.algebra;
  Interval& time = problem.domain.back();
  const FormulaSymbol coordinate{FormulaSymbol::Kind::coordinate, problem.axes() - 1};
  const double stretch = (time.high - time.low) / (window.until - window.from);
  const Node since = algebra.subtract(algebra.symbol(coordinate), algebra.number(window.from));
  const Node stretched = algebra.add(algebra.number(time.low), algebra.scaled(stretch, since));
  const auto is_clock = [&](Node input) {
    return algebra.symbols_in({&input, 1}) == std::vector{coordinate};
  };
  const bool has_clock = std::ranges::any_of(problem.inputs, is_clock);
  for (Node& input : problem.inputs) {
    if (has_clock && !is_clock(input)) continue;
    input = algebra.replaced(input, [&](const FormulaSymbol& symbol) {
      return symbol == coordinate ? std::optional(stretched) : std::nullopt;
    });
  }
  algebra.lengths.back() /= stretch;
  time.low = window.from;
  time.high = window.until;
}

// A model that has no loss, and only gives values.
Piece piece_of(Experiment experiment, CompiledProblem problem, const TimeWindow& window) {
  throw_if_cancelled();
  experiment.problem.typical = window.typical;
  narrow(problem, window);
  problem.terms.resize(1);
  scale_automatically(experiment.problem, problem);
  problem.terms.clear();
  const auto parts =
      std::make_shared<PinnParts>(PinnParts{std::move(experiment), std::move(problem)});
  parts->solution = parts->first_unknown =
      compile_term(parts->problem, {parts->problem.unknown(0)});
  parts->test_points = Matrix::Zero(1, parts->problem.axes());
  return {window.from, window.until, make_pinn(parts, Precision::f64),
          Vector::Map(window.parameters.data(), std::ssize(window.parameters))};
}

void add_pieces(PinnParts& parts) {
  Experiment bare = parts.experiment;
  bare.problem.windows.clear();
  bare.problem.reference = {};
  bare.minimizers.clear();
  for (auto& [name, table] : bare.problem.fields) table = {};  // the compiled problem shares them
  for (const TimeWindow& window : parts.experiment.problem.windows) {
    parts.pieces.push_back(&window == parts.experiment.problem.trained_window()
                               ? Piece{window.from, window.until}
                               : piece_of(bare, parts.problem, window));
  }
  std::vector<std::string> solved;
  solved.reserve(parts.solved.size());
  for (const int unknown : parts.solved)
    solved.push_back(parts.problem.unknowns[static_cast<std::size_t>(unknown)]);
  parts.settled = values_by_piece(parts.pieces, nullptr, solved, parts.test_points);
  parts.own_rows =
      rows_by_piece(parts.pieces, parts.test_points).begin()[parts.experiment.problem.window - 1];
}

TermFormulas start_after(const Piece& before, const std::vector<Carried>& carried,
                         CompiledProblem& problem, const Points& points) {
  const Points wanted{
      .layout = Layout::sobol,
      .interior = problem.axes() == 1 ? 1 : std::max<Index>(points.boundary / 2, 50)};
  TermFormulas term{"the start of the window",
                    "problem.windows",
                    condition_weight,
                    {.kind = Placing::Kind::listed,
                     .coordinates = place_points(problem, {}, wanted, {0, 0}).coordinates}};
  term.place.coordinates.rightCols(1).setConstant(before.until);
  std::vector<std::string> formulas;
  for (const auto& [symbol, formula] : carried) {
    const Node known =
        problem.algebra.symbol({FormulaSymbol::Kind::column, static_cast<int>(formulas.size())});
    term.residuals.push_back({formula + " as before", term.key,
                              problem.algebra.subtract(problem.algebra.symbol(symbol), known)});
    formulas.push_back(formula);
  }
  term.place.columns =
      Solution(*before.fields, before.parameters).values(formulas, term.place.coordinates);
  return term;
}

}  // namespace

void enter_window(PinnParts& parts) {
  const Experiment& experiment = parts.experiment;
  CompiledProblem& problem = parts.problem;
  const std::int64_t number = experiment.problem.window;
  const std::vector<Carried> carried = carried_formulas(problem);
  add_pieces(parts);
  for (TermFormulas& term : std::span(problem.terms).subspan(1)) term.weight *= condition_weight;
  if (number > 1) {
    std::erase_if(problem.terms, [&](const auto& term) { return lies_at_start(problem, term); });
    for (TermFormulas& term : problem.terms)
      std::erase_if(term.place.parts,
                    [&](const auto& part) { return part.axis == problem.axes() - 1; });
  }
  narrow(problem, *experiment.problem.trained_window());
  // A condition may hold only at other times.
  std::erase_if(problem.terms, [&](const TermFormulas& term) {
    return term.place.only &&
           place_points(problem, term.place, experiment.points, {experiment.points.seed, 0})
                   .count() == 0;
  });
  if (number > 1)
    problem.terms.push_back(
        start_after(parts.pieces.begin()[number - 2], carried, problem, experiment.points));
  const auto& [name, from, until] = problem.domain.back();
  problem.notices.push_back(
      fmt::format("The solution has {} windows. The loss is that of window {}, where {} goes {}.",
                  parts.pieces.size(), number, name, change_text(from, until)));
}

}  // namespace pinnscope
