#include "core/model/problem_formulas.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <set>

#include "core/formula/parser.h"
#include "core/support/hints.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using formula::Error;
using formula::Node;

// Leaves a formula that uses another whose mistake is already reported.
struct AlreadyReported : std::exception {};

class Reader {
 public:
  explicit Reader(const Experiment& experiment)
      : problem_(experiment.problem), origin_(experiment.origin), graph_(result_.graph) {
    for (const Coordinate& coordinate : problem_.domain) axes_.push_back(coordinate.name);
  }

  ProblemFormulas read() {
    for (const auto& entry : problem_.define) {
      attempt(define_key(entry.first), [&] {
        check_own_name(entry.first);
        defined(entry.first);
      });
    }
    for (const Coordinate& coordinate : problem_.domain) {
      attempt("problem.domain." + coordinate.name, [&] { read_bounds(coordinate); });
    }
    if (has_exact()) attempt("problem.exact", [&] { result_.exact = exact(); });
    attempt("problem.equation", [&] { read_equation(); });
    for (std::size_t i = 0; i < problem_.boundary.size(); ++i) {
      read_block(problem_.boundary[i], fmt::format("problem.boundary[{}]", i));
    }
    if (problem_.boundary.empty() && result_.mistakes.empty()) {
      attempt("problem.boundary", [&] { add_default_blocks(); });
    }
    return std::move(result_);
  }

 private:
  static std::string define_key(const std::string& name) { return "problem.define." + name; }
  [[nodiscard]] bool has_exact() const { return !trimmed(problem_.exact).empty(); }
  [[nodiscard]] int axis_count() const { return static_cast<int>(axes_.size()); }

  [[nodiscard]] std::optional<int> axis_named(const std::string& name) const {
    const auto found = std::ranges::find(axes_, name);
    if (found == axes_.end()) return {};
    return static_cast<int>(found - axes_.begin());
  }

  bool attempt(const std::string& key, const std::function<void()>& action) {
    try {
      action();
      return true;
    } catch (const Error& error) {
      result_.mistakes.push_back(origin_.diagnose(key, error.what(), error.column));
    } catch (const AlreadyReported&) {  // NOLINT(bugprone-empty-catch)
    }
    return false;
  }

  void check_own_name(const std::string& name) const {
    // Later functions may be defined over, since files from before them may have done so.
    constexpr std::array<std::string_view, 18> functions{
        "laplace", "sin",  "cos",  "tan",  "exp",    "log", "ln",   "sqrt", "abs",
        "tanh",    "sinh", "cosh", "atan", "arctan", "erf", "step", "min",  "max"};
    if (name == "u" || name == "exact" || name == "pi" || name.starts_with("u_") ||
        name.starts_with("exact_") || axis_named(name) || std::ranges::count(functions, name) > 0) {
      throw Error("has a name that formulas already use; choose another");
    }
  }

  // Parses a named formula once. Its mistakes are reported under its own key.
  Node shared(const std::string& key, const std::string& name, const std::function<Node()>& parse) {
    if (!parsed_.contains(key)) {
      if (!open_.insert(key).second)
        throw Error(fmt::format("uses {}, which depends on itself", name));
      std::optional<Node> node;
      attempt(key, [&] {
        if (open_.size() > limits::define_depth) {
          throw Error(
              fmt::format("ends a chain of more than {} definitions", limits::define_depth));
        }
        node = parse();
      });
      open_.erase(key);
      parsed_[key] = node;
    }
    if (!parsed_[key]) throw AlreadyReported();
    return *parsed_[key];
  }

  Node defined(const std::string& name) {
    return shared(define_key(name), name,
                  [&] { return formula::parse_formula(problem_.define.at(name), graph_, scope_); });
  }

  Node exact() {
    if (!has_exact()) throw Error("uses exact, but problem.exact is not given");
    return shared("problem.exact", "exact", [&] {
      const Node node = formula::parse_formula(problem_.exact, graph_, scope_);
      if (uses(node, slot::normal(0), std::numeric_limits<int>::max())) {
        throw Error("must be a formula in the coordinates alone");
      }
      return node;
    });
  }

  [[nodiscard]] bool uses(Node node, int from_slot, int to_slot) const {
    return std::ranges::any_of(graph_.inputs_of(node),
                               [&](int slot) { return slot >= from_slot && slot <= to_slot; });
  }

  Node along(Node node, int axis) {
    return graph_.derivative(node, [&](int input) {
      if (input == slot::value) return graph_.input(slot::first(axis));
      if (slot::is_first(input)) return graph_.input(slot::second(slot::first_axis(input), axis));
      if (slot::is_second(input)) throw Error("needs a derivative above the second order");
      if (input == slot::source) throw Error("differentiates f, which is not defined");
      return graph_.number(input == slot::coordinate(axis) ? 1 : 0);
    });
  }

