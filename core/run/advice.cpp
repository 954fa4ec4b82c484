#include "core/run/advice.h"

#include <fmt/format.h>

#include "core/run/simulation.h"

namespace pinnscope {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double rung_budget = 1.2e11;  // operations for the pilots at one step size
constexpr int most_rungs = 40;
constexpr int safe_rungs = 5;  // how many to try from the first at which nothing failed

template <class Value>
Value median_of(std::vector<Value> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

class Adviser {
 public:
  explicit Adviser(const Setup& setup) : setup_(setup), training_(setup.training()) {
    advice_.method = training_.methods.front();
    advice_.sharpness_at_start = setup.mode().sharpness;
    // A model of SGD is worth its name only at a step that SGD can take.
    method_ = is_continuous(advice_.method) ? Method::sgd : advice_.method;
    training_.methods = {method_};
    training_.step_ratio.reset();
    training_.changes.clear();
    const double affordable =
        rung_budget / step_cost(method_, setup.objective(), {.rule = training_.rule});
    const double wanted = std::clamp(static_cast<double>(training_.steps), 100.0, 20000.0);
    runs_ = static_cast<int>(std::clamp(affordable / wanted, affordable < 1000 ? 2.0 : 6.0, 12.0));
    advice_.pilot_steps =
        static_cast<std::int64_t>(std::min(wanted, std::max(affordable / runs_, 100.0)));
  }

  Advice advise(const Progress& progress) {
    if (method_ == Method::lbfgs) {
      advice_.step_size = setup_.step_size();
      advice_.sharpness_after_pilot = std::numeric_limits<double>::quiet_NaN();
      advice_.pilot_steps = 0;
      advice_.reason =
          "L-BFGS finds the length of each step by a line search, so the step size does not "
          "matter.";
      return advice_;
    }
    // Adam's steps do not scale with the curvature.
    const bool by_curvature = method_ != Method::adam && advice_.sharpness_at_start > 0;
    const double ratio = by_curvature ? std::sqrt(2.0) : 2;
    double size = by_curvature ? ratio * stability_threshold(method_, training_.rule) /
                                     advice_.sharpness_at_start
                               : 0.128;
    int safe = 0;
    for (int rung = 0; rung < most_rungs && safe < safe_rungs; ++rung) {
      if (progress) progress(safe / double{safe_rungs});
      fly(size);
      const Pilot& pilot = advice_.pilots.back();
      safe = pilot.failed == 0 ? safe + 1 : 0;
      size /= pilot.failed == pilot.runs ? 2 : ratio;
    }
    if (safe == 0) {
      throw InputError(setup_.experiment().origin.file,
                       "no step size brought the loss below its start, so none can be advised");
    }
    choose(advice_.pilots.size() - static_cast<std::size_t>(safe));
    return advice_;
  }

 private:
  void fly(double size) {
    training_.step_size = size;
    const Setup setup = setup_.with_training(training_);
    const Objective& objective = setup.objective();
    std::vector<double> losses(static_cast<std::size_t>(runs_));
    std::vector<int> failed(losses.size());
    std::vector<Vector> ends(losses.size());
    // Near a minimizer a run may rest at its noise floor above a start that was nearly exact.
    const bool resting = setup_.at_minimizer();
    parallel_for(losses.size(), [&](std::size_t member) {
      Track track = start_track(setup, method_, static_cast<int>(member));
      const double start = objective.loss(track.state.parameters);
      advance_track(setup, track, advice_.pilot_steps);
      const double end = objective.loss(track.state.parameters);
      losses[member] = track.diverged || has_diverged(end) ? infinity : end;
      failed[member] = losses[member] < (resting ? leaving_loss(start) : start) ? 0 : 1;
      ends[member] = std::move(track.state.parameters);
    });
    const double median = median_of(losses);
    advice_.pilots.push_back(
        {size, median, runs_, static_cast<int>(std::ranges::count(failed, 1))});
    median_ends_.push_back(
        ends[static_cast<std::size_t>(std::ranges::find(losses, median) - losses.begin())]);
  }

  // The largest step that did about as well as the best, a rung or more below the edge of failure.
  void choose(std::size_t edge) {
    const std::vector<Pilot>& pilots = advice_.pilots;
    const auto margin = std::span(pilots).subspan(std::min(edge + 1, pilots.size() - 1));
    const double best = std::ranges::min(margin, {}, &Pilot::median_loss).median_loss;
    const double good = 1.5 * best + 1e-12 * setup_.zero_loss();
    const Pilot& chosen = *std::ranges::find_if(
        margin, [&](const Pilot& pilot) { return pilot.median_loss <= good; });
    const Vector& end = median_ends_[static_cast<std::size_t>(&chosen - pilots.data())];
    advice_.step_size = chosen.step_size;
    advice_.sharpness_after_pilot = quick_mode(setup_.analysis_objective(), end).sharpness;

    advice_.reason =
        fmt::format("{} pilot runs of {} were taken for {} steps at each of {} step sizes. ", runs_,
                    label(method_), advice_.pilot_steps, pilots.size());
    if (edge > 0) {
      advice_.reason +=
          fmt::format("At {:.3g}, {} of them diverged or did not improve on their start. ",
                      pilots[edge - 1].step_size, pilots[edge - 1].failed);
    }
    advice_.reason += fmt::format(
        "{:.3g} is the largest step that keeps a margin below failure and ends near the best loss, "
        "at a median of {:.3g}. "
        "The sharpness went from {:.3g} to {:.3g} on the way",
        chosen.step_size, chosen.median_loss, advice_.sharpness_at_start,
        advice_.sharpness_after_pilot);
    advice_.reason += advice_.sharpness_after_pilot > 1.2 * advice_.sharpness_at_start
                          ? ", so the limit at the start would have been too bold."
                          : ".";
  }

  const Setup& setup_;
  Training training_;
  Method method_ = Method::sgd;
  int runs_ = 0;
  Advice advice_;
  std::vector<Vector> median_ends_;  // one for each pilot
};

}  // namespace

Advice advise(const Setup& setup, const Progress& progress) {
  return Adviser(setup).advise(progress);
}

}  // namespace pinnscope
