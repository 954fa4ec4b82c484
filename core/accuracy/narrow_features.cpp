#include "core/accuracy/narrow_features.h"

#include <Eigen/LU>
#include <set>

#include "core/model/region.h"

namespace pinnscope {
namespace {

using formula::Operation;

constexpr Index start_count = 24;
constexpr std::size_t most_switches = 64;
constexpr int first_halving = 4, last_halving = 36;  // of the way from a feature to a start

class FeatureFinder {
 public:
  FeatureFinder(CompiledProblem& problem, const PointSet& points)
      : problem_(problem), axes_(problem.axes()), low_(axes_), span_(axes_) {
    for (Index axis = 0; const auto& [name, low, high] : problem.domain) {
      low_[axis] = low;
      span_[axis++] = high - low;
    }
    starts_ = points.thinned(start_count);
    // A point on a boundary may only slide along it.
    free_ = Matrix::Ones(starts_.count(), axes_);
    if (points.normals.size() > 0) free_ = (starts_.normals.array() == 0).cast<double>();
  }

  // Each start is drawn towards its zero by halves. That makes ever smaller copies of the domain
  // around the feature, whose volumes follow from how the zero moves with the start.
  [[nodiscard]] WeightedPoints around(Node inner) {
    std::vector<Node> formulas{inner};
    for (int axis = 0; axis < axes_; ++axis)
      formulas.push_back(problem_.algebra.along(inner, {axis}));
    const PointFormulas slopes(problem_, formulas);
    const Matrix zeros = nearest_zeros(slopes, starts_.coordinates);
    constexpr double shift = 1e-5;
    std::vector<Matrix> motions(static_cast<std::size_t>(zeros.rows()), Matrix(axes_, axes_));
    for (Index axis = 0; axis < axes_; ++axis) {
      Matrix shifted = starts_.coordinates;
      shifted.col(axis).array() += shift * span_[axis];
      const Matrix moved = (nearest_zeros(slopes, shifted) - zeros) / shift;
      for (Index row = 0; Matrix& motion : motions)
        motion.col(axis) = moved.row(row++).cwiseQuotient(span_).transpose();
    }
    Pieces pieces;
    for (int halving = first_halving; halving <= last_halving; ++halving) {
      const double size = std::ldexp(1, -halving);
      for (Index row = 0; const Matrix& motion : motions) {
        const double volume =
            std::abs(((1 - size) * motion + size * Matrix::Identity(axes_, axes_)).determinant());
        pieces.add(row, zeros.row(row) + size * (starts_.coordinates.row(row) - zeros.row(row)),
                   std::min(volume, size) / static_cast<double>(zeros.rows()));
        ++row;
      }
    }
    return inside(pieces);
  }

  // The middle of each narrow gap between a table's rows.
  [[nodiscard]] WeightedPoints between(const std::vector<double>& nodes, Index axis) const {
    constexpr double narrow = 0.01;
    constexpr std::size_t most_points = 20'000;
    const Index repeats =
        std::clamp<Index>(static_cast<Index>(most_points / nodes.size()), 1, starts_.count());
    Pieces pieces;
    for (std::size_t i = 1; i < nodes.size(); ++i) {
      const double width = (nodes[i] - nodes[i - 1]) / span_[axis];
      for (Index k = 0; k < repeats && width < narrow; ++k) {
        const Index row = (static_cast<Index>(i) * repeats + k) % starts_.count();
        Eigen::RowVectorXd point = starts_.coordinates.row(row);
        point[axis] = (nodes[i - 1] + nodes[i]) / 2;
        if (free_(row, axis) > 0) pieces.add(row, point, width / static_cast<double>(repeats));
      }
    }
    return inside(pieces);
  }

 private:
  struct Pieces {
    std::vector<Index> starts;
    std::vector<double> coordinates, shares;

    void add(Index start, const Eigen::RowVectorXd& point, double share) {
      starts.push_back(start);
      coordinates.insert(coordinates.end(), point.begin(), point.end());
      shares.push_back(share);
    }
  };