  Node along_normal(Node node) {
    Node sum = graph_.number(0);
    for (int axis = 0; axis < axis_count(); ++axis) {
      const Node slope = along(node, axis);
      sum = graph_.add(sum, graph_.multiply(graph_.input(slot::normal(axis)), slope));
    }
    return sum;
  }

  Node laplacian(Node node) {
    Node sum = graph_.number(0);
    for (int axis = 0; axis < axis_count(); ++axis) {
      if (axis != axis_named("t")) sum = graph_.add(sum, along(along(node, axis), axis));
    }
    return sum;
  }

  // `name` is such as u_x1x2, and `node` is what stands before its underscore.
  Node derivative_named(const std::string& name, Node node) {
    std::string_view rest = std::string_view(name).substr(name.find('_') + 1);
    if (rest == "n") return along_normal(node);
    for (int order = 1; order == 1 || !rest.empty(); ++order) {
      const std::size_t length = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
      const auto axis = axis_named(std::string(rest.substr(0, length)));
      if (!axis)
        throw Error(fmt::format("uses {}, but the domain has only {}", name, listed(axes_)));
      if (order > 2)
        throw Error(fmt::format("uses {}, but derivatives go up to second order", name));
      node = along(node, *axis);
      rest.remove_prefix(length);
    }
    return node;
  }

  Node resolve(const std::string& name) {
    if (const auto axis = axis_named(name)) return graph_.input(slot::coordinate(*axis));
    if (name == "u") return graph_.input(slot::value);
    if (name == "exact") return exact();
    if (name.starts_with("u_")) return derivative_named(name, graph_.input(slot::value));
    if (name.starts_with("exact_")) return derivative_named(name, exact());
    if (problem_.define.contains(name)) return defined(name);
    if (lowered(name) == "pi") return graph_.number(std::numbers::pi);
    if (name == "e") return graph_.number(std::numbers::e);
    if (name == "f" && has_exact()) return graph_.input(slot::source);
    if (name == "f") throw Error("uses f, so define f, or give exact to manufacture it from");
    throw Error(fmt::format("uses {}, which is not defined{}", name, hint_for(name)));
  }

  [[nodiscard]] std::string hint_for(const std::string& name) const {
    std::vector<std::string> known = axes_;
    for (const auto& entry : problem_.define) known.push_back(entry.first);
    known.insert(known.end(), {"u", "exact"});
    std::string hint = suggestion(name, known);
    // "uxx" is u_xx, and no other derivative.
    const std::string axes = lowered(name).substr(name.starts_with("U_") ? 2 : 1);
    for (const std::string& a : axes_) {
      const auto pairs = [&](const std::string& b) { return axes == a + b; };
      if (lowered(name)[0] == 'u' && (axes == a || std::ranges::any_of(axes_, pairs)))
        hint = fmt::format("; did you mean \"u_{}\"?", axes);
    }
    return hint.empty()
               ? fmt::format("; the domain has {}, and other names go under define", listed(axes_))
               : hint;
  }

  void read_bounds(const Coordinate& coordinate) {
    const auto bound = [&](const std::string& text) {
      const auto value = graph_.constant(formula::parse_formula(text, graph_, scope_));
      if (!value || !std::isfinite(*value)) {
        throw Error(fmt::format("has the bound {}, but it must be a finite constant", text));
      }
      return *value;
    };
    const Interval interval{coordinate.name, bound(coordinate.low), bound(coordinate.high)};
    if (interval.low >= interval.high) {
      throw Error(fmt::format("runs from {} to {}, but the lower bound must come first",
                              interval.low, interval.high));
    }
    result_.domain.push_back(interval);
  }

  Node residual_of(const std::string& text, const std::function<Node(Node)>& complete) {
    const formula::Sides sides = formula::parse_equation(text, graph_, scope_);
    const Node residual =
        complete(sides.right ? graph_.subtract(sides.left, *sides.right) : sides.left);
    if (!uses(residual, slot::value, std::numeric_limits<int>::max())) {
      throw Error("does not involve u, so there is nothing to solve for");
    }
    return residual;
  }

  // With r = r₀ + c·f, the f for which the exact solution gives r = 0 is −r₀/c.
  Node with_source(Node residual) {
    if (!uses(residual, slot::source, slot::source)) return residual;
    if (!result_.exact) throw AlreadyReported();
    if (!source_) {
      const Node coefficient = graph_.partial(residual, slot::source);
      if (uses(coefficient, slot::source, slot::source) || graph_.constant(coefficient) == 0.0) {
        throw Error("must be linear in f for f to be manufactured; define f instead");
      }
      const Node rest = graph_.substituted(residual, {{slot::source, graph_.number(0)}});
      source_ = result_.on_exact(graph_.divide(rest, graph_.negate(coefficient)));
      result_.manufactured = true;
    }
    return graph_.substituted(residual, {{slot::source, *source_}});
  }

