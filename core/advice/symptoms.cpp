#include "core/advice/symptoms.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <cmath>

#include "core/dynamics/method_kind.h"
#include "core/judge/collapse.h"
#include "core/judge/judge.h"
#include "core/judge/look_ahead.h"
#include "core/judge/thresholds.h"
#include "core/numerics/quantile.h"
#include "core/run/quantities.h"
#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

// Losses, over that of doing nothing.
constexpr double worth_a_step = 1e-3;  // below this, a longer step has little left to gain
constexpr double worth_points = 1e-8;  // likewise, more points
constexpr double unmet_term = 0.02;    // over a tenth of its residual is left
// One loss over another.
constexpr double overfitted = 3;         // fresh points scatter by less
constexpr double spike = 5;              // over the median of the levels before it
constexpr double calmer_if_noisy = 1.3;  // enough, where the judge has blamed the noise too
constexpr int fewest_spikes = 3;         // fewer are no pattern
// Steps, over their limit.
constexpr double timid_step = 0.05, safe_step = 0.3, near_limit = 0.8;
constexpr double most_adaptive_factor = 30;  // Adam's limit moves with its step
constexpr double agitating_step = 0.02;      // itself, for Adam: twenty times the usual
constexpr double holds_sharpness = 0.9;      // one term's part of it

using Finding = Diagnosis::Finding;
using Test = std::optional<Finding>;

Remedy operator+(Remedy first, const Remedy& second) {
  if (second.set.empty()) return first;
  first.description += (first.set.empty() ? "" : ", and ") + second.description;
  std::ranges::copy(second.set, std::back_inserter(first.set));
  return first;
}

class Examination {
 public:
  Examination(const Setup& setup, const WatchedRun& run)
      : setup_(setup),
        weighted_(descended(setup.analysis_objective(), run.unpolished)),
        objective_(*weighted_),
        run_(run),
        track_(run.unpolished),
        kind_(kind_of(track_.method)),
        settings_(setup.settings(track_.changes_applied)),
        judgement_(judgement_of(setup, track_)),
        loss_(setup.objective().loss(run.track.state.parameters)),
        held_out_(held_out_loss(setup, run.track.state.parameters)),
        scale_(setup.loss_scale()) {}

  std::vector<Finding> findings() {
    std::vector<Finding> all;
    const auto add = [&](Test finding) {
      if (finding) all.push_back(std::move(*finding));
    };
    add(scale());
    add(step_too_large());
    if (outcome() == Outcome::diverged) return all;
    add(trivial_solution());
    add(overfitted_points());
    if (loss_ <= std::max(threshold::negligible_loss * scale_, setup_.rounding_loss())) return all;
    mode_ = quick_mode(objective_, track_.state.parameters);
    for (const auto test : {&Examination::step_too_small, &Examination::unbalanced_terms,
                            &Examination::edge, &Examination::spikes, &Examination::noise_floor})
      add((this->*test)());
    return all;
  }

  [[nodiscard]] std::vector<Remedy> usual_remedies() const {
    return {bolder(), equation_weight(0.1), equation_weight(10), resampling() + bolder()};
  }

 private:
  [[nodiscard]] Outcome outcome() const { return judgement_.outcome; }
  [[nodiscard]] bool stochastic() const { return is_stochastic(track_.method, settings_.rule); }

  // Of the full batch, where the run ended.
  [[nodiscard]] double limit() const {
    const Preconditioner preconditioner =
        preconditioner_of(track_.method, track_.state, settings_.rule);
    const Mode mode = preconditioner
                          ? quick_mode(objective_, track_.state.parameters, {}, preconditioner)
                          : mode_;
    return stability_threshold(modelled(track_.method), settings_.rule) / mode.sharpness;
  }

  // ---- Changes ----

  [[nodiscard]] Remedy step(double factor) const {
    if (!has_step_size(track_.method)) return {};
    const std::string size = number_text(factor * settings_.step_size, 2);
    Remedy remedy{"a step size of " + size, {"training.step_size=" + size}};
    if (!setup_.training().changes.empty()) remedy.set.emplace_back("training.changes=[]");
    return remedy;
  }

  [[nodiscard]] Remedy cosine() const { return cosine_schedule(setup_); }

