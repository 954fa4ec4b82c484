#include "core/solve/restate.h"

#include <fmt/ranges.h>

#include <numbers>
#include <numeric>

#include "core/experiment/problem/initial_values.h"
#include "core/experiment/validate.h"
#include "core/model/points.h"
#include "core/model/region.h"
#include "core/solve/abrupt.h"
#include "core/solve/fluxes.h"
#include "core/solve/rough_start.h"
#include "core/support/limits.h"
#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using formula::Operation;

constexpr std::size_t most_slabs = 12, most_interfaces = 6, most_spots = 4, most_waves = 4,
                      most_rough_places = 8;
// Of the domain: what is narrow is drawn out to about this size.
constexpr double zoomed_share = 0.1;
constexpr double least_periods = 1.99;
constexpr double small_hole = 0.06;  // its radius over the domain's longest side

CompiledProblem unscaled(Experiment experiment) {
  experiment.problem.scale = Scaling::none;
  return compile_problem(experiment);
}

class Restatement {
 public:
  explicit Restatement(Experiment& experiment)
      : experiment_(experiment),
        stated_(experiment.problem),
        problem_(unscaled(experiment)),
        algebra_(problem_.algebra),
        marches_(!carried_formulas(problem_).empty()),
        free_inputs_(experiment.network.features.empty() && experiment.network.fourier.count == 0 &&
                     !(marches_ && problem_.axes() == 1)) {}

  std::vector<std::string> run() {
    Abrupt abrupt = abrupt_in(problem_, problem_.terms[0].formulas());
    std::erase_if(abrupt.slabs, [&](const Slab& slab) { return slab.axis >= problem_.space_axes; });
    if (abrupt.slabs.size() > most_slabs) abrupt.slabs.clear();
    if (abrupt.spots.size() > most_spots) abrupt.spots.clear();
    const std::vector<Slab> layers = boundary_layers(problem_);
    const std::vector<Vector> waves = find_waves();
    // One that the file has stated keeps its own points and weights.
    const bool zooms = free_inputs_ && stated_.focus.empty();
    if (zooms) focus_on_conditions();
    if (!has_unclear_jump(problem_, abrupt.jumps))
      problem_.space_axes == 1 ? cross_slabs(abrupt.slabs) : cross_interfaces(abrupt);
    if (zooms) {
      for (const Slab& slab : with_pairs_joined(abrupt.slabs)) zoom_on(slab, "a narrow change");
      for (const Slab& layer : layers) zoom_on(layer, "a boundary layer");
      for (const Spot& spot : abrupt.spots) zoom_on(spot);
      for (const Body& body : problem_.bodies) surround(body);
      if (marches_ && problem_.axes() > 1) follow_rough_start();
      divide_equations();
    }
    if (free_inputs_) set_inputs(waves);
    return std::move(notices_);
  }

 private:
  [[nodiscard]] const Interval& range(Index axis) const { return problem_.domain.begin()[axis]; }
  [[nodiscard]] double span(Index axis) const { return range(axis).high - range(axis).low; }
  [[nodiscard]] std::string text(Node node) const { return formula_text(stated_, problem_, node); }
  // (coordinate − place)/width
  [[nodiscard]] std::string from(Index axis, double place, double width) const {
    if (place == 0) return fmt::format("({}/{})", range(axis).name, width);
    return fmt::format("(({} {} {})/{})", range(axis).name, place < 0 ? '+' : '-', std::abs(place),
                       width);
  }

  // Boxes about `centre`, each four times the last, from a few widths up to the zoomed size.
  void focus_on(const Vector& centre, Vector widths) {
    for (bool narrow = true; narrow && stated_.focus.size() < limits::focus_boxes; widths *= 4) {
      Focus& box = stated_.focus.emplace_back();
      narrow = false;
      for (Index axis = 0; axis < centre.size(); ++axis) {
        box.low.push_back(std::max(range(axis).low, centre[axis] - 2.5 * widths[axis]));
        box.high.push_back(std::min(range(axis).high, centre[axis] + 2.5 * widths[axis]));
        narrow = narrow || 10 * widths[axis] < zoomed_share * span(axis);
      }
      if (!std::ranges::equal(box.low, box.high, std::less())) stated_.focus.pop_back();
    }
  }
  void focus_on(const Slab& slab) {
    Vector widths = Vector::Constant(problem_.axes(), HUGE_VAL);
    widths[slab.axis] = slab.width;
    focus_on(Vector::Constant(problem_.axes(), slab.place), widths);
  }

