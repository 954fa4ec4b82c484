// Formulas as one shared graph, in which equal subexpressions are the same node.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "core/simd/operation.h"

namespace pinnscope::formula {

// Operands are older than their results, so ascending order is an order of evaluation.
enum class Node : std::uint32_t {};

struct Error : std::runtime_error {
  explicit Error(const std::string& message, int at = 0, const char* kind = "formula")
      : std::runtime_error(message), column(at), code(kind) {}
  int column;        // from 1; 0 if unknown
  const char* code;  // as in Diagnostic
};

// Making a node folds constants and drops zeros and ones. Throws Error past limits::formula_nodes.
class Graph {
 public:
  struct Entry {
    Operation operation = Operation::number;
    Node a{}, b{};
    double value = 0;  // of a number
    int slot = 0;      // of an input
  };

  [[nodiscard]] Node number(double value);
  [[nodiscard]] Node input(int slot);
  [[nodiscard]] Node make(Operation operation, Node a, Node b = {});

  [[nodiscard]] Node add(Node a, Node b) { return make(Operation::add, a, b); }
  [[nodiscard]] Node subtract(Node a, Node b) { return make(Operation::subtract, a, b); }
  [[nodiscard]] Node multiply(Node a, Node b) { return make(Operation::multiply, a, b); }
  [[nodiscard]] Node divide(Node a, Node b) { return make(Operation::divide, a, b); }
  [[nodiscard]] Node negate(Node a) { return make(Operation::negate, a); }

  [[nodiscard]] Entry operator[](Node node) const {
    return entries_[static_cast<std::size_t>(node)];
  }
  [[nodiscard]] std::optional<double> constant(Node node) const;

  // Everything that the roots depend on, themselves included, in ascending order.
  [[nodiscard]] std::vector<Node> reachable(std::span<const Node> roots) const;

  // The chain rule, given the derivative of each input.
  [[nodiscard]] Node derivative(Node root, const std::function<Node(int slot)>& of_input);
  [[nodiscard]] Node partial(Node root, int slot);

  // Rebuilds `root` with the nodes for which `replacement` returns another.
  [[nodiscard]] Node rewritten(Node root,
                               const std::function<std::optional<Node>(Node)>& replacement);

 private:
  Node intern(const Entry& entry);
  std::optional<Node> simplified(Operation operation, Node a, Node b);
  Node whole_power(Node base, int exponent);
  Node slope(Node node, Node of_a, Node of_b);
  Node unary_slope(Node node);

  std::vector<Entry> entries_;
  std::map<std::tuple<Operation, Node, Node, std::uint64_t, int>, Node> known_;
};

}  // namespace pinnscope::formula
