#include "core/experiment/problem/algebra.h"

#include <algorithm>

#include "core/support/limits.h"

namespace pinnscope {

using Kind = FormulaSymbol::Kind;

Node Algebra::symbol(const FormulaSymbol& symbol) {
  const auto [found, fresh] = slots_.try_emplace(symbol, symbol_count());
  if (fresh) symbols_.push_back(symbol);
  return input(found->second);
}

std::vector<FormulaSymbol> Algebra::symbols_in(std::span<const Node> roots) const {
  std::vector<FormulaSymbol> found;
  for (const Node node : reachable(roots)) {
    if ((*this)[node].operation == formula::Operation::input)
      found.push_back(symbol_of((*this)[node].slot));
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::vector<FormulaSymbol> Algebra::trained_in(std::span<const Node> roots) const {
  std::vector<FormulaSymbol> found = symbols_in(roots);
  std::erase_if(found, [](const FormulaSymbol& symbol) { return !symbol.trained(); });
  return found;
}

bool Algebra::uses(Node node, Kind kind) const {
  return std::ranges::count(symbols_in({&node, 1}), kind, &FormulaSymbol::kind) > 0;
}

Node Algebra::symbol_along(FormulaSymbol symbol, int axis) {
  const auto index = static_cast<std::size_t>(symbol.index);
  switch (symbol.kind) {
    case Kind::coordinate:
      return number(symbol.index == axis ? 1 : 0);
    case Kind::source:
      throw formula::Error("differentiates f, which is not defined");
    case Kind::column:
      throw formula::Error("differentiates a column of a table, which is known only at its points");
    case Kind::field:
      if (std::ranges::count(field_axes[index], axis) == 0) return number(0);
      if (!symbol.axes.empty())
        throw formula::Error(
            "differentiates a field twice, but it is interpolated linearly; give its slope as "
            "another field");
      break;
    case Kind::unknown:
    case Kind::output:
      if (symbol.axes.size() == limits::derivative_order)
        throw formula::Error(
            "needs a fifth derivative, but derivatives go up to fourth order; make a lower one a "
            "second unknown");
      break;
    default:
      return number(0);
  }
  symbol.axes.insert(std::ranges::upper_bound(symbol.axes, axis), axis);
  const double length = symbol.kind == Kind::output ? lengths[static_cast<std::size_t>(axis)] : 1;
  return scaled(1 / length, this->symbol(symbol));
}

Node Algebra::along(Node node, const Axes& axes) {
  for (const int axis : axes)
    node = derivative(node, [&](int slot) { return symbol_along(symbol_of(slot), axis); });
  return node;
}

Node Algebra::replaced(Node node,
                       const std::function<std::optional<Node>(const FormulaSymbol&)>& by) {
  return rewritten(node, [&](Node each) {
    const Entry entry = (*this)[each];
    return entry.operation == formula::Operation::input ? by(symbol_of(entry.slot)) : std::nullopt;
  });
}

Node Algebra::with_unknowns(Node node, const std::function<Node(int)>& function) {
  return replaced(node, [&](const FormulaSymbol& symbol) -> std::optional<Node> {
    if (symbol.kind != Kind::unknown) return {};
    return along(function(symbol.index), symbol.axes);
  });
}

}  // namespace pinnscope