  [[nodiscard]] WeightedPoints inside(const Pieces& pieces) const {
    const Index count = std::ssize(pieces.starts);
    PointSet set = starts_.subset(pieces.starts);
    set.coordinates = Matrix::Map(pieces.coordinates.data(), axes_, count).transpose();
    std::vector<Index> rows = Region(problem_).rows_inside(set.coordinates);
    std::erase_if(rows, [&](Index row) {
      const Eigen::RowVectorXd place = (set.coordinates.row(row) - low_).cwiseQuotient(span_);
      return !(place.minCoeff() >= 0 && place.maxCoeff() <= 1 + 1e-12);
    });
    return {set.subset(rows), Vector::Map(pieces.shares.data(), count)(rows)};
  }

  // Newton's method, which also closes in on the peak of a Gaussian, by halves. Where there is no
  // zero it keeps the nearest miss.
  [[nodiscard]] Matrix nearest_zeros(const PointFormulas& slopes, Matrix points) const {
    Matrix best = points;
    Vector least = Vector::Constant(points.rows(), std::numeric_limits<double>::infinity());
    for (int round = 0; round < 2 * last_halving; ++round) {
      const Matrix values = slopes.at({points});
      for (Index row = 0; row < points.rows(); ++row) {
        if (std::abs(values(row, 0)) < least[row]) {
          least[row] = std::abs(values(row, 0));
          best.row(row) = points.row(row);
        }
        const Eigen::RowVectorXd slope =
            values.row(row).tail(axes_).cwiseProduct(span_).cwiseProduct(free_.row(row));
        const Eigen::RowVectorXd step = values(row, 0) / slope.squaredNorm() * slope;
        if (step.allFinite()) points.row(row) -= step.cwiseProduct(span_);
      }
    }
    return best;
  }

  CompiledProblem& problem_;
  Index axes_;
  Eigen::RowVectorXd low_, span_;
  PointSet starts_;
  Matrix free_;  // 1 where a start may move along an axis
};

}  // namespace

std::vector<Switch> switches_of(Algebra& algebra, const std::vector<Node>& formulas) {
  std::vector<Switch> found;
  for (const Node node : algebra.reachable(formulas)) {
    const auto [operation, a, b, value, slot] = algebra[node];
    if (operation < Operation::divide || operation == Operation::negate ||
        operation == Operation::sin || operation == Operation::cos)
      continue;
    const bool picks = operation == Operation::min || operation == Operation::max;
    const Node inner = picks ? algebra.subtract(a, b) : operation == Operation::divide ? b : a;
    const std::vector<FormulaSymbol> symbols = algebra.symbols_in({&inner, 1});
    if (!symbols.empty() && symbols.back().kind == FormulaSymbol::Kind::coordinate &&
        found.size() < most_switches)
      found.push_back({inner, operation});
  }
  return found;
}

std::vector<WeightedPoints> points_on_features(CompiledProblem problem, std::size_t term,
                                               const PointSet& points) {
  const Placing& place = problem.terms[term].place;
  if (place.kind == Placing::Kind::listed || place.periodic || place.only) return {};
  const std::vector<Node> formulas = problem.terms[term].formulas();
  FeatureFinder finder(problem, points);
  std::vector<WeightedPoints> sets;
  std::set<Node> seen;
  for (const Switch& each : switches_of(problem.algebra, formulas)) {
    try {
      if (seen.insert(each.inner).second) sets.push_back(finder.around(each.inner));
    } catch (const formula::Error&) {  // NOLINT(bugprone-empty-catch): too large to differentiate
    }
  }
  std::set<std::size_t> fields;
  for (const FormulaSymbol& symbol : problem.algebra.symbols_in(formulas)) {
    if (symbol.kind == FormulaSymbol::Kind::field)
      fields.insert(static_cast<std::size_t>(symbol.index));
  }
  for (const std::size_t field : fields) {
    for (std::size_t i = 0; const std::vector<double>& nodes : problem.fields[field]->nodes())
      sets.push_back(finder.between(nodes, problem.algebra.field_axes[field][i++]));
  }
  return sets;
}

}  // namespace pinnscope