  [[nodiscard]] Remedy double_batch() const {
    const int batch = settings_.rule.batch;
    if (batch == batch_all || !stochastic()) return {};
    return {fmt::format("a batch of {}", 2 * batch), {fmt::format("training.batch={}", 2 * batch)}};
  }

  [[nodiscard]] Remedy equation_weight(double factor) const {
    if (setup_.experiment().kind != ModelKind::pinn) return {};
    std::vector<std::string> weights;
    for (const double each : setup_.experiment().problem.equation_weights)
      weights.push_back(brief_text(factor * each));
    if (weights.size() == 1)
      return {"a weight of " + weights[0] + " on the equation",
              {"problem.equation_weight=" + weights[0]}};
    return {fmt::format("weights of {} on the equations", listed(weights)),
            {fmt::format("problem.equation_weight=[{}]", fmt::join(weights, ", "))}};
  }

  [[nodiscard]] Remedy more_points() const {
    const Index count = 2 * objective_.terms().front().points;
    return {count_text(count) + " Sobol points",
            {"points.layout=sobol", fmt::format("points.interior={}", count)}};
  }

  [[nodiscard]] Remedy resampling() const {
    if (setup_.experiment().kind != ModelKind::pinn || setup_.objective().resample_every() > 0)
      return {};
    const std::int64_t every = std::clamp<std::int64_t>(setup_.training().steps / 30, 10, 500);
    return {fmt::format("new points every {} steps, where the residual is large", every),
            {fmt::format("points.resample={}", every), "points.adaptive=true"}};
  }

  // ---- Findings ----

  [[nodiscard]] Test scale() const {
    const std::vector<Warning>& warnings = setup_.warnings();
    const auto warning = std::ranges::find(warnings, "scale", &Warning::code);
    if (warning == warnings.end()) return {};
    return Finding{"scale",
                   "The problem is badly scaled, so a small loss need not mean a small error: " +
                       warning->message + ".",
                   {{"automatic scaling", {"problem.scale=automatic"}}}};
  }

  [[nodiscard]] Test step_too_large() const {
    if ((outcome() != Outcome::diverged && outcome() != Outcome::lost &&
         outcome() != Outcome::growing) ||
        !has_step_size(track_.method) || judgement_.warning ||
        (outcome() == Outcome::lost &&
         track_.losses.peak < threshold::clearly * track_.losses.first))
      return {};
    const double limit =
        stability_threshold(track_.method, settings_.rule) / setup_.mode().sharpness;
    const double factor = kind_.preconditioner == nullptr && limit > 0
                              ? std::min(limit / settings_.step_size, 1.0)
                              : 0.25;
    return Finding{"step-too-large",
                   fmt::format("The run is unstable at a step size of {}: {}.",
                               brief_text(settings_.step_size), judgement_.reason),
                   {step(factor / 2), step(factor / 8), step(factor / 32)}};
  }

  [[nodiscard]] Test trivial_solution() const {
    const auto collapse =
        collapse_of(setup_, run_.track.state.parameters, std::fmax(loss_, held_out_));
    if (!collapse) return {};
    // An agitated run has to calm down, and a calm one has to get out.
    const bool agitated = spikes_in(run_.levels).count > 0 || settings_.step_size > agitating_step;
    return Finding{
        "trivial-solution",
        "The run has fallen to a trivial solution: " + *collapse + ".",
        {step(agitated ? 1.0 / 16 : 10) + cosine(), equation_weight(0.1), equation_weight(0.01),
         step(agitated ? 1.0 / 64 : 4) + cosine() + equation_weight(0.03)}};
  }

  [[nodiscard]] Test overfitted_points() const {
    if (!(held_out_ > overfitted * loss_ && held_out_ > worth_points * scale_)) return {};
    return Finding{"overfitted-points",
                   fmt::format("The network fits its own points but not those between them: the "
                               "loss is {} on them, and {} on fresh ones.",
                               brief_text(loss_), brief_text(held_out_)),
                   {resampling() + bolder(), resampling(), more_points()}};
  }

