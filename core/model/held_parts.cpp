#include "core/model/held_parts.h"

#include <fmt/ranges.h>

#include <set>

#include "core/model/points.h"

namespace pinnscope {
namespace {

using Kind = FormulaSymbol::Kind;

// Whether a formula of the unknowns is the same on a part whatever θ is, and if asked also 0.
// It is held against how much the formula varies inside the domain.
bool is_pinned(CompiledProblem& problem, Node formula, const BoundaryPart& part, bool at_zero) {
  PointSet on = points_on(problem, part, 64);
  if (on.count() == 0) return true;
  std::vector<Index> rows(256);
  for (Index i = 0; Index& row : rows) row = i++ % on.count();
  on = on.subset(rows);
  const auto uniform = [&](std::int64_t stream, std::int64_t step) {
    Vector values(on.count());
    RandomStream(0, stream).fill_uniform({Purpose::analysis, step}, {values.data(), rows.size()});
    return values;
  };
  PointSet within = on;
  for (Index axis = 0; const auto& [name, low, high] : problem.domain) {
    within.coordinates.col(axis) = low + (high - low) * uniform(0, axis).array();
    ++axis;
  }
  const Node node = problem.on_network(formula);
  const PointFormulas formulas(problem, {&node, 1});
  const auto variation = [&](const PointSet& points, bool from_zero) {
    std::int64_t step = 0;
    const auto trained = [&](const FormulaSymbol&) { return uniform(1, step++); };
    Vector values = formulas.at(points, trained);
    if (!from_zero) values -= formulas.at(points, trained);
    return Vector(values.array().isFinite().select(values, 0)).lpNorm<Eigen::Infinity>();
  };
  return variation(on, at_zero) <= 1e-7 * variation(within, false);
}

Matrix in_ranges(const CompiledProblem& problem, Matrix points) {
  for (Index axis = 0; const auto& [name, low, high] : problem.domain)
    points.col(axis++) /= high - low;
  return points;
}

// A row for each point at which data gives a value of the unknown, or with `outright` false any
// formula of it. Coordinates count in their ranges.
Matrix measured_points(CompiledProblem& problem, int unknown, bool outright) {
  PointSet all{Matrix(0, problem.axes())};
  for (const TermFormulas& term : problem.terms) {
    if (!term.is_data() || term.weight == 0) continue;
    for (const Residual& residual : term.residuals) {
      if (outright && !residual.key.ends_with(".file")) continue;
      bool involved = false;
      Vector measured = Vector::Ones(term.place.coordinates.rows());
      for (const FormulaSymbol& symbol : problem.algebra.symbols_in({&residual.formula, 1})) {
        involved |= symbol.kind == Kind::unknown && symbol.index == unknown;
        if (symbol.kind == Kind::column && symbol.index % 2 == 1)
          measured.array() *= term.place.columns.col(symbol.index).array();
      }
      all.append(PointSet{term.place.coordinates}.subset(
          indices_where(measured.size(), [&](Index i) { return involved && measured[i] > 0; })));
    }
  }
  return in_ranges(problem, all.coordinates);
}

// Whether all of a part has a measured point nearby: within `along` of each range, and within
// `across` of the part itself.
bool is_covered(const CompiledProblem& problem, const BoundaryPart& part, const Matrix& measured,
                double along, double across) {
  const PointSet on = points_on(problem, part, 32);
  if (on.count() == 0) return true;
  const Matrix spots = in_ranges(problem, on.coordinates);
  Vector normal(problem.axes());
  for (Index spot = 0; spot < spots.rows(); ++spot) {
    for (Index axis = 0; const auto& [name, low, high] : problem.domain) {
      normal[axis] = on.normals(spot, axis) * (high - low);
      ++axis;
    }
    normal.normalize();
    bool found = false;
    for (Index row = 0; row < measured.rows() && !found; ++row) {
      const auto gap = measured.row(row) - spots.row(spot);
      found = gap.lpNorm<Eigen::Infinity>() <= along && std::abs(gap.dot(normal)) <= across;
    }
    if (!found) return false;
  }
  return true;
}

std::size_t positions_along(const Matrix& points, int axis) {
  return std::set<double>(points.col(axis).begin(), points.col(axis).end()).size();
}

// Where a default condition is still needed.
std::vector<BoundaryPart> open_parts(CompiledProblem& problem, Node condition,
                                     std::vector<BoundaryPart> parts) {
  const FormulaSymbol symbol = problem.algebra.trained_in({&condition, 1}).back();
  const bool transformed = problem.transformed[static_cast<std::size_t>(symbol.index)];
  const Matrix measured = measured_points(problem, symbol.index, true);
  if (problem.axes() == 1 && measured.rows() > 0) {
    // An ordinary equation has as many free constants as its order, wherever they are fixed. One
    // more point is asked for, since points a period apart say the same.
    std::size_t order = 1;
    for (const FormulaSymbol& each : problem.algebra.trained_in(problem.terms[0].formulas())) {
      if (each.kind == Kind::unknown && each.index == symbol.index)
        order = std::max(order, each.axes.size());
    }
    const auto coefficients = static_cast<std::size_t>(problem.coefficient_units.size());
    if (positions_along(measured, 0) > order + coefficients) return {};
  }
  std::erase_if(parts, [&](const BoundaryPart& part) {
    return (transformed && is_pinned(problem, condition, part, true)) ||
           (measured.rows() > 0 && symbol.axes.empty() &&
            is_covered(problem, part, measured, 0.1, part.is_face() ? 1e-4 : 0.01));
  });
  return parts;
}

}  // namespace

std::size_t fixed_by_transform(CompiledProblem& problem, int unknown, const BoundaryPart& face,
                               std::size_t order) {
  std::size_t count = 0;
  for (Axes axes; problem.transformed[static_cast<std::size_t>(unknown)] && axes.size() < order;
       axes.push_back(face.axis)) {
    const Node derivative = problem.algebra.symbol({Kind::unknown, unknown, axes});
    if (is_pinned(problem, derivative, face, false)) ++count;
  }
  return count;
}

std::size_t replaced_by_data(CompiledProblem& problem, int unknown, int axis, std::size_t order) {
  Matrix measured = measured_points(problem, unknown, false);
  if (measured.rows() == 0) return 0;
  const std::size_t positions = positions_along(measured, axis);
  // They may lie anywhere along the axis, but have to spread across it.
  const BoundaryPart face = problem.parts()[2 * static_cast<std::size_t>(axis)];
  const Interval& range = problem.domain[static_cast<std::size_t>(axis)];
  measured.col(axis).setConstant(range.low / (range.high - range.low));
  return is_covered(problem, face, measured, 0.3, 1) ? std::min(positions, order) : 0;
}

void drop_needless_defaults(CompiledProblem& problem) {
  const auto name_of = [](const auto& named) { return named.name; };
  const auto joined = [&](const auto& all) {
    std::vector<std::string> names(all.size());
    std::ranges::transform(all, names.begin(), name_of);
    return fmt::format("{}", fmt::join(names, ", "));
  };
  std::vector<TermFormulas> terms;
  for (const TermFormulas& term : problem.terms) {
    // Conditions that keep the same parts stay in one term.
    std::map<std::string, TermFormulas> by_parts;
    for (const Residual& residual : term.residuals) {
      if (term.key != "problem.boundary") break;
      std::vector<BoundaryPart> parts = open_parts(problem, residual.formula, term.place.parts);
      TermFormulas& kept = by_parts[joined(parts)];
      kept.place = {Placing::Kind::boundary, std::move(parts)};
      kept.residuals.push_back(residual);
    }
    if (by_parts.empty() || (by_parts.size() == 1 && by_parts.contains(joined(term.place.parts)))) {
      terms.push_back(term);
      continue;
    }
    for (auto& [where, kept] : by_parts) {
      kept.name = fmt::format("{} on {}", joined(kept.residuals), where);
      kept.key = term.key;
      if (!where.empty()) terms.push_back(std::move(kept));
    }
  }
  problem.terms = std::move(terms);
}

}  // namespace pinnscope
