// Each word has a test of its own, and they are tried in the order of docs/science.md. Every
// threshold on the loss is relative, so its units do not matter.
#include "core/judge/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/analysis/minimize.h"
#include "core/dynamics/method_kind.h"
#include "core/judge/thresholds.h"
#include "core/judge/trend.h"
#include "core/numerics/quantile.h"
#include "core/support/number_text.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

using namespace threshold;

using Rule = std::optional<Judgement>;

template <class... Numbers>
Judgement found(Outcome outcome, std::string_view format, const Numbers&... numbers) {
  return {outcome, fmt::format(fmt::runtime(format), numbers...)};
}

// The last part of a series, of at least four values where it has them.
template <class Value>
std::span<const Value> last_part(const std::vector<Value>& values, std::size_t parts) {
  return std::span(values).last(
      std::min(values.size(), std::max<std::size_t>(values.size() / parts, 4)));
}

class Judge {
 public:
  Judge(const Setup& setup, const Track& track, double loss)
      : setup_(setup),
        objective_(setup.objective()),
        track_(track),
        stretch_(track.stretch),
        settings_(setup.settings(track.changes_applied)),
        method_(track.polished ? setup.training().polish_method : track.method),
        scale_(setup.loss_scale()),
        rounding_(setup.rounding_loss()),
        now_(loss),
        start_(stretch_.start.size() > 0 ? objective_.loss(stretch_.start) : stretch_.first_loss) {
    if (!std::isfinite(start_)) start_ = stretch_.first_loss;
    for (std::int64_t i = 0; i < stretch_.count / stretch_.block_length; ++i) {
      const double sum = stretch_.blocks[static_cast<std::size_t>(i)].sum;
      levels_.push_back(std::max(sum / static_cast<double>(stretch_.block_length), rounding_));
    }
    late_ = last_part(levels_, 2);
    typical_ = median({late_.begin(), late_.end()});
  }

  Judgement finding() {
    for (const auto test :
         {&Judge::frozen, &Judge::leaping, &Judge::too_early, &Judge::growing, &Judge::lost,
          &Judge::catapulted, &Judge::burst, &Judge::solved, &Judge::edge, &Judge::descending,
          &Judge::held_by_noise, &Judge::oscillating, &Judge::level}) {
      if (Rule result = (this->*test)()) return *result;
    }
    if (Rule result = turning()) return *result;
    return found(Outcome::undecided,
                 "the loss is at {}, with no clear course over the last {} steps", brief_text(now_),
                 late_steps());
  }

 private:
  // ---- The method ----

  [[nodiscard]] bool stochastic() const { return is_stochastic(method_, settings_.rule); }

  [[nodiscard]] bool has_step_limit() const {
    return kind_of(method_).threshold != nullptr && kind_of(method_).preconditioner == nullptr;
  }

  [[nodiscard]] double step_size() const { return settings_.step_size_at(track_.state.step); }

  double sharpness() {
    if (!sharpness_)
      sharpness_ =
          quick_mode(*descended(setup_.analysis_objective(), track_), track_.state.parameters)
              .sharpness;
    return *sharpness_;
  }

  // The limit at the start, moved as the sharpness has since.
  bool past_limit() {
    if (!has_step_limit()) return false;
    if (!stochastic())
      return step_size() * sharpness() > stability_threshold(method_, settings_.rule);
    return step_size() * sharpness() >
           setup_.limits(method_, settings_.rule).typical * setup_.mode().sharpness;
  }

  [[nodiscard]] State next_state() const {
    State next = track_.state;
    make_stepper(method_, *descended(objective_, track_), settings_)->advance(next, {0, 0});
    return next;
  }

  // Both ends of a swing may have the same loss, but then each step reverses the gradient.
  [[nodiscard]] bool overshoots(const State& next) const {
    Vector here, there;
    const auto objective = descended(objective_, track_);
    objective->gradient(track_.state.parameters, {}, here);
    objective->gradient(next.parameters, {}, there);
    return here.dot(there) < -reversal * here.squaredNorm() &&
           step_size() * here.squaredNorm() > blur();
  }

  // ---- The losses ----

