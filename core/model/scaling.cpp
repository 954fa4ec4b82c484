// Every rule here treats a change of units alike on both of its sides. That is what makes a problem
// take the same steps in metres or millimetres, and in kelvin or Celsius.
#include "core/model/scaling.h"

#include <fmt/ranges.h>

#include "core/experiment/layout.h"
#include "core/model/points.h"

namespace pinnscope {
namespace {

using Kind = FormulaSymbol::Kind;
constexpr double infinity = std::numeric_limits<double>::infinity();

// Of the entries that are finite.
double rms(const Vector& values) {
  const auto finite = values.array().isFinite();
  return Vector(finite.select(values, 0)).stableNorm() /
         std::sqrt(std::max(1.0, static_cast<double>(finite.count())));
}

// One residual as a formula of the outputs, with some points to look at it on.
struct Probe {
  Residual* residual;
  PointSet points;
  bool interior = false;
  std::vector<FormulaSymbol> outputs;
  PointFormulas formulas;        // the residual, then its slope by each of `outputs`
  bool linear_in_value = false;  // of its only unknown
};

// The size of a residual, and what a unit of each output and its derivatives adds to it.
struct Balance {
  double imbalance = 0;
  Vector slopes;
};

class Scaler {
 public:
  Scaler(const Problem& problem, CompiledProblem& compiled)
      : problem_(problem),
        typical_(problem.windows.empty() ? problem.typical : problem.trained_window()->typical),
        compiled_(compiled),
        algebra_(compiled.algebra),
        count_(std::ssize(compiled.unknowns)),
        offsets_(Vector::Zero(count_)),
        sizes_(Vector::Zero(count_)) {
    constexpr Index most = 512;
    for (TermFormulas& term : compiled.terms) {
      PointSet points =
          place_points(compiled, term.place,
                       {.layout = Layout::sobol, .interior = most, .boundary = most}, {0, 0});
      const Index stride = 1 + points.count() / (8 * most);
      points =
          points.subset(indices_where(points.count(), [&](Index i) { return i % stride == 0; }));
      for (Residual& residual : term.residuals)
        add_probe(residual, points, term.place.kind == Placing::Kind::interior);
    }
  }

  // The range of what the residuals say about an unknown while its derivatives are 0: a value that
  // is given outright, or else the ambient value of a Robin condition, or else that of an equation.
  [[nodiscard]] std::optional<std::pair<double, double>> stated_range(Index unknown) const {
    for (int rank = 0; rank <= 2 && !compiled_.transformed[static_cast<std::size_t>(unknown)];
         ++rank) {
      double low = infinity, high = -infinity;
      for (const Probe& probe : probes_) {
        if (!probe.linear_in_value || probe.outputs[0].index != unknown || probe.points.periodic ||
            rank != (probe.interior             ? 2
                     : probe.outputs.size() > 1 ? 1
                                                : 0)) {
          continue;
        }
        const Matrix values = values_of(probe, Vector::Zero(count_), Vector::Zero(count_));
        for (const double value : Vector(-values.col(0).cwiseQuotient(values.col(1)))) {
          if (!std::isfinite(value)) continue;
          low = std::min(low, value);
          high = std::max(high, value);
        }
      }
      if (low <= high) return std::pair(low, high);
    }
    return {};
  }

  void run() {
    for (Index unknown = 0; unknown < count_; ++unknown) take_stated(unknown);
    for (const Probe& probe : probes_) flat_.push_back(balance(probe, Vector::Zero(count_)));
    // In a nonlinear system each size feeds the next, and they may run away. The sizes at which the
    // linearised residuals balance then bound them.
    const Vector stated = sizes_, linear = guessed_sizes(true);
    sizes_ = stated;
    const Vector full = guessed_sizes(false);
    if (!(full.array() <=
          1e8 * (linear.array() > 0).select(linear, std::max(linear.maxCoeff(), 1.0)).array())
             .all())
      sizes_ = linear;
    for (Index unknown = 0; unknown < count_; ++unknown) {
      if (!(sizes_[unknown] > 1e-9 * std::abs(offsets_[unknown])) ||
          !std::isfinite(sizes_[unknown]))
        sizes_[unknown] = offsets_[unknown] == 0 ? 1 : std::abs(offsets_[unknown]);
    }
    for (const Probe& probe : probes_) {
      const double natural = balance(probe, sizes_).slopes.cwiseProduct(sizes_).stableNorm();
      if (std::isnormal(natural * natural)) probe.residual->weight /= natural * natural;
    }
    rewrite_transforms();
  }

