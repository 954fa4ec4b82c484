#include "core/solve/fluxes.h"

#include <fmt/format.h>

#include "core/formula/printer.h"
#include "core/model/points.h"

namespace pinnscope {
namespace {

using formula::Error;
using Kind = FormulaSymbol::Kind;

// Each distinct flux stands for an unknown past the problem's own, until it is given a name.
class Lowering {
 public:
  explicit Lowering(CompiledProblem& problem)
      : problem_(problem),
        algebra_(problem.algebra),
        first_(static_cast<int>(problem.unknowns.size())) {
    for (const auto& [formula, derivative, axis] : problem.fluxes) {
      if (std::ranges::count(fluxes_, formula) == 0) fluxes_.push_back(formula);
      const auto index = static_cast<int>(std::ranges::find(fluxes_, formula) - fluxes_.begin());
      slopes_.emplace(derivative, algebra_.symbol({Kind::unknown, first_ + index, {axis}}));
    }
  }

  // With the derivative of such an unknown in place of each flux's.
  Node lowered(Node node) {
    return algebra_.rewritten(node, [&](Node each) {
      return slopes_.contains(each) ? std::optional(slopes_.at(each)) : std::nullopt;
    });
  }
  [[nodiscard]] std::vector<FormulaSymbol> helpers_in(Node lowered) const {
    std::vector<FormulaSymbol> symbols = algebra_.trained_in({&lowered, 1});
    std::erase_if(symbols, [&](const auto& each) {
      return each.kind != Kind::unknown || each.index < first_;
    });
    return symbols;
  }
  [[nodiscard]] Node flux_of(const FormulaSymbol& helper) const {
    return fluxes_[static_cast<std::size_t>(helper.index - first_)];
  }
  [[nodiscard]] bool has_second_derivative(Node node) const {
    return std::ranges::any_of(algebra_.trained_in({&node, 1}), [&](const FormulaSymbol& symbol) {
      return symbol.axes.size() > 1 && symbol.axes[1] < problem_.space_axes;
    });
  }

 private:
  CompiledProblem& problem_;
  Algebra& algebra_;
  int first_;
  std::vector<Node> fluxes_;
  std::map<Node, Node> slopes_;
};

// Writes formulas of the compiled problem back into the experiment, which gains unknowns.
class Restater {
 public:
  Restater(CompiledProblem& problem, Experiment& experiment)
      : problem_(problem), stated_(experiment.problem), original_(stated_) {
    // What was said of "the" unknown has to name it now.
    for (ByUnknown* formulas : {&stated_.exact, &experiment.network.transform}) {
      const auto shared = formulas->extract("");
      for (const std::string& name : problem.unknowns) {
        if (shared) formulas->try_emplace(name, shared.mapped());
      }
    }
    stated_.unknowns = problem.unknowns;
  }

  void name(int index, const std::string& stem) {
    problem_.unknowns.resize(
        std::max(problem_.unknowns.size(), static_cast<std::size_t>(index) + 1));
    stated_.unknowns.push_back(problem_.unknowns.begin()[index] = unused_name(stated_, stem));
  }
  [[nodiscard]] std::string text(Node node) const {
    return formula_text(original_, problem_, node);
  }

  void set_equations(Formulas equations) {
    stated_.equations = std::move(equations);
    if (stated_.equation_weights.size() > 1)
      stated_.equation_weights.resize(stated_.equations.size(), 1);
  }

  // Default blocks are spelt out, since those of the new problem would be others.
  void rewrite_conditions(const std::function<Node(Node)>& rewrite) {
    for (const TermFormulas& term : std::span(problem_.terms).subspan(1)) {
      if (term.place.periodic || term.place.columns.size() > 0) continue;
      BoundaryBlock* block = nullptr;
      for (std::size_t i = 0; i < original_.boundary.size(); ++i) {
        if (term.key == fmt::format("problem.boundary[{}]", i)) block = &stated_.boundary[i];
      }
      if (block == nullptr) {
        block = &stated_.boundary.emplace_back();
        for (const BoundaryPart& part : term.place.parts) {
          const std::string where = part.named ? part.name : "boundary";
          if (std::ranges::count(block->where, where) == 0) block->where.push_back(where);
        }
      }
      block->conditions.clear();
      for (const Node condition : term.formulas())
        block->conditions.push_back(text(rewrite(condition)) + " = 0");
    }
  }

