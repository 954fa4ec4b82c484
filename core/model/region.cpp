#include "core/model/region.h"

#include <algorithm>
#include <numbers>

#include "core/model/point_formulas.h"

namespace pinnscope {
namespace {

double run(const formula::Tape& tape, Index inputs, const std::function<double(Index)>& input) {
  thread_local std::vector<double> spare;
  std::vector<double> rows = std::move(spare);  // `input` may come back here
  rows.assign(static_cast<std::size_t>(tape.rows), 0);
  for (Index i = 0; i < inputs; ++i) rows[static_cast<std::size_t>(i)] = input(i);
  formula::run_scalar(tape, rows);
  const double result = rows[static_cast<std::size_t>(tape.outputs[0])];
  spare = std::move(rows);
  return result;
}

// A ray from a point inside a polygon crosses its sides an odd number of times.
bool encloses(const Matrix& corners, const Vector& point) {
  bool inside = false;
  for (Index i = 0, j = corners.cols() - 1; i < corners.cols(); j = i++) {
    if ((corners(1, i) > point[1]) == (corners(1, j) > point[1])) continue;
    const double share = (point[1] - corners(1, i)) / (corners(1, j) - corners(1, i));
    inside ^= point[0] < corners(0, i) + share * (corners(0, j) - corners(0, i));
  }
  return inside;
}

// Positive inside.
double margin(const Body& body, const Vector& point) {
  switch (body.kind) {
    case Body::Kind::ellipsoid:
      return 1 -
             (2 * point - body.low - body.high).cwiseQuotient(body.high - body.low).squaredNorm();
    case Body::Kind::box:
      return std::min((point - body.low).minCoeff(), (body.high - point).minCoeff());
    case Body::Kind::polygon:
      return encloses(body.corners, point) ? 1 : -1;
    default:
      return run(body.margin, point.size(), [&](Index axis) { return point[axis]; });
  }
}

Vector normal_at(const Body& body, const Vector& point) {
  Vector slope(point.size());
  for (Index axis = 0; axis < point.size(); ++axis) {
    const Vector shift =
        1e-6 * (body.high[axis] - body.low[axis]) * Vector::Unit(point.size(), axis);
    slope[axis] = (margin(body, point + shift) - margin(body, point - shift)) / shift[axis];
  }
  return slope.normalized();
}

// Where a line along `axis` through `point` enters or leaves a body.
std::vector<Vector> crossings(const Body& body, Vector point, Index axis) {
  const int steps = body.kind == Body::Kind::ellipsoid ? 2 : 256;
  const double reach = body.high[axis] - body.low[axis];
  const auto inside = [&](double share) {
    point[axis] = body.low[axis] + (1.002 * share - 0.001) * reach;
    return margin(body, point) > 0;
  };
  std::vector<Vector> found;
  bool before = inside(0);
  for (int step = 1; step <= steps; ++step) {
    double low = (step - 1.0) / steps, high = static_cast<double>(step) / steps;
    if (inside(high) == before) continue;
    for (int halving = 0; halving < 52; ++halving)
      (inside((low + high) / 2) == before ? low : high) = (low + high) / 2;
    found.push_back(point);
    before = !before;
  }
  return found;
}

}  // namespace

Region::Region(const CompiledProblem& problem)
    : problem_(problem),
      box_{.low = Vector(problem.space_axes), .high = Vector(problem.space_axes)} {
  for (Index axis = 0; axis < problem.space_axes; ++axis) {
    box_.low[axis] = problem.domain[static_cast<std::size_t>(axis)].low;
    box_.high[axis] = problem.domain[static_cast<std::size_t>(axis)].high;
  }
}

bool Region::holds(const Vector& point) const {
  if (!(margin(box_, point) > 0)) return false;
  return !problem_.region ||
         run(*problem_.region, std::ssize(problem_.bodies), [&](Index body) {
           return margin(problem_.bodies[static_cast<std::size_t>(body)], point) > 0 ? 1.0 : 0.0;
         }) > 0;
}

// A point counts if the region is next to it in some direction. The directions are skewed, so that
// none runs along a side.
std::vector<Index> Region::rows_inside(const Matrix& points, double slack) const {
  const Index size = problem_.space_axes;
  const Vector skew = Vector::LinSpaced(size, 0.7, 0.983);
  const Vector reach = slack * skew.cwiseProduct(box_.high - box_.low);
  Vector moved(size);
  return indices_where(points.rows(), [&](Index row) {
    for (unsigned signs = 0; problem_.region && signs < 1U << size; ++signs) {
      for (Index axis = 0; axis < size; ++axis)
        moved[axis] = points(row, axis) + ((signs >> axis & 1U) == 0 ? reach[axis] : -reach[axis]);
      if (holds(moved)) return true;
    }
    return !problem_.region;
  });
}

Outline::Outline(const Region& region, std::span<const BoundaryPart> parts) : region_(region) {
  const Body& box = region.box_;
  const Vector sides = box.high - box.low;
  // Past these ratios, a grid's boundary would have a hundred times its usual number of points.
  thin_ = sides.size() > 1 &&
          sides.maxCoeff() > (sides.size() == 2 ? 1.01e4 : 1.01e3) * sides.minCoeff();
  stretch_ = thin_ ? Vector(sides.cwiseInverse()) : Vector::Ones(sides.size());
  for (const BoundaryPart& part : parts) {
    if (!part.is_face()) {
      add_body(region.problem_.bodies[static_cast<std::size_t>(part.body)]);
    } else if (part.axis < box.low.size()) {
      Patch face{Patch::Kind::flat, nullptr, box.low, box.high, part.axis};
      face.from[part.axis] = face.to[part.axis] = (part.upper ? box.high : box.low)[part.axis];
      add_across(std::move(face));
    }
  }
}

void Outline::add(Patch patch, double size) {
  if (!(size > 0)) return;
  ends_.push_back(measure() + size);
  patches_.push_back(std::move(patch));
}

// A patch that spans every axis but its own, cut to the domain.
void Outline::add_across(Patch patch) {
  double size = 1;
  for (Index axis = 0; axis < patch.from.size(); ++axis) {
    if (axis == patch.axis) continue;
    patch.from[axis] = std::max(patch.from[axis], region_.box_.low[axis]);
    patch.to[axis] = std::min(patch.to[axis], region_.box_.high[axis]);
    size *= stretch_[axis] * std::max(patch.to[axis] - patch.from[axis], 0.0);
  }
  add(std::move(patch), size);
}

// Stretching makes most of what sticks out of a thin domain, so that is cut off.
void Outline::add_side(const Body& body, Vector from, Vector to) {
  if (thin_) {
    const Vector span = to - from;
    const Eigen::Array2d low = (region_.box_.low - from).cwiseQuotient(span),
                         high = (region_.box_.high - from).cwiseQuotient(span);
    double enters = 0, leaves = 1;
    for (Index axis = 0; axis < 2; ++axis) {
      enters = std::fmax(enters, std::fmin(low[axis], high[axis]));
      leaves = std::fmin(leaves, std::fmax(low[axis], high[axis]));
    }
    if (!(enters < leaves)) return;
    to = from + leaves * span;
    from += enters * span;
  }
  const double length = (to - from).cwiseProduct(stretch_).norm();
  add({Patch::Kind::side, &body, std::move(from), std::move(to)}, length);
}

void Outline::add_body(const Body& body) {
  bodies_.push_back(&body);
  if (body.kind == Body::Kind::polygon) {
    for (Index i = 0; i < body.corners.cols(); ++i)
      add_side(body, body.corners.col(i), body.corners.col((i + 1) % body.corners.cols()));
  } else if (body.kind == Body::Kind::ellipsoid && body.low.size() == 2 && !thin_) {
    add({Patch::Kind::ellipse, &body, body.low, body.high},
        std::numbers::pi * (body.high - body.low).maxCoeff());
  } else {
    for (Index axis = 0; axis < body.low.size(); ++axis) {
      if (body.kind != Body::Kind::box) {
        add_across({Patch::Kind::lines, &body, body.low, body.high, axis});
        continue;
      }
      for (const double bound : {body.low[axis], body.high[axis]}) {
        Patch face{Patch::Kind::flat, &body, body.low, body.high, axis};
        face.from[axis] = face.to[axis] = bound;
        add_across(std::move(face));
      }
    }
  }
}

// The last entry thins out the spots where a patch's own map crowds them.
Index Outline::unit_size() const { return std::max<Index>(region_.box_.low.size(), 2); }

std::vector<Outline::Spot> Outline::spots_on(const Patch& patch, const Vector& unit) const {
  const Vector span = patch.to - patch.from;
  const double threshold = unit[unit_size() - 1];
  if (patch.kind == Patch::Kind::side)
    return {{patch.from + unit[0] * span, Eigen::Vector2d(span[1], -span[0]).normalized()}};
  if (patch.kind == Patch::Kind::ellipse) {
    const double angle = 2 * std::numbers::pi * unit[0];
    const Eigen::Vector2d round(std::cos(angle), std::sin(angle)),
        normal(span[1] * round[0], span[0] * round[1]);
    if (normal.norm() < threshold * span.maxCoeff()) return {};
    return {
        {patch.from + span.cwiseProduct(round + Eigen::Vector2d::Ones()) / 2, normal.normalized()}};
  }
  Vector point = patch.from;
  for (Index axis = 0, next = 0; axis < point.size(); ++axis) {
    if (axis != patch.axis) point[axis] += unit[next++] * span[axis];
  }
  if (patch.kind == Patch::Kind::flat) return {{point, Vector::Unit(point.size(), patch.axis)}};
  // Lines along an axis meet a surface in proportion to |n_axis|. Keeping that share of them again
  // makes the densities of all axes add up to Σ n² = 1.
  std::vector<Spot> spots;
  for (const Vector& crossing : crossings(*patch.body, point, patch.axis)) {
    const Vector normal = normal_at(*patch.body, crossing);
    if (std::abs(normal.cwiseQuotient(stretch_).normalized()[patch.axis]) >= threshold)
      spots.push_back({crossing, normal});
  }
  return spots;
}

// False unless the region is on just one side. What runs along a face, or along an earlier shape,
// belongs to that.
bool Outline::orient(const Patch& patch, Spot& spot) const {
  const Body& box = region_.box_;
  Vector room = box.high - box.low;
  if (thin_) {
    // A step that suits the narrow axis would be lost in rounding along the others.
    if (patch.body != nullptr) room = room.cwiseMin(patch.body->high - patch.body->low);
    room = room.cwiseQuotient(spot.normal.cwiseAbs());
  }
  const Vector shift = 1e-7 * room.minCoeff() * spot.normal;
  const Vector ahead = spot.point + shift, behind = spot.point - shift;
  const bool inward = region_.holds(ahead);
  if (inward == region_.holds(behind)) return false;
  if (inward) spot.normal = -spot.normal;
  const auto bounds = [&](const Body* body) {
    return (margin(*body, ahead) > 0) != (margin(*body, behind) > 0);
  };
  return patch.body == nullptr ||
         (!bounds(&box) &&
          std::none_of(bodies_.begin(), std::ranges::find(bodies_, patch.body), bounds));
}

std::vector<Outline::Spot> Outline::trace(const Vector& unit) const {
  if (patches_.empty()) return {};
  const double along = unit[0] * measure();
  const auto end = std::upper_bound(ends_.begin(), ends_.end() - 1, along);
  const double begin = end == ends_.begin() ? 0 : end[-1];
  const Patch& patch = patches_[static_cast<std::size_t>(end - ends_.begin())];
  Vector within = unit;
  within[0] = (along - begin) / (*end - begin);
  std::vector<Spot> spots;
  for (Spot& spot : spots_on(patch, within)) {
    if (orient(patch, spot)) spots.push_back(std::move(spot));
  }
  return spots;
}

}  // namespace pinnscope
