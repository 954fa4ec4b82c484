// The formula graph of a problem, whose inputs are symbols that know how to be differentiated.
#pragma once

#include "core/formula/graph.h"

namespace pinnscope {

using formula::Node;
using Axes = std::vector<int>;  // a multi-index, ascending: {0, 0, 1} is ∂x∂x∂y

struct FormulaSymbol {
  enum class Kind : std::uint8_t {
    coordinate,
    normal,
    column,     // of the table that a term's points come from
    field,      // a tabulated function
    source,     // f, until it is manufactured
    direction,  // the unit vector of an axis, between grad and div
    coefficient,
    unknown,  // as the user's formulas see it
    output,   // of the network, before any transform or scaling
  };
  Kind kind = Kind::coordinate;
  int index = 0;
  Axes axes;  // of a derivative of a field, an unknown or an output

  [[nodiscard]] bool trained() const { return kind >= Kind::coefficient; }
  bool operator==(const FormulaSymbol&) const = default;
  bool operator<(const FormulaSymbol& other) const {
    return std::tie(kind, index, axes) < std::tie(other.kind, other.index, other.axes);
  }
};

class Algebra : public formula::Graph {
 public:
  [[nodiscard]] Node symbol(const FormulaSymbol& symbol);
  [[nodiscard]] Node coordinate(int axis) {
    return symbol({FormulaSymbol::Kind::coordinate, axis});
  }
  [[nodiscard]] Node scaled(double factor, Node node) { return multiply(number(factor), node); }

  [[nodiscard]] FormulaSymbol symbol_of(int slot) const {
    return symbols_[static_cast<std::size_t>(slot)];
  }
  [[nodiscard]] int symbol_count() const { return static_cast<int>(symbols_.size()); }
  [[nodiscard]] std::vector<FormulaSymbol> symbols_in(
      std::span<const Node> roots) const;  // ascending
  [[nodiscard]] std::vector<FormulaSymbol> trained_in(std::span<const Node> roots) const;
  [[nodiscard]] bool uses(Node node, FormulaSymbol::Kind kind) const;
  [[nodiscard]] bool is_trained(Node node) const { return !trained_in({&node, 1}).empty(); }

  // The derivative along coordinates. Throws formula::Error for one that does not exist.
  [[nodiscard]] Node along(Node node, const Axes& axes);
  [[nodiscard]] Node slope(Node node, const FormulaSymbol& by) {
    return partial(node, (*this)[symbol(by)].slot);
  }

  [[nodiscard]] Node replaced(Node node,
                              const std::function<std::optional<Node>(const FormulaSymbol&)>& by);
  // With function(index) in place of each unknown, and its derivatives in place of the unknown's.
  [[nodiscard]] Node with_unknowns(Node node, const std::function<Node(int index)>& function);

  // An output is differentiated along coordinate/length, which keeps its derivatives near 1 in any
  // units.
  std::vector<double> lengths;
  std::vector<Axes> field_axes;  // what each field depends on

 private:
  Node symbol_along(FormulaSymbol symbol, int axis);

  std::vector<FormulaSymbol> symbols_;
  std::map<FormulaSymbol, int> slots_;
};

}  // namespace pinnscope
