// Successive halving (Jamieson and Talwalkar, 2016): many step sizes start, and the better half
// goes on.
#include "core/advice/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/dynamics/method_kind.h"
#include "core/judge/collapse.h"
#include "core/judge/look_ahead.h"
#include "core/numerics/quantile.h"
#include "core/support/number_text.h"
#include "core/training/trainer.h"

namespace pinnscope {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

struct Round {
  std::size_t entrants;
  double share;  // of the run, up to which they go on
};
// Together they take 3.4 runs. The first step sizes span a factor of 16,384.
constexpr std::array<Round, 4> rounds{{{15, 1.0 / 24}, {7, 1.0 / 8}, {4, 1.0 / 3}, {2, 1}}};
constexpr double longest_run = 2e13, spare_work = 1e11;  // operations

// The pilots at one step size.
struct Entrant {
  Setup setup;
  std::vector<Track> tracks;
  Pilot pilot;
  int unstable = 0;  // diverged, or ended above their start

  [[nodiscard]] double step_size() const { return setup.training().step_size; }
};

class Race {
 public:
  Race(const Setup& setup, const Progress& progress)
      : setup_(setup), progress_(progress), training_(setup.training()) {
    advice_.method = training_.methods.front();
    advice_.warnings = setup.warnings();
    advice_.sharpness_at_start = setup.mode().sharpness;
    advice_.sharpness_after_pilot = undefined;
    // A model of a method is worth its name only at a step that the method can take.
    method_ = modelled(advice_.method);
    training_.methods = {method_};
    training_.step_ratio.reset();
    training_.changes.clear();
    const double cost = step_cost(method_, setup.objective(), {.rule = training_.rule});
    length_ = std::max<std::int64_t>(
        std::min<std::int64_t>(training_.steps, std::llround(longest_run / cost)), 100);
    // A method with a limit fails all at once, at a step that differs from seed to seed.
    has_limit_ = kind_of(method_).stability != Stability::none;
    if (has_limit_)
      runs_ = static_cast<int>(
          std::clamp(spare_work / (cost * static_cast<double>(length_)), 1.0, 6.0));
  }

  Advice run() {
    if (!has_step_size(method_)) {
      advice_.step_size = setup_.step_size();
      advice_.reason =
          fmt::format("{} finds the length of each step itself, so the step size does not matter.",
                      label(method_));
      return advice_;
    }
    for (const Warning& warning : advice_.warnings) {
      if (warning.code == "not-finite")
        throw InputError("no step size can be advised, since " + warning.message);
    }
    const double largest = has_limit_ && advice_.sharpness_at_start > 0
                               ? std::numbers::sqrt2 *
                                     stability_threshold(method_, training_.rule) /
                                     advice_.sharpness_at_start
                               : 0.256;
    for (std::size_t i = 0; i < rounds[0].entrants; ++i)
      entrants_.push_back(enter(std::ldexp(largest, -static_cast<int>(i))));
    advice_.reason = fmt::format(
        "{} step sizes of {}, from {} to {}, were raced in {} rounds, with {} each. ",
        entrants_.size(), label(method_), brief_text(entrants_.back().step_size()),
        brief_text(largest), rounds.size(), runs_ == 1 ? "one run" : fmt::format("{} runs", runs_));
    for (const Round& round : rounds) {
      const auto field = std::span(entrants_).first(round.entrants);
      advance(field,
              std::max<std::int64_t>(std::llround(round.share * static_cast<double>(length_)), 10));
      rank(field, round.share == 1);
    }
    advice_.pilot_steps = advice_.pilots.front().steps;
    replace_unstable_winner();
    const Entrant& winner = entrants_.front();
    if (2 * winner.pilot.failed > runs_ || winner.unstable > 0) return nothing_learnt(winner);
    advice_.step_size = winner.step_size();
    advice_.reason +=
        fmt::format("After {} steps {} did best, with a loss of {}. ", count_text(length_),
                    brief_text(winner.step_size()), brief_text(winner.pilot.median_loss));
    if (has_limit_) keep_margin();
    explain_sharpness(winner.tracks.front().state.parameters);
    return advice_;
  }

 private:
  Entrant enter(double step_size) {
    training_.step_size = step_size;
    Entrant entrant{setup_.with_training(training_)};
    for (int member = 0; member < runs_; ++member)
      entrant.tracks.push_back(start_track(entrant.setup, method_, member));
    while (std::ssize(first_losses_) < runs_)
      first_losses_.push_back(
          setup_.objective().loss(entrant.tracks[first_losses_.size()].state.parameters));
    return entrant;
  }

  void advance(std::span<Entrant> field, std::int64_t step) {
    std::ranges::sort(field, std::greater{}, &Entrant::step_size);
    const auto runs = static_cast<std::size_t>(runs_);
    const std::int64_t from = field.front().pilot.steps;
    // In slices, to tell the progress.
    for (std::int64_t slice = 1; slice <= 8; ++slice) {
      if (progress_)
        progress_(std::min(advice_.cost / (runs_ * (has_limit_ ? 4.4 : 3.4)) * full_run() /
                               static_cast<double>(length_),
                           0.99));
      advice_.cost -= runs_taken(field);
      parallel_for(field.size() * runs, [&](std::size_t i) {
        Entrant& entrant = field[i / runs];
        advance_track(entrant.setup, entrant.tracks[i % runs], from + (step - from) * slice / 8);
      });
      advice_.cost += runs_taken(field);
    }
    std::vector<Track> judged(field.size() * runs);
    parallel_for(judged.size(), [&](std::size_t i) {
      judged[i] = cooled(field[i / runs].setup, field[i / runs].tracks[i % runs]);
    });
    for (std::size_t i = 0; i < judged.size(); ++i) {
      const Track& raced = field[i / runs].tracks[i % runs];
      advice_.cost += static_cast<double>(judged[i].state.step - raced.state.step) / full_run();
    }
    for (std::size_t i = 0; i < field.size(); ++i)
      assess(field[i], std::span(judged).subspan(i * runs, runs), step);
  }