  [[nodiscard]] std::string late_steps() const {
    return count_text(std::ssize(late_) * stretch_.block_length);
  }
  [[nodiscard]] std::string since() const {
    if (track_.polished) return "in the polish";
    return stretch_.first_step == 0 ? "since the start"
                                    : "since step " + count_text(stretch_.first_step);
  }
  [[nodiscard]] double negligible() const { return std::max(negligible_loss * scale_, rounding_); }
  // Changes of the loss that rounding can make.
  [[nodiscard]] double blur() const {
    return rounding_ + (objective_.single_precision() ? single_blur : double_blur) * typical_;
  }

  // Of the batch losses in the last 1/`parts` of the stretch, and the loss now.
  [[nodiscard]] double peak(std::size_t parts = 1) const {
    return std::max(
        now_, std::ranges::max(last_part(stretch_.blocks, parts), {}, &Stretch::Block::peak).peak);
  }
  [[nodiscard]] double least(std::size_t parts = 1) const {
    return std::min(
        now_,
        std::ranges::min(last_part(stretch_.blocks, parts), {}, &Stretch::Block::least).least);
  }

  // Each loss of the last 1/`parts` of the stretch, as far as they are kept.
  [[nodiscard]] std::vector<double> last_steps(std::int64_t parts) const {
    std::vector<double> recent = track_.losses.recent;
    if (!recent.empty())
      std::ranges::rotate(recent, recent.begin() + track_.losses.count % std::ssize(recent));
    recent.push_back(now_);
    recent.erase(recent.begin(), recent.end() - std::min<std::int64_t>(std::ssize(recent),
                                                                       stretch_.count / parts + 1));
    return recent;
  }

  [[nodiscard]] bool swinging() const {
    return swings(last_steps(2), blur()) || swings(late_, blur());
  }

  // The least change over half of the stretch that is worth a word, as a logarithm.
  [[nodiscard]] double notable() const {
    return !stochastic() && swinging() ? notable_in_swings : notable_change;
  }
  [[nodiscard]] Trend trend() const { return {late_, !stochastic()}; }
  [[nodiscard]] Trend last_trend() const { return {last_part(levels_, 8), !stochastic()}; }

  [[nodiscard]] bool falling() const {
    const Trend last = last_trend();
    const bool has_ended = last.change - certain * last.error > -notable() / 4;
    return trend().falls_by(notable()) && !has_ended && now_ < start_ && now_ < late_.front();
  }

  // ---- The words ----

  Rule frozen() {
    const bool still = peak() <= rounding_ || peak() - least() <= rounding_ + last_digits * now_;
    if (!still || !is_stationary(objective_, track_.state.parameters, scale_) || !past_limit())
      return {};
    return found(Outcome::frozen,
                 "η is past the limit, but the loss has stayed at {}, with an error too small to "
                 "survive rounding; this says nothing about stability",
                 brief_text(now_));
  }

  // The last steps count, however calm those before them were.
  Rule leaping() {
    const double before = stretch_.count < fewest_steps ? start_ : std::max(start_, typical_);
    if (!(now_ > leap * before && now_ > rounding_ && 2 * now_ >= peak(2))) return {};

    return found(Outcome::growing, "the loss has risen {} {}", change_text(start_, now_), since());
  }

  Rule too_early() {
    if (stretch_.count >= (stochastic() ? fewest_noisy_steps : fewest_steps) || at_rest())
      return {};
    if (!stochastic() && now_ <= negligible() && now_ < sudden_fall * start_) return settled();
    return found(Outcome::undecided, "only {} {} been taken {}", stretch_.count,
                 stretch_.count == 1 ? "step has" : "steps have", since());
  }

  Rule growing() {
    // Noise lifts a run to its floor too, but that rise ends.
    const bool rising = stochastic() ? trend().rises_by(noisy_rise) && now_ > clearly * start_ &&
                                           now_ > clearly * late_.front()
                                     : last_trend().rises_by(notable() / 4) && now_ > late_.front();
    const double highest = std::ranges::max(late_);
    if (!rising || now_ <= rounding_ ||
        levels_.back() < (stochastic() ? highest / noisy_scatter : highest))
      return {};
    return found(Outcome::growing, "the loss rose {} in the last {} steps",
                 change_text(late_.front(), now_), late_steps());
  }

  [[nodiscard]] Rule far_off() const {
    if (!(now_ > far_above_nothing * scale_)) return {};
    return found(Outcome::lost, "the loss stays far up, at {}; doing nothing has {}",
                 brief_text(now_), brief_text(scale_));
  }

