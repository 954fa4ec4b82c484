#include "core/experiment/problem/names.h"

#include <fmt/format.h>
#include <algorithm>
#include <numbers>

#include "core/experiment/problem/angles.h"
#include "core/experiment/problem/stages.h"
#include "core/experiment/problem/unknowns.h"
#include "core/formula/lexer.h"
#include "core/support/hints.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using formula::Error;
using Kind = FormulaSymbol::Kind;

std::optional<int> position_of(std::span<const std::string> names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt
                              : std::optional(static_cast<int>(found - names.begin()));
}

template <class Value>
int position_of(const std::map<std::string, Value>& named, const std::string& name) {
  return static_cast<int>(std::distance(named.begin(), named.find(name)));
}

// Later functions may be defined over, since files from before them may have done so.
constexpr std::array<std::string_view, 20> reserved{
    "exact", "pi",   "laplace", "sin",  "cos",  "tan",    "exp", "log",  "ln",  "sqrt",
    "abs",   "tanh", "sinh",    "cosh", "atan", "arctan", "erf", "step", "min", "max"};

}  // namespace

Names::Names(const Experiment& experiment, CompiledProblem& compiled)
    : problem_(experiment.problem),
      origin_(experiment.origin),
      compiled_(compiled),
      algebra_(compiled.algebra) {
  for (const Coordinate& coordinate : problem_.domain) axes_.push_back(coordinate.name);
}

bool Names::attempt(const std::string& key, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    compiled_.mistakes.push_back(origin_.diagnose(key, error.what(), error.column));
    compiled_.mistakes.back().code = error.code;
  } catch (const AlreadyReported&) {  // NOLINT(bugprone-empty-catch)
  }
  return false;
}

void Names::check_own_names() {
  std::set<std::string> seen;
  const auto check = [&](const std::string& key, const std::string& name,
                         bool any_spelling = false) {
    return attempt(key, [&] {
      const std::size_t cut = name.rfind('_');
      const std::string stem = name.substr(0, cut);
      const bool is_derivative = cut != std::string::npos &&
                                 (stem == "exact" || position_of(compiled_.unknowns, stem)) &&
                                 split_subscript(name.substr(cut + 1), problem_);
      if (!seen.insert(name).second || is_derivative || std::ranges::count(reserved, name) > 0)
        throw Error(fmt::format("has a name that formulas already use, {}; choose another", name));
      if (!any_spelling && !formula::is_name(name))
        throw Error(
            fmt::format("has the name {}, but a name is a letter followed by letters, digits or _",
                        toml_text(name)));
    });
  };
  for (const std::string& name : axes_) check("problem.domain." + name, name);
  for (const std::string& name : compiled_.unknowns) check("problem.unknowns", name);
  for (const auto& [name, guess] : problem_.infer) check("problem.infer." + name, name);
  for (const auto& [name, table] : problem_.fields) check("problem.fields." + name, name);
  for (const auto& definition : problem_.define) {
    const std::string key = "problem.define." + definition.first;
    if (check(key, definition.first, true)) attempt(key, [&] { function_named(definition.first); });
  }
}

bool Names::defines(const std::string& name) const {
  return position_of(axes_, name) || position_of(compiled_.unknowns, name) ||
         problem_.define.contains(name) || problem_.infer.contains(name) ||
         problem_.fields.contains(name);
}

// Parses a named formula once. Its mistakes are reported under its own key.
Node Names::shared(const std::string& key, const std::string& name,
                   const std::function<Node()>& parse) {
  if (!parsed_.contains(key)) {
    if (!open_.insert(key).second)
      throw Error(fmt::format("uses {}, which depends on itself", name));
    std::optional<Node> node;
    attempt(key, [&] {
      if (open_.size() > limits::define_depth)
        throw Error(fmt::format("ends a chain of more than {} definitions", limits::define_depth));
      node = parse();
    });
    open_.erase(key);
    parsed_[key] = node;
  }
  if (!parsed_[key]) throw AlreadyReported();
  return *parsed_[key];
}

formula::Scope Names::scope_with(const Local& local) {
  return {[this, local](const std::string& name) {
            return local.contains(name) ? local.at(name) : resolve(name);
          },
          [this](Node node) {
            return over_space("laplace", [&](int axis) { return along(along(node, axis), axis); });
          },
          [this](Node node, const std::string& subscript) { return derivative(node, subscript); },
          [this](const std::string& name, std::span<const Node> arguments) {
            return call(name, arguments);
          }};
}

Node Names::scalar(Node node) const {
  if (algebra_.uses(node, Kind::direction))
    throw Error("has grad(…), a vector, outside div(…); write its components, such as u_x");
  return node;
}

Node Names::formula(const std::string& text, const Local& local) {
  return scalar(formula::parse_formula(text, algebra_, scope_with(local)));
}

Node Names::residual(const std::string& text, const Local& local) {
  const auto [left, right] = formula::parse_equation(text, algebra_, scope_with(local));
  return scalar(right ? algebra_.subtract(left, *right) : left);
}

formula::Comparison Names::comparison(const std::string& text) {
  return formula::parse_comparison(text, algebra_, scope_with({}));
}

