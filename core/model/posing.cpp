#include "core/model/posing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pinnscope {
namespace {

using formula::Node;

double largest(const Matrix& values) {
  return values.size() == 0 ? 0 : values.cwiseAbs().maxCoeff();
}

class Checker {
 public:
  Checker(const Experiment& experiment, const PinnParts& parts)
      : experiment_(experiment), parts_(parts), formulas_(parts.formulas), graph_(formulas_.graph) {
    for (const Residual& residual : formulas_.residuals) {
      if (residual.weight > 0) active_.push_back(&residual);
    }
  }

  std::vector<Warning> run() {
    try {
      for (int axis = 0; axis < std::ssize(formulas_.domain); ++axis) check_conditions_on(axis);
      for (std::size_t i = 0; i < active_.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) check_agreement(*active_[j], *active_[i]);
      }
      check_trivial();
      check_rows("problem.reference", experiment_.problem.reference);
      for (const Residual& residual : formulas_.residuals) check_exact(residual);
    } catch (const formula::Error&) {  // NOLINT(bugprone-empty-catch): too large a formula to tell
    }
    return std::move(warnings_);
  }

 private:
  void warn(const char* code, const std::string& key, const std::string& message) {
    warnings_.push_back({code, experiment_.origin.diagnose(key, message).text()});
  }

  [[nodiscard]] std::vector<int> unknowns_in(Node node) const {
    std::vector<int> inputs = graph_.inputs_of(node);
    std::erase_if(inputs, [](int input) { return input < slot::value; });
    return inputs;
  }

  Node at_zero(Node node) {
    std::map<int, Node> zeros;
    for (const int input : unknowns_in(node)) zeros[input] = graph_.number(0);
    return graph_.substituted(node, zeros);
  }

  void check_conditions_on(int axis) {
    const std::vector<int> inputs = unknowns_in(formulas_.residuals.front().formula);
    const std::string& name = formulas_.domain[static_cast<std::size_t>(axis)].name;
    const bool second = std::ranges::count(inputs, slot::second(axis, axis)) > 0;
    const bool first = std::ranges::count(inputs, slot::first(axis)) > 0;
    std::ptrdiff_t given = 0;
    for (const Residual* residual : active_)
      given += std::ranges::count(residual->faces, axis, &Face::axis);
    if (name != "t" && second && given == 0) {
      warn("missing-condition", "problem.boundary",
           fmt::format(
               "has no condition on {0}_min or {0}_max, though the equation has u_{0}{0}, so "
               "many functions solve it; add a block there, since any block turns the "
               "default ones off",
               name));
    } else if (name == "t" && given < (second ? 2 : first ? 1 : 0)) {
      warn("missing-condition", "problem.boundary",
           fmt::format(
               "has {} condition in time, though the equation has {}, so many functions solve "
               "it; give {} on t_min",
               given == 0 ? "no" : "only one", second ? "u_tt" : "u_t",
               second ? "both u and u_t" : "u"));
    }
  }

  // Two linear conditions conflict where their coefficients are in proportion, and the rest is not.
  void check_agreement(const Residual& one, const Residual& other) {
    if (one.periodic || other.periodic) return;
    for (const Face face : one.faces) {
      if (std::ranges::count(other.faces, face) == 0) continue;
      std::vector<int> inputs = unknowns_in(one.formula);
      std::ranges::copy(unknowns_in(other.formula), std::back_inserter(inputs));
      const PointSet points =
          points_of({.faces = {face}}, formulas_, {.layout = Layout::random, .boundary = 200});
      std::vector<Matrix> rows;
      for (const Node condition : {one.formula, other.formula}) {
        std::vector<Node> parts{at_zero(condition)};
        for (const int input : inputs) {
          parts.push_back(graph_.partial(condition, input));
          if (!unknowns_in(parts.back()).empty()) return;
        }
        rows.push_back(evaluate(graph_, parts, points));
      }
      const Index count = std::ssize(inputs);
      const Vector ratio = rows[0]
                               .rightCols(count)
                               .cwiseProduct(rows[1].rightCols(count))
                               .rowwise()
                               .sum()
                               .cwiseQuotient(rows[1].rightCols(count).rowwise().squaredNorm());
      const Matrix gap = rows[0] - ratio.asDiagonal() * rows[1];
      const double size = std::max(largest(rows[0].col(0)), largest(parts_.truth));
      if (!gap.allFinite() || (ratio.array() == 0).any() ||
          largest(gap.rightCols(count)) > 1e-9 * largest(rows[0].rightCols(count)) ||
          largest(gap.col(0)) <= 1e-6 * size + 1e-14) {
        continue;
      }
      warn("conflicting-conditions", other.key,
           fmt::format(
               "asks for {}, and another block for {}, but both cannot hold; drop one, or if "
               "a slope or a velocity was meant, write it as u_x or u_t",
               other.name, one.name));
      return;
    }
  }

