#include "core/solve/solve.h"

#include <chrono>

#include "core/analysis/minimize.h"
#include "core/dynamics/descend.h"
#include "core/dynamics/method_kind.h"
#include "core/experiment/validate.h"
#include "core/judge/collapse.h"
#include "core/model/fields.h"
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
      experiment.network.hidden = usual_hidden_layers(experiment.problem);
  }
  // More residuals than parameters, so that fitting them says something about the points between.
  const auto size = static_cast<double>(experiment.parameter_count());
  const double equations = static_cast<double>(experiment.problem.equations.size());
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

// Without the constant that the problem leaves free, if any.
void add_true_errors(const Fields& fields, SolveReport& result) {
  if (fields.truth().size() == 0) return;
  const std::vector<int>& solved = fields.parts().solved;
  Matrix truth = fields.truth().reshaped(Eigen::AutoSize, std::ssize(solved));
  Matrix misses = fields.solution(result.parameters).reshaped(truth.rows(), truth.cols()) - truth;
  for (Index i = 0; const int unknown : solved) {
    const ErrorEstimate::Part& part = result.estimate->unknowns[static_cast<std::size_t>(unknown)];
    for (Matrix* table : {&truth, &misses})
      table->col(i).array() -= part.free_constant ? table->col(i).mean() : 0;
    result.relative_errors.emplace_back(part.name, misses.col(i).norm() / truth.col(i).norm());
    ++i;
  }
  result.relative_error = misses.reshaped().norm() / truth.reshaped().norm();
}

class Solver {
 public:
  Solver(const Experiment& experiment, double seconds, const Progress& progress)
      : seconds_(seconds), progress_(progress), setup_(prepared(experiment)), first_(setup_) {
    preparing_seconds_ = elapsed();
    const Fields& fields = *fields_of(setup_.objective());
    const Points& points = setup_.experiment().points;
    const Points denser{.layout = Layout::random,
                        .interior = std::max<std::int64_t>(4 * points.interior, 2000),
                        .boundary = 4 * points.boundary + 400};
    for (std::size_t term = 0; term < fields.terms().size(); ++term)
      fresh_.push_back(fields.fresh_points(term, denser, {points.seed, 3}));
    take_rows(first_rows);
  }

  SolveReport run() {
    result_.parameters = setup_.start(0);
    try {
      while (try_start() && result_.starts < most_starts) {
      }
      if (result_.starts == most_starts && !out_of_time_) result_.end = SolveReport::End::no_gain;
      check(check_seconds());
    } catch (const Cancelled&) {
      result_.end = SolveReport::End::interrupted;
    }
    const CancelScope shield({});
    if (!result_.estimate) check(std::min(check_seconds(), brief_check_seconds));
    finish();
    return std::move(result_);
  }