Node Names::known(const std::string& text) {
  const Node node = formula(text);
  for (const FormulaSymbol& symbol : algebra_.symbols_in({&node, 1})) {
    if (symbol.kind != Kind::coordinate && symbol.kind != Kind::field)
      throw Error("must be a formula in the coordinates alone");
  }
  return node;
}

double Names::constant(const std::string& text) {
  const auto value = algebra_.constant(formula(text));
  if (!value || !std::isfinite(*value))
    throw Error(fmt::format("has {}, but it must be a finite constant", text));
  return *value;
}

std::optional<Node> Names::exact(int unknown) {
  const std::string& name = compiled_.unknowns[static_cast<std::size_t>(unknown)];
  const bool by_name = problem_.exact.contains(name);
  const std::string text = formula_for(problem_.exact, name);
  if (trimmed(text).empty()) return {};
  return shared(by_name ? "problem.exact." + name : "problem.exact", "exact", [&] {
    if (!by_name && compiled_.unknowns.size() > 1)
      throw Error(fmt::format(
          R"(is one formula for several unknowns; write exact = {{ {} = "…" }})", name));
    return known(text);
  });
}

Node Names::on_exact(Node node) {
  return algebra_.with_unknowns(node, [&](int unknown) {
    if (const auto solution = exact(unknown)) return *solution;
    throw Error(compiled_.unknowns.size() == 1
                    ? "uses exact, but problem.exact is not given"
                    : fmt::format("needs the exact {}, which problem.exact does not give",
                                  compiled_.unknowns[static_cast<std::size_t>(unknown)]));
  });
}

// What a subscript can follow.
std::optional<Node> Names::function_named(const std::string& name) {
  if (const auto unknown = position_of(compiled_.unknowns, name))
    return compiled_.unknown(*unknown);
  if (problem_.fields.contains(name))
    return algebra_.symbol({Kind::field, position_of(problem_.fields, name)});
  if (problem_.define.contains(name)) {
    return shared("problem.define." + name, name, [&] {
      return formula::parse_formula(problem_.define.at(name), algebra_, scope_with({}));
    });
  }
  if (name != "exact") return {};
  if (compiled_.unknowns.size() == 1) return on_exact(compiled_.unknown(0));
  throw Error(fmt::format("uses exact, but there are several unknowns; write exact({})",
                          compiled_.unknowns[0]));
}

Node Names::resolve(const std::string& name) {
  if (const auto axis = position_of(axes_, name)) return algebra_.coordinate(*axis);
  if (problem_.infer.contains(name)) {
    const int index = position_of(problem_.infer, name);
    return algebra_.scaled(compiled_.coefficient_units[index],
                           algebra_.symbol({Kind::coefficient, index}));
  }
  if (const auto function = function_named(name)) return *function;
  for (std::size_t cut = name.rfind('_'); cut != std::string::npos && cut > 0;
       cut = name.rfind('_', cut - 1)) {
    const std::string stem = name.substr(0, cut), subscript = name.substr(cut + 1);
    const auto axis = position_of(axes_, subscript);
    if (stem == "n" && axis && !position_of(compiled_.unknowns, stem))
      return algebra_.symbol({Kind::normal, *axis});
    if (!split_subscript(subscript, problem_)) {
      if (stem != "exact" && !position_of(compiled_.unknowns, stem)) continue;
      throw Error(fmt::format("uses {}, but the domain has only {}", name, listed(axes_)));
    }
    if (const auto function = function_named(stem)) return derivative(*function, subscript);
  }
  if (lowered(name) == "pi") return algebra_.number(std::numbers::pi);
  if (name == "e") return algebra_.number(std::numbers::e);
  const auto shape = std::ranges::find(problem_.shapes, name, &RegionShape::name);
  if (shape != problem_.shapes.end() && (name != "f" || problem_.exact.empty()))
    return shared("problem.shapes." + name, name,
                  [&] { return indicator_of(*shape, *this, compiled_); });
  if (name != "f")
    throw Error(fmt::format("uses {}, which is not defined{}", name, hint_for(name)), 0,
                "undefined-name");
  if (problem_.exact.empty())
    throw Error("uses f, so define f, or give exact to manufacture it from", 0, "undefined-name");
  return algebra_.symbol({Kind::source});
}

std::string Names::hint_for(const std::string& name) const {
  // "uxx" is u_xx, and no other derivative.
  for (const std::string& unknown : compiled_.unknowns) {
    if (!lowered(name).starts_with(lowered(unknown))) continue;
    std::string subscript = lowered(name).substr(unknown.size());
    if (subscript.starts_with('_')) subscript.erase(0, 1);
    const auto axes = split_subscript(subscript, problem_);
    if (axes && std::ranges::count(*axes, along_normal) == 0)
      return fmt::format("; did you mean \"{}_{}\"?", unknown, subscript);
  }
  std::vector<std::string> known = compiled_.unknowns;
  for (const auto& [defined, text] : problem_.define) known.push_back(defined);
  for (const auto& [inferred, guess] : problem_.infer) known.push_back(inferred);
  known.emplace_back("exact");
  // T is far more often a temperature than the time.
  if (name != "T") known.insert(known.end(), axes_.begin(), axes_.end());
  if (std::string hint = suggestion(name, known); !hint.empty()) return hint;
  const std::size_t cut = name.rfind('_');
  if (cut != std::string::npos && split_subscript(name.substr(cut + 1), problem_))
    return fmt::format("; if {} is to be solved for, list it in problem.unknowns",
                       name.substr(0, cut));
  return fmt::format("; the domain has {}, and other names go under define", listed(axes_));
}

