#include "core/model/points.h"

#include <boost/random/sobol.hpp>
#include <set>
#include <utility>

#include "core/experiment/layout.h"
#include "core/model/fields.h"
#include "core/model/region.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

// Points of the unit cube, a column each, for as long as they are asked for.
class UnitPoints {
 public:
  UnitPoints(Index dimensions, Layout layout, const RandomStream& random, Draw draw)
      : dimensions_(dimensions), random_(random), draw_(draw) {
    if (layout != Layout::random && dimensions > 0)
      sobol_.emplace(static_cast<std::size_t>(dimensions));
  }

  Matrix next(Index count) {
    Matrix unit(dimensions_, count);
    if (sobol_) {
      for (double& value : unit.reshaped())
        value = static_cast<double>((*sobol_)() >> 11U) * 0x1p-53;
    } else {
      random_.fill_uniform(draw_, {unit.data(), static_cast<std::size_t>(unit.size())});
      ++draw_.substep;
    }
    return unit;
  }

 private:
  Index dimensions_;
  RandomStream random_;
  Draw draw_;
  std::optional<boost::random::sobol> sobol_;
};

// Places the points of one term.
class Placer {
 public:
  Placer(const CompiledProblem& problem, const Placing& place, const Points& points,
         const RandomStream& random, std::int64_t step)
      : problem_(problem),
        domain_(problem.domain),
        place_(place),
        points_(points),
        random_(random),
        step_(step),
        region_(problem),
        nodes_(grid_nodes(points, domain_.size())),
        grid_(points.layout == Layout::grid) {}

  [[nodiscard]] PointSet interior() const {
    if (grid_) return inside({grid_points(domain_, nodes_)});
    UnitPoints unit = sequence(problem_.axes(), 0);
    return gathered(points_.interior,
                    [&](Index count) { return inside({focused(in_box(unit.next(count)))}); });
  }

  // `count` is for all of its parts together, and matters only to scattered points in a region.
  [[nodiscard]] PointSet boundary(Index count) const {
    PointSet set = problem_.region ? on_region(count) : kept(on_faces());
    if (!place_.periodic || set.count() == 0) return set;
    set.append(opposite(set));
    set.periodic = true;
    return set;
  }

  [[nodiscard]] PointSet kept(const PointSet& set) const {
    if (set.count() == 0) return set;
    PointSet result = set;
    if (place_.only) {
      const Vector holds = evaluate(problem_, *place_.only, set);
      result = set.subset(indices_where(holds.size(), [&](Index i) { return holds[i] > 0; }));
    }
    return place_.periodic ? result.subset(region_.rows_inside(opposite(result).coordinates))
                           : result;
  }

  // In the domain, or on one face, whose fixed axis takes no dimension of the unit cube.
  [[nodiscard]] Matrix in_box(const Matrix& unit, const BoundaryPart* face = nullptr) const {
    Matrix points(unit.cols(), problem_.axes());
    for (Index axis = 0, next = 0; const auto& [name, low, high] : domain_) {
      if (face != nullptr && face->axis == axis) {
        points.col(axis++).setConstant(bound_of(*face));
      } else {
        points.col(axis++) = low + (high - low) * unit.row(next++).array();
      }
    }
    return points;
  }

  [[nodiscard]] PointSet inside(PointSet set) const {
    if (!problem_.region) return set;
    return set.subset(region_.rows_inside(set.coordinates));
  }