 private:
  static constexpr int most_starts = 8;
  static constexpr double check_share = 0.2;  // of the time, at most
  static constexpr double brief_check_seconds = 0.5;
  // The check is planned at this share of the speed that the steps had, since it streams more
  // memory.
  static constexpr double check_speed = 0.6;
  // Of a large table, so many rows are fitted first, and then four times as many while time lasts.
  static constexpr Index first_rows = 4000;

  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(Clock::now() - began_).count();
  }
  [[nodiscard]] const Objective& objective() const { return *objective_; }
  [[nodiscard]] const Fields& fields() const { return *fields_of(setup_.objective()); }

  // In a second. Before any step it is a guess on the slow side.
  [[nodiscard]] double operations() const {
    return check_speed * (stepped_seconds_ > 0 ? stepped_operations_ / stepped_seconds_ : 5e9);
  }
  [[nodiscard]] double check_seconds() const {
    return std::min(check_share * seconds_, estimate_cost(fields()) / operations());
  }
  // For steps. The result's model has still to be built and checked after them.
  [[nodiscard]] double seconds_left() const {
    return 0.98 * seconds_ - check_seconds() - 2 * preparing_seconds_ - elapsed();
  }

  [[nodiscard]] bool is_table(std::size_t term) const {
    return fields().parts().problem.terms[term].place.kind == Placing::Kind::listed ||
           (term == 0 && setup_.experiment().points.file.rows() > 0);
  }
  [[nodiscard]] Index most_rows() const {
    Index most = 0;
    for (std::size_t term = 0; term < fresh_.size(); ++term)
      most = std::max(most, is_table(term) ? fields().points_of(term).count() : 0);
    return most;
  }

  // Sets up both losses with up to `rows` of each table.
  void take_rows(Index rows) {
    if (rows != rows_) least_ = infinity;
    rows_ = rows;
    std::vector<PointSet> own, fresh;
    for (std::size_t term = 0; term < fresh_.size(); ++term) {
      const PointSet& points = fields().points_of(term);
      own.push_back(is_table(term) ? points.thinned(rows) : points);
      fresh.push_back(term > 0 && is_table(term) ? own.back() : fresh_[term]);
    }
    objective_ = fields().with_points(std::move(own));
    held_out_ = fields().with_points(std::move(fresh));
  }

  // False if all are in use, or there is no time to fit more.
  bool take_more_rows() {
    constexpr double steps_needed = 10;
    if (rows_ >= most_rows() || 4 * step_seconds_ * steps_needed > seconds_left()) return false;
    take_rows(4 * rows_);
    step_seconds_ *= 4;
    use(method_);
    stepper_->refresh(state_);
    return true;
  }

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
      take_rows(rows_);
    }
    objective_ = objective().resampled(setup_.random(0), ++result_.redraws, state_.parameters);
    use(method_);
    stepper_->refresh(state_);
  }

  // False if the time runs out.
  bool iterate(std::int64_t count) {
    double before = elapsed();
    const auto in_time = [&] {
      out_of_time_ = 1.5 * step_seconds_ > seconds_left() && result_.iterations > 0;
      if (progress_) progress_(std::min(elapsed() / seconds_, 1.0));
      return !out_of_time_;
    };
    const auto time_step = [&](double /*loss*/) {
      ++result_.iterations;
      step_seconds_ = elapsed() - before;
      before += step_seconds_;
      stepped_seconds_ += step_seconds_;
      stepped_operations_ += step_cost(method_, objective(), {});
      return in_time();
    };
    return in_time() && descend(*stepper_, state_, count, time_step).end != Descent::End::asked;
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
  bool try_start() {
    setup_ = first_;
    take_rows(rows_);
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
      const bool resting = rounding || (stepper_->at_rest(state_) && !overfitted);
      if ((resting || round > marked_at + 2) && take_more_rows()) {
        std::tie(mark, marked_at) = std::pair(infinity, round);
        continue;
      }
      if (resting || round > 2 * marked_at + 10) {
        const bool collapsed = collapse_of(setup_, state_.parameters, held_out).has_value();
        if ((collapsed || least > 1e-4 * setup_.loss_scale()) && setup_.training().start.random())
          return true;
        result_.end = SolveReport::End::no_gain;
        return false;
      }
      if (!overfitted) continue;
      const bool more = parted >= 4 && setup_.experiment().points.interior <
                                           4 * first_.experiment().points.interior;
      if (more) parted = 0;
      redraw(more);
    }
  }

  void check(double seconds) {
    if (progress_) progress_(std::min(elapsed() / seconds_, 1.0));
    result_.estimate = std::make_shared<ErrorEstimate>(estimate_error(
        *fields_of(first_.objective()), result_.parameters, 1.001 * seconds * operations()));
  }

  // The experiment keeps the points that the result was fitted to, so that it is a minimizer there.
  void finish() {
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
    const Fields& model = *fields_of(setup.objective());
    result_.loss = model.loss(result_.parameters);
    result_.held_out_loss = held_out_->loss(result_.parameters);
    add_true_errors(model, result_);
    result_.inferred = model.inferred(result_.parameters);
    result_.notices = setup.notices();
    result_.offsets = model.parts().problem.output_offsets;
    result_.sizes = model.parts().problem.output_sizes;

    Assessment& assessment = result_.assessment = assess(model, *result_.estimate);
    result_.warnings = model.posing_warnings();
    std::ranges::copy(assessment.warnings, std::back_inserter(result_.warnings));
    if (const auto fault = model.domain_fault(result_.parameters)) {
      result_.warnings.push_back(*fault);
      assessment.object(Trust::failed, fault->message + ".");
    }
    if (const auto collapse = collapse_of(first_, result_.parameters, result_.held_out_loss)) {
      result_.warnings.push_back({"trivial-solution", "The result is no solution: " + *collapse});
      assessment.object(Trust::failed, "It fell to a trivial solution: " + *collapse + ".");
    }
    if (rows_ < most_rows()) {
      assessment.reasons.push_back(
          fmt::format("There was time to fit only {} of a table's {} rows, taken evenly.",
                      count_text(rows_), count_text(most_rows())));
    }
    result_.seconds = elapsed();
  }

  Clock::time_point began_ = Clock::now();
  double seconds_, preparing_seconds_ = 0, step_seconds_ = 0;
  double stepped_seconds_ = 0, stepped_operations_ = 0;
  bool out_of_time_ = false;
  const Progress& progress_;
  Setup setup_, first_;
  std::vector<PointSet> fresh_;  // by term, for the held-out loss
  Index rows_ = 0;
  std::shared_ptr<const Objective> objective_, held_out_;
  Method method_ = Method::lbfgs;
  std::unique_ptr<Stepper> stepper_;
  State state_;

  SolveReport result_;
  double least_ = infinity;  // held-out loss
  std::optional<Setup> best_setup_;
  Matrix best_points_;
};

}  // namespace

