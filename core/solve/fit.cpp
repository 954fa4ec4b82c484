#include "core/solve/fit.h"

#include <numeric>

#include "core/dynamics/descend.h"
#include "core/solve/rescaling.h"

namespace pinnscope {

void choose_points(Experiment& experiment) {
  const Problem& problem = experiment.problem;
  const double by_size = 2 * static_cast<double>(experiment.parameter_count()) /
                         std::sqrt(static_cast<double>(problem.equations.size()));
  const bool window = !problem.windows.empty();
  const double wanted = problem.domain.size() > 1 ? std::clamp(by_size, 800.0, 8000.0)
                        : window                  ? 64
                        : problem.focus.empty()   ? 400
                                                  : 600;
  Points& points = experiment.points;
  points.layout = Layout::sobol;
  points.grid.clear();
  points.interior = static_cast<std::int64_t>(wanted);
  points.boundary = static_cast<std::int64_t>(wanted * (window ? 0.45 : 0.3));
  points.resample = points.file.rows() == 0 ? 1 : 0;
  points.adaptive = points.resample > 0;
}

std::optional<Experiment> with_wider_network(Experiment experiment) {
  for (std::int64_t& width : experiment.network.hidden) width += width / 2;
  if (experiment.parameter_count() > gauss_newton_parameters) return {};
  choose_points(experiment);
  return experiment;
}

Fit::Fit(const Experiment& experiment, Budget& budget)
    : budget_(budget),
      preparing_seconds_(-budget.elapsed()),
      setup_(experiment),
      most_points_(4 * experiment.points.interior) {
  preparing_seconds_ += budget.elapsed();
  take_points();
}

bool Fit::is_table(std::size_t term) const {
  return whole().parts().problem.terms[term].place.kind == Placing::Kind::listed ||
         (term == 0 && setup_.experiment().points.file.rows() > 0);
}

Index Fit::most_rows() const {
  Index most = 0;
  for (std::size_t term = 0; term < whole().terms().size(); ++term)
    most = std::max(most, is_table(term) ? whole().points_of(term).count() : 0);
  return most;
}

PointSet Fit::fitted(std::size_t term, PointSet points) const {
  if (is_table(term)) return points.thinned(rows_);
  // Periodic inputs leave a periodic condition nothing to do.
  if (points.periodic && whole().residuals(setup_.centre(), term).cwiseAbs().maxCoeff() < 1e-11)
    return points.thinned(1);
  if (term > 0 || whole().parts().pieces.empty()) return points;
  // The next window starts from this one's end, so some points go there, but not onto a jump.
  const auto& [name, from, until] = whole().domain().back();
  const double middle = std::midpoint(from, until),
               gap = 1e-9 * (until - from) + 1e-15 * std::max(std::abs(from), std::abs(until));
  auto times = points.coordinates.rightCols(1).array();
  times = (middle + 1.03 * (times - middle)).max(from + gap).min(until - gap);
  return points;
}

void Fit::take_points() {
  const Points& points = setup_.experiment().points;
  const Points denser{.layout = Layout::random,
                      .interior = std::max<std::int64_t>(4 * points.interior,
                                                         whole().parts().pieces.empty() ? 2000 : 0),
                      .boundary = 4 * points.boundary + 400};
  std::vector<PointSet> own, fresh;
  for (std::size_t term = 0; term < whole().terms().size(); ++term) {
    own.push_back(fitted(term, whole().points_of(term)));
    const PointSet others = whole().fresh_points(term, denser, {points.seed, 3});
    fresh.push_back(term == 0 && is_table(term) ? others : fitted(term, others));
  }
  model_ = whole().with_points(std::move(own));
  held_out_model_ = whole().with_points(std::move(fresh));
  if (best_.parameters.size() > 0) best_.held_out = held_out_model_->loss(best_.parameters);
}

void Fit::renew_stepper() {
  method_ = best_second_order(*model_);
  stepper_ = make_polisher(*model_, {}, method_);
  stepper_->refresh(state_);
  if (std::ranges::count(budget_.methods, method_) == 0) budget_.methods.push_back(method_);
}

void Fit::start_at(Vector parameters, double damping) {
  state_ = {std::move(parameters)};
  if (best_.parameters.size() == 0) best_.parameters = state_.parameters;
  parted_ = 0;
  renew_stepper();
  if (damping > 0 && method_ == Method::gauss_newton)
    state_.memory = {Vector::Constant(1, damping)};
}

double Fit::damping() const {
  return method_ == Method::gauss_newton && !state_.memory.empty() ? state_.memory[0][0] : 0;
}

bool Fit::take_round(double seconds) {
  double before = budget_.elapsed();
  const double deadline = before + seconds;
  const auto in_time = [&] {
    budget_.report();
    return budget_.iterations == 0 || budget_.elapsed() + 1.5 * step_seconds_ < deadline;
  };
  const auto time_step = [&](double /*loss*/) {
    step_seconds_ = budget_.elapsed() - before;
    before += step_seconds_;
    budget_.count_step(step_seconds_, step_cost(method_, *model_, {}));
    return in_time();
  };
  const bool done =
      in_time() &&
      descend(*stepper_, state_, method_ == Method::gauss_newton ? 5 : 100, time_step).end !=
          Descent::End::asked;
  loss_ = model_->loss(state_.parameters);
  held_out_ = held_out_model_->loss(state_.parameters);
  if (held_out_ < best_.held_out) {
    best_ = {state_.parameters, held_out_, setup_.experiment().points.boundary,
             model_->points_of(0).coordinates};
  }
  return done;
}

bool Fit::overfitted() const { return held_out_ > 2 * loss_ && model_->resample_every() > 0; }

bool Fit::resting() const {
  return held_out_ <= 1e-3 * setup_.rounding_loss() || (stepper_->at_rest(state_) && !overfitted());
}

void Fit::redraw() {
  const auto drawn = model_->resampled(setup_.random(0), ++budget_.redraws, state_.parameters);
  model_ = model_->with_points({fitted(0, fields_of(*drawn)->points_of(0))});
  renew_stepper();
}

void Fit::redraw_if_overfitted() {
  parted_ = overfitted() ? parted_ + 1 : 0;
  if (parted_ == 0) return;
  if (parted_ >= 4 && setup_.experiment().points.interior < most_points_) {
    parted_ = 0;
    Experiment experiment = setup_.experiment();
    experiment.points.interior += experiment.points.interior / 2;
    experiment.points.boundary += experiment.points.boundary / 2;
    setup_ = Setup(experiment);
    take_points();
  }
  redraw();
}

bool Fit::take_more_rows(double seconds) {
  constexpr double steps_needed = 10;
  if (rows_ >= most_rows() || 4 * step_seconds_ * steps_needed > seconds) return false;
  rows_ *= 4;
  step_seconds_ *= 4;
  take_points();
  best_.held_out = HUGE_VAL;
  renew_stepper();
  return true;
}

bool Fit::rescale(const Typical& given) {
  constexpr int most_rounds = 4;  // a guess shrinks by steps
  for (int round = 0; round < most_rounds; ++round) {
    // Where the forcing is small beside the terms, so is the loss of a network that has done
    // nothing.
    const double forcing = whole().parts().pieces.empty() ? std::min(setup_.loss_scale(), 1.0) : 1;
    const auto experiment = rescaled(*model_, state_.parameters, held_out_ / forcing, given);
    if (!experiment) return round > 0;
    change_to(*experiment);
  }
  return true;
}

// A stop request must not leave weights with a model that they are not for.
void Fit::change_to(const Experiment& experiment) {
  const Setup next(experiment);
  const CancelScope shield({});
  const Fields& after = *fields_of(next.objective());
  const double earlier = damping();
  const Vector parameters = carried_over(state_.parameters, *model_, after);
  best_.parameters = carried_over(best_.parameters, *model_, after);
  most_points_ = std::max(most_points_, 2 * experiment.points.interior);
  step_seconds_ *= std::pow(
      static_cast<double>(parameters.size()) / static_cast<double>(state_.parameters.size()), 3);
  setup_ = next;
  take_points();
  start_at(parameters, earlier);
  loss_ = model_->loss(parameters);
  held_out_ = held_out_model_->loss(parameters);
}

}  // namespace pinnscope
