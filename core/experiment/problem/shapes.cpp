// Compiles the shapes, and the region that is made of them.
#include <fmt/format.h>
#include <algorithm>
#include "core/experiment/problem/stages.h"
#include "core/formula/lexer.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using formula::Error;
using formula::Operation;
using Point = Eigen::Vector2d;

double turn(const Point& a, const Point& b, const Point& c) {
  return (b.x() - a.x()) * (c.y() - a.y()) - (b.y() - a.y()) * (c.x() - a.x());
}

bool segments_meet(const Point& a, const Point& b, const Point& c, const Point& d) {
  const bool boxes_overlap = (a.cwiseMax(b).array() >= c.cwiseMin(d).array()).all() &&
                             (c.cwiseMax(d).array() >= a.cwiseMin(b).array()).all();
  return boxes_overlap && turn(a, b, c) * turn(a, b, d) <= 0 && turn(c, d, a) * turn(c, d, b) <= 0;
}

void check_simple(const Matrix& corners) {
  const Index count = corners.cols();
  const auto at = [&](Index i) -> Point { return corners.col(i % count); };
  double area = 0;
  for (Index i = 0; i < count; ++i) {
    area += turn(at(0), at(i), at(i + 1));
    for (Index j = i + 2; j < count - (i == 0 ? 1 : 0); ++j) {
      if (!segments_meet(at(i), at(i + 1), at(j), at(j + 1))) continue;
      throw Error(
          fmt::format("crosses itself: the side from corner {} meets the side from corner {}; list "
                      "the corners in their order around it",
                      i + 1, j + 1));
    }
  }
  if (area == 0) throw Error("has no area; give at least three corners that are not in a line");
}

class ShapeCompiler {
 public:
  ShapeCompiler(Names& names, CompiledProblem& compiled) : names_(names), compiled_(compiled) {}

  void add(const RegionShape& shape) {
    const std::string key = "problem.shapes." + shape.name;
    const std::vector<BoundaryPart> taken = compiled_.parts();
    Body& body = compiled_.bodies.emplace_back(Body{.name = shape.name});
    const bool round = !shape.centre.empty() || !shape.radius.empty(),
               box = !shape.low.empty() || !shape.high.empty();
    const bool polygon = !shape.polygon.empty(), implicit = !trimmed(shape.inside).empty();
    const bool usable = names_.attempt(key, [&] {
      if (!formula::is_name(shape.name) || lowered(shape.name) == "domain" ||
          lowered(shape.name) == "boundary" ||
          std::ranges::count(taken, shape.name, &BoundaryPart::name) > 0)
        throw Error(
            "needs another name: one word of letters, digits and _, that is not a face, domain or "
            "boundary");
      if (compiled_.space_axes == 0) throw Error("needs a coordinate other than t");
      if (std::ranges::count(std::array{round, box, polygon, implicit}, true) != 1)
        throw Error("must have one of: centre and radius, low and high, polygon, or inside");
    });
    if (!usable) return;
    if (round) add_ellipsoid(key, shape, body);
    if (box) add_box(key, shape, body);
    if (polygon) names_.attempt(key + ".polygon", [&] { add_polygon(shape, body); });
    if (implicit) names_.attempt(key + ".inside", [&] { add_implicit(shape, body); });
  }

  // The parser's sums and products become unions and overlaps.
  void add_region(std::string text) {
    std::ranges::replace(text, '&', '*');
    std::ranges::replace(text, '|', '+');
    std::vector<std::string> known;
    known.reserve(compiled_.bodies.size());
    for (const Body& body : compiled_.bodies) known.push_back(body.name);
    known.emplace_back("domain");
    formula::Graph graph;
    const auto misuse = [](auto...) -> Node {
      throw Error("may only join the shapes and domain with -, +, & and brackets");
    };
    const auto resolve = [&](const std::string& name) {
      const auto found = std::ranges::find(known, lowered(name) == "domain" ? "domain" : name);
      if (found == known.end())
        throw Error(fmt::format("uses {}, but can use only {}", name, listed(known)));
      return graph.input(static_cast<int>(found - known.begin()));
    };
    const Node root = formula::parse_formula(text, graph, {resolve, misuse});
    std::map<Node, Node> holds;
    for (const Node node : graph.reachable({&root, 1})) {
      const auto [operation, a, b, value, slot] = graph[node];
      holds[node] = operation == Operation::input
                        ? (slot + 1 == std::ssize(known) ? graph.number(1) : node)
                    : operation == Operation::add ? graph.make(Operation::max, holds[a], holds[b])
                    : operation == Operation::multiply ? graph.multiply(holds[a], holds[b])
                    : operation == Operation::subtract
                        ? graph.multiply(holds[a], graph.subtract(graph.number(1), holds[b]))
                        : misuse();
    }
    compiled_.region = formula::compile(graph, {&holds[root], 1}, static_cast<int>(known.size()));
  }

 private:
  Vector point(const Formulas& texts) {
    if (std::ssize(texts) != compiled_.space_axes)
      throw Error(
          fmt::format("has {} numbers, but needs one for each of the {} coordinates of space",
                      texts.size(), compiled_.space_axes));
    Vector result(compiled_.space_axes);
    for (Index i = 0; const std::string& text : texts) result[i++] = names_.constant(text);
    return result;
  }

  void add_ellipsoid(const std::string& key, const RegionShape& shape, Body& body) {
    Vector centre;
    if (!names_.attempt(key + ".centre", [&] { centre = point(shape.centre); })) return;
    names_.attempt(key + ".radius", [&] {
      if (shape.radius.empty()) throw Error("is missing");
      const Vector radii = point(
          shape.radius.size() == 1 ? Formulas(shape.centre.size(), shape.radius[0]) : shape.radius);
      if (radii.minCoeff() <= 0)
        throw Error(fmt::format("is {}, but must be above 0", radii.minCoeff()));
      body = {shape.name, Body::Kind::ellipsoid, centre - radii, centre + radii};
    });
  }

