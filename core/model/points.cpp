#include "core/model/points.h"

#include <fmt/format.h>

#include <boost/random/sobol.hpp>
#include <set>

#include "core/simd/kernels.h"
#include "core/support/parallel.h"
#include "core/support/random.h"

namespace pinnscope {
namespace {

std::int64_t nodes_per_side(std::int64_t total, std::size_t dimensions) {
  return std::llround(std::pow(static_cast<double>(total), 1 / static_cast<double>(dimensions)));
}

double bound_of(std::span<const Interval> domain, Face face) {
  const Interval& interval = domain[static_cast<std::size_t>(face.axis)];
  return face.upper ? interval.high : interval.low;
}

// Points in the domain, or on one face, whose fixed axis takes no dimension of the sequence.
Matrix scattered(std::span<const Interval> domain, Layout layout, Index count,
                 const RandomStream& random, std::optional<Face> face = {}) {
  const Index free = std::ssize(domain) - (face ? 1 : 0);
  Matrix unit(free, count);
  if (layout == Layout::sobol && free > 0) {
    boost::random::sobol sequence(static_cast<std::size_t>(free));
    for (double& value : unit.reshaped()) value = static_cast<double>(sequence() >> 11U) * 0x1p-53;
  } else {
    const int part = face ? 1 + 2 * face->axis + (face->upper ? 1 : 0) : 0;
    random.fill_uniform({.purpose = Purpose::points, .part = part},
                        {unit.data(), static_cast<std::size_t>(unit.size())});
  }
  Matrix points(count, std::ssize(domain));
  for (Index axis = 0, next = 0; axis < points.cols(); ++axis) {
    const Interval& interval = domain[static_cast<std::size_t>(axis)];
    if (face && face->axis == axis) {
      points.col(axis).setConstant(bound_of(domain, *face));
    } else {
      points.col(axis) = interval.low + (interval.high - interval.low) * unit.row(next++).array();
    }
  }
  return points;
}

// The grid's nodes on `face`, less those that are on one of the `earlier` faces.
Matrix grid_face(std::vector<Interval> domain, std::vector<std::int64_t> nodes, Face face,
                 std::span<const Face> earlier) {
  const std::vector<Interval> whole = domain;
  const auto axis = static_cast<std::size_t>(face.axis);
  domain[axis].low = domain[axis].high = bound_of(whole, face);
  nodes[axis] = 1;
  const Matrix all = grid_points(domain, nodes);
  std::vector<Index> kept;
  for (Index row = 0; row < all.rows(); ++row) {
    const auto lies_on = [&](Face other) { return all(row, other.axis) == bound_of(whole, other); };
    if (std::ranges::none_of(earlier, lies_on)) kept.push_back(row);
  }
  return all(kept, Eigen::all);
}

// Scattered boundary points are shared evenly among the faces that have a condition.
Index points_per_face(const ProblemFormulas& problem, const Points& points) {
  if (problem.domain.size() == 1) return 1;
  std::set<Face> faces;
  for (const Residual& residual : problem.residuals) {
    for (const Face face : residual.faces) {
      faces.insert(face);
      if (residual.periodic) faces.insert({face.axis, true});
    }
  }
  return std::max<Index>(1, points.boundary / std::ssize(faces));
}

void append(PointSet& set, const Matrix& coordinates, Face face) {
  const Index old = set.coordinates.rows(), added = coordinates.rows();
  set.coordinates.conservativeResize(old + added, coordinates.cols());
  set.normals.conservativeResize(old + added, coordinates.cols());
  set.coordinates.bottomRows(added) = coordinates;
  set.normals.bottomRows(added).setZero();
  set.normals.bottomRows(added).col(face.axis).setConstant(face.upper ? 1 : -1);
}

}  // namespace

Matrix grid_points(std::span<const Interval> domain, std::span<const std::int64_t> nodes) {
  Index total = 1;
  for (const std::int64_t count : nodes) total *= count;
  Matrix points(total, std::ssize(domain));
  Index repeat = total;
  for (std::size_t axis = 0; axis < domain.size(); ++axis) {
    const auto& [name, low, high] = domain[axis];
    const Index last = nodes[axis] - 1;
    repeat /= nodes[axis];
    const double spacing = (high - low) / static_cast<double>(std::max<Index>(last, 1));
    for (Index row = 0; row < total; ++row) {
      const Index node = row / repeat % nodes[axis];
      points(row, static_cast<Index>(axis)) =
          node == last ? high : low + static_cast<double>(node) * spacing;
    }
  }
  return points;
}

std::vector<std::int64_t> grid_nodes(const Points& points, std::size_t dimensions) {
  if (!points.grid.empty()) return points.grid;
  return std::vector(dimensions, std::max<std::int64_t>(2, nodes_per_side(1000, dimensions)));
}

std::vector<std::int64_t> test_nodes(const Points& points, std::size_t dimensions) {
  const std::int64_t nodes = nodes_per_side(points.test, dimensions);
  if (points.test_layout != Layout::grid || nodes < 4) return {};
  return std::vector(dimensions, nodes);
}

PointSet points_of(const Residual& residual, const ProblemFormulas& problem, const Points& points) {
  const std::vector<Interval>& domain = problem.domain;
  const std::vector<std::int64_t> nodes = grid_nodes(points, domain.size());
  const RandomStream random(points.seed, 0);
  const bool grid = points.layout == Layout::grid;
  if (residual.faces.empty()) {
    return {grid ? grid_points(domain, nodes)
                 : scattered(domain, points.layout, points.interior, random)};
  }
  const auto on_face = [&](Face face, std::span<const Face> earlier) {
    return grid ? grid_face(domain, nodes, face, earlier)
                : scattered(domain, points.layout, points_per_face(problem, points), random, face);
  };
  PointSet set{.paired = residual.periodic};
  const std::span<const Face> faces = residual.faces;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    append(set, on_face(faces[i], faces.first(set.paired ? 0 : i)), faces[i]);
  }
  for (const Face face : faces.first(set.paired ? faces.size() : 0)) {
    Matrix opposite = on_face(face, {});
    opposite.col(face.axis).setConstant(bound_of(domain, {face.axis, true}));
    append(set, opposite, face);  // the same normal, so that both slopes point one way
  }
  return set;
}