  Rule lost() {
    // One batch may have twice the mean loss by chance, where that is high to begin with.
    const bool thrown = (start_ < well_down * scale_ ? peak() : std::max(now_, typical_)) >
                        leaving_loss(start_, scale_);
    if (std::min(now_, typical_) < learnt_nothing * scale_ || falling()) return {};
    if (!thrown) return far_off();
    return found(Outcome::lost, "it was thrown off, to a loss of {}; doing nothing has {}",
                 brief_text(now_), brief_text(scale_));
  }

  Rule catapulted() {
    const bool from_centre = stretch_.first_step == 0;
    if (!has_step_limit() || stretch_.start.size() == 0 ||
        (from_centre && setup_.training().start.random()))
      return {};
    const double high =
        from_centre && !stochastic() ? start_ + rounding_ : leaving_loss(start_, scale_);
    if (peak() <= high || peak(8) > came_down * peak()) return {};
    const double before = from_centre
                              ? setup_.mode().sharpness
                              : quick_mode(setup_.analysis_objective(), stretch_.start).sharpness;
    if (!(sharpness() < flatter * before) || past_limit()) return {};
    return found(Outcome::catapulted,
                 "the loss rose to {} and fell to {}, and the sharpness went {}",
                 brief_text(peak()), brief_text(now_), change_text(before, sharpness()));
  }

  Rule burst() {
    const double from = std::max(stretch_.rise_from, rounding_), to = stretch_.rise_to;
    // A few points in a row may all have a tiny loss by chance.
    const bool tiny_batch = draws_batches(method_) && settings_.rule.batch != batch_all &&
                            settings_.rule.batch < tiny_batch_size;
    if (to < Stretch::burst * from || tiny_batch || peak(4) > to / leap ||
        now_ > std::max(start_, negligible()))
      return {};
    // On the long way down from a random start, where the run is going matters more.
    if (setup_.training().start.random() && falling() && now_ > negligible()) return {};
    return found(Outcome::burst, "the loss shot up {}, and came back to {}", change_text(from, to),
                 brief_text(now_));
  }

  // Whether it leapt up more than once in the second half, from levels that rounding cannot make.
  [[nodiscard]] bool spiky() const {
    int spikes = 0;
    double calm = std::numeric_limits<double>::infinity();
    for (const double level : late_) {
      const bool spike = level > spike_height * calm && calm > leap * rounding_;
      spikes += spike ? 1 : 0;
      calm = spike ? level : std::min(calm, level);
    }
    return spikes > 1 && !(draws_batches(method_) && settings_.rule.sampled() &&
                           settings_.rule.batch < tiny_batch_size);
  }

  // After a smooth turn, only the last part tells where the loss is going.
  [[nodiscard]] Rule turning() const {
    const std::vector<double> last = last_steps(8);
    if (stochastic() || last.size() < 2 || std::abs(now_ - last.front()) <= blur()) return {};
    if (now_ > last.front()) {
      return found(Outcome::growing, "the loss fell to {}, and is rising again, at {}",
                   brief_text(least(2)), brief_text(now_));
    }
    return found(Outcome::descending, "the loss rose to {}, and is falling again, at {}",
                 brief_text(peak()), brief_text(now_));
  }

  Rule solved() {
    if (spiky()) return going_up_and_down();
    const double level = std::max(now_, levels_.back());
    if (level <= negligible() && now_ <= leap * start_ + rounding_) {
      if (now_ <= rounding_ || now_ < sure_fall * start_ || !past_limit()) return settled();
      return found(Outcome::undecided, "the loss is {}, still too small to show whether it grows",
                   brief_text(now_));
    }
    // Back at the minimizer that it was nudged from, only flat directions still creep.
    if (setup_.training().start.random() || level > small_loss * scale_ ||
        now_ > real_fall * track_.losses.first || !falling())
      return {};
    return objective_.loss(setup_.centre()) <= negligible() ? Rule(settled()) : Rule();
  }

  [[nodiscard]] Judgement still_falling() const {
    return found(Outcome::descending, "the loss fell {} {}, and is still falling",
                 change_text(start_, now_), since());
  }