 private:
  Vector guessed_sizes(bool linear) {
    linear_ = linear;
    for (Index round = 0; round < std::min<Index>(count_, 4); ++round) size_from_the_others();
    make_room_for_sources();
    return sizes_;
  }

  // What each unknown adds to a probe's residual at its present size.
  [[nodiscard]] Vector terms_of(std::size_t probe) const {
    return (linear_ ? flat_[probe] : balance(probes_[probe], sizes_)).slopes.cwiseProduct(sizes_);
  }

  void add_probe(Residual& residual, const PointSet& points, bool interior) {
    Probe probe{&residual, points, interior};
    std::vector<Node> nodes{compiled_.on_network(residual.formula)};
    for (const FormulaSymbol& symbol : algebra_.trained_in(nodes)) {
      if (symbol.kind != Kind::output) continue;
      probe.outputs.push_back(symbol);
      nodes.push_back(algebra_.slope(nodes[0], symbol));
    }
    if (probe.outputs.empty() || points.count() == 0) return;
    probe.linear_in_value = probe.outputs[0].axes.empty() &&
                            probe.outputs[0].index == probe.outputs.back().index &&
                            !algebra_.uses(nodes[1], Kind::output);
    probe.formulas = PointFormulas(compiled_, nodes);
    probes_.push_back(std::move(probe));
  }

  // With each output and each of its derivatives scattered over ± its size.
  [[nodiscard]] Matrix values_of(const Probe& probe, const Vector& offsets,
                                 const Vector& sizes) const {
    const Vector guesses = coefficient_start(problem_);
    return probe.formulas.at(probe.points, [&](const FormulaSymbol& symbol) -> Vector {
      Vector values(probe.points.coordinates.rows());
      if (symbol.kind == Kind::coefficient) return values.setConstant(guesses[symbol.index]);
      std::int64_t derivative = 0;
      for (const int axis : symbol.axes) derivative = 16 * derivative + axis + 1;
      RandomStream(0, symbol.index)
          .fill_uniform({Purpose::analysis, derivative},
                        {values.data(), static_cast<std::size_t>(values.size())});
      return (symbol.axes.empty() ? offsets[symbol.index] : 0) +
             sizes[symbol.index] * (2 * values.array() - 1);
    });
  }

  [[nodiscard]] Balance balance(const Probe& probe, const Vector& sizes) const {
    const Matrix values = values_of(probe, offsets_, sizes);
    Balance result{probe.points.periodic ? 0 : rms(values.col(0)), Vector::Zero(count_)};
    for (Index column = 1; const FormulaSymbol& symbol : probe.outputs)
      result.slopes[symbol.index] =
          std::hypot(result.slopes[symbol.index], rms(values.col(column++)));
    return result;
  }

  [[nodiscard]] bool is_given(Index unknown) const {
    return typical_.contains(compiled_.unknowns[static_cast<std::size_t>(unknown)]);
  }

