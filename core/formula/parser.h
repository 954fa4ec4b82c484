// Turns the text of a formula into nodes of a graph.
#pragma once

#include <string_view>

#include "core/formula/graph.h"

namespace pinnscope::formula {

// What names mean. Each function may throw an Error, to which the parser adds the column.
struct Scope {
  std::function<Node(const std::string& name)> resolve;
  std::function<Node(Node)> laplacian;
  // Along the coordinates that a subscript such as "xx" names. Without it there are no derivatives.
  std::function<Node(Node, const std::string& subscript)> derivative = {};
  // diff, div, grad and exact.
  std::function<Node(const std::string& name, std::span<const Node> arguments)> call = {};
};

// Such as x < 1 and y >= 0.
struct Comparison {
  Node holds{};   // 1 or 0
  Node margin{};  // continuous, and positive where it holds
};

struct Sides {
  Node left{};
  std::optional<Node> right;  // if there is an =
};

[[nodiscard]] Sides parse_equation(std::string_view text, Graph& graph, const Scope& scope);
[[nodiscard]] Node parse_formula(std::string_view text, Graph& graph, const Scope& scope);

[[nodiscard]] Comparison parse_comparison(std::string_view text, Graph& graph, const Scope& scope);

[[nodiscard]] std::vector<std::string> function_names();
[[nodiscard]] std::string function_name(Operation operation);

}  // namespace pinnscope::formula
