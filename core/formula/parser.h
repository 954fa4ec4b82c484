// Turns the text of a formula into nodes of a graph.
#pragma once

#include <string_view>

#include "core/formula/graph.h"

namespace pinnscope::formula {

// What names mean. Either function may throw an Error, to which the parser adds the column.
struct Scope {
  std::function<Node(const std::string& name)> resolve;
  std::function<Node(Node)> laplacian;
};

struct Sides {
  Node left{};
  std::optional<Node> right;  // if there is an =
};

[[nodiscard]] Sides parse_equation(std::string_view text, Graph& graph, const Scope& scope);
[[nodiscard]] Node parse_formula(std::string_view text, Graph& graph, const Scope& scope);

[[nodiscard]] std::vector<std::string> function_names();

}  // namespace pinnscope::formula
