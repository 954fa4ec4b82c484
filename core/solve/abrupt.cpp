#include "core/solve/abrupt.h"

#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/roots.hpp>

#include "core/accuracy/narrow_features.h"
#include "core/experiment/problem/initial_values.h"
#include "core/model/points.h"
#include "core/numerics/quantile.h"
#include "core/support/limits.h"

namespace pinnscope {
namespace {

using formula::Operation;
using Kind = FormulaSymbol::Kind;

constexpr double narrow_share = 0.01;  // of a coordinate's range

bool is_jump(Operation operation) {
  return operation == Operation::step || operation == Operation::sign;
}
bool is_kink(Operation operation) {
  return operation == Operation::abs || operation == Operation::min || operation == Operation::max;
}
// It changes where its argument doubles, while the others do where that changes by 1.
bool is_algebraic(Operation operation) {
  return operation == Operation::divide || operation == Operation::power ||
         operation == Operation::sqrt || operation == Operation::log;
}

class Scanner {
 public:
  explicit Scanner(CompiledProblem& problem)
      : problem_(problem),
        algebra_(problem.algebra),
        points_(scattered_points(problem, 512).coordinates) {}

  Abrupt run(const std::vector<Node>& formulas) {
    std::vector<Switch> switches = switches_of(algebra_, formulas);
    for (std::size_t i = 0; i < switches.size(); ++i) {
      const Switch each = switches[i];
      const std::vector<FormulaSymbol> symbols = algebra_.symbols_in({&each.inner, 1});
      if (symbols.empty()) continue;
      // A denominator is small where one of its factors is.
      if (const auto entry = algebra_[each.inner];
          is_algebraic(each.operation) && entry.operation == Operation::multiply) {
        for (const Node factor : {entry.a, entry.b}) {
          if (std::ranges::count(switches, factor, &Switch::inner) == 0)
            switches.push_back({factor, each.operation});
        }
        continue;
      }
      const bool in_space = symbols.back().index < problem_.space_axes;
      if (in_space && is_jump(each.operation)) add_once(found_.jumps, each.inner);
      if (symbols.size() == 1) {
        add_slabs(each, symbols[0].index);
      } else if (!is_jump(each.operation) && !is_kink(each.operation) && !add_spot(each) &&
                 in_space) {
        add_front(each);
      }
    }
    for (const FormulaSymbol& symbol : algebra_.symbols_in(formulas)) {
      if (symbol.kind == Kind::field && symbol.axes.empty()) add_steep_rows(symbol);
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] double span(Index axis) const {
    return problem_.domain.begin()[axis].high - problem_.domain.begin()[axis].low;
  }

  // Only one that has two sides among the points counts.
  void add_once(std::vector<Node>& nodes, Node node) const {
    const Vector values = evaluate(problem_, node, {points_});
    if (values.minCoeff() < 0 && values.maxCoeff() > 0 && std::ranges::count(nodes, node) == 0)
      nodes.push_back(node);
  }

  void add(const Slab& slab) {
    const auto same = [&](const Slab& other) {
      return other.axis == slab.axis && (other.width == 0) == (slab.width == 0) &&
             std::abs(other.place - slab.place) <= slab.width + 1e-13 * span(slab.axis) &&
             other.width <= 2 * slab.width && slab.width <= 2 * other.width;
    };
    if (std::ranges::none_of(found_.slabs, same)) found_.slabs.push_back(slab);
  }

  void add_slabs(const Switch& each, int axis) {
    const PointFormulas formula(problem_, {&each.inner, 1});
    const auto values_at = [&](const Vector& places) -> Vector {
      return formula.at({places.replicate(1, problem_.axes())});
    };
    const auto value_at = [&](double place) { return values_at(Vector::Constant(1, place))[0]; };
    const Interval& range = problem_.domain.begin()[axis];
    const Vector places = Vector::LinSpaced(8193, range.low, range.high),
                 values = values_at(places);
    const bool sharp = is_jump(each.operation) || is_kink(each.operation);
    const Index last = places.size() - 1;
    for (Index i = 0; i <= last && found_.slabs.size() < limits::windows; ++i) {
      const Index before = std::max<Index>(i - 1, 0), after = std::min(i + 1, last);
      double place = places[i];
      if (i < last && (values[i] >= 0) != (values[after] >= 0) &&
          std::isfinite(values[i] - values[after])) {
        const auto side = [&](double at) { return value_at(at) >= 0 ? 1.0 : -1.0; };
        std::uintmax_t most = 100;
        place = boost::math::tools::bisect(side, places[i], places[after],
                                           boost::math::tools::eps_tolerance<double>(), most)
                    .second;
      } else if (const double size = std::abs(values[i]);
                 !sharp && (i == 0 || size < std::abs(values[before])) &&
                 (i == last || size <= std::abs(values[after]))) {
        // Within the two cells, so that the search's own precision is relative to them.
        const auto within = [&](double share) {
          return std::lerp(places[before], places[after], share);
        };
        place = within(
            boost::math::tools::brent_find_minima(
                [&](double share) { return std::abs(value_at(within(share))); }, 0.0, 1.0, 26)
                .first);
      } else {
        continue;
      }
      if (sharp) {
        if (std::min(place - range.low, range.high - place) > 1e-12 * span(axis))
          add({axis, place});
        continue;
      }
      const double there = value_at(place),
                   level = is_algebraic(each.operation) ? std::abs(there) : 1;
      if (std::abs(there) > 5 && !is_algebraic(each.operation)) continue;
      const Vector widths =
          narrow_share * span(axis) * Vector::LinSpaced(100, -15, 0).array().exp();
      const Eigen::ArrayXd changes =
          (values_at(place + widths.array()).array() - there)
              .abs()
              .max((values_at(place - widths.array()).array() - there).abs());
      // One that changes even over the least width is singular, which is no matter of points.
      const Index steady = (changes < level).count();
      if (steady > 0 && steady < widths.size()) add({axis, place, widths[steady]});
    }
  }

  // A sum of squares of the coordinates, as in a Gaussian.
  bool add_spot(const Switch& each) {
    const Index axes = problem_.axes();
    Spot spot{points_.row(0), Vector::Constant(axes, HUGE_VAL)};
    Vector curvatures(axes);
    for (int axis = 0; axis < axes; ++axis) {
      const auto curvature = algebra_.constant(algebra_.along(each.inner, {axis, axis}));
      if (!curvature) return false;
      curvatures[axis] = std::abs(*curvature);
      if (*curvature != 0)
        spot.centre[axis] -=
            evaluate(problem_, algebra_.along(each.inner, {axis}), {points_.topRows(1)})[0] /
            *curvature;
    }
    const double there = std::abs(evaluate(problem_, each.inner, {spot.centre.transpose()})[0]);
    if (curvatures.isZero(0) || (!is_algebraic(each.operation) && there > 1e-6)) return false;
    std::vector<Slab> sides;
    for (int axis = 0; axis < axes; ++axis) {
      const double width =
          std::sqrt(2 * (is_algebraic(each.operation) ? there : 1) / curvatures[axis]);
      if (!(width < 2 * narrow_share * span(axis) && width > 1e-9 * span(axis))) continue;
      if (axis >= problem_.space_axes) {
        add({axis, spot.centre[axis], width});
      } else {
        sides.push_back({axis, spot.centre[axis], spot.widths[axis] = width});
      }
    }
    if (sides.size() == 1) add(sides[0]);
    if (sides.size() > 1) found_.spots.push_back(std::move(spot));
    return true;
  }

  void add_front(const Switch& each) {
    const Vector values = evaluate(problem_, each.inner, {points_});
    if (!is_algebraic(each.operation) && values.maxCoeff() - values.minCoeff() > 1 / narrow_share)
      add_once(found_.fronts, each.inner);
  }

  // Two rows of a grid that lie close, and differ by a tenth of all that the field does.
  void add_steep_rows(const FormulaSymbol& field) {
    const auto index = static_cast<std::size_t>(field.index);
    const Node node = algebra_.symbol(field);
    const PointFormulas formula(problem_, {&node, 1});
    const Vector spread = formula.at({points_});
    for (std::size_t i = 0; const std::vector<double>& nodes : problem_.fields[index]->nodes()) {
      const int axis = algebra_.field_axes[index][i++];
      const Interval& range = problem_.domain.begin()[axis];
      Matrix points = points_.topRows(
          std::min<Index>(algebra_.field_axes[index].size() == 1 ? 1 : 16, points_.rows()));
      Matrix values(points.rows(), std::ssize(nodes));
      for (Index k = 0; k < values.cols(); ++k) {
        points.col(axis).setConstant(nodes.begin()[k]);
        values.col(k) = formula.at({points});
      }
      const double whole = std::max(spread.maxCoeff(), values.maxCoeff()) -
                           std::min(spread.minCoeff(), values.minCoeff());
      for (Index k = 1; k < values.cols(); ++k) {
        const double from = nodes.begin()[k - 1], to = nodes.begin()[k];
        if (to - from >= narrow_share * span(axis) || from <= range.low || to >= range.high ||
            (values.col(k) - values.col(k - 1)).cwiseAbs().maxCoeff() <= whole / 10)
          continue;
        add({axis, from});
        add({axis, to});
      }
    }
  }

  CompiledProblem& problem_;
  Algebra& algebra_;
  Matrix points_;
  Abrupt found_;
};

// The fastest real rate at which a₂u″ + a₁u′ + a₀u = 0 lets u grow towards the face.
double rate_towards(const BoundaryPart& face, const Matrix& coefficients) {
  std::vector<double> rates;
  for (const auto& a : coefficients.rowwise()) {
    const double half = (face.upper ? -a[1] : a[1]) / (2 * a[2]);
    const double rate = half + std::sqrt(half * half - a[0] / a[2]);
    rates.push_back(std::isfinite(rate) ? rate : 0);
  }
  return median(rates);
}

}  // namespace

Abrupt abrupt_in(CompiledProblem& problem, const std::vector<Node>& formulas) {
  return Scanner(problem).run(formulas);
}

std::vector<Slab> boundary_layers(CompiledProblem& problem) {
  Algebra& algebra = problem.algebra;
  std::vector<Slab> layers;
  for (const BoundaryPart& face : problem.parts()) {
    const auto holds_there = [&](const TermFormulas& term) {
      return !term.place.periodic &&
             std::ranges::count(term.place.parts, face.name, &BoundaryPart::name) > 0;
    };
    if (!face.is_face() || face.axis >= problem.space_axes ||
        std::ranges::none_of(problem.terms, holds_there))
      continue;
    const PointSet points = points_on(problem, face, 16);
    double rate = 0;
    for (const Node equation : problem.terms[0].formulas()) {
      for (const FormulaSymbol& symbol : algebra.trained_in({&equation, 1})) {
        if (symbol.axes != Axes(2, face.axis) || points.count() == 0) continue;
        std::vector<Node> coefficients;
        for (std::size_t order = 0; order <= 2; ++order) {
          const Node slope =
              algebra.slope(equation, {Kind::unknown, symbol.index, Axes(order, face.axis)});
          coefficients.push_back(algebra.is_trained(slope) ? algebra.number(0) : slope);
        }
        rate = std::max(rate, rate_towards(face, evaluate(problem, coefficients, points)));
      }
    }
    const Interval& range = problem.domain.begin()[face.axis];
    if (rate * 0.8 * narrow_share * (range.high - range.low) > 1)
      layers.push_back({face.axis, face.upper ? range.high : range.low, 2 / rate});
  }
  return layers;
}

std::vector<double> breaks_in_time(CompiledProblem& problem) {
  constexpr double pulse_widths = 6;
  constexpr std::size_t most_rows = 500;
  const int time = problem.axes() - 1;
  std::vector<Node> formulas;
  for (const TermFormulas& term : problem.terms) {
    if (!lies_at_start(problem, term))
      std::ranges::copy(term.formulas(), std::back_inserter(formulas));
  }
  std::vector<double> breaks;
  for (const auto& [axis, place, width] : abrupt_in(problem, formulas).slabs) {
    if (axis == time)
      breaks.insert(breaks.end(),
                    {place - pulse_widths * width, place, place + pulse_widths * width});
  }
  // A table has a kink at every row.
  for (const FormulaSymbol& symbol : problem.algebra.symbols_in(formulas)) {
    const auto index = static_cast<std::size_t>(symbol.index);
    if (symbol.kind != Kind::field || problem.algebra.field_axes[index].back() != time) continue;
    const auto& nodes = problem.fields[index]->nodes();
    if (!nodes.empty() && nodes.back().size() <= (time == 0 ? most_rows : most_rows / 50))
      breaks.insert(breaks.end(), nodes.back().begin(), nodes.back().end());
  }
  const Interval& range = problem.domain.back();
  const double apart = 1e-11 * (range.high - range.low);
  std::erase_if(breaks,
                [&](double at) { return at < range.low + apart || at > range.high - apart; });
  std::ranges::sort(breaks);
  const auto close = [&](double one, double other) { return other - one < apart; };
  breaks.erase(std::unique(breaks.begin(), breaks.end(), close), breaks.end());
  return breaks;
}

}  // namespace pinnscope