  // The means of the blocks are what falls, since the loss itself may swing by more.
  Rule edge() {
    const Trend last = last_trend();
    const auto middle = late_.begin() + std::ssize(late_) / 2;
    if (stochastic() || !ranks_fall(late_) || last.change - certain * last.error > -edge_fall)
      return {};
    const double earlier = median({late_.begin(), middle}), later = median({middle, late_.end()});
    if (later > (1 - edge_half_fall) * earlier || later >= start_) return {};
    const std::string fall =
        fmt::format("loss fell {} in the last {} steps", change_text(earlier, later), late_steps());
    if (predicts_oscillation(method_)) {
      const Oscillation oscillation =
          kind_of(method_).oscillation(objective_, track_.state, settings_);
      if (oscillation.modes == 0) return {};
      return found(Outcome::edge,
                   "an oscillation of {} in θ holds the sharpness at 2/η, and lifts GD's mean loss "
                   "to {}; the flow's own {}",
                   brief_text(oscillation.size), brief_text(oscillation.mean_loss), fall);
    }
    const double threshold = stability_threshold(method_, settings_.rule);
    if (std::isnan(threshold)) return {};
    const State next = next_state();
    const bool swung = swinging();
    if (!swung && !overshoots(next)) return {};
    // The sharpness swings with θ, so it is taken in the middle of a step.
    const double ratio = step_size() / threshold *
                         quick_mode(*descended(setup_.analysis_objective(), track_),
                                    (track_.state.parameters + next.parameters) / 2, {},
                                    preconditioner_of(method_, next, settings_.rule))
                             .sharpness;
    if (!(ratio > (swung ? edge_with_swings : edge_without))) return {};
    return found(Outcome::edge,
                 "it oscillates with its {}sharpness at {} × {}/η, while the mean {}",
                 kind_of(method_).preconditioner == nullptr ? "" : "preconditioned ",
                 ratio_text(ratio), brief_text(threshold), fall);
  }

  Rule descending() { return falling() && !at_rest() ? Rule(still_falling()) : Rule(); }

  // What the loss does next, on a copy of the run with its noise switched off.
  [[nodiscard]] std::vector<double> losses_without_noise() const {
    StepSettings quiet = settings_;
    quiet.rule.batch = quiet.rule.boundary_batch = batch_all;
    quiet.rule.noise = 0;
    const auto thirds = static_cast<std::size_t>(
        std::clamp(copy_work / step_cost(method_, objective_, quiet), 4.0, 20.0));
    const std::unique_ptr<Stepper> stepper = make_stepper(method_, objective_, quiet);
    State state = track_.state;
    std::vector<double> losses(3 * thirds);
    for (double& loss : losses) loss = std::max(stepper->advance(state, {0, 0}), rounding_);
    return losses;
  }

  // Batch losses scatter whatever the run does, so the copy tells what the noise is to blame for.
  Rule held_by_noise() {
    if (!stochastic()) return {};
    if (std::ranges::max(late_) > leap * std::ranges::min(late_)) {
      return swings(late_, typical_ / 2) && !is_continuous(method_) ? Rule(going_up_and_down())
                                                                    : Rule();
    }
    const std::vector<double> quiet = losses_without_noise();
    const auto early = std::span(quiet).first(quiet.size() / 3),
               late = std::span(quiet).last(early.size());
    const auto range = [](std::span<const double> part) {
      return std::ranges::max(part) - std::ranges::min(part);
    };
    // A method with memory rings on its way down.
    const bool dies_away = !track_.state.memory.empty() && range(late) < range(early) / clearly;
    if (has_diverged(quiet.back()) || quiet.back() > quiet_rise * std::ranges::max(early) ||
        (swings(late, blur()) && !dies_away)) {
      return going_up_and_down();
    }
    // As logarithms: what the copy gained, and what its last pace would gain in half of the
    // stretch.
    const double lowest = std::ranges::min(quiet),
                 relief = std::log(std::ranges::max(quiet) / lowest);
    const double drift = std::log(late.front() / late.back()) /
                         static_cast<double>(late.size() - 1) *
                         static_cast<double>(stretch_.count) / 2;
    // Noise is to blame if the run has not made that progress, or would be at the bottom by now.
    const Trend seen = trend();
    const double bottom = now_ * std::exp(-2 * (relief + std::max(drift, 0.0)));
    if (range(quiet) > blur() &&
        (drift > std::max(-seen.change, 0.0) + certain * seen.error + notable() ||
         relief > std::log(clearly) ||
         loss_within_reach(objective_, track_.state.parameters, bottom) >= bottom)) {
      return found(
          Outcome::noisy,
          "noise holds the loss at about {}; {} steps without it would lower that by {}%{}",
          brief_text(now_), quiet.size() - 1, number_text(100 * (1 - lowest / quiet.front()), 2),
          distance_note());
    }
    return drift > notable() && now_ < start_ ? still_falling() : settled();
  }

