#include "core/run/advice.h"

#include <fmt/format.h>

#include "core/dynamics/method_kind.h"
#include "core/run/simulation.h"

namespace pinnscope {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double rung_budget = 1.2e11;  // operations for the pilots at one step size
constexpr int most_rungs = 40;
constexpr int safe_rungs = 5;  // how many to try from the first at which nothing failed
constexpr int long_runs = 2;

template <class Value>
Value median_of(std::vector<Value> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

class Adviser {
 public:
  explicit Adviser(const Setup& setup) : setup_(setup), training_(setup.training()) {
    advice_.method = training_.methods.front();
    advice_.warnings = setup.coded_warnings();
    advice_.sharpness_at_start = setup.mode().sharpness;
    // A model of SGD is worth its name only at a step that SGD can take.
    method_ = kind_of(advice_.method).models.value_or(advice_.method);
    training_.methods = {method_};
    training_.step_ratio.reset();
    training_.changes.clear();
    const double affordable =
        rung_budget / step_cost(method_, setup.objective(), {.rule = training_.rule});
    const double wanted = std::clamp(static_cast<double>(training_.steps), 100.0, 20000.0);
    runs_ = static_cast<int>(std::clamp(affordable / wanted, affordable < 1000 ? 2.0 : 6.0, 12.0));
    advice_.pilot_steps =
        static_cast<std::int64_t>(std::min(wanted, std::max(affordable / runs_, 100.0)));
    long_steps_ =
        static_cast<std::int64_t>(std::min(static_cast<double>(training_.steps), 2 * affordable));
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
      const Pilot pilot = fly(size, runs_, advice_.pilot_steps);
      safe = pilot.failed == 0 ? safe + 1 : 0;
      size /= pilot.failed == pilot.runs ? 2 : ratio;
    }
    if (safe == 0) give_up();
    const Vector* end = choose(advice_.pilots.size() - static_cast<std::size_t>(safe));
    if (long_steps_ > advice_.pilot_steps) end = outlast();
    explain_sharpness(*end);
    return advice_;
  }

 private:
  [[noreturn]] void give_up() const {
    for (const Warning& warning : advice_.warnings) {
      if (warning.code == "not-finite")
        throw InputError("no step size can be advised, since " + warning.message);
    }
    throw InputError(setup_.experiment().origin.file,
                     "no step size brought the loss below its start, so none can be advised");
  }

  Pilot fly(double size, int runs, std::int64_t steps) {
    training_.step_size = size;
    const Setup setup = setup_.with_training(training_);
    const Objective& objective = setup.objective();
    std::vector<double> losses(static_cast<std::size_t>(runs));
    std::vector<int> failed(losses.size());
    std::vector<Vector> ends(losses.size());
    // Near a minimizer a run may rest at its noise floor above a start that was nearly exact.
    const bool resting = setup_.at_minimizer();
    parallel_for(losses.size(), [&](std::size_t member) {
      Track track = start_track(setup, method_, static_cast<int>(member));
      const double start = objective.loss(track.state.parameters);
      advance_track(setup, track, steps);
      const double end = objective.loss(track.state.parameters);
      losses[member] = track.diverged || has_diverged(end) ? infinity : end;
      failed[member] =
          losses[member] < (resting ? leaving_loss(start, setup.loss_scale()) : start) ? 0 : 1;
      ends[member] = std::move(track.state.parameters);
    });
    const double median = median_of(losses);
    advice_.pilots.push_back(
        {size, median, runs, static_cast<int>(std::ranges::count(failed, 1)), steps});
    median_ends_.push_back(
        ends[static_cast<std::size_t>(std::ranges::find(losses, median) - losses.begin())]);
    return advice_.pilots.back();
  }

  // The largest step that did about as well as the best, a rung or more below the edge of failure.
  // Returns where its median run ended.
  const Vector* choose(std::size_t edge) {
    const std::vector<Pilot>& pilots = advice_.pilots;
    const auto margin = std::span(pilots).subspan(std::min(edge + 1, pilots.size() - 1));
    const double best = std::ranges::min(margin, {}, &Pilot::median_loss).median_loss;
    const double good = 1.5 * best + 1e-12 * setup_.loss_scale();
    const Pilot& chosen = *std::ranges::find_if(
        margin, [&](const Pilot& pilot) { return pilot.median_loss <= good; });
    advice_.step_size = chosen.step_size;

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
        "at a median of {:.3g}. ",
        chosen.step_size, chosen.median_loss);
    return &median_ends_[static_cast<std::size_t>(&chosen - pilots.data())];
  }

  // Sharpness can go on growing long after the pilots end. So a few runs have to last much longer,
  // at a step above the advised one. Returns where they ended.
  const Vector* outlast() {
    const double first_choice = advice_.step_size, margin = std::sqrt(2.0);
    for (int rung = 0; fly(margin * advice_.step_size, long_runs, long_steps_).failed > 0; ++rung) {
      if (rung == most_rungs) give_up();
      advice_.step_size /= 2;
    }
    advice_.reason +=
        advice_.step_size < first_choice
            ? fmt::format(
                  "But runs of {} steps failed later on, and lasted only at {:.3g}, so the "
                  "advice is {:.3g}. ",
                  long_steps_, margin * advice_.step_size, advice_.step_size)
            : fmt::format("Runs of {} steps lasted even at {:.3g}. ", long_steps_,
                          margin * advice_.step_size);
    return &median_ends_.back();
  }

  void explain_sharpness(const Vector& end) {
    advice_.sharpness_after_pilot = quick_mode(setup_.analysis_objective(), end).sharpness;
    if (!std::isfinite(advice_.sharpness_at_start + advice_.sharpness_after_pilot)) return;
    advice_.reason += fmt::format("The sharpness went from {:.3g} to {:.3g} on the way",
                                  advice_.sharpness_at_start, advice_.sharpness_after_pilot);
    advice_.reason += advice_.sharpness_after_pilot > 1.2 * advice_.sharpness_at_start
                          ? ", so the limit at the start would have been too bold."
                          : ".";
    if (training_.steps > advice_.pilots.back().steps) {
      advice_.reason +=
          fmt::format(" The whole run has {} steps, more than any pilot, and may sharpen further.",
                      training_.steps);
    }
  }

  const Setup& setup_;
  Training training_;
  Method method_ = Method::sgd;
  int runs_ = 0;
  std::int64_t long_steps_ = 0;
  Advice advice_;
  std::vector<Vector> median_ends_;  // one for each pilot
};

}  // namespace

Advice advise(const Setup& setup, const Progress& progress) {
  return Adviser(setup).advise(progress);
}

}  // namespace pinnscope