  // Two jumps that lie close are a narrow change as well. A lone one needs no points.
  [[nodiscard]] std::vector<Slab> with_pairs_joined(std::vector<Slab> slabs) const {
    std::ranges::sort(slabs, {}, [](const Slab& each) { return std::pair(each.axis, each.place); });
    for (std::size_t i = 1, count = slabs.size(); i < count; ++i) {
      const Slab before = slabs[i - 1], after = slabs[i];
      const double gap = after.place - before.place;
      if (before.axis == after.axis && before.width + after.width == 0 &&
          gap < 0.02 * span(after.axis))
        slabs.push_back({after.axis, std::midpoint(before.place, after.place), -gap / 2});
    }
    std::erase_if(slabs, [](const Slab& slab) { return slab.width == 0; });
    return slabs;
  }

  void focus_on_conditions() {
    for (const TermFormulas& term : std::span(problem_.terms).subspan(1)) {
      if (term.place.kind != Placing::Kind::boundary || problem_.axes() == 1) continue;
      for (Slab slab : with_pairs_joined(abrupt_in(problem_, term.formulas()).slabs)) {
        slab.width = std::abs(slab.width);
        const bool along_faces =
            std::ranges::count(term.place.parts, slab.axis, &BoundaryPart::axis) == 0;
        if (slab.axis < problem_.space_axes && along_faces && !problem_.posed_by_exact)
          focus_on(slab);
      }
    }
  }

  void tell_of_fluxes(std::size_t before) {
    if (stated_.unknowns.size() <= before) return;
    notices_.push_back(
        fmt::format("The equations change abruptly, so they are solved through the further {} {}.",
                    stated_.unknowns.size() == before + 1 ? "unknown" : "unknowns",
                    listed(std::span(stated_.unknowns).subspan(before))));
  }

  void cross_slabs(const std::vector<Slab>& slabs) {
    if (slabs.empty()) return;
    const std::size_t before = problem_.unknowns.size();
    reduce_to_first_order(problem_, experiment_);
    tell_of_fluxes(before);
    first_order_ = true;
    for (const auto& [axis, place, width] : slabs) {
      if (width == 0) inputs_.push_back("abs" + from(axis, place, span(axis) / 2));
    }
  }

  void cross_interfaces(const Abrupt& abrupt) {
    const Abrupt in_fluxes = abrupt_in(problem_, fluxes_of(problem_));
    const std::size_t before = problem_.unknowns.size();
    const Matrix points = scattered_points(problem_, 2000).coordinates;
    const auto is_smooth = [&](Node jump) {
      return std::ranges::none_of(algebra_.reachable({&jump, 1}), [&](Node node) {
        const Operation operation = algebra_[node].operation;
        return operation == Operation::min || operation == Operation::max ||
               operation == Operation::abs || operation == Operation::step ||
               operation == Operation::sign;
      });
    };
    // Each goes from about −1 to 1 within the thinner of its two sides.
    std::vector<Node> sides;
    for (const Node jump : abrupt.jumps) {
      const Vector values = evaluate(problem_, jump, {points});
      const double depth = std::min(values.maxCoeff(), -values.minCoeff());
      sides.push_back(algebra_.make(Operation::tanh, algebra_.scaled(1 / depth, jump)));
    }
    const bool few =
        sides.size() <= most_interfaces && std::ranges::all_of(abrupt.jumps, is_smooth);
    if (in_fluxes.fronts.empty() && in_fluxes.jumps.empty() && in_fluxes.slabs.empty()) {
      // A jump of a source is one of the second derivative.
      for (const Node side : std::span(sides).first(few && is_of_second_order() ? sides.size() : 0))
        inputs_.push_back(fmt::format("{0}*abs({0})", text(side)));
      return;
    }
    if (few && !in_fluxes.jumps.empty() && in_fluxes.fronts.empty()) {
      Node level = algebra_.number(1);
      for (const Node side : sides) level = algebra_.multiply(level, side);
      add_fluxes_across(level, problem_, experiment_);
    } else {
      reduce_to_first_order(problem_, experiment_);
      first_order_ = true;
      for (const Node front : in_fluxes.fronts)
        inputs_.push_back(fmt::format("tanh({})", text(front)));
    }
    tell_of_fluxes(before);
    for (const Node side : std::span(sides).first(std::min(sides.size(), most_slabs)))
      inputs_.push_back(fmt::format("abs({})", text(side)));
  }