  void take_stated(Index unknown) {
    const auto at = static_cast<std::size_t>(unknown);
    if (const auto range = stated_range(unknown)) {
      offsets_[unknown] = (range->first + range->second) / 2;
      sizes_[unknown] = (range->second - range->first) / 2;
    }
    if (!is_given(unknown)) return;
    const std::vector<double>& typical = typical_.at(compiled_.unknowns[at]);
    sizes_[unknown] = typical.size() == 1 ? typical[0] : (typical[1] - typical[0]) / 2;
    if (!compiled_.transformed[at]) {
      if (typical.size() == 2) offsets_[unknown] = (typical[0] + typical[1]) / 2;
      return;
    }
    // The size is the unknown's, and a unit of its output may be much more or less of that.
    Probe probe{.points = probes_.empty() ? PointSet() : probes_[0].points};
    const Node slope =
        algebra_.slope(compiled_.transforms[at], {Kind::output, static_cast<int>(unknown)});
    probe.formulas = PointFormulas(compiled_, {&slope, 1});
    sizes_[unknown] /= rms(values_of(probe, offsets_, Vector::Zero(count_)));
  }

  // An unknown that nothing has sized, such as a pressure, takes the size at which it balances the
  // rest of a residual. Where residuals disagree on that, it takes the middle on a logarithmic
  // scale.
  void size_from_the_others() {
    for (Index unknown = 0; unknown < count_; ++unknown) {
      if (is_given(unknown)) continue;
      std::vector<double> wanted{0};
      for (std::size_t i = 0; i < probes_.size(); ++i) {
        if (!(flat_[i].slopes[unknown] > 0)) continue;
        Vector others = terms_of(i);
        others[unknown] = flat_[i].imbalance;
        wanted.push_back(others.stableNorm() / flat_[i].slopes[unknown]);
      }
      const double most = std::ranges::max(wanted);
      if (!(sizes_[unknown] < 1e-10 * most)) continue;  // less is only rounding
      std::erase_if(wanted, [&](double size) { return !(size >= 1e-10 * most); });
      sizes_[unknown] = std::sqrt(std::ranges::min(wanted)) * std::sqrt(most);
    }
  }

  // A source that outweighs all terms of its residual enlarges the unknown that answers it most.
  void make_room_for_sources() {
    Vector enlarged = sizes_;
    for (std::size_t i = 0; i < probes_.size(); ++i) {
      const Vector terms = terms_of(i);
      Index largest = 0;
      if (!(terms.maxCoeff(&largest) > 0) || is_given(largest)) continue;
      enlarged[largest] =
          std::max(enlarged[largest], sizes_[largest] * flat_[i].imbalance / terms.stableNorm());
    }
    sizes_ = enlarged;
  }

  void rewrite_transforms() {
    compiled_.output_offsets = offsets_;
    compiled_.output_sizes = sizes_;
    std::vector<std::string> said;
    for (Index unknown = 0; Node& transform : compiled_.transforms) {
      transform =
          algebra_.replaced(transform, [&](const FormulaSymbol& symbol) -> std::optional<Node> {
            if (symbol.kind != Kind::output) return {};
            const Node offset = algebra_.number(symbol.axes.empty() ? offsets_[unknown] : 0);
            return algebra_.add(offset, algebra_.scaled(sizes_[unknown], algebra_.symbol(symbol)));
          });
      const auto at = static_cast<std::size_t>(unknown);
      const double offset =
          std::abs(offsets_[unknown]) < 1e-9 * sizes_[unknown] ? 0 : offsets_[unknown];
      said.push_back(
          compiled_.transformed[at]
              ? fmt::format("{}'s net as ± {:.4g}", compiled_.unknowns[at], sizes_[unknown])
              : fmt::format("{} as {:.6g} ± {:.4g}", compiled_.unknowns[at], offset,
                            sizes_[unknown]));
      ++unknown;
    }
    compiled_.notices.push_back(fmt::format(
        "Automatic scaling takes {}, and the loss has no units.", fmt::join(said, ", ")));
  }

  const Problem& problem_;
  const Typical& typical_;
  CompiledProblem& compiled_;
  Algebra& algebra_;
  Index count_;
  Vector offsets_, sizes_;
  bool linear_ = false;
  std::vector<Probe> probes_;
  std::vector<Balance> flat_;  // of each probe, with every unknown at its offset
};

}  // namespace

void scale_automatically(const Problem& problem, CompiledProblem& compiled) {
  Scaler(problem, compiled).run();
}

}  // namespace pinnscope