  void check_trivial() {
    const double size = parts_.truth.size() > 0 ? largest(parts_.truth) : 1;
    if (size == 0) return;
    for (const Residual* residual : active_) {
      const Node rest = at_zero(residual->formula);
      const Matrix values =
          evaluate(graph_, {&rest, 1}, points_of(*residual, formulas_, experiment_.points));
      if (!(values.array().abs() <= 4e-15 * size).all()) return;
    }
    warn(
        "trivial-solution", "problem.equation",
        "and every condition are met by u = 0, so training is likely to find that; add a condition "
        "that rules it out, such as a value or a slope that is not 0");
  }

  void check_rows(const std::string& key, const DataTable& table) {
    const Eigen::Map<const Matrix> rows(table.values.data(), std::ssize(table.columns),
                                        static_cast<Index>(table.rows()));
    for (Index axis = 0; axis < std::ssize(formulas_.domain) && rows.cols() > 0; ++axis) {
      const auto& [name, low, high] = formulas_.domain[static_cast<std::size_t>(axis)];
      const double slack = 1e-3 * (high - low);  // for coordinates that were saved with few digits
      const auto values = rows.row(axis).array();
      const Index outside = (values < low - slack || values > high + slack).count();
      if (outside == 0) continue;
      warn("outside-domain", key,
           fmt::format(
               "has {} of its {} rows outside the domain: {} runs from {:.4g} to {:.4g} there, "
               "and from {:.4g} to {:.4g} in the domain; check the table's units and the "
               "order of its columns",
               outside, rows.cols(), name, values.minCoeff(), values.maxCoeff(), low, high));
      return;
    }
  }

  // The residual of the exact solution is held against the size of the formula's own parts, so that
  // rounding in large terms that cancel is not taken for a mistake.
  void check_exact(const Residual& residual) {
    if (!formulas_.exact) return;
    const PointSet points = points_of(residual, formulas_, experiment_.points);
    std::vector<Node> pieces{formulas_.on_exact(residual.formula)};
    for (const int input : unknowns_in(residual.formula)) {
      const Node partial = graph_.partial(residual.formula, input);
      pieces.push_back(formulas_.on_exact(graph_.multiply(partial, graph_.input(input))));
    }
    const Matrix values = evaluate(graph_, pieces, points).unaryExpr([](double value) {
      return std::isfinite(value) ? value : 0;
    });
    Vector misses = values.col(0).head(points.count());
    if (points.paired) misses -= values.col(0).tail(points.count());
    Index worst = 0;
    if (misses.cwiseAbs().maxCoeff(&worst) <=
        1e-5 * std::max(largest(values), largest(parts_.truth)))
      return;
    warn("exact-mismatch", "problem.exact",
         fmt::format(
             "does not satisfy {}: the residual is {:.3g} at {}, so the relative error is "
             "measured against the wrong function; correct one of the two, or leave exact out",
             residual.faces.empty() ? "the equation" : "the condition " + residual.name,
             misses[worst], describe_point(formulas_.domain, points.coordinates, worst)));
  }

  const Experiment& experiment_;
  const PinnParts& parts_;
  ProblemFormulas formulas_;
  formula::Graph& graph_;
  std::vector<const Residual*> active_;
  std::vector<Warning> warnings_;
};

}  // namespace

std::vector<Warning> check_posing(const Experiment& experiment, const PinnParts& parts) {
  return Checker(experiment, parts).run();
}

}  // namespace pinnscope