  void read_equation() {
    const Node residual =
        residual_of(problem_.equation, [&](Node node) { return with_source(node); });
    if (uses(residual, slot::normal(0), slot::normal(slot::most_axes - 1))) {
      throw Error("uses a normal derivative, which exists only in a boundary condition");
    }
    result_.residuals.push_back(
        {"equation", "problem.equation", residual, problem_.equation_weight});
  }

  [[nodiscard]] std::vector<Face> faces_of(const BoundaryBlock& block) const {
    std::vector<std::string> names;
    for (const std::string& axis : axes_) names.insert(names.end(), {axis + "_min", axis + "_max"});
    std::vector<Face> faces;
    for (const std::string& name : block.where) {
      const auto index = std::ranges::find(names, lowered(trimmed(name))) - names.begin();
      if (index == std::ssize(names)) {
        throw Error(fmt::format("has \"{}\", but the faces are {}", name, listed(names)));
      }
      const Face face{static_cast<int>(index / 2), index % 2 == 1};
      if (std::ranges::count(faces, face) == 0) faces.push_back(face);
    }
    if (faces.empty()) throw Error(fmt::format("must list some of the faces {}", listed(names)));
    return faces;
  }

  void read_block(const BoundaryBlock& block, const std::string& key) {
    Residual residual{.key = key + ".condition", .weight = block.weight};
    if (!attempt(key + ".where", [&] { residual.faces = faces_of(block); })) return;
    const std::string where = fmt::format("on {}", fmt::join(block.where, ", "));
    attempt(residual.key, [&] {
      if (lowered(trimmed(block.condition)) == "periodic") {
        add_periodic(residual, block.periodic_order, where);
        return;
      }
      residual.name = fmt::format("{} {}", trimmed(block.condition), where);
      residual.formula = residual_of(block.condition, [&](Node node) {
        if (source_ || !uses(node, slot::source, slot::source)) return with_source(node);
        throw Error("uses f, which is neither defined nor manufactured from the equation");
      });
      result_.residuals.push_back(residual);
    });
  }

  void add_periodic(Residual residual, int order, const std::string& where) {
    Node slope = graph_.number(0);
    for (const Face face : residual.faces) {
      if (std::ranges::count(residual.faces, Face{face.axis, !face.upper}) == 0) {
        throw Error("is periodic, so `where` must list both faces of each coordinate");
      }
      if (face.upper) continue;
      const Node normal = graph_.input(slot::normal(face.axis));
      slope = graph_.add(slope, graph_.multiply(normal, graph_.input(slot::first(face.axis))));
    }
    std::erase_if(residual.faces, [](Face face) { return face.upper; });
    residual.periodic = true;
    residual.name = "periodic u " + where;
    residual.formula = graph_.input(slot::value);
    result_.residuals.push_back(residual);
    if (order == 0) return;
    residual.name = "periodic slope " + where;
    residual.formula = slope;
    result_.residuals.push_back(residual);
  }

  void add_default_blocks() {
    if (!has_exact()) throw Error("is missing: give at least one boundary block, or problem.exact");
    const std::optional<int> time = axis_named("t");
    Residual values{"u = exact on the boundary", "problem.exact",
                    graph_.subtract(graph_.input(slot::value), exact())};
    for (int axis = 0; axis < axis_count(); ++axis) {
      values.faces.push_back({axis, false});
      if (axis != time) values.faces.push_back({axis, true});
    }
    result_.residuals.push_back(values);
    if (time && uses(result_.residuals[0].formula, slot::second(*time, *time),
                     slot::second(*time, *time))) {
      result_.residuals.push_back({"u_t = exact_t on t_min",
                                   "problem.exact",
                                   along(values.formula, *time),
                                   1,
                                   {{*time, false}}});
    }
  }

  const Problem& problem_;
  const Origin& origin_;
  ProblemFormulas result_;
  formula::Graph& graph_;
  std::vector<std::string> axes_;
  std::map<std::string, std::optional<Node>> parsed_;
  std::set<std::string> open_;
  std::optional<Node> source_;
  formula::Scope scope_{[this](const std::string& name) { return resolve(name); },
                        [this](Node node) { return laplacian(node); }};
};

}  // namespace

Node ProblemFormulas::on_exact(Node node) {
  std::map<int, Node> inputs;
  for (const int input : graph.inputs_of(node)) {
    if (input == slot::value) {
      inputs[input] = *exact;
    } else if (slot::is_first(input)) {
      inputs[input] = graph.partial(*exact, slot::first_axis(input));
    } else if (slot::is_second(input)) {
      const auto [a, b] = slot::second_axes(input);
      inputs[input] = graph.partial(graph.partial(*exact, a), b);
    }
  }
  return graph.substituted(node, inputs);
}

ProblemFormulas read_formulas(const Experiment& experiment) { return Reader(experiment).read(); }

}  // namespace pinnscope