  void add_box(const std::string& key, const RegionShape& shape, Body& body) {
    if (!names_.attempt(key + ".low", [&] { body.low = point(shape.low); })) return;
    names_.attempt(key + ".high", [&] {
      body.high = point(shape.high);
      if ((body.high - body.low).minCoeff() <= 0)
        throw Error("must be above low in every coordinate");
    });
  }

  void add_polygon(const RegionShape& shape, Body& body) {
    if (compiled_.space_axes != 2) throw Error("needs exactly two coordinates of space");
    Matrix corners(2, std::ssize(shape.polygon));
    Index count = 0;
    for (const Formulas& corner : shape.polygon) {
      corners.col(count) = point(corner);
      if (count == 0 || corners.col(count) != corners.col(count - 1)) ++count;
    }
    if (count > 1 && corners.col(count - 1) == corners.col(0)) --count;  // closed by hand
    corners.conservativeResize(2, count);
    check_simple(corners);
    body = {shape.name, Body::Kind::polygon, corners.rowwise().minCoeff(),
            corners.rowwise().maxCoeff(), corners};
  }

  void add_implicit(const RegionShape& shape, Body& body) {
    Algebra& algebra = compiled_.algebra;
    const Node margin =
        algebra.replaced(names_.comparison(shape.inside).margin, [&](const FormulaSymbol& symbol) {
          if (symbol.kind != FormulaSymbol::Kind::coordinate ||
              symbol.index >= compiled_.space_axes)
            throw Error("may use only the coordinates of space");
          return algebra.input(symbol.index);
        });
    body = {shape.name,
            Body::Kind::implicit,
            Vector(compiled_.space_axes),
            Vector(compiled_.space_axes),
            {},
            formula::compile(algebra, {&margin, 1}, compiled_.space_axes)};
    for (Index axis = 0; axis < compiled_.space_axes; ++axis) {
      body.low[axis] = compiled_.domain[static_cast<std::size_t>(axis)].low;
      body.high[axis] = compiled_.domain[static_cast<std::size_t>(axis)].high;
    }
  }

  Names& names_;
  CompiledProblem& compiled_;
};

// The winding number, from the sides that a ray to the right crosses.
Node polygon_indicator(const std::vector<Point>& corners, Algebra& algebra) {
  const Node x = algebra.coordinate(0), y = algebra.coordinate(1);
  const auto above = [&](double level) { return algebra.subtract(y, algebra.number(level)); };
  const auto step = [&](Node margin) { return algebra.make(Operation::step, margin); };
  Node winding = algebra.number(0);
  double area = 0;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Point &from = corners[i], &to = corners[(i + 1) % corners.size()];
    area += turn(corners[0], from, to);
    if (from.y() == to.y()) continue;
    const Node crossing =
        algebra.add(algebra.number(from.x()),
                    algebra.scaled((to.x() - from.x()) / (to.y() - from.y()), above(from.y())));
    const Node rising = algebra.subtract(step(above(from.y())), step(above(to.y())));
    winding = algebra.add(winding, algebra.multiply(rising, step(algebra.subtract(crossing, x))));
  }
  return area > 0 ? winding : algebra.negate(winding);
}

}  // namespace

// What is wrong with a shape is reported when it is compiled.
Node indicator_of(const RegionShape& shape, Names& names, CompiledProblem& compiled) {
  Algebra& algebra = compiled.algebra;
  const auto entry = [&](const Formulas& point, int axis) {
    if (std::ssize(point) != compiled.space_axes || axis >= compiled.space_axes)
      throw AlreadyReported();
    return names.constant(point[static_cast<std::size_t>(axis)]);
  };
  if (!trimmed(shape.inside).empty()) return names.comparison(shape.inside).holds;
  if (!shape.polygon.empty()) {
    std::vector<Point> corners;
    corners.reserve(shape.polygon.size());
    for (const Formulas& corner : shape.polygon)
      corners.emplace_back(entry(corner, 0), entry(corner, 1));
    return polygon_indicator(corners, algebra);
  }
  const auto beyond = [&](const Formulas& point, int axis) {
    return algebra.subtract(algebra.coordinate(axis), algebra.number(entry(point, axis)));
  };
  Node result = algebra.number(1);
  for (int axis = 0; axis < compiled.space_axes; ++axis) {
    if (shape.centre.empty()) {
      for (const Node margin : {beyond(shape.low, axis), algebra.negate(beyond(shape.high, axis))})
        result = algebra.multiply(result, algebra.make(Operation::step, margin));
    } else {
      const double radius =
          shape.radius.size() == 1 ? names.constant(shape.radius[0]) : entry(shape.radius, axis);
      const Node share = algebra.divide(beyond(shape.centre, axis), algebra.number(radius));
      result = algebra.subtract(result, algebra.multiply(share, share));
    }
  }
  return shape.centre.empty() ? result : algebra.make(Operation::step, result);
}

void compile_shapes(const Problem& problem, Names& names, CompiledProblem& compiled) {
  ShapeCompiler compiler(names, compiled);
  for (const RegionShape& shape : problem.shapes) compiler.add(shape);
  if (trimmed(problem.region).empty()) return;
  names.attempt("problem.region", [&] {
    if (compiled.space_axes == 0) throw Error("needs a coordinate other than t");
    compiler.add_region(problem.region);
  });
}

}  // namespace pinnscope
