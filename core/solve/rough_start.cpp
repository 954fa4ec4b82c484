#include "core/solve/rough_start.h"

#include "core/experiment/problem/initial_values.h"
#include "core/model/points.h"
#include "core/solve/abrupt.h"

namespace pinnscope {
namespace {

class StartScanner {
 public:
  explicit StartScanner(CompiledProblem& problem)
      : problem_(problem),
        algebra_(problem.algebra),
        time_(problem.axes() - 1),
        points_(at_start(scattered_points(problem, 64))) {}

  std::vector<RoughPlace> run() {
    const auto conditions = std::span(problem_.terms).subspan(1);
    for (const TermFormulas& term : conditions) {
      if (term.place.kind == Placing::Kind::boundary && !term.place.only &&
          touches_start(problem_, term))
        read_start(term);
    }
    for (const auto& [unknown, start] : starts_) {
      for (const Slab& slab : abrupt_in(problem_, {start}).slabs) {
        if (slab.width > 0 || slab.axis == time_) continue;
        const double gap = 1e-11 * (range(slab.axis).high - range(slab.axis).low);
        compare_sides(unknown, slab.axis, slab.place, {slab.place - gap, slab.place + gap});
      }
    }
    for (const TermFormulas& term : conditions) {
      for (const BoundaryPart& part : term.place.parts) {
        if (!part.is_face() || part.axis == time_ || term.place.only || term.weight == 0) continue;
        for (const Node condition : term.formulas()) compare_face(condition, part, term.place);
      }
    }
    return std::move(found_);
  }

 private:
  static constexpr double least_mismatch = 1e-5;  // of the formula's largest value

  [[nodiscard]] const Interval& range(int axis) const { return problem_.domain.begin()[axis]; }

  [[nodiscard]] static PointSet moved(PointSet points, int axis, double place) {
    points.coordinates.col(axis).setConstant(place);
    return points;
  }
  [[nodiscard]] PointSet at_start(PointSet points) const {
    return moved(std::move(points), time_, range(time_).low);
  }

  void read_start(const TermFormulas& term) {
    for (const Node condition : term.formulas()) {
      const std::vector<FormulaSymbol> symbols = algebra_.trained_in({&condition, 1});
      if (symbols.size() != 1 || !symbols[0].axes.empty()) continue;
      const auto slope = algebra_.constant(algebra_.slope(condition, symbols[0]));
      if (!slope || *slope == 0 || algebra_.uses(condition, FormulaSymbol::Kind::normal)) continue;
      starts_[symbols[0].index] = algebra_.scaled(
          -1 / *slope, algebra_.with_unknowns(condition, [&](int) { return algebra_.number(0); }));
    }
  }

  // With each unknown's start in its place; nothing if one has none.
  std::optional<Node> on_start(Node formula) {
    for (const FormulaSymbol& symbol : algebra_.trained_in({&formula, 1})) {
      if (!starts_.contains(symbol.index)) return {};
    }
    return algebra_.with_unknowns(formula, [&](int unknown) { return starts_.at(unknown); });
  }

  [[nodiscard]] bool matters(const Vector& mismatch, Node formula, const PointSet& across) const {
    return mismatch.size() > 0 &&
           mismatch.cwiseAbs().maxCoeff() >
               least_mismatch * evaluate(problem_, formula, across).cwiseAbs().maxCoeff();
  }

  void compare_sides(int unknown, int axis, double place, std::array<double, 2> sides) {
    const auto differs = [&](Node formula) {
      const Vector step = evaluate(problem_, formula, moved(points_, axis, sides[0])) -
                          evaluate(problem_, formula, moved(points_, axis, sides[1]));
      return matters(step, formula, points_);
    };
    const Node start = starts_.at(unknown);
    if (const bool jumps = differs(start); jumps || differs(algebra_.along(start, {axis})))
      add(unknown, {.axis = axis, .place = place, .jumps = jumps});
  }

  void compare_face(Node condition, const BoundaryPart& face, const Placing& place) {
    const std::vector<FormulaSymbol> symbols = algebra_.trained_in({&condition, 1});
    const std::optional<Node> mismatch = on_start(condition);
    if (!mismatch || symbols.empty()) return;
    const auto& [name, low, high] = range(face.axis);
    if (place.periodic) return compare_sides(symbols[0].index, face.axis, low, {low, high});
    const PointSet corner = at_start(points_on(problem_, face, 32));
    PointSet across = corner;
    across.coordinates.col(face.axis).setLinSpaced(low, high);
    if (!matters(evaluate(problem_, *mismatch, corner), *mismatch, across)) return;
    add(symbols[0].index, {.axis = face.axis,
                           .place = face.upper ? high : low,
                           .jumps = symbols.back().axes.empty()});
  }

  // Its largest value beside the place, or 0 if the unknown does not diffuse along that axis.
  double diffusivity_of(int unknown, const RoughPlace& rough) {
    const FormulaSymbol rate{FormulaSymbol::Kind::unknown, unknown, {time_}},
        bend{FormulaSymbol::Kind::unknown, unknown, {rough.axis, rough.axis}};
    const auto& [name, low, high] = range(rough.axis);
    double largest = 0;
    for (const Node equation : problem_.terms[0].formulas()) {
      const auto is_higher = [&](const FormulaSymbol& symbol) {
        return symbol.axes.size() > 2 || std::ranges::count(symbol.axes, time_) > 1;
      };
      const auto capacity = on_start(algebra_.slope(equation, rate)),
                 conductivity = on_start(algebra_.slope(equation, bend));
      if (!capacity || !conductivity ||
          std::ranges::any_of(algebra_.trained_in({&equation, 1}), is_higher))
        continue;
      for (const double side : {-1e-6, 1e-6}) {
        const PointSet beside =
            moved(points_, rough.axis, std::clamp(rough.place + side * (high - low), low, high));
        const Vector ratios = -evaluate(problem_, *conductivity, beside)
                                   .cwiseQuotient(evaluate(problem_, *capacity, beside));
        if (ratios.allFinite()) largest = std::max(largest, ratios.maxCoeff());
      }
    }
    return largest;
  }

  void add(int unknown, RoughPlace rough) {
    rough.diffusivity = diffusivity_of(unknown, rough);
    const auto same = [&](const RoughPlace& other) {
      return std::tie(other.axis, other.place, other.diffusivity, other.jumps) ==
             std::tie(rough.axis, rough.place, rough.diffusivity, rough.jumps);
    };
    if (rough.diffusivity > 0 && std::ranges::none_of(found_, same)) found_.push_back(rough);
  }

  CompiledProblem& problem_;
  Algebra& algebra_;
  int time_;
  PointSet points_;             // scattered over the start
  std::map<int, Node> starts_;  // of the unknowns whose value is given there
  std::vector<RoughPlace> found_;
};

}  // namespace

std::vector<RoughPlace> rough_places(CompiledProblem& problem) {
  return StartScanner(problem).run();
}

}  // namespace pinnscope
