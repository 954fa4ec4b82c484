#include "core/run/solve.h"

#include <chrono>

#include "core/analysis/minimize.h"
#include "core/dynamics/method_kind.h"
#include "core/dynamics/polisher.h"
#include "core/experiment/validate.h"
#include "core/model/fields.h"
#include "core/run/collapse.h"
#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Clock = std::chrono::steady_clock;
constexpr double infinity = std::numeric_limits<double>::infinity();

// Given weights keep their meaning, and so their scaling and their network.
Experiment prepared(Experiment experiment) {
  if (experiment.kind != ModelKind::pinn)
    throw InputError(experiment.origin.file,
                     "is no PDE, so there is nothing to solve; minimize finds a minimizer");
  const Training& given = experiment.training;
  experiment.training = {
      .start = given.start, .nudge = given.start.random() ? 0 : 1e-8, .seed = given.seed};
  if (experiment.training.start.random()) {
    experiment.minimizers.clear();
    experiment.problem.scale = Scaling::automatic;
    if (experiment.network.hidden == Network().hidden &&
        !experiment.origin.places.contains("network.hidden"))
      experiment.network.hidden = experiment.problem.domain.size() == 1
                                      ? std::vector<std::int64_t>{16, 16}
                                      : std::vector<std::int64_t>{20, 20, 20};
  }
  // More residuals than parameters, so that fitting them says something about the points between.
  const auto size = static_cast<double>(experiment.parameter_count());
  const double equations = static_cast<double>(experiment.problem.all_equations().size());
  const double wanted = experiment.problem.domain.size() == 1
                            ? 400
                            : std::clamp(2 * size / std::sqrt(equations), 800.0, 8000.0);
  Points& points = experiment.points;
  points.layout = Layout::sobol;
  points.grid.clear();
  points.interior = static_cast<std::int64_t>(wanted);
  points.boundary = static_cast<std::int64_t>(wanted * 0.3);
  points.resample = points.file.rows() == 0 ? 1 : 0;
  points.adaptive = points.resample > 0;
  return experiment;
}

class Solver {
 public:
  Solver(const Experiment& experiment, double seconds, const Progress& progress)
      : seconds_(seconds), progress_(progress), setup_(prepared(experiment)), first_(setup_) {
    Experiment denser = setup_.experiment();
    denser.points.file = {};
    denser.points.interior *= 4;
    denser.points.boundary *= 4;
    held_out_ = make_pinn(denser, Precision::f64)->held_out();
  }

  Solution run() {
    result_.parameters = setup_.start(0);
    try {
      while (descend() && result_.starts < most_starts) {
      }
    } catch (const Cancelled&) {
      result_.end = Solution::End::interrupted;
    }
    const CancelScope shield({});
    finish();
    return std::move(result_);
  }

