#include "core/formula/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numbers>
#include <unordered_map>
#include <unordered_set>

#include "core/support/limits.h"

namespace pinnscope::formula {

Node Graph::intern(const Entry& entry) {
  if (entries_.size() >= limits::formula_nodes) {
    throw Error(
        fmt::format("grows past the limit of {} operations when it is expanded and "
                    "differentiated",
                    limits::formula_nodes));
  }
  const auto [found, fresh] = known_.try_emplace(
      {entry.operation, entry.a, entry.b, std::bit_cast<std::uint64_t>(entry.value), entry.slot},
      static_cast<Node>(entries_.size()));
  if (fresh) entries_.push_back(entry);
  return found->second;
}

Node Graph::number(double value) { return intern({.value = value == 0 ? 0 : value}); }

Node Graph::input(int slot) { return intern({.operation = Operation::input, .slot = slot}); }

std::optional<double> Graph::constant(Node node) const {
  const Entry entry = (*this)[node];
  return entry.operation == Operation::number ? std::optional(entry.value) : std::nullopt;
}

Node Graph::make(Operation operation, Node a, Node b) {
  if (operand_count(operation) == 1) b = a;
  if (constant(a) && constant(b)) return number(apply(operation, *constant(a), *constant(b)));
  if (const auto simpler = simplified(operation, a, b)) return *simpler;
  if ((operation == Operation::add || operation == Operation::multiply) && b < a) std::swap(a, b);
  return intern({.operation = operation, .a = a, .b = b});
}

std::optional<Node> Graph::simplified(Operation operation, Node a, Node b) {
  const std::optional<double> left = constant(a), right = constant(b);
  switch (operation) {
    case Operation::add:
      if (left == 0.0) return b;
      if (right == 0.0) return a;
      break;
    case Operation::subtract:
      if (left == 0.0) return negate(b);
      if (right == 0.0) return a;
      break;
    case Operation::multiply:
      if (left == 0.0 || right == 1.0) return a;
      if (right == 0.0 || left == 1.0) return b;
      break;
    case Operation::divide:
      if (left == 0.0 || right == 1.0) return a;
      break;
    case Operation::power:
      if (right && std::abs(*right) <= 64 && std::trunc(*right) == *right) {
        return whole_power(a, static_cast<int>(*right));
      }
      break;
    case Operation::negate:
      if ((*this)[a].operation == Operation::negate) return (*this)[a].a;
      break;
    default:
      break;
  }
  return {};
}

Node Graph::whole_power(Node base, int exponent) {
  if (exponent == 0) return number(1);
  if (exponent < 0) {
    const Node denominator = whole_power(base, -exponent);
    return divide(number(1), denominator);
  }
  const Node half = whole_power(base, exponent / 2);
  const Node square = multiply(half, half);
  return exponent % 2 == 0 ? square : multiply(square, base);
}

std::vector<Node> Graph::reachable(std::span<const Node> roots) const {
  std::unordered_set<Node> seen(roots.begin(), roots.end());
  std::vector<Node> nodes(seen.begin(), seen.end());
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    const Entry entry = (*this)[nodes[next]];
    if (operand_count(entry.operation) == 0) continue;
    for (const Node operand : {entry.a, entry.b}) {
      if (seen.insert(operand).second) nodes.push_back(operand);
    }
  }
  std::ranges::sort(nodes);
  return nodes;
}

// The derivative of a function of one argument, with respect to that argument.
Node Graph::unary_slope(Node node) {
  const Node a = (*this)[node].a;
  const Node one = number(1);
  switch ((*this)[node].operation) {
    case Operation::sin:
      return make(Operation::cos, a);
    case Operation::cos:
      return negate(make(Operation::sin, a));
    case Operation::tan:
      return add(one, multiply(node, node));
    case Operation::exp:
      return node;
    case Operation::log:
      return divide(one, a);
    case Operation::sqrt:
      return divide(number(0.5), node);
    case Operation::abs:
      return make(Operation::sign, a);
    case Operation::tanh:
      return subtract(one, multiply(node, node));
    case Operation::sinh:
      return make(Operation::cosh, a);
    case Operation::cosh:
      return make(Operation::sinh, a);
    case Operation::atan:
      return divide(one, add(one, multiply(a, a)));
    case Operation::erf:
    case Operation::erfc: {
      const Node bell = make(Operation::exp, negate(multiply(a, a)));
      const double sign = (*this)[node].operation == Operation::erf ? 1 : -1;
      return multiply(number(sign * 2 * std::numbers::inv_sqrtpi), bell);
    }
    case Operation::asin:
    case Operation::acos: {
      const Node root = make(Operation::sqrt, subtract(one, multiply(a, a)));
      return divide(number((*this)[node].operation == Operation::asin ? 1 : -1), root);
    }
    default:  // step and sign
      return number(0);
  }
}

Node Graph::slope(Node node, Node of_a, Node of_b) {
  const auto [operation, a, b, value, slot] = (*this)[node];
  const Node one = number(1);
  switch (operation) {
    case Operation::add:
    case Operation::subtract:
    case Operation::negate:
      return make(operation, of_a, of_b);
    case Operation::multiply: {
      const Node first = multiply(of_a, b);
      return add(first, multiply(a, of_b));
    }
    case Operation::divide:
      return divide(subtract(of_a, multiply(node, of_b)), b);
    case Operation::power: {
      const Node first = multiply(multiply(b, make(Operation::power, a, subtract(b, one))), of_a);
      if (constant(of_b) == 0.0) return first;
      return add(first, multiply(multiply(node, make(Operation::log, a)), of_b));
    }
    case Operation::atan2: {
      const Node along = multiply(of_a, b), first_square = multiply(a, a);
      const Node turn = subtract(along, multiply(a, of_b));
      return divide(turn, add(first_square, multiply(b, b)));
    }
    case Operation::min:
    case Operation::max: {
      const Node takes_a =
          make(Operation::step, operation == Operation::max ? subtract(a, b) : subtract(b, a));
      const Node first = multiply(takes_a, of_a);
      return add(first, multiply(subtract(one, takes_a), of_b));
    }
    default:
      return multiply(unary_slope(node), of_a);
  }
}

Node Graph::derivative(Node root, const std::function<Node(int)>& of_input) {
  const Node zero = number(0);
  std::unordered_map<Node, Node> slopes;
  for (const Node node : reachable({&root, 1})) {
    const Entry entry = (*this)[node];
    Node result = zero;
    if (entry.operation == Operation::input) {
      result = of_input(entry.slot);
    } else if (entry.operation != Operation::number) {
      const Node of_a = slopes.at(entry.a), of_b = slopes.at(entry.b);
      if (of_a != zero || of_b != zero) result = slope(node, of_a, of_b);
    }
    slopes[node] = result;
  }
  return slopes.at(root);
}

Node Graph::partial(Node root, int slot) {
  return derivative(root, [&](int other) { return number(other == slot ? 1 : 0); });
}

Node Graph::rewritten(Node root, const std::function<std::optional<Node>(Node)>& replacement) {
  std::unordered_map<Node, Node> rebuilt;
  for (const Node node : reachable({&root, 1})) {
    const Entry entry = (*this)[node];
    std::optional<Node> result = replacement(node);
    if (!result && operand_count(entry.operation) > 0) {
      result = make(entry.operation, rebuilt.at(entry.a), rebuilt.at(entry.b));
    }
    rebuilt[node] = result.value_or(node);
  }
  return rebuilt.at(root);
}

}  // namespace pinnscope::formula