  [[nodiscard]] Test step_too_small() const {
    if (!has_step_size(track_.method) || run_.levels.size() < threshold::fewest_steps ||
        loss_ < worth_a_step * scale_)
      return {};
    const double limit = this->limit();
    const double share = settings_.step_size / limit;
    if (!(share > 0 && share < timid_step)) return {};
    // With batches the limit of the full batch says little, so the larger step is put to the test.
    const LookAhead ahead = look(std::array{settings_.step_size, 5 * settings_.step_size});
    if (!(ahead.forks[1].loss < ahead.forks[0].loss)) return {};
    const double factor =
        std::min(safe_step / share, kind_.preconditioner != nullptr ? most_adaptive_factor : 1e12);
    return Finding{
        "step-too-small",
        fmt::format("The step size of {} is {}% of the {}limit at the end, {}, and the loss is "
                    "still at {}, where doing nothing has {}.",
                    brief_text(settings_.step_size), number_text(100 * share, 2),
                    stochastic() ? "full batch's " : "", brief_text(limit), brief_text(loss_),
                    brief_text(scale_)),
        {step(factor), step(factor / 4)}};
  }

  [[nodiscard]] Test unbalanced_terms() const {
    const std::span<const Term> terms = objective_.terms();
    const std::vector<double> parts = sharpness_by_term(objective_, track_.state.parameters,
                                                        mode_.direction),
                              losses = setup_.objective().term_losses(track_.state.parameters);
    const auto holder = static_cast<std::size_t>(std::ranges::max_element(parts) - parts.begin()),
               unmet = static_cast<std::size_t>(std::ranges::max_element(losses) - losses.begin());
    if (holder == unmet || !(parts[holder] > holds_sharpness * mode_.sharpness) ||
        losses[unmet] < unmet_term * scale_ || losses[unmet] < threshold::clearly * losses[holder])
      return {};
    // Less weight on the equation leaves room for a longer step, unless the method rescales it
    // anyway.
    const auto reweighted = [&](double factor) {
      if (terms[holder].boundary) return equation_weight(factor);
      return equation_weight(1 / factor) +
             (kind_.preconditioner == nullptr ? step(std::sqrt(factor)) : Remedy{});
    };
    return Finding{
        "unbalanced-terms",
        fmt::format("The term \"{}\" holds {:.0f}% of the sharpness at a loss of {}, while \"{}\" "
                    "is not met, at {}.",
                    terms[holder].name, std::min(100 * parts[holder] / mode_.sharpness, 100.0),
                    brief_text(losses[holder]), terms[unmet].name, brief_text(losses[unmet])),
        {reweighted(10), reweighted(100)}};
  }

  [[nodiscard]] Test spikes() const {
    const Spikes found = spikes_in(run_.levels);
    if (found.count < fewest_spikes) return {};
    return Finding{
        "spikes",
        fmt::format("The loss leapt and recovered {} times, typically to {} times its level.",
                    found.count, number_text(found.typical_height, 2)),
        calming()};
  }

  [[nodiscard]] Test noise_floor() const {
    if (!stochastic()) return {};
    const LookAhead ahead = look(std::array{settings_.step_size, settings_.step_size / 10});
    const double kept = ahead.forks[0].loss, calmer = ahead.forks[1].loss;
    if (!(kept > (outcome() == Outcome::noisy ? calmer_if_noisy : threshold::clearly) * calmer))
      return {};
    return Finding{"noise-floor",
                   fmt::format("Noise stops the descent: {} more steps leave the loss at {}, but "
                               "at a tenth of the step size it falls to {}.",
                               ahead.steps, brief_text(kept), brief_text(calmer)),
                   calming()};
  }

  [[nodiscard]] Test edge() const {
    if (outcome() != Outcome::edge && (outcome() != Outcome::oscillating || stochastic()))
      return {};
    const double ratio = settings_.step_size_at(track_.state.step) / limit();
    if (outcome() == Outcome::oscillating && !(ratio > near_limit)) return {};
    const std::string evidence =
        judgement_.reason +
        (outcome() == Outcome::edge
             ? ""
             : fmt::format(", with the step size at {} × its limit", ratio_text(ratio)));
    const std::vector<double> parts =
        sharpness_by_term(objective_, track_.state.parameters, mode_.direction);
    const auto holder = std::ranges::max_element(parts);
    const Term& term = objective_.terms()[static_cast<std::size_t>(holder - parts.begin())];
    return Finding{
        "edge",
        fmt::format("Training sits at the edge of stability: {}. The term \"{}\" holds {:.0f}% of "
                    "the sharpness.",
                    evidence, term.name, std::min(100 * *holder / mode_.sharpness, 100.0)),
        {bolder(), step(0.5), equation_weight(term.boundary ? 3 : 0.3)}};
  }