std::vector<std::int64_t> usual_hidden_layers(const Problem& problem) {
  if (problem.domain.size() == 1) return {16, 16};
  return {20, 20, 20};
}

std::string SolveReport::verdict() const {
  std::vector<std::string> errors;
  errors.reserve(assessment.errors.size());
  for (const auto& [unknown, error] : assessment.errors)
    errors.push_back(fmt::format("{} for {}", error_text(error), unknown));
  constexpr std::array openings{"The solution is trusted", "The solution is doubtful",
                                "Solving failed, and this is no solution"};
  return fmt::format("{}. The estimated error is {}.",
                     openings[static_cast<std::size_t>(assessment.trust)], listed(errors));
}

std::string SolveReport::summary() const {
  std::vector<std::string> labels;
  labels.reserve(methods.size());
  for (const Method method : methods) labels.push_back(label(method));
  std::string text = fmt::format(
      "{} reached a loss of {}, and {} on fresh points, in {} iterations and {} seconds.",
      listed(labels), number_text(loss, 2), number_text(held_out_loss, 2), count_text(iterations),
      number_text(seconds, 2));
  if (std::isfinite(relative_error))
    text += fmt::format(" Against the given truth, the error is {}.", error_text(relative_error));
  for (std::size_t i = 0; const auto& [coefficient, value] : inferred) {
    // Only the digits that its error supports.
    const double error = estimate->correction ? estimate->coefficients[i++].error : 1;
    const int digits = static_cast<int>(std::clamp(1.5 - std::log10(error), 2.0, 12.0));
    text += fmt::format(" {} is {}.", coefficient, number_text(value, digits));
  }
  constexpr std::array endings{" It stopped when the loss fell no further.", " The time ran out.",
                               " It was stopped, and this is the best so far."};
  return text + endings[static_cast<std::size_t>(end)];
}

SolveReport solve(const Experiment& experiment, double seconds, const Progress& progress) {
  if (!(seconds > 0))
    throw InputError(
        fmt::format("the time to solve in is {} seconds, but must be above 0", seconds));
  const FlushDenormals flush;
  return Solver(experiment, seconds, progress).run();
}

const std::string& name(SolveReport::End end) {
  static const std::array<std::string, 3> names{"no-gain", "time", "interrupted"};
  return names[static_cast<std::size_t>(end)];
}

}  // namespace pinnscope