Matrix make_test_points(std::span<const Interval> domain, const Points& points) {
  const std::vector<std::int64_t> nodes = test_nodes(points, domain.size());
  if (!nodes.empty()) return grid_points(domain, nodes);
  const RandomStream random(points.seed, 1);
  if (points.test_layout == Layout::random)
    return scattered(domain, Layout::random, points.test, random);
  // The training points may be the same sequence. A random shift, wrapped around the box, keeps it
  // evenly spread and makes it independent of them (Cranley and Patterson).
  Matrix shifted = scattered(domain, Layout::sobol, points.test, random);
  const Matrix shift = scattered(domain, Layout::random, 1, random);
  for (Index axis = 0; axis < shift.cols(); ++axis) {
    const auto& [name, low, high] = domain[static_cast<std::size_t>(axis)];
    for (double& value : shifted.col(axis))
      value = low + std::fmod(value + shift(0, axis) - 2 * low, high - low);
  }
  return shifted;
}

Matrix evaluate(const formula::Graph& graph, std::span<const formula::Node> formulas,
                const PointSet& points) {
  constexpr auto length = static_cast<Index>(simd::row_length);
  const formula::Tape tape = formula::compile(graph, formulas, slot::source);
  const auto kernels = simd::row_kernels<double>();
  simd::Buffer<double> buffer(static_cast<std::size_t>(tape.rows) * simd::row_length);
  Eigen::Map<Matrix> rows(buffer.data(), length, tape.rows);
  Matrix values(points.coordinates.rows(), std::ssize(formulas));
  for (Index first = 0; first < values.rows(); first += length) {
    throw_if_cancelled();
    const Index count = std::min(length, values.rows() - first);
    rows.block(0, 0, count, points.coordinates.cols()) =
        points.coordinates.middleRows(first, count);
    if (points.normals.size() > 0) {
      rows.block(0, slot::normal(0), count, points.normals.cols()) =
          points.normals.middleRows(first, count);
    }
    kernels.run_tape(tape.instructions, buffer.data(), static_cast<std::size_t>(count));
    values.middleRows(first, count) = rows(Eigen::seqN(0, count), tape.outputs);
  }
  return values;
}

std::string describe_point(std::span<const Interval> domain, const Matrix& points, Index row) {
  std::vector<std::string> parts;
  for (const Interval& interval : domain) {
    parts.push_back(fmt::format("{} = {:.6g}", interval.name, points(row, std::ssize(parts))));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace pinnscope