  [[nodiscard]] bool is_of_second_order() const {
    return std::ranges::all_of(algebra_.trained_in(problem_.terms[0].formulas()),
                               [](const FormulaSymbol& symbol) { return symbol.axes.size() <= 2; });
  }

  // A negative width is that of a pair of jumps, between which the input is straight.
  void zoom_on(Slab slab, const char* what) {
    const std::string across = from(slab.axis, slab.place, std::abs(slab.width));
    if (slab.width < 0 && first_order_) {
      inputs_.push_back(fmt::format("max(-1, min(1, {}))", across));
    } else {
      inputs_.insert(inputs_.end(), {"tanh" + across, fmt::format("tanh({}/4)", across)});
    }
    slab.width = std::abs(slab.width);
    zoom_.push_back(
        fmt::format("{:.3g}/sqrt(1 + {}^2)", zoomed_share * span(slab.axis) / slab.width, across));
    focus_on(slab);
    notices_.push_back(
        fmt::format("There is {} at {} = {}, which gets points and inputs of its own.", what,
                    range(slab.axis).name, number_text(slab.place)));
  }

  void zoom_on(const Spot& spot) {
    std::vector<std::string> squares;
    double ratio = 1, reach = 0;
    for (Index axis = 0; axis < spot.widths.size(); ++axis) {
      if (std::isinf(spot.widths[axis])) continue;
      squares.push_back(from(axis, spot.centre[axis], spot.widths[axis]) + "^2");
      ratio *= span(axis) / 2 / spot.widths[axis];
      reach = std::max(reach, span(axis) / spot.widths[axis]);
    }
    const std::string bowl = fmt::format("(1 + {})", fmt::join(squares, " + "));
    inputs_.insert(inputs_.end(),
                   {"2/" + bowl, fmt::format("log{}/{:.3g} - 1", bowl, std::log(reach))});
    zoom_.push_back(
        fmt::format("{:.3g}/{}^{}", ratio, bowl, static_cast<double>(squares.size()) / 2));
    focus_on(spot.centre, spot.widths);
    notices_.emplace_back("There is a narrow peak, which gets points and inputs of its own.");
  }

  // Boxes about the layer while it is still thin, each a quarter as wide as the last.
  void focus_on_spread(int axis, double place, double spread) {
    const double widest = std::min(std::sqrt(spread), zoomed_share);
    for (const double width : {widest, widest / 4, widest / 16}) {
      if (stated_.focus.size() == limits::focus_boxes) return;
      Focus& box = stated_.focus.emplace_back();
      for (const auto& [name, low, high] : problem_.domain) {
        box.low.push_back(low);
        box.high.push_back(high);
      }
      box.low.begin()[axis] = std::max(range(axis).low, place - 4 * width * span(axis));
      box.high.begin()[axis] = std::min(range(axis).high, place + 4 * width * span(axis));
      box.high.back() =
          std::lerp(box.low.back(), box.high.back(), std::min(width * width / spread, 1.0));
    }
  }