Node Names::normal_derivative(Node node) {
  Node sum = algebra_.number(0);
  for (int axis = 0; axis < std::ssize(axes_); ++axis) {
    const Node slope = algebra_.along(node, {axis});
    sum = algebra_.add(sum, algebra_.multiply(algebra_.symbol({Kind::normal, axis}), slope));
  }
  return sum;
}

Node Names::along(Node node, int axis) {
  const Node slope = algebra_.along(node, {axis});
  const auto is_gradient = [&](const FormulaSymbol& symbol) {
    return !symbol.axes.empty() && symbol.axes.front() < compiled_.space_axes;
  };
  if (axis < compiled_.space_axes &&
      std::ranges::any_of(algebra_.trained_in({&node, 1}), is_gradient))
    compiled_.fluxes.push_back({node, slope, axis});
  return slope;
}

Node Names::derivative(Node node, const std::string& subscript) {
  const auto axes = split_subscript(subscript, problem_);
  if (!axes)
    throw Error(fmt::format("differentiates along {}, but the domain has only {}", subscript,
                            listed(axes_)));
  if (axes->size() > limits::derivative_order)
    throw Error(
        fmt::format("has a derivative of order {}, but derivatives go up to fourth order; make a "
                    "lower one a second unknown",
                    axes->size()));
  for (const int axis : *axes)
    node = axis == along_normal ? normal_derivative(node) : along(node, axis);
  return node;
}

Node Names::over_space(const std::string& operation, const std::function<Node(int)>& summand) {
  compiled_.angle_fault = angle_fault(problem_, compiled_, operation);
  if (!compiled_.angle_fault.empty() && !problem_.cartesian)
    throw Error(compiled_.angle_fault, 0, "not-cartesian");
  Node sum = algebra_.number(0);
  for (int axis = 0; axis < compiled_.space_axes; ++axis) sum = algebra_.add(sum, summand(axis));
  return sum;
}

// diff(e, x), diff(e, x, 2) or diff(e, x, y).
Node Names::diff(std::span<const Node> arguments) {
  std::string subscript, last;
  for (const Node argument : arguments.subspan(1)) {
    const double order = algebra_.constant(argument).value_or(0);
    const auto entry = algebra_[argument];
    if (entry.operation == formula::Operation::input && algebra_.uses(argument, Kind::coordinate)) {
      subscript += last = axes_[static_cast<std::size_t>(algebra_.symbol_of(entry.slot).index)];
    } else if (!last.empty() && order >= 1 && order == std::trunc(order)) {
      for (int more = 1; more < std::min(order, 8.0); ++more) subscript += last;
      last.clear();
    } else {
      subscript.clear();
      break;
    }
  }
  if (subscript.empty())
    throw Error(
        fmt::format("must write a derivative as diff(e, {0}) or diff(e, {0}, 2)", axes_[0]));
  return derivative(arguments[0], subscript);
}

// Of a vector that grad made, or of a list of components.
Node Names::divergence(std::span<const Node> arguments) {
  const Node vector = arguments[0];
  if (std::ssize(arguments) == compiled_.space_axes && !algebra_.uses(vector, Kind::direction))
    return over_space("div", [&](int axis) {
      return along(scalar(arguments[static_cast<std::size_t>(axis)]), axis);
    });
  const Node rest = algebra_.replaced(vector, [&](const FormulaSymbol& symbol) {
    return symbol.kind == Kind::direction ? std::optional(algebra_.number(0)) : std::nullopt;
  });
  return over_space("div", [&](int axis) {
    const Node component = algebra_.slope(vector, {Kind::direction, axis});
    if (arguments.size() > 1 || algebra_.constant(rest) != 0.0 ||
        algebra_.uses(component, Kind::direction))
      throw Error(
          "must give div a vector, as in div(k*grad(u)), or one component for each coordinate");
    return along(component, axis);
  });
}

Node Names::call(const std::string& name, std::span<const Node> arguments) {
  if (name == "diff") return diff(arguments);
  if (name == "div") return divergence(arguments);
  if (arguments.size() > 1) throw Error(fmt::format("must give {} one argument", name));
  if (name == "exact") {
    if (!algebra_.uses(arguments[0], Kind::unknown))
      throw Error(
          "has exact(…) of a formula without an unknown; write exact(u), or for one unknown exact "
          "alone");
    return on_exact(arguments[0]);
  }
  return over_space("grad", [&](int axis) {
    const Node slope = algebra_.along(scalar(arguments[0]), {axis});
    return algebra_.multiply(algebra_.symbol({Kind::direction, axis}), slope);
  });
}

}  // namespace pinnscope
