// Solves a whole problem with one network, from several starts if need be.
#include <fmt/format.h>

#include <bit>
#include <numbers>
#include <utility>

#include "core/accuracy/data_fit.h"
#include "core/analysis/minimize.h"
#include "core/experiment/validate.h"
#include "core/judge/collapse.h"
#include "core/solve/fit.h"
#include "core/solve/rescaling.h"
#include "core/solve/search.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

// A march that came first may have been stopped, and there still has to be a result.
Fit first_fit(Experiment experiment, const HeadStart& start, Budget& budget) {
  std::optional<CancelScope> shield;
  if (budget.iterations > 0) shield.emplace(std::stop_token());
  if (start.model) experiment.problem.typical = ranges_of(*start.model);
  Fit fit(experiment, budget);
  fit.start_at(start.model ? carried_over(start.parameters, *start.model, fit.model())
                           : fit.setup().start(0));
  return fit;
}

class OneNetwork {
 public:
  OneNetwork(const Posed& posed, const HeadStart& start, Budget& budget)
      : posed_(posed), budget_(budget), fit_(first_fit(posed.experiment, start, budget)) {}

  Found run() {
    int starts = 0;
    try {
      while (try_start() && ++starts < most_starts) fit_.start_at(fit_.setup().start(starts));
      if (starts == most_starts) found_.end = SolveReport::End::no_gain;
      check(check_seconds());
    } catch (const Cancelled&) {
      found_.end = SolveReport::End::interrupted;
    }
    const CancelScope shield({});
    if (!found_.estimate) check(std::min(check_seconds(), Budget::brief_check_seconds));
    finish();
    return std::move(found_);
  }

 private:
  static constexpr int most_starts = 8;
  static constexpr double check_share = 0.2;  // of the time, at most
  static constexpr int most_easings = 3;

  [[nodiscard]] double check_seconds() const {
    return std::min(check_share * budget_.seconds(),
                    estimate_cost(fit_.model()) / budget_.check_speed());
  }
  // For steps. The result's model has still to be built and checked after them.
  [[nodiscard]] double seconds_left() const {
    return budget_.left() - check_seconds() - 2 * fit_.preparing_seconds();
  }
  // Another model takes time to build, and more to fit.
  [[nodiscard]] bool may_change(double share_left) const {
    return seconds_left() > share_left * budget_.seconds() + 10 * fit_.preparing_seconds();
  }
  [[nodiscard]] bool is_random() const { return posed_.experiment.training.start.random(); }

  // On fresh points, and without the data, whose noise no solution removes.
  [[nodiscard]] double loss_of_laws() const {
    double sum = 0;
    for (std::size_t i = 0;
         const double loss : fit_.held_out_model().term_losses(fit_.parameters()))
      sum += fit_.model().parts().problem.terms[i++].is_data() ? 0 : loss;
    return sum;
  }

  // The loss of the laws over that of the data; 0 if there is no noise to speak of.
  [[nodiscard]] double strain() const {
    const double noise = fit_.held_out() * std::pow(100, easings_);
    if (posed_.experiment.problem.data.empty() || noise < 1e-10) return 0;
    const double laws = loss_of_laws();
    return laws / (fit_.held_out() - laws);
  }

  void ease_data_by(int easings) {
    easings_ += easings;
    Experiment experiment = fit_.setup().experiment();
    for (DataBlock& block : experiment.problem.data) block.weight /= std::pow(100, easings);
    fit_.change_to(experiment);
  }

  // Noise bends the solution away from its equation until the data's weight no longer matters.
  // While that is what strains the laws, each easing lowers the strain.
  bool ease_data() {
    const double now = strain();
    if (easings_ == most_easings || now < 1e-4 || !(now < strain_before_) || !may_change(0.1))
      return false;
    strain_before_ = std::min(now, 1.0);
    ease_data_by(1);
    return true;
  }

  // If the network can meet the laws no better, light data give way to whatever function it finds
  // easiest.
  bool restore_data() {
    if (strain_before_ == 0 || !(strain() > strain_before_) || !may_change(0)) return false;
    strain_before_ = 0;
    ease_data_by(-1);
    return true;
  }

  bool widen() {
    if (!posed_.own_network || !posed_.experiment.problem.data.empty() || fit_.held_out() < 1e-14 ||
        !may_change(0.3))
      return false;
    const std::optional<Experiment> wider = with_wider_network(fit_.setup().experiment());
    if (wider) fit_.change_to(*wider);
    return wider.has_value();
  }

  bool rescale() {
    constexpr int most = 12;
    if (!is_random() || rescalings_ == most || !may_change(0.2) || !fit_.rescale(given_))
      return false;
    ++rescalings_;
    return true;
  }