  // The heat equation turns a jump into erf(s/√(4νt)) at the distance s, and a kink into the
  // integral of that. To first order, so does every equation that diffuses.
  void follow_rough_start() {
    const std::vector<RoughPlace> places = rough_places(problem_);
    if (places.size() > most_rough_places) return;
    const int time = problem_.axes() - 1;
    for (const auto& [axis, place, diffusivity, jumps] : places) {
      // Lengths are shares of the coordinate's range.
      const double spread = diffusivity * span(time) / (span(axis) * span(axis));
      const std::string width = fmt::format("sqrt({}*{} + 1e-18)", 4 * spread,
                                            from(time, range(time).low, span(time))),
                        angle = from(axis, place, span(axis) / std::numbers::pi),
                        distance = is_periodic(axis) ? fmt::format("(sin{}/pi)", angle)
                                                     : from(axis, place, span(axis));
      spreading_.push_back(
          jumps ? fmt::format("erf({}/{}){}", distance, width,
                              is_periodic(axis) ? "*cos" + angle : "")
                : fmt::format("tanh(2*{0}*erf({0}/{1}) + 2*{1}*exp(-({0}/{1})^2)/sqrt(pi))",
                              distance, width));
      zoom_.push_back(fmt::format("{}({:.3g}/({}^2 + {}^2))", jumps ? "" : "sqrt",
                                  std::min(spread, zoomed_share), distance, width));
      focus_on_spread(axis, place, spread);
      if (is_periodic(axis) && place == range(axis).low)
        focus_on_spread(axis, range(axis).high, spread);
      notices_.push_back(fmt::format(
          "The start has a {} at {} = {}. The layer that spreads from it is an input of its own.",
          jumps ? "jump" : "kink", range(axis).name, number_text(place)));
    }
  }

  // Around a small round hole the solution has the field of a source and of a dipole in it.
  void surround(const Body& body) {
    const Index axes = problem_.space_axes;
    if (body.kind != Body::Kind::ellipsoid || !problem_.region || axes < 2 || axes > 3 ||
        holes_ == most_spots)
      return;
    const Vector centre = (body.low + body.high) / 2, radii = (body.high - body.low) / 2;
    double longest = 0;
    for (Index axis = 0; axis < axes; ++axis) longest = std::max(longest, span(axis));
    if (radii.maxCoeff() > small_hole * longest || Region(problem_).holds(centre) ||
        points_on(problem_,
                  {.name = body.name, .body = static_cast<int>(&body - problem_.bodies.data())}, 4)
                .count() == 0)
      return;
    ++holes_;
    std::vector<std::string> offsets;
    offsets.reserve(static_cast<std::size_t>(axes));
    for (Index axis = 0; axis < axes; ++axis)
      offsets.push_back(from(axis, centre[axis], radii[axis]));
    const std::string square = fmt::format("({}^2)", fmt::join(offsets, "^2 + "));
    for (const std::string& offset : offsets)
      inputs_.push_back(fmt::format("{}/{}{}", offset, square, axes == 2 ? "" : "^1.5"));
    inputs_.push_back(
        axes == 2 ? fmt::format("log{}/{:.3g} - 1", square, std::log(longest / radii.maxCoeff()))
                  : "1/sqrt" + square);
    Vector middle = Vector::Zero(problem_.axes()),
           widths = Vector::Constant(problem_.axes(), HUGE_VAL);
    middle.head(axes) = centre;
    widths.head(axes) = radii;
    focus_on(middle, widths);
    // By its length alone its outline would get few points.
    for (BoundaryBlock block : std::vector(stated_.boundary)) {
      const bool shared =
          std::ranges::count(block.where, "boundary") > 0 ||
          (block.where.size() > 1 && std::ranges::count(block.where, body.name) > 0);
      block.where = {body.name};
      if (shared) stated_.boundary.push_back(std::move(block));
    }
    notices_.push_back(
        fmt::format("The hole {} is small, so it gets points and inputs of its own.", body.name));
  }

  // Where points lie closer, each stands for less, so that the loss still weighs the whole
  // residual.
  void divide_equations() {
    if (zoom_.empty()) return;
    const std::string name = unused_name(stated_, "zoom");
    stated_.define[name] = fmt::format("1 + {}", fmt::join(zoom_, " + "));
    for (std::string& equation : stated_.equations) {
      const std::size_t sign = equation.find('='), right = equation.find_first_not_of('=', sign);
      equation = sign == std::string::npos
                     ? fmt::format("({})/{}", equation, name)
                     : fmt::format("({0})/{2} = ({1})/{2}", trimmed(equation.substr(0, sign)),
                                   trimmed(equation.substr(right)), name);
    }
  }

