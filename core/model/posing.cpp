#include "core/model/posing.h"

#include <fmt/ranges.h>

#include <numeric>

#include "core/experiment/problem/units.h"
#include "core/model/held_parts.h"
#include "core/model/points.h"
#include "core/model/table_checks.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using formula::Operation;
using Kind = FormulaSymbol::Kind;

double largest(const Matrix& values) {
  return values.size() == 0 ? 0 : values.cwiseAbs().maxCoeff();
}

class Checker {
 public:
  explicit Checker(const PinnParts& parts)
      : parts_(parts),
        experiment_(parts.experiment),
        problem_(parts.problem),
        algebra_(problem_.algebra),
        equations_(algebra_.trained_in(problem_.terms[0].formulas())) {
    for (const TermFormulas& term : problem_.terms) {
      if (term.weight > 0) active_.push_back(&term);
    }
  }

  std::vector<Warning> run() {
    try {
      check_conditions();
      for (std::size_t i = 0; i < active_.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) check_agreement(*active_[j], *active_[i]);
      }
      check_trivial();
      std::ranges::move(check_tables(parts_), std::back_inserter(warnings_));
      if (!problem_.angle_fault.empty())
        warn("not-cartesian", "problem.equation", problem_.angle_fault);
      for (const TermFormulas& term : problem_.terms) {
        for (const Residual& residual : term.residuals) check_exact(term, residual);
      }
      for (const Residual& residual : problem_.terms[0].residuals) check_jumps(residual);
      if (experiment_.problem.scale == Scaling::none) check_scale();
    } catch (const formula::Error&) {  // NOLINT(bugprone-empty-catch): too large a formula to tell
    }
    return std::move(warnings_);
  }

 private:
  void warn(const char* code, const std::string& key, const std::string& message) {
    warnings_.push_back({code, experiment_.origin.diagnose(key, message).text()});
  }

  [[nodiscard]] const PointSet& points_of(const TermFormulas& term) const {
    return parts_.points[static_cast<std::size_t>(&term - problem_.terms.data())];
  }
  [[nodiscard]] const std::string& name_of(int unknown) const {
    return problem_.unknowns[static_cast<std::size_t>(unknown)];
  }
  [[nodiscard]] bool has_transform() const {
    return std::ranges::count(problem_.transformed, true) > 0;
  }

  Node with_trained(Node node, double value) {
    return algebra_.replaced(node, [&](const FormulaSymbol& symbol) {
      return symbol.trained()
                 ? std::optional(algebra_.number(symbol.kind == Kind::unknown ? value : 1))
                 : std::nullopt;
    });
  }

  void check_conditions() {
    const auto listed = [](const TermFormulas* term) {
      return term->place.kind == Placing::Kind::listed && !term->is_data();
    };
    if (!experiment_.network.features.empty() || std::ranges::any_of(active_, listed)) return;
    for (int axis = 0; axis < problem_.axes(); ++axis) {
      std::vector<std::size_t> orders(problem_.unknowns.size());
      for (const FormulaSymbol& symbol : equations_) {
        if (symbol.kind != Kind::unknown ||
            std::ranges::count(symbol.axes, axis) < std::ssize(symbol.axes))
          continue;
        std::size_t& order = orders[static_cast<std::size_t>(symbol.index)];
        order = std::max(order, symbol.axes.size());
      }
      std::size_t given = 0;
      for (const TermFormulas* term : active_)
        given += term->residuals.size() * static_cast<std::size_t>(std::ranges::count(
                                              term->place.parts, axis, &BoundaryPart::axis));
      for (int unknown = 0; const std::size_t order : orders) {
        for (const BoundaryPart& face : problem_.parts()) {
          if (face.axis == axis) given += fixed_by_transform(problem_, unknown, face, order);
        }
        // In a system, measurements of one unknown may fix the others too.
        given +=
            replaced_by_data(problem_, unknown++, axis, std::reduce(orders.begin(), orders.end()));
      }
      const auto highest = std::ranges::max_element(orders);
      const std::string& unknown = name_of(static_cast<int>(highest - orders.begin()));
      const std::string& name = problem_.domain[static_cast<std::size_t>(axis)].name;
      if (axis < problem_.space_axes) {
        if (*highest < 2 || given > 0 || (problem_.region && active_.size() > 1)) continue;
        warn("missing-condition", "problem.boundary",
             fmt::format("has no condition on {0}_min or {0}_max, though the equation has a second "
                         "derivative of {1} along {0}, so "
                         "many functions solve it; add a block there, since any block turns the "
                         "default ones off",
                         name, unknown));
      } else if (const std::size_t needed = std::reduce(orders.begin(), orders.end());
                 given < needed) {
        const std::string cure = orders.size() > 1 || needed > 2
                                     ? fmt::format("{} conditions", needed)
                                 : needed == 2 ? fmt::format("both {0} and {0}_t", unknown)
                                               : unknown;
        warn("missing-condition", "problem.boundary",
             fmt::format("has {} in time, though the equation has {}_{}, so many functions solve "
                         "it; give {} on t_min",
                         given == 0   ? "no condition"
                         : given == 1 ? "only one condition"
                                      : fmt::format("only {} conditions", given),
                         unknown, std::string(*highest, 't'), cure));
      }
    }
  }

  // Two linear conditions conflict where their coefficients are in proportion, and the rest is not.
  bool conflict(Node one, Node other, const PointSet& points) {
    const std::vector<FormulaSymbol> symbols = algebra_.trained_in(std::array{one, other});
    std::vector<Matrix> rows;
    for (const Node condition : {one, other}) {
      std::vector<Node> parts{with_trained(condition, 0)};
      for (const FormulaSymbol& symbol : symbols) {
        parts.push_back(algebra_.slope(condition, symbol));
        if (symbol.kind != Kind::unknown || algebra_.is_trained(parts.back())) return false;
      }
      rows.push_back(evaluate(problem_, parts, points));
    }
    const Index count = std::ssize(symbols);
    const Vector ratio = rows[0]
                             .rightCols(count)
                             .cwiseProduct(rows[1].rightCols(count))
                             .rowwise()
                             .sum()
                             .cwiseQuotient(rows[1].rightCols(count).rowwise().squaredNorm());
    const Matrix gap = rows[0] - ratio.asDiagonal() * rows[1];
    const double size = std::max(largest(rows[0].col(0)), largest(parts_.truth));
    return gap.allFinite() && !(ratio.array() == 0).any() &&
           largest(gap.rightCols(count)) <= 1e-9 * largest(rows[0].rightCols(count)) &&
           largest(gap.col(0)) > 1e-6 * size + 1e-14;
  }

  void check_agreement(const TermFormulas& one, const TermFormulas& other) {
    if (one.place.periodic || other.place.periodic) return;
    for (const BoundaryPart& part : one.place.parts) {
      if (std::ranges::count(other.place.parts, part.name, &BoundaryPart::name) == 0) continue;
      const PointSet all = points_on(problem_, part, 50);
      const Node always = algebra_.number(1);
      const Vector shared = evaluate(
          problem_,
          algebra_.multiply(one.place.only.value_or(always), other.place.only.value_or(always)),
          all);
      const PointSet points =
          all.subset(indices_where(shared.size(), [&](Index i) { return shared[i] > 0; }));
      if (points.count() < std::min<Index>(all.count(), 3)) continue;  // they only touch
      for (const Residual& first : one.residuals) {
        for (const Residual& second : other.residuals) {
          if (!conflict(first.formula, second.formula, points)) continue;
          return warn("conflicting-conditions", second.key,
                      fmt::format("asks for {0} on {2}, and another block for {1} on {2}, but both "
                                  "cannot hold; drop one, or if "
                                  "a slope or a velocity was meant, write it as {3}_x or {3}_t",
                                  second.name, first.name, part.name, name_of(0)));
        }
      }
    }
  }

  void check_trivial() {
    const double size = parts_.truth.size() > 0 ? largest(parts_.truth) : 1;
    if (size == 0) return;
    // A transform may rule 0 out, so there the test is of net = 0.
    const auto vanishes = [&](Node node, const PointSet& points) {
      const Node rest = algebra_.replaced(
          has_transform() ? problem_.on_network(node) : node, [&](const FormulaSymbol& symbol) {
            return symbol.trained()
                       ? std::optional(algebra_.number(symbol.kind == Kind::coefficient ? 1 : 0))
                       : std::nullopt;
          });
      return (evaluate(problem_, rest, points).array().abs() <= 4e-15 * size).all();
    };
    for (int unknown = 0; unknown < std::ssize(problem_.unknowns); ++unknown) {
      if (!vanishes(problem_.unknown(unknown), parts_.points[0])) return;
    }
    for (const TermFormulas* term : active_) {
      for (const Residual& residual : term->residuals) {
        if (!vanishes(residual.formula, points_of(*term))) return;
      }
    }
    warn("trivial-solution", "problem.equation",
         fmt::format("and every condition are met by {} = 0, so training is likely to find that; "
                     "add a condition "
                     "that rules it out, such as a value or a slope that is not 0",
                     fmt::join(problem_.unknowns, " = ")));
  }

  // The residual of the exact solution is held against the size of the formula's own parts, so that
  // rounding in large terms that cancel is not taken for a mistake. Measurements have noise.
  void check_exact(const TermFormulas& term, const Residual& residual) {
    const std::vector<FormulaSymbol> symbols = algebra_.trained_in({&residual.formula, 1});
    const auto known = [&](const FormulaSymbol& symbol) {
      return symbol.kind == Kind::unknown && problem_.exact[static_cast<std::size_t>(symbol.index)];
    };
    if (term.is_data() || !std::ranges::all_of(symbols, known)) return;
    const PointSet& points = points_of(term);
    std::vector<Node> pieces{problem_.on_exact(residual.formula)};
    for (const FormulaSymbol& symbol : symbols)
      pieces.push_back(problem_.on_exact(
          algebra_.multiply(algebra_.slope(residual.formula, symbol), algebra_.symbol(symbol))));
    const Matrix values = evaluate(problem_, pieces, points).unaryExpr([](double value) {
      return std::isfinite(value) ? value : 0;
    });
    Vector misses = values.col(0).head(points.count());
    if (points.periodic) misses -= values.col(0).tail(points.count());
    Index worst = 0;
    if (misses.cwiseAbs().maxCoeff(&worst) <=
        1e-5 * std::max(largest(values), largest(parts_.truth)))
      return;
    const bool alone = term.residuals.size() == 1,
               interior = term.place.kind == Placing::Kind::interior;
    warn("exact-mismatch", "problem.exact",
         fmt::format(
             "does not satisfy {}: the residual is {:.3g} at {}, so the relative error is "
             "measured against the wrong function; correct one of the two, or leave exact out",
             interior ? (alone ? "the equation" : "the equation " + residual.name)
                      : "the condition " + (alone ? term.name : residual.name),
             misses[worst], describe_point(problem_.domain, points.coordinates, worst)));
  }

  // Two points a hair apart on either side of a step, if it has two sides among the interior
  // points.
  std::optional<Matrix> across(Node step) {
    const Matrix& all = parts_.points[0].coordinates;
    const PointFormulas side(problem_, {&step, 1});
    const Vector sides = side.at({all});
    Index low = 0, high = 0;
    if (!(sides.minCoeff(&low) < sides.maxCoeff(&high))) return {};
    Matrix ends = all(std::array{low, high}, Eigen::indexing::all);
    for (int halving = 0; halving < 36; ++halving) {
      const Matrix middle = ends.colwise().mean();
      ends.row(side.at({middle})(0, 0) == sides[low] ? 0 : 1) = middle;
    }
    return ends;
  }

  void check_jumps(const Residual& residual) {
    for (const FormulaSymbol& symbol : algebra_.trained_in({&residual.formula, 1})) {
      if (symbol.axes.size() < 2 || symbol.axes.back() >= problem_.space_axes) continue;
      const Node coefficient = with_trained(algebra_.slope(residual.formula, symbol), 0.37);
      for (const Node node : algebra_.reachable({&coefficient, 1})) {
        const bool steps = algebra_[node].operation == Operation::step ||
                           algebra_[node].operation == Operation::sign;
        const std::optional<Matrix> ends = steps ? across(node) : std::nullopt;
        if (!ends) continue;
        const Vector values = evaluate(problem_, coefficient, {*ends});
        if (!(std::abs(values[1] - values[0]) >
              1e-6 * largest(evaluate(problem_, coefficient, parts_.points[0]))))
          continue;
        return warn("jump", residual.key,
                    fmt::format("has a coefficient that jumps from {0:.4g} to {1:.4g} at {2}. The "
                                "equation holds on each side, but cannot feel the jump, "
                                "so the flux across it will be wrong; write it with "
                                "div(k*grad({3})) and use solve, "
                                "or make the flux a second unknown, as in q = -k*{3}_x and q_x = 0",
                                values[0], values[1], describe_point(problem_.domain, *ends, 1),
                                name_of(symbol.index)));
      }
    }
  }

  std::string scale_fault() {
    if (std::string sign = sign_of_units(problem_); !sign.empty()) return sign;
    const auto truths = parts_.truth.reshaped(parts_.truth.size() / std::ssize(parts_.solved),
                                              std::ssize(parts_.solved));
    for (Index column = 0; const int unknown : parts_.solved) {
      const double size = largest(truths.col(column++));
      if (size > 1e-14 && far_from_one(size))
        return fmt::format("{} reaches {:.3g}", name_of(unknown), size);
    }
    return "";
  }

  void check_scale() {
    const std::string fault = scale_fault();
    if (fault.empty()) return;
    warn("scale", "problem.scale",
         fmt::format("is \"none\", but {}, and a network learns well only with inputs and outputs "
                     "near 1; set scale = \"automatic\" under [problem]",
                     fault));
  }

  const PinnParts& parts_;
  const Experiment& experiment_;
  CompiledProblem problem_;
  Algebra& algebra_;
  std::vector<FormulaSymbol> equations_;
  std::vector<const TermFormulas*> active_;
  std::vector<Warning> warnings_;
};

}  // namespace

std::vector<Warning> check_posing(const PinnParts& parts) { return Checker(parts).run(); }

}  // namespace pinnscope