  // Where the solution is far larger than its scale, a network finds it easier to break the
  // equation between its points. The correction of a smooth start cannot do that, and so shows the
  // true size.
  bool enlarge() {
    if (std::exchange(sized_linearly_, true) || !is_random() || !may_change(0.4)) return false;
    const Fields& model = fit_.model();
    CompiledProblem problem = model.parts().problem;
    for (const Node equation : problem.terms[0].formulas()) {
      for (const FormulaSymbol& symbol : problem.algebra.trained_in({&equation, 1})) {
        if (problem.algebra.is_trained(problem.algebra.slope(equation, symbol))) return false;
      }
    }
    const Vector start = fit_.setup().start(0);
    const ErrorEstimate estimate = estimate_error(model, start, 1e10);
    Experiment experiment = fit_.setup().experiment();
    experiment.problem.typical = ranges_of(model);
    experiment.points = posed_.experiment.points;
    bool enlarged = false;
    for (Index i = 0; const ErrorEstimate::Part& part : estimate.unknowns) {
      const double size = std::numbers::sqrt3 * part.variation;
      if (!(size > 10 * problem.output_sizes[i++]) || given_.contains(part.name)) continue;
      experiment.problem.typical[part.name] = range_about(part.mean, size);
      enlarged = true;
    }
    if (!enlarged) return false;
    fit_.change_to(experiment);
    fit_.start_at(start);
    return true;
  }

  // From one start, until nothing more is gained. True if another start is worth a try.
  bool try_start() {
    ++budget_.starts;
    double mark = HUGE_VAL;
    std::int64_t marked_at = 0, began = 0;
    for (std::int64_t round = 1; fit_.take_round(seconds_left()); ++round) {
      if (!std::isfinite(fit_.loss())) return true;
      const double held_out = fit_.held_out(), scale = fit_.setup().loss_scale();
      // Once the residual has six digits, twice the iterations have to halve it.
      const double worthwhile = held_out < 1e-12 * scale ? 4 : 1.5;
      if (held_out < mark / worthwhile) std::tie(mark, marked_at) = std::pair(held_out, round);
      const bool slowing = fit_.resting() || round > marked_at + 2,
                 ended = fit_.resting() || round > 2 * marked_at - began + 10;
      // Stuck at few digits, the network is too small, and waiting leaves a wider one no time.
      const bool cramped =
          round > marked_at + 6 && held_out > 1e-10 * scale && held_out < 1e-4 * scale;
      const bool doubled = std::has_single_bit(static_cast<std::uint64_t>(round - began));
      const bool astray = round == began + 3 && held_out > 0.01 * scale;
      if ((astray && enlarge()) || ((doubled || ended) && rescale()) ||
          (slowing && (fit_.take_more_rows(seconds_left()) || ease_data())) ||
          (ended && restore_data()) || (cramped && widen())) {
        mark = HUGE_VAL;
        began = marked_at = round;
        continue;
      }
      if (!ended) {
        fit_.redraw_if_overfitted();
        continue;
      }
      const bool lost =
          collapse_of(fit_.setup(), fit_.parameters(), held_out) || loss_of_laws() > 1e-4 * scale;
      if (lost && is_random() && budget_.starts % 2 == 1) return true;
      if (widen()) {
        mark = HUGE_VAL;
        began = marked_at = round;
      } else if (lost && is_random()) {
        return true;
      } else {
        found_.end = SolveReport::End::no_gain;
        return false;
      }
    }
    return false;
  }

  void check(double seconds) {
    budget_.report();
    found_.estimate = std::make_shared<ErrorEstimate>(estimate_error(
        fit_.model(), fit_.best().parameters, 1.001 * seconds * budget_.check_speed()));
  }

  // The experiment keeps the points that the result was fitted to, so that it is a minimizer there.
  void finish() {
    const Fit::Best& best = fit_.best();
    Experiment experiment = fit_.setup().experiment();
    experiment.points.resample = 0;
    experiment.points.adaptive = false;
    if (best.interior.size() > 0 && experiment.points.file.rows() == 0) {
      const Matrix rows = best.interior.transpose();
      experiment.points.boundary = best.boundary;
      experiment.points.interior = rows.cols();
      if (budget_.redraws > 0)
        experiment.points.file = {axis_names(experiment.problem),
                                  {rows.data(), rows.data() + rows.size()}};
    }
    found_.parameters = best.parameters;
    found_.experiment = starting_from(experiment, best.parameters, solved_name);
    found_.held_out_loss = fit_.held_out_model().loss(best.parameters);
    found_.collapse = collapse_of(fit_.setup(), best.parameters, found_.held_out_loss);
    if (found_.estimate->correction) {
      found_.standard_errors = standard_errors(fit_.model(), best.parameters);
      found_.misfit = misfit_of(fit_.model(), best.parameters);
    }
    if (fit_.rows() < fit_.most_rows()) {
      found_.remark =
          fmt::format("There was time to fit only {} of a table's {} rows, taken evenly.",
                      count_text(fit_.rows()), count_text(fit_.most_rows()));
    }
  }

  const Posed& posed_;
  Budget& budget_;
  Fit fit_;
  Typical given_ = posed_.experiment.problem.typical;
  bool sized_linearly_ = false;
  int easings_ = 0, rescalings_ = 0;
  double strain_before_ = HUGE_VAL;  // before the last easing; 0 once that is taken back
  Found found_;
};

}  // namespace

Found fit_one_network(const Posed& posed, const HeadStart& start, Budget& budget) {
  return OneNetwork(posed, start, budget).run();
}

}  // namespace pinnscope