  // The wave vectors of the sines and cosines that go through several periods in space.
  std::vector<Vector> find_waves() {
    std::vector<Node> formulas;
    for (const TermFormulas& term : problem_.terms)
      std::ranges::copy(term.formulas(), std::back_inserter(formulas));
    std::vector<Vector> waves;
    for (const Node node : algebra_.reachable(formulas)) {
      const auto [operation, phase, unused, value, slot] = algebra_[node];
      if (operation != Operation::sin && operation != Operation::cos) continue;
      const std::vector<FormulaSymbol> symbols = algebra_.symbols_in({&phase, 1});
      if (symbols.back().kind != FormulaSymbol::Kind::coordinate) continue;
      Vector wave(problem_.space_axes), periods(problem_.space_axes);
      for (int axis = 0; axis < problem_.space_axes; ++axis) {
        wave[axis] = algebra_.constant(algebra_.along(phase, {axis})).value_or(NAN);
        periods[axis] = wave[axis] * span(axis) / (2 * std::numbers::pi);
      }
      bool fits = periods.norm() > least_periods;
      for (int axis = 0; axis < problem_.space_axes; ++axis)
        fits = fits &&
               (!is_periodic(axis) || std::abs(periods[axis] - std::round(periods[axis])) < 1e-9);
      const auto same = [&](const Vector& other) {
        return other.isApprox(wave) || other.isApprox(-wave);
      };
      if (fits && std::ranges::none_of(waves, same)) waves.push_back(wave);
    }
    if (waves.size() > most_waves) waves.clear();
    return waves;
  }

  [[nodiscard]] bool is_periodic(int axis) const {
    return std::ranges::any_of(problem_.terms, [&](const TermFormulas& term) {
      return term.place.periodic && !term.place.only && term.weight > 0 &&
             std::ranges::count(term.place.parts, axis, &BoundaryPart::axis) > 0;
    });
  }

  void set_inputs(const std::vector<Vector>& waves) {
    Formulas inputs;
    const bool wraps = inputs_.empty();  // other inputs would not be periodic
    for (int axis = 0; axis < problem_.axes(); ++axis) {
      if (!wraps || !is_periodic(axis)) {
        inputs.push_back(
            from(axis, std::midpoint(range(axis).low, range(axis).high), span(axis) / 2));
        continue;
      }
      const std::string angle = from(axis, range(axis).low, span(axis) / (2 * std::numbers::pi));
      inputs.insert(inputs.end(), {"cos" + angle, "sin" + angle});
      notices_.push_back(fmt::format("The network's inputs are periodic in {}.", range(axis).name));
    }
    for (const Vector& wave : waves) {
      Node phase = algebra_.number(0);
      for (int axis = 0; axis < wave.size(); ++axis)
        phase = algebra_.add(phase, algebra_.scaled(wave[axis], algebra_.coordinate(axis)));
      for (const char* function : {"sin", "cos"})
        inputs.push_back(fmt::format("{}({})", function, text(phase)));
    }
    if (!waves.empty())
      notices_.emplace_back("The problem's own sines and cosines are inputs of the network.");
    for (const Formulas* more : {&inputs_, &spreading_})
      inputs.insert(inputs.end(), more->begin(), more->end());
    if (std::ssize(inputs) > problem_.axes()) experiment_.network.features = std::move(inputs);
  }

  Experiment& experiment_;
  Problem& stated_;
  CompiledProblem problem_;
  Algebra& algebra_;
  bool marches_, free_inputs_;
  bool first_order_ = false;  // so that an input may have a kink
  std::size_t holes_ = 0;
  Formulas inputs_;     // beside the coordinates
  Formulas spreading_;  // more of them, which are periodic where the problem is
  Formulas zoom_;       // the terms of what the equations are divided by
  std::vector<std::string> notices_;
};

}  // namespace

// Where a formula grows past a limit on the way, the problem stays as it was, and the check says
// what that costs.
std::vector<std::string> restate(Experiment& experiment) {
  Experiment changed = experiment;
  try {
    std::vector<std::string> notices = Restatement(changed).run();
    if (!changed.same_model(experiment) && !validate(changed).empty()) return {};
    experiment = std::move(changed);
    return notices;
  } catch (const formula::Error&) {
    return {};
  }
}

}  // namespace pinnscope
