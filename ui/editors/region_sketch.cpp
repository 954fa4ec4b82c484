#include "ui/editors/region_sketch.h"

#include "core/experiment/validate.h"
#include "core/model/pinn_parts.h"
#include "core/model/points.h"
#include "core/model/region.h"

namespace pinnscope {
namespace {

// At most 4,000 of them, since more would only be a smear.
Matrix flattened(const Matrix& points) {
  const Index count = std::min<Index>(points.rows(), 4000),
              axes = std::min<Index>(points.cols(), 2);
  Matrix flat = Matrix::Zero(count, 2);
  for (Index i = 0; i < count; ++i)
    flat.row(i).head(axes) = points.row(i * points.rows() / count).head(axes);
  return flat;
}

std::vector<bool> cells_inside(const CompiledProblem& problem) {
  constexpr int cells = RegionSketch::cells;
  const Region region(problem);
  Vector point(problem.space_axes);
  std::vector<bool> inside;
  for (int cell = 0; cell < cells * cells; ++cell) {
    for (Index axis = 0; axis < point.size(); ++axis) {
      const int position = axis == 0 ? cell % cells : axis == 1 ? cell / cells : cells / 2;
      const Interval& side = problem.domain[static_cast<std::size_t>(axis)];
      point[axis] = std::lerp(side.low, side.high, (position + 0.5) / cells);
    }
    inside.push_back(!problem.region || region.holds(point));
  }
  return inside;
}

// Only the geometry, so that a half-typed equation does not take the drawing away.
void add_geometry(const Experiment& draft, RegionSketch& sketch) {
  Experiment bare{.problem = {.domain = draft.problem.domain,
                              .equations = {"unknown"},
                              .define = draft.problem.define,
                              .unknowns = {"unknown"},
                              .shapes = draft.problem.shapes,
                              .region = draft.problem.region,
                              .no_boundary = true}};
  for (std::vector<Diagnostic> mistakes; !(mistakes = validate(bare)).empty();) {
    const std::string prefix = "problem.define.", &key = mistakes[0].key;
    if (!key.starts_with(prefix) || bare.problem.define.erase(key.substr(prefix.size())) == 0)
      return;
  }
  const CompiledProblem problem = compile_problem(bare);
  sketch.axes.assign(problem.domain.begin(), problem.domain.begin() + std::min(problem.axes(), 2));
  sketch.to_scale = problem.space_axes > 1;
  sketch.inside = cells_inside(problem);
  for (const BoundaryPart& part : problem.parts()) {
    const PointSet points =
        part.is_face() || problem.region ? points_on(problem, part, 400) : PointSet();
    if (points.count() == 0) continue;
    sketch.edges.push_back(part.axis > 1
                               ? RegionSketch::Edge{part.name}
                               : RegionSketch::Edge{part.name, flattened(points.coordinates),
                                                    flattened(points.normals)});
  }
}

}  // namespace

RegionSketch sketch_of(const Experiment& draft) {
  RegionSketch sketch;
  add_geometry(draft, sketch);
  if (!validate(draft).empty()) return sketch;
  try {
    const auto parts = prepare_pinn(draft);
    for (const Warning& warning : parts->warnings) sketch.remarks.push_back(warning.message);
    sketch.interior = flattened(parts->points[0].coordinates);
    for (std::size_t i = 1, block = 0; i < parts->points.size(); ++i) {
      if (i > 1 && parts->problem.terms[i].key != parts->problem.terms[i - 1].key) ++block;
      sketch.held.push_back({static_cast<int>(block), flattened(parts->points[i].coordinates)});
    }
  } catch (const InputError& error) {
    sketch.mistakes = error.diagnostics();
  }
  return sketch;
}

}  // namespace pinnscope
