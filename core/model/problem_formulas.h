// The formulas of a problem, parsed into one graph with every name resolved.
#pragma once

#include "core/formula/graph.h"
#include "core/model/pinn.h"

namespace pinnscope {

// What each input of the graph stands for.
namespace slot {
inline constexpr int most_axes = 11;
constexpr int coordinate(int axis) { return axis; }
constexpr int normal(int axis) { return most_axes + axis; }
inline constexpr int source = 2 * most_axes;  // f, until it is manufactured
inline constexpr int value = source + 1;      // u; every later slot is a derivative of it
constexpr int first(int axis) { return value + 1 + axis; }
constexpr int second(int a, int b) {
  return first(most_axes) + std::min(a, b) * most_axes + std::max(a, b);
}
constexpr bool is_first(int slot) { return slot > value && slot < second(0, 0); }
constexpr bool is_second(int slot) { return slot >= second(0, 0); }
constexpr int first_axis(int slot) { return slot - first(0); }
constexpr std::pair<int, int> second_axes(int slot) {
  return {(slot - second(0, 0)) / most_axes, (slot - second(0, 0)) % most_axes};
}
}  // namespace slot

struct Face {
  int axis = 0;
  bool upper = false;
  auto operator<=>(const Face&) const = default;
};

// The formula of one term of the loss.
struct Residual {
  std::string name;
  std::string key;  // in the file
  formula::Node formula{};
  double weight = 1;
  std::vector<Face> faces;  // empty for the equation
  bool periodic = false;    // the formula on the lower faces, minus the same on the opposite ones
};

struct ProblemFormulas {
  formula::Graph graph;
  std::vector<Interval> domain;
  std::optional<formula::Node> exact;
  std::vector<Residual> residuals;  // the equation first
  bool manufactured = false;
  std::vector<Diagnostic> mistakes;  // if there are any, the rest is incomplete

  // With the exact solution and its derivatives in place of u's.
  [[nodiscard]] formula::Node on_exact(formula::Node node);
};

[[nodiscard]] ProblemFormulas read_formulas(const Experiment& experiment);

}  // namespace pinnscope