  [[nodiscard]] Judgement going_up_and_down() const {
    // A cycle is told by its end, without the way into it.
    const std::size_t parts = stochastic() || !swings(last_steps(8), blur()) ? 2 : 8;
    const std::int64_t earlier =
        std::ssize(stretch_.blocks) - std::ssize(last_part(stretch_.blocks, parts));
    const int digits = digits_to_tell(least(parts), peak(parts));
    return found(Outcome::oscillating,
                 "the {}loss went up and down between {} and {} in the last {} steps",
                 settings_.rule.sampled() && draws_batches(method_) ? "batch " : "",
                 number_text(least(parts), digits), number_text(peak(parts), digits),
                 count_text(stretch_.count - earlier * stretch_.block_length));
  }

  Rule oscillating() {
    if (stochastic() || !has_step_size(method_)) return {};
    // Well under its limit, a loss that is level but for its last digits only shows their rounding.
    if (has_step_limit() && peak(2) - least(2) <= level_range * peak(2) &&
        step_size() * sharpness() < calm_step * stability_threshold(method_, settings_.rule))
      return {};
    if (swinging()) return going_up_and_down();
    if (!has_step_limit()) return {};
    if (!overshoots(next_state())) return {};
    return found(Outcome::oscillating, "each step overshoots, to and fro, at a loss of {}",
                 brief_text(now_));
  }

  // The polish ends early where no step helps.
  [[nodiscard]] bool at_rest() const {
    return track_.polished && stretch_.count < setup_.training().polish;
  }

  Rule level() {
    const double low = least(8), high = peak(8);
    return at_rest() || high - low <= level_range * high + rounding_ ? Rule(settled()) : Rule();
  }

  [[nodiscard]] std::string distance_note() const {
    const double miss = objective_.error_over_variation(track_.state.parameters);
    if (!(miss > far_from_truth)) return "";
    return fmt::format(", and the error is {}% of the true solution's variation",
                       brief_text(100 * miss));
  }

  // For a run that has nowhere further to go.
  [[nodiscard]] Judgement settled() const {
    if (Rule result = far_off()) return *result;
    if (const std::string note = distance_note(); !note.empty()) {
      // Data that many models fit leave no single solution to miss.
      if (now_ <= negligible() && setup_.experiment().kind != ModelKind::pinn)
        return found(Outcome::converged, "the data are fitted to a loss of {}{}", brief_text(now_),
                     note);
      if (now_ > rounding_ && falling() && !at_rest()) return still_falling();
      return found(Outcome::stalled, "the loss has settled at {}{}", brief_text(now_), note);
    }
    const double earlier = std::max(start_, track_.losses.first);
    const bool small = now_ <= small_loss * scale_, fell = now_ < real_fall * earlier;
    if (now_ > clearly * start_ + negligible())
      return found(Outcome::stalled, "the loss rose {} {}, and has settled there",
                   change_text(start_, now_), since());
    if (small && fell && start_ > clearly * now_ + rounding_)
      return found(Outcome::converged, "the loss fell {} {}", change_text(start_, now_), since());
    const bool stationary =
        now_ <= negligible() || is_stationary(objective_, track_.state.parameters, scale_);
    const bool accurate = objective_.error_over_variation(track_.state.parameters) < near_truth;
    if ((small && fell) || (stationary && (small || accurate)))
      return found(Outcome::converged, "the loss stays down, at {}", brief_text(now_));
    if (falling() && !at_rest()) return still_falling();
    if (stationary) {
      return found(Outcome::stalled,
                   "it rests where no step lowers the loss, at {}; doing nothing has {}",
                   brief_text(now_), brief_text(scale_));
    }
    return found(Outcome::stalled,
                 "the loss could fall further, but these steps hardly move it from {}",
                 brief_text(now_));
  }

  const Setup& setup_;
  const Objective& objective_;
  const Track& track_;
  const Stretch& stretch_;
  StepSettings settings_;
  Method method_;
  double scale_, rounding_;
  double now_, start_;            // the full loss at both ends of the stretch
  std::vector<double> levels_;    // the mean batch loss of each full block
  std::span<const double> late_;  // their second half
  double typical_ = 0;            // its median
  std::optional<double> sharpness_;
};