 private:
  static constexpr int most_starts = 8;

  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(Clock::now() - began_).count();
  }
  [[nodiscard]] const Objective& objective() const { return drawn_ ? *drawn_ : setup_.objective(); }

  void use(Method method) {
    method_ = method;
    stepper_ = make_polisher(objective(), {}, method);
    if (std::ranges::count(result_.methods, method) == 0) result_.methods.push_back(method);
  }

  // New points, where the residual is large; and more of them, if new ones alone have not helped.
  void redraw(bool more) {
    if (more) {
      Experiment experiment = setup_.experiment();
      experiment.points.interior += experiment.points.interior / 2;
      experiment.points.boundary += experiment.points.boundary / 2;
      setup_ = Setup(experiment);
    }
    drawn_ = setup_.objective().resampled(setup_.random(0), ++result_.redraws, state_.parameters);
    use(method_);
    stepper_->refresh(state_);
  }

  // False if the time runs out.
  bool iterate(std::int64_t count) {
    for (std::int64_t i = 0; i < count && !stepper_->at_rest(state_); ++i) {
      const double before = elapsed();
      if (before + 2 * step_seconds_ > 0.98 * seconds_) return false;
      if (progress_) progress_(before / seconds_);
      if (has_diverged(stepper_->advance(state_, {0, 0}))) break;
      ++result_.iterations;
      step_seconds_ = elapsed() - before;
    }
    return true;
  }

  double keep_if_best() {
    const double held_out = held_out_->loss(state_.parameters);
    if (held_out < least_) {
      least_ = held_out;
      result_.parameters = state_.parameters;
      best_points_ = fields_of(objective())->points_of(0).coordinates;
      best_setup_ = setup_;
    }
    return held_out;
  }

  // From one start, until nothing more is gained. True if another start is worth a try.
  bool descend() {
    setup_ = first_;
    drawn_.reset();
    state_ = {setup_.start(result_.starts++)};
    use(best_second_order(objective()));
    double mark = infinity, least = infinity;
    std::int64_t marked_at = 0;
    int parted = 0;
    for (std::int64_t round = 1;; ++round) {
      const bool in_time = iterate(method_ == Method::gauss_newton ? 5 : 100);
      const double held_out = keep_if_best(), loss = objective().loss(state_.parameters);
      if (!in_time) return false;
      if (!std::isfinite(loss)) return true;
      least = std::min(least, held_out);
      // Once the residual has six digits, twice the iterations have to halve it.
      const double worthwhile = held_out < 1e-12 * setup_.loss_scale() ? 4 : 1.5;
      if (held_out < mark / worthwhile) std::tie(mark, marked_at) = std::pair(held_out, round);
      const bool overfitted = held_out > 2 * loss && setup_.objective().resample_every() > 0;
      parted = overfitted ? parted + 1 : 0;
      const bool rounding = held_out <= 1e-3 * setup_.rounding_loss();
      if (rounding || (stepper_->at_rest(state_) && !overfitted) || round > 2 * marked_at + 10) {
        const bool collapsed = collapse_of(setup_, state_.parameters, held_out).has_value();
        if ((collapsed || least > 1e-4 * setup_.loss_scale()) && setup_.training().start.random())
          return true;
        result_.end = Solution::End::no_gain;
        return false;
      }
      if (!overfitted) continue;
      const bool more = parted >= 4 && setup_.experiment().points.interior <
                                           4 * first_.experiment().points.interior;
      if (more) parted = 0;
      redraw(more);
    }
  }

  // The experiment keeps the points that the result was fitted to, so that it is a minimizer there.
  void finish() {
    if (result_.starts == most_starts && result_.end == Solution::End::time &&
        elapsed() < 0.9 * seconds_)
      result_.end = Solution::End::no_gain;
    Experiment experiment = best_setup_.value_or(first_).experiment();
    experiment.points.resample = 0;
    experiment.points.adaptive = false;
    if (result_.redraws > 0 && best_points_.size() > 0) {
      const Matrix rows = best_points_.transpose();
      experiment.points.file = {axis_names(experiment.problem),
                                {rows.data(), rows.data() + rows.size()}};
    }
    result_.experiment = starting_from(experiment, result_.parameters, "solved");
    const Setup setup(result_.experiment);
    const Objective& model = setup.objective();
    result_.loss = model.loss(result_.parameters);
    result_.held_out_loss = held_out_->loss(result_.parameters);
    result_.relative_error = model.relative_error(result_.parameters);
    result_.relative_errors = model.relative_errors(result_.parameters);
    result_.inferred = model.inferred(result_.parameters);
    result_.warnings = model.posing_warnings();
    if (const auto fault = model.domain_fault(result_.parameters))
      result_.warnings.push_back(*fault);
    if (const auto collapse = collapse_of(first_, result_.parameters, result_.held_out_loss))
      result_.warnings.push_back({"trivial-solution", "The result is no solution: " + *collapse});
    result_.seconds = elapsed();
  }

  Clock::time_point began_ = Clock::now();
  double seconds_, step_seconds_ = 0;
  const Progress& progress_;
  Setup setup_, first_;
  std::shared_ptr<const Objective> held_out_, drawn_;
  Method method_ = Method::lbfgs;
  std::unique_ptr<Stepper> stepper_;
  State state_;

  Solution result_;
  double least_ = infinity;  // held-out loss
  std::optional<Setup> best_setup_;
  Matrix best_points_;
};

}  // namespace

std::string Solution::summary() const {
  std::vector<std::string> labels;
  labels.reserve(methods.size());
  for (const Method method : methods) labels.push_back(label(method));
  std::string text = fmt::format(
      "{} reached a loss of {}, and {} on fresh points, in {} iterations and {} seconds.",
      listed(labels), number_text(loss, 2), number_text(held_out_loss, 2), count_text(iterations),
      number_text(seconds, 2));
  if (std::isfinite(relative_error))
    text += fmt::format(" The relative error is {}.", number_text(relative_error, 2));
  for (const auto& [coefficient, value] : inferred)
    text += fmt::format(" {} is {:.8g}.", coefficient, value);
  constexpr std::array endings{" It stopped when nothing more was gained.",
                               " The time ran out, so more may still help.",
                               " It was stopped, and this is the best so far."};
  return text + endings[static_cast<std::size_t>(end)];
}

Solution solve(const Experiment& experiment, double seconds, const Progress& progress) {
  if (!(seconds > 0))
    throw InputError(
        fmt::format("the time to solve in is {} seconds, but must be above 0", seconds));
  const FlushDenormals flush;
  return Solver(experiment, seconds, progress).run();
}

const std::string& name(Solution::End end) {
  static const std::array<std::string, 3> names{"no-gain", "time", "interrupted"};
  return names[static_cast<std::size_t>(end)];
}

}  // namespace pinnscope
