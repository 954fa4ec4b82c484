// The region of space that a problem is solved on, and its boundary.
#pragma once

#include "core/experiment/problem/compiled_problem.h"

namespace pinnscope {

// The domain's box, cut to what problem.region says. The problem has to outlive it.
class Region {
 public:
  explicit Region(const CompiledProblem& problem);

  // Of a point in space. One on the boundary may go either way.
  [[nodiscard]] bool holds(const Vector& point) const;
  // The rows that lie inside or on the boundary, give or take `slack` of each coordinate's range.
  [[nodiscard]] std::vector<Index> rows_inside(const Matrix& points, double slack = 1e-7) const;

 private:
  friend class Outline;

  const CompiledProblem& problem_;
  Body box_;
};

// Some parts of the region's boundary, as patches that a point of the unit cube is mapped onto.
class Outline {
 public:
  struct Spot {
    Vector point, normal;  // in space; the normal points out of the region
  };

  // Parts that are not in space are ignored.
  Outline(const Region& region, std::span<const BoundaryPart> parts);

  // What each coordinate is multiplied by for lengths and areas. It is 1, unless the domain is so
  // thin that its narrow sides would get no points: then it makes the domain a cube.
  [[nodiscard]] const Vector& stretch() const { return stretch_; }
  // The length or area of the patches. The boundary's own is this times the spots found per trace.
  [[nodiscard]] double measure() const { return ends_.empty() ? 0 : ends_.back(); }
  [[nodiscard]] Index unit_size() const;
  // The spots for one point of the unit cube: often one, and none where the patch is not on the
  // boundary. Evenly spread points give spots that are evenly spread by length or area.
  [[nodiscard]] std::vector<Spot> trace(const Vector& unit) const;

 private:
  struct Patch {
    enum class Kind : std::uint8_t { flat, side, ellipse, lines };
    Kind kind;
    const Body* body;  // null for a face
    Vector from, to;   // corners of a flat patch or of the box that lines cross, or a side's ends
    Index axis = 0;    // of a flat patch's normal, or of the lines
  };

  void add(Patch patch, double size);
  void add_across(Patch patch);
  void add_side(const Body& body, Vector from, Vector to);
  void add_body(const Body& body);
  [[nodiscard]] std::vector<Spot> spots_on(const Patch& patch, const Vector& unit) const;
  [[nodiscard]] bool orient(const Patch& patch, Spot& spot) const;

  const Region& region_;
  bool thin_ = false;
  Vector stretch_;
  std::vector<const Body*> bodies_;
  std::vector<Patch> patches_;
  std::vector<double> ends_;  // running sums of their measures
};

}  // namespace pinnscope