  // A schedule ends calmly, so a method without a fixed limit can begin with longer steps.
  [[nodiscard]] Remedy bolder() const {
    return (kind_.preconditioner == nullptr ? Remedy{} : step(4)) + cosine();
  }

  [[nodiscard]] std::vector<Remedy> calming() const {
    return {bolder(), kind_.preconditioner == nullptr ? step(0.5) : cosine(),
            double_batch() + bolder(), step(0.25)};
  }

  [[nodiscard]] LookAhead look(std::span<const double> step_sizes) const {
    return look_ahead(setup_, track_, settings_.rule, step_sizes,
                      std::clamp<std::int64_t>(setup_.training().steps / 20, 30, 500));
  }

  const Setup& setup_;
  std::shared_ptr<const Objective> weighted_;
  const Objective& objective_;
  const WatchedRun& run_;
  const Track& track_;  // before any polish, which hides how the method itself did
  const MethodKind& kind_;
  StepSettings settings_;
  Judgement judgement_;
  double loss_, held_out_, scale_;
  Mode mode_;
};

}  // namespace

Spikes spikes_in(std::span<const double> levels) {
  constexpr std::size_t memory = 50;
  std::vector<double> heights;
  for (std::size_t i = memory; i < levels.size(); ++i) {
    const auto before = levels.subspan(i - memory, memory);
    const double level = median({before.begin(), before.end()});
    if (!(levels[i] > spike * level && level > 0)) continue;
    double peak = 0;
    for (; i < levels.size() && levels[i] > threshold::clearly * level; ++i)
      peak = std::max(peak, levels[i]);
    if (i < levels.size()) heights.push_back(peak / level);
  }
  return {static_cast<int>(heights.size()), median(heights)};
}

Remedy cosine_schedule(const Setup& setup) {
  const Training& training = setup.training();
  if (!has_step_size(training.methods.front()) || training.steps == 0 ||
      training.rule.schedule == StepSchedule::cosine)
    return {};
  Remedy remedy{"a cosine schedule", {"training.schedule=cosine"}};
  if (training.rule.decay != 1) remedy.set.emplace_back("training.decay=1");
  return remedy;
}

std::vector<Remedy> general_remedies(const Setup& setup) {
  const Training& training = setup.training();
  const Method method = training.methods.front();
  std::vector<Remedy> remedies;
  if (!has_step_size(method) || setup.experiment().kind != ModelKind::pinn) return remedies;
  if (method != Method::soap) {
    Remedy soap{"SOAP at a step size of 0.003",
                {R"(training.methods=["soap"])", "training.step_size=0.003"}};
    if (!uses_batch(method)) soap.set.emplace_back("training.batch=all");
    if (!training.changes.empty()) soap.set.emplace_back("training.changes=[]");
    remedies.push_back(soap + cosine_schedule(setup));
  }
  if (!setup.balances() && setup.objective().terms().size() > 1 &&
      training.steps > training.balance_every)
    remedies.push_back({"balanced weights", {"training.balance=gradients"}});
  return remedies;
}

std::vector<Remedy> usual_remedies(const Setup& setup, const Track& track) {
  std::vector<Remedy> remedies = Examination(setup, {track, track}).usual_remedies();
  std::erase_if(remedies, [](const Remedy& remedy) { return remedy.set.empty(); });
  return remedies;
}

std::vector<Finding> symptoms_of(const Setup& setup, const WatchedRun& run) {
  std::vector<Finding> findings = Examination(setup, run).findings();
  for (Finding& finding : findings)
    std::erase_if(finding.remedies, [](const Remedy& remedy) { return remedy.set.empty(); });
  return findings;
}

}  // namespace pinnscope