  // Asks for candidates until `count` have passed, or it is clear that hardly any do.
  template <class Candidates>
  static PointSet gathered(Index count, const Candidates& candidates) {
    PointSet set = candidates(count);
    for (Index tried = count; set.count() < count && tried < 20'000 + 1000 * set.count();) {
      throw_if_cancelled();
      const Index more = std::clamp<Index>(tried, 64, 100'000);
      set.append(candidates(more));
      tried += more;
    }
    return set.count() <= count ? set
                                : set.subset(indices_where(count, [](Index) { return true; }));
  }

 private:
  // The later half of the points move into the boxes of focus, in runs, which are evenly spread.
  [[nodiscard]] Matrix focused(Matrix points, const BoundaryPart* face = nullptr) const {
    const Index half = points.rows() / 2, boxes = std::ssize(problem_.focus);
    for (Index index = 0; const Focus& box : problem_.focus) {
      const Index first = half * index / boxes, count = half * (index + 1) / boxes - first;
      ++index;
      Matrix moved = points.middleRows(points.rows() - half + first, count);
      bool meets = true;
      for (std::size_t axis = 0; axis < domain_.size(); ++axis) {
        const auto& [name, low, high] = domain_[axis];
        const double from = std::max(low, box.low[axis]), to = std::min(high, box.high[axis]);
        auto column = moved.col(static_cast<Index>(axis)).array();
        if (face != nullptr && std::cmp_equal(face->axis, axis)) {
          meets = meets && from <= bound_of(*face) && bound_of(*face) <= to;
        } else {
          meets = meets && from < to;
          column = from + (column - low) * ((to - from) / (high - low));
        }
      }
      if (meets) points.middleRows(points.rows() - half + first, count) = moved;
    }
    return points;
  }

  [[nodiscard]] UnitPoints sequence(Index dimensions, int part) const {
    return {dimensions,
            points_.layout,
            random_,
            {.purpose = Purpose::points, .step = step_, .part = part}};
  }

  [[nodiscard]] double bound_of(const BoundaryPart& face) const {
    const Interval& interval = domain_[static_cast<std::size_t>(face.axis)];
    return face.upper ? interval.high : interval.low;
  }

  // It keeps the same normal, so that both slopes point one way.
  [[nodiscard]] PointSet opposite(PointSet set) const {
    for (Index axis = 0; axis < set.normals.cols(); ++axis) {
      set.coordinates.col(axis) =
          (set.normals.col(axis).array() == 0)
              .select(set.coordinates.col(axis), domain_[static_cast<std::size_t>(axis)].high);
    }
    return set;
  }

  static PointSet with_normal(Matrix coordinates, const BoundaryPart& face) {
    Matrix normals = Matrix::Zero(coordinates.rows(), coordinates.cols());
    normals.col(face.axis).setConstant(face.upper ? 1 : -1);
    return {std::move(coordinates), std::move(normals)};
  }

  // The grid's nodes on `face`, less those that are on one of the `earlier` faces.
  [[nodiscard]] PointSet grid_face(const BoundaryPart& face,
                                   std::span<const BoundaryPart> earlier) const {
    std::vector<Interval> flat = domain_;
    std::vector<std::int64_t> nodes = nodes_;
    const auto axis = static_cast<std::size_t>(face.axis);
    flat[axis].low = flat[axis].high = bound_of(face);
    nodes[axis] = 1;
    const PointSet all = with_normal(grid_points(flat, nodes), face);
    return all.subset(indices_where(all.count(), [&](Index row) {
      return std::ranges::none_of(earlier, [&](const BoundaryPart& other) {
        return all.coordinates(row, other.axis) == bound_of(other);
      });
    }));
  }

  [[nodiscard]] UnitPoints face_sequence(const BoundaryPart& face) const {
    return sequence(problem_.axes() - 1, 1 + 2 * face.axis + (face.upper ? 1 : 0));
  }

  // Scattered points are shared evenly among the faces that have a condition.
  [[nodiscard]] Index points_per_face() const {
    std::set<std::pair<int, bool>> faces;
    for (const TermFormulas& term : problem_.terms) {
      for (const BoundaryPart& face : term.place.parts) {
        faces.emplace(face.axis, face.upper);
        if (term.place.periodic) faces.emplace(face.axis, true);
      }
    }
    return domain_.size() == 1
               ? 1
               : std::max<Index>(1, points_.boundary / std::max<Index>(1, std::ssize(faces)));
  }

  [[nodiscard]] PointSet on_faces() const {
    PointSet set;
    const std::span<const BoundaryPart> faces = place_.parts;
    for (std::size_t i = 0; i < faces.size(); ++i) {
      set.append(grid_ ? grid_face(faces[i], faces.first(place_.periodic ? 0 : i))
                       : with_normal(focused(in_box(face_sequence(faces[i]).next(points_per_face()),
                                                    &faces[i]),
                                             &faces[i]),
                                     faces[i]));
    }
    return set;
  }

  // The spots of each column of `unit`, at the times that times(column) gives.
  template <class Times>
  [[nodiscard]] PointSet traced(const Outline& outline, const Matrix& unit,
                                const Times& times) const {
    std::vector<double> values;  // for each point, its coordinates and then its normal
    const bool timed = problem_.space_axes < problem_.axes();
    for (Index i = 0; i < unit.cols(); ++i) {
      throw_if_cancelled();
      for (const auto& [point, normal] : outline.trace(unit.col(i))) {
        for (const double time : timed ? times(i) : Vector::Zero(1)) {
          values.insert(values.end(), point.begin(), point.end());
          if (timed)
            values.push_back(domain_.back().low +
                             time * (domain_.back().high - domain_.back().low));
          values.insert(values.end(), normal.begin(), normal.end());
          if (timed) values.push_back(0);
        }
      }
    }
    if (values.empty()) return {};
    const Index axes = problem_.axes();
    const Eigen::Map<Matrix> all(values.data(), 2 * axes, std::ssize(values) / (2 * axes));
    return kept({all.topRows(axes).transpose(), all.bottomRows(axes).transpose()});
  }

  // Evenly, and as far apart as the grid's nodes; closer only if that would miss the parts.
  [[nodiscard]] PointSet spaced(const Outline& outline) const {
    double cell = 1;
    for (std::size_t axis = 0; std::cmp_less(axis, problem_.space_axes); ++axis)
      cell *= (domain_[axis].high - domain_[axis].low) / static_cast<double>(nodes_[axis] - 1);
    cell *= outline.stretch().prod();
    const double wanted = outline.measure() / std::pow(cell, 1 - 1.0 / problem_.space_axes);
    PointSet set;
    const Index first = std::llround(std::clamp(wanted, 1.0, 1e7));
    for (Index count = first; set.count() == 0 && (count == first || count < 30'000); count *= 3) {
      Matrix unit(outline.unit_size(), count);
      unit << (Eigen::RowVectorXd::LinSpaced(count, 0, static_cast<double>(count - 1)).array() +
               0.5) /
                  static_cast<double>(count),
          UnitPoints(unit.rows() - 1, Layout::sobol, random_, {}).next(count);
      set = traced(outline, unit,
                   [&](Index) -> Vector { return Vector::LinSpaced(nodes_.back(), 0, 1); });
    }
    return set;
  }

  // A length cannot be held against a time, so the outline counts as two faces in time would.
  [[nodiscard]] PointSet on_region(Index count) const {
    const Outline outline(region_, place_.parts);
    const Index in_time =
        std::ranges::count(place_.parts, problem_.space_axes, &BoundaryPart::axis);
    const Index per_face =
        std::max<Index>(1, count / std::max<Index>(1, in_time + (outline.measure() > 0 ? 2 : 0)));
    PointSet set;
    if (outline.measure() > 0 && (grid_ || problem_.axes() == 1)) {
      set = spaced(outline);
    } else if (outline.measure() > 0) {
      UnitPoints unit = sequence(outline.unit_size() + 1, 255);
      set = gathered(std::max<Index>(1, count - in_time * per_face), [&](Index more) {
        const Matrix drawn = unit.next(more);
        return traced(outline, drawn, [&](Index i) -> Vector { return drawn.col(i).tail(1); });
      });
    }
    for (const BoundaryPart& face : place_.parts) {
      if (face.axis != problem_.space_axes) continue;
      UnitPoints unit = face_sequence(face);
      set.append(grid_ ? kept(inside(grid_face(face, {}))) : gathered(per_face, [&](Index more) {
        return kept(inside(with_normal(in_box(unit.next(more), &face), face)));
      }));
    }
    return set;
  }

  const CompiledProblem& problem_;
  const std::vector<Interval>& domain_;
  const Placing& place_;
  const Points& points_;
  RandomStream random_;
  std::int64_t step_;
  Region region_;
  std::vector<std::int64_t> nodes_;
  bool grid_;
};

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

PointSet place_points(const CompiledProblem& problem, const Placing& place, const Points& points,
                      const RandomStream& random, std::int64_t step) {
  const Placer placer(problem, place, points, random, step);
  if (place.kind == Placing::Kind::listed)
    return placer.kept({.coordinates = place.coordinates, .columns = place.columns});
  if (place.kind == Placing::Kind::boundary) {
    std::set<std::string> blocks;
    for (const TermFormulas& term : problem.terms) {
      if (term.place.kind == Placing::Kind::boundary) blocks.insert(term.key);
    }
    return placer.boundary(points.boundary / std::max<Index>(1, std::ssize(blocks)));
  }
  if (points.file.rows() == 0) return placer.interior();
  const Eigen::Map<const Matrix> table(points.file.values.data(), std::ssize(points.file.columns),
                                       static_cast<Index>(points.file.rows()));
  return {table.topRows(problem.axes()).transpose()};
}

PointSet scattered_points(const CompiledProblem& problem, std::int64_t count) {
  return place_points(problem, {}, {.layout = Layout::sobol, .interior = count}, {0, 0});
}

PointSet points_on(const CompiledProblem& problem, const BoundaryPart& part, std::int64_t count) {
  const Placing place{Placing::Kind::boundary, {part}};
  const Points points{.layout = Layout::sobol, .boundary = 2 * count * problem.axes()};
  return Placer(problem, place, points, {0, 0}, 0).boundary(count);
}

Matrix make_test_points(const CompiledProblem& problem, const Points& points) {
  const Placing place;
  const RandomStream random(points.seed, 1);
  const Placer placer(problem, place, points, random, 0);
  const std::vector<std::int64_t> nodes = test_nodes(points, problem.domain.size());
  if (!nodes.empty()) return placer.inside({grid_points(problem.domain, nodes)}).coordinates;
  const Draw draw{Purpose::points};
  const bool sobol = points.test_layout != Layout::random;
  Matrix unit = UnitPoints(problem.axes(), points.test_layout, random, draw).next(points.test);
  if (sobol) {
    // The training points may be the same sequence. A random shift, wrapped around the box, keeps
    // it evenly spread and makes it independent of them (Cranley and Patterson).
    unit.colwise() += UnitPoints(problem.axes(), Layout::random, random, draw).next(1).col(0);
    unit -= unit.array().floor().matrix();
  }
  return placer.inside({placer.in_box(unit)}).coordinates;
}

}  // namespace pinnscope