  [[nodiscard]] double full_run() const {
    return static_cast<double>(std::max<std::int64_t>(training_.steps, 1));
  }

  // A schedule will take away the noise that holds a long step back now, so a copy has that done
  // early.
  [[nodiscard]] Track cooled(const Setup& setup, Track track) const {
    const StepSettings settings = setup.settings();
    const double now = settings.step_size_at(track.state.step),
                 last = settings.step_size_at(length_);
    if (track.diverged || last > now / 2) return track;
    StepSettings calm{std::max(last, now / 10), settings.rule};
    calm.rule.warmup = 0;
    calm.rule.decay = 1;
    calm.rule.schedule = StepSchedule::constant;
    track.stretch = {};
    Trainer(setup, track, calm).advance_to(track.state.step + track.state.step / 6);
    return track;
  }

  [[nodiscard]] double runs_taken(std::span<const Entrant> field) const {
    std::int64_t steps = 0;
    for (const Entrant& entrant : field) {
      for (const Track& track : entrant.tracks) steps += track.state.step;
    }
    return static_cast<double>(steps) / full_run();
  }

  void assess(Entrant& entrant, std::span<const Track> tracks, std::int64_t step) {
    std::vector<double> losses;
    int failed = entrant.unstable = 0;
    for (const Track& track : tracks) {
      const double loss = losses.emplace_back(late_loss(track)),
                   first = first_losses_[static_cast<std::size_t>(track.member)];
      // Near a minimizer a run may rest at its noise floor above a start that was nearly exact.
      const bool resting = setup_.at_minimizer();
      const bool unstable = !(loss < (resting ? leaving_loss(first, setup_.loss_scale()) : first));
      entrant.unstable += unstable ? 1 : 0;
      failed += unstable || (!resting && collapse_of(setup_, track.state.parameters, loss)) ? 1 : 0;
    }
    entrant.pilot = {entrant.step_size(), median(losses), runs_, failed, step};
    advice_.pilots.push_back(entrant.pilot);
  }

  // A run may pass through a trivial solution on its way, so that counts only at the end. Among
  // losses that are all negligible the larger step wins.
  void rank(std::span<Entrant> field, bool last) const {
    std::ranges::stable_sort(field, {}, [&](const Entrant& entrant) {
      return std::tuple(entrant.unstable, last ? entrant.pilot.failed : 0,
                        std::max(entrant.pilot.median_loss, 1e-12 * setup_.loss_scale()));
    });
  }

  // Sharpness can go on growing, and throw off both finalists late.
  void replace_unstable_winner() {
    double size = std::min(entrants_[0].step_size(), entrants_[1].step_size());
    for (int tries = 0; tries < 4 && has_limit_ && entrants_.front().unstable > 0; ++tries) {
      size /= 2;
      entrants_.front() = enter(size);
      advance(std::span(entrants_).first(1), length_);
    }
  }

  void keep_margin() {
    Entrant bolder = enter(std::numbers::sqrt2 * advice_.step_size);
    advance({&bolder, 1}, length_);
    if (bolder.unstable == 0) {
      advice_.reason += fmt::format("Runs lasted even at {}. ", brief_text(bolder.step_size()));
      return;
    }
    advice_.step_size /= std::numbers::sqrt2;
    advice_.reason += fmt::format(
        "But {} of {} failed at {}, so the advice keeps a margin, at {}. ", bolder.unstable, runs_,
        brief_text(bolder.step_size()), brief_text(advice_.step_size));
  }

  Advice nothing_learnt(const Entrant& best) {
    advice_.step_size = undefined;
    std::string why = "did not end below its start";
    for (const Track& track : best.tracks) {
      if (const auto collapse = collapse_of(setup_, track.state.parameters, late_loss(track)))
        why = "ended at a trivial solution: " + *collapse;
    }
    advice_.reason += fmt::format(
        "No pilot learnt anything, so no step size is advised. The best, at {}, {}. A diagnosis "
        "tries other changes.",
        brief_text(best.step_size()), why);
    return advice_;
  }

  void explain_sharpness(const Vector& end) {
    const double before = advice_.sharpness_at_start,
                 after = advice_.sharpness_after_pilot =
                     quick_mode(setup_.analysis_objective(), end).sharpness;
    if (std::isfinite(before + after)) {
      advice_.reason += fmt::format("The sharpness went from {} to {} on the way{}. ",
                                    brief_text(before), brief_text(after),
                                    has_limit_ && after > 1.2 * before
                                        ? ", so the limit at the start would have been too bold"
                                        : "");
    }
    if (training_.steps > length_)
      advice_.reason +=
          fmt::format("The whole run has {} steps, more than any pilot, and may sharpen further. ",
                      count_text(training_.steps));
    advice_.reason.pop_back();
  }

  const Setup& setup_;
  const Progress& progress_;
  Training training_;
  Method method_ = Method::sgd;
  bool has_limit_ = false;
  int runs_ = 1;
  std::int64_t length_ = 0;           // of the last round
  std::vector<double> first_losses_;  // by member
  std::vector<Entrant> entrants_;     // the best first
  Advice advice_;
};

}  // namespace

Advice advise(const Setup& setup, const Progress& progress) {
  const FlushDenormals flush;
  return Race(setup, progress).run();
}

}  // namespace pinnscope