 private:
  CompiledProblem& problem_;
  Problem& stated_;
  Problem original_;
};

bool stays_off_zero(CompiledProblem& problem, Node node) {
  if (problem.algebra.is_trained(node)) return false;
  PointSet points = scattered_points(problem, 256);
  for (const BoundaryPart& part : problem.parts()) {
    if (part.is_face()) points.append({points_on(problem, part, 8).coordinates});
  }
  const Vector values = evaluate(problem, node, points);
  return values.allFinite() && (values.minCoeff() > 0 || values.maxCoeff() < 0);
}

}  // namespace

std::string formula_text(const Problem& stated, const CompiledProblem& problem, Node node) {
  return formula::text_of(problem.algebra, node, [&](int slot) {
    const auto [kind, index, axes] = problem.algebra.symbol_of(slot);
    std::string name;
    switch (kind) {
      case Kind::coordinate:
        return problem.domain.begin()[index].name;
      case Kind::normal:
        return "n_" + problem.domain.begin()[index].name;
      case Kind::coefficient:
        return std::next(stated.infer.begin(), index)->first;
      case Kind::field:
        name = std::next(stated.fields.begin(), index)->first;
        break;
      case Kind::unknown:
        name = problem.unknowns.begin()[index];
        break;
      default:
        throw Error("has no name");
    }
    if (!axes.empty()) name += '_';
    for (const int axis : axes) name += problem.domain.begin()[axis].name;
    return name;
  });
}

std::string unused_name(const Problem& problem, const std::string& stem) {
  for (int number = 1;; ++number) {
    std::string name = number == 1 ? stem : fmt::format("{}{}", stem, number);
    if (std::ranges::count(problem.all_unknowns(), name) == 0 && !problem.define.contains(name) &&
        !problem.infer.contains(name) && !problem.fields.contains(name) &&
        std::ranges::count(problem.domain, name, &Coordinate::name) == 0 &&
        std::ranges::count(problem.shapes, name, &RegionShape::name) == 0)
      return name;
  }
}

std::vector<Node> fluxes_of(CompiledProblem& problem) {
  Lowering lowering(problem);
  std::vector<Node> fluxes;
  for (const Node equation : problem.terms[0].formulas()) {
    for (const FormulaSymbol& helper : lowering.helpers_in(lowering.lowered(equation)))
      fluxes.push_back(lowering.flux_of(helper));
  }
  return fluxes;
}

bool has_unclear_jump(CompiledProblem& problem, const std::vector<Node>& jumps) {
  Lowering lowering(problem);
  const auto has_jump = [&](Node node) {
    const std::vector<Node> parts = problem.algebra.reachable({&node, 1});
    return std::ranges::any_of(parts, [&](Node part) {
      const auto entry = problem.algebra[part];
      return (entry.operation == formula::Operation::step ||
              entry.operation == formula::Operation::sign) &&
             std::ranges::count(jumps, entry.a) > 0;
    });
  };
  for (const Node equation : problem.terms[0].formulas()) {
    const Node lowered = lowering.lowered(equation);
    for (const FormulaSymbol& helper : lowering.helpers_in(lowered)) {
      if (has_jump(problem.algebra.slope(lowered, helper)) && !has_jump(lowering.flux_of(helper)))
        return true;
    }
  }
  return false;
}

void reduce_to_first_order(CompiledProblem& problem, Experiment& experiment) {
  Algebra& algebra = problem.algebra;
  Lowering lowering(problem);
  std::vector<Node> formulas;  // the equations, and then what each helper stands for
  for (const Node equation : problem.terms[0].formulas())
    formulas.push_back(lowering.lowered(equation));
  const std::size_t own = formulas.size();
  std::vector<int> helpers;
  for (std::size_t i = 0; i < formulas.size(); ++i) {
    if (lowering.has_second_derivative(formulas[i])) throw Error("cannot be reduced");
    for (const FormulaSymbol& helper : lowering.helpers_in(formulas[i])) {
      if (std::ranges::count(helpers, helper.index) > 0) continue;
      helpers.push_back(helper.index);
      formulas.push_back(lowering.lowered(lowering.flux_of(helper)));
    }
  }
  if (helpers.empty()) return;
  Restater restater(problem, experiment);
  for (const int helper : helpers) restater.name(helper, "flux");
  Formulas equations;
  for (const Node equation : std::span(formulas).first(own))
    equations.push_back(restater.text(equation) + " = 0");

  // Where it can, a helper gives a derivative outright, and then stands for it in the conditions.
  std::map<FormulaSymbol, Node> given;
  for (std::size_t i = own; const int helper : helpers) {
    Node left = formulas[i++], right = problem.unknown(helper);
    const std::vector<FormulaSymbol> symbols = algebra.trained_in({&left, 1});
    const auto sloped =
        std::ranges::find_if(symbols, [](const auto& each) { return !each.axes.empty(); });
    if (sloped != symbols.end() && stays_off_zero(problem, algebra.slope(left, *sloped))) {
      const Node rest = algebra.replaced(left, [&](const FormulaSymbol& each) {
        return each == *sloped ? std::optional(algebra.number(0)) : std::nullopt;
      });
      right = algebra.divide(algebra.subtract(right, rest), algebra.slope(left, *sloped));
      left = algebra.symbol(*sloped);
      given.emplace(*sloped, right);
    }
    equations.push_back(fmt::format("{} = {}", restater.text(left), restater.text(right)));
  }
  restater.set_equations(std::move(equations));
  restater.rewrite_conditions([&](Node condition) {
    const Node lowered = lowering.lowered(condition);
    const auto is_named = [&](const auto& each) {
      return std::ranges::count(helpers, each.index) > 0;
    };
    // The equation's fluxes may be others than the condition's, as in (EI*w_xx)_xx with w_xxx = 0.
    if (!std::ranges::all_of(lowering.helpers_in(lowered), is_named)) return condition;
    return algebra.replaced(lowered, [&](const FormulaSymbol& symbol) {
      return given.contains(symbol) ? std::optional(given.at(symbol)) : std::nullopt;
    });
  });
  for (BoundaryBlock& block : experiment.problem.boundary) block.periodic_order = 0;
}

void add_fluxes_across(Node level, CompiledProblem& problem, Experiment& experiment) {
  Algebra& algebra = problem.algebra;
  Lowering lowering(problem);
  std::vector<Node> equations = problem.terms[0].formulas(), fluxes;
  for (Node& equation : equations) {
    const Node lowered = lowering.lowered(equation);
    const std::vector<FormulaSymbol> helpers = lowering.helpers_in(lowered);
    if (helpers.empty()) continue;
    Node across = algebra.number(0);
    const Node common = algebra.slope(lowered, helpers[0]);
    for (const FormulaSymbol& helper : helpers) {
      const Node factor = algebra.slope(lowered, helper);
      Node flux = algebra.multiply(lowering.flux_of(helper), algebra.along(level, helper.axes));
      if (lowering.has_second_derivative(flux)) throw Error("is of too high an order");
      if (factor != common) flux = algebra.multiply(algebra.divide(factor, common), flux);
      across = algebra.add(across, flux);
    }
    fluxes.push_back(across);
    // Then each side weighs alike, whatever its material.
    for (const FormulaSymbol& symbol : algebra.trained_in({&equation, 1})) {
      if (symbol.axes.size() < 2 || symbol.axes[1] >= problem.space_axes) continue;
      if (const Node leading = algebra.slope(equation, symbol); stays_off_zero(problem, leading)) {
        equation = algebra.divide(equation, leading);
        break;
      }
    }
  }
  Restater restater(problem, experiment);
  Formulas texts;
  for (const Node equation : equations) texts.push_back(restater.text(equation) + " = 0");
  for (const Node flux : fluxes) {
    restater.name(static_cast<int>(problem.unknowns.size()), "flux");
    texts.push_back(fmt::format("{} = {}", problem.unknowns.back(), restater.text(flux)));
  }
  restater.set_equations(std::move(texts));
  restater.rewrite_conditions(std::identity());
}

}  // namespace pinnscope