// The flow takes the loss for a parabola across the oscillation, which it can check by itself.
std::optional<Warning> oscillation_too_large(const Setup& setup, const Track& track) {
  if (!predicts_oscillation(track.method) || track.polished) return {};
  const Oscillation oscillation =
      kind_of(track.method)
          .oscillation(setup.objective(), track.state, setup.settings(track.changes_applied));
  if (std::abs(oscillation.probed_loss - oscillation.mean_loss) <=
      tracking_tolerance * oscillation.mean_loss + setup.rounding_loss())
    return {};
  return Warning{
      "lost-track",
      fmt::format("the central flow no longer models GD: it takes the loss across its oscillation "
                  "for {}, where it is {}; a smaller step size oscillates less",
                  brief_text(oscillation.mean_loss), brief_text(oscillation.probed_loss))};
}

Judgement of_divergence(const Setup& setup, const Track& track, double loss) {
  Judgement judgement{Outcome::diverged, "", track.diverged ? Status::diverged : Status::finished};
  const std::string step = count_text(track.state.step);
  // A slope that is not finite shows only after the step, in θ itself.
  const bool sound = track.state.parameters.allFinite();
  const Vector& last_sound = sound ? track.state.parameters : track.stretch.start;
  if (!(loss > 0 && std::isfinite(loss)) && last_sound.size() > 0)
    judgement.warning = setup.objective().domain_fault(last_sound);
  judgement.reason =
      judgement.warning
          ? fmt::format("a formula had no value or no slope by step {}, as the warning says", step)
      : std::isnan(loss) ? fmt::format("the loss was not a number at step {}", step)
                         : fmt::format("the loss passed 1e100 at step {}", step);
  return judgement;
}

}  // namespace

Judgement judgement_of(const Setup& setup, const Track& track) {
  const FlushDenormals flush;
  const double loss = setup.objective().loss(track.state.parameters);
  if (track.diverged || has_diverged(loss)) return of_divergence(setup, track, loss);
  const Training& training = setup.training();
  const bool just_changed = track.changes_applied < training.changes.size() &&
                            training.changes[track.changes_applied].step <= track.state.step &&
                            track.state.step < training.steps;
  if (track.stretch.count == 0 || just_changed) {
    return {Outcome::undecided, track.state.step == 0 ? "no step has been taken"
                                                      : "no step has been taken since the change"};
  }
  Judgement judgement = Judge(setup, track, loss).finding();
  if (judgement.outcome == Outcome::frozen && track.losses.peak <= setup.rounding_loss())
    judgement.status = Status::frozen;
  judgement.warning = oscillation_too_large(setup, track);
  return judgement;
}

std::vector<Warning> with_those_of_runs(std::vector<Warning> warnings,
                                        std::span<const Judgement> judgements) {
  for (const Judgement& judgement : judgements) {
    if (judgement.warning &&
        std::ranges::count(warnings, judgement.warning->code, &Warning::code) == 0)
      warnings.push_back(*judgement.warning);
  }
  return warnings;
}

std::optional<Warning> lost_track(std::span<const Track> tracks) {
  for (const Track& flow : tracks) {
    if (!predicts_oscillation(flow.method)) continue;
    const auto gd = std::ranges::find_if(tracks, [&](const Track& track) {
      return track.method == modelled(flow.method) && track.member == flow.member;
    });
    if (gd == tracks.end() || gd->polished) continue;
    if (gd->diverged != flow.diverged) {
      return Warning{"lost-track",
                     fmt::format("the central flow has lost track of GD: only {} diverged",
                                 gd->diverged ? "GD" : "the flow")};
    }
    // The flow gives a mean over GD's swings, so fewer steps cannot judge it.
    const std::vector<double>& recent = gd->losses.recent;
    if (gd->diverged || gd->state.step != flow.state.step || recent.size() < LossRecord::window)
      continue;
    const double mean = std::accumulate(recent.begin(), recent.end(), 0.0) / LossRecord::window;
    const double predicted = kind_of(flow.method).recent_prediction(flow.state, LossRecord::window);
    if (!(std::abs(predicted - mean) > tracking_tolerance * mean + 1e-10 * gd->losses.peak))
      continue;
    return Warning{"lost-track",
                   fmt::format("the central flow has lost track of GD: over the last {} steps it "
                               "predicts a mean loss of {}, where GD has {}",
                               LossRecord::window, brief_text(predicted), brief_text(mean))};
  }
  return {};
}

}  // namespace pinnscope
