#include "core/advice/diagnosis.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

#include "core/advice/symptoms.h"
#include "core/dynamics/method_kind.h"
#include "core/experiment/experiment_file.h"
#include "core/judge/collapse.h"
#include "core/judge/judge.h"
#include "core/model/fields.h"
#include "core/numerics/quantile.h"
#include "core/run/quantities.h"
#include "core/solve/solve.h"
#include "core/support/number_text.h"
#include "core/support/text.h"
#include "core/training/trainer.h"

namespace pinnscope {
namespace {

constexpr double worst_score = std::numeric_limits<double>::infinity();
constexpr double least_gain = 1.25;
constexpr double cheap_run = 1e11;  // operations, below which each trial has three seeds
constexpr std::size_t most_trials = 6;
constexpr double healthy_error = 0.1;
constexpr double least_estimate_cost = 3e9, most_estimate_cost = 1.5e10;  // operations for each run
constexpr double least_solving_seconds = 2, most_solving_seconds = 20;

double run_cost(const Setup& setup) {
  const Training& training = setup.training();
  return static_cast<double>(training.steps) *
             step_cost(training.methods.front(), setup.objective(), setup.settings()) +
         static_cast<double>(training.polish) * step_cost(Method::lbfgs, setup.objective(), {});
}

Setup first_method_of(const Setup& setup) {
  Training training = setup.training();
  training.methods.resize(1);
  training.members = 1;
  return setup.with_training(std::move(training));
}

// A model without other points is judged on its own.
double score(const Setup& setup, const Track& track) {
  const Vector& parameters = track.state.parameters;
  const double loss = setup.objective().held_out() ? held_out_loss(setup, parameters)
                                                   : setup.objective().loss(parameters);
  return track.diverged || has_diverged(loss) ? worst_score : loss;
}

class Diagnoser {
 public:
  Diagnoser(const Setup& setup, const Progress& progress)
      : setup_(first_method_of(setup)), progress_(progress) {}

  Diagnosis run() {
    const auto began = std::chrono::steady_clock::now();
    const WatchedRun watched = watch();
    const Judgement judgement = judgement_of(setup_, watched.track);
    diagnosis_ = {.method = watched.track.method,
                  .outcome = judgement.outcome,
                  .loss = setup_.objective().loss(watched.track.state.parameters),
                  .held_out_loss = score(setup_, watched.track),
                  .findings = symptoms_of(setup_, watched),
                  .warnings = with_those_of_runs(setup_.warnings(), {&judgement, 1})};
    check_health(watched.track, judgement);
    try_remedies(watched.track);
    if (!diagnosis_.healthy)
      try_solve(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    summarize(judgement);
    return diagnosis_;
  }

 private:
  [[nodiscard]] WatchedRun watch() const {
    WatchedRun run{start_track(setup_, setup_.training().methods.front(), 0)};
    const std::int64_t steps = setup_.training().steps,
                       group = std::max<std::int64_t>(4, steps / 8000);
    Track& track = run.track;
    Trainer trainer(setup_, track);
    for (double sum = 0; track.state.step < steps && trainer.advance();) {
      sum += track.losses
                 .recent[static_cast<std::size_t>(track.losses.count - 1) % LossRecord::window];
      if (track.state.step % group != 0) continue;
      run.levels.push_back(std::max(std::exchange(sum, 0) / static_cast<double>(group),
                                    1e-10 * setup_.loss_scale()));
      if (progress_)
        progress_(0.2 * static_cast<double>(track.state.step) / static_cast<double>(steps));
    }
    run.unpolished = track;
    polish_track(setup_, track);
    return run;
  }

  [[nodiscard]] std::optional<ErrorEstimate> estimate_of(const Setup& setup,
                                                         const Track& track) const {
    const Fields* fields = fields_of(setup.precise_objective());
    if (fields == nullptr || track.diverged) return {};
    return estimate_error(*fields, track.state.parameters,
                          std::clamp(run_cost(setup_), least_estimate_cost, most_estimate_cost));
  }

  [[nodiscard]] double error_of(const std::optional<ErrorEstimate>& estimate) const {
    return estimate ? estimate->overall : is_pde() ? worst_score : NAN;
  }
  [[nodiscard]] bool is_pde() const { return setup_.experiment().kind == ModelKind::pinn; }

  // A run without a known fault may still be far off, or solve a problem that has many solutions.
  void check_health(const Track& track, const Judgement& judgement) {
    const std::optional<ErrorEstimate> estimate = estimate_of(setup_, track);
    diagnosis_.error = error_of(estimate);
    bool accurate = diagnosis_.held_out_loss < healthy_error * setup_.loss_scale();
    if (estimate) {
      const Assessment assessment = assess(*fields_of(setup_.precise_objective()), *estimate);
      std::ranges::copy(assessment.warnings, std::back_inserter(diagnosis_.warnings));
      accurate = diagnosis_.error < healthy_error && !assessment.blind;
      if (!accurate && diagnosis_.findings.empty()) {
        diagnosis_.findings.push_back(
            {"large-error",
             assessment.blind
                 ? assessment.reasons.front()
                 : fmt::format("The run shows no fault, but it is far from solved: {}.",
                               judgement.reason),
             usual_remedies(setup_, track)});
      }
    }
    const Outcome outcome = diagnosis_.outcome;
    diagnosis_.healthy = accurate && diagnosis_.findings.empty() && outcome != Outcome::diverged &&
                         outcome != Outcome::frozen && outcome != Outcome::lost &&
                         (outcome != Outcome::stalled || estimate.has_value());
  }

  // For about as long as the trials took, and with its own network if the experiment's is larger.
  void try_solve(double seconds) {
    if (!is_pde() || !setup_.training().start.random()) return;
    Diagnosis::Solved solved;
    const std::string smaller = fmt::format(
        "network.hidden=[{}]", fmt::join(usual_hidden_layers(setup_.experiment().problem), ","));
    Experiment experiment = with_overrides(setup_.experiment(), {&smaller, 1});
    if (2 * experiment.parameter_count() < setup_.experiment().parameter_count()) {
      solved.set = {smaller};
    } else {
      experiment = setup_.experiment();
    }
    const SolveReport solution =
        solve(experiment, std::clamp(seconds, least_solving_seconds, most_solving_seconds),
              [&](double share) {
                if (progress_) progress_(0.8 + 0.2 * share);
              });
    throw_if_cancelled();
    solved.trust = solution.assessment.trust;
    solved.error = solution.estimate->overall;
    solved.seconds = solution.seconds;
    diagnosis_.solved = solved;
  }

  // The findings take turns, so that each gets its most promising change tried.
  [[nodiscard]] std::vector<Remedy> candidates() const {
    std::vector<Remedy> chosen;
    for (std::size_t rank = 0; rank < most_trials; ++rank) {
      for (const Diagnosis::Finding& finding : diagnosis_.findings) {
        if (rank >= finding.remedies.size() ||
            std::ranges::count(chosen, finding.remedies[rank].set, &Remedy::set) > 0)
          continue;
        if (chosen.size() < most_trials || &finding == diagnosis_.findings.data())
          chosen.push_back(finding.remedies[rank]);
      }
    }
    const Remedy schedule = cosine_schedule(setup_);
    if (!schedule.set.empty() && std::ranges::count(chosen, schedule.set, &Remedy::set) == 0)
      chosen.push_back(schedule);
    if (!diagnosis_.findings.empty())
      std::ranges::move(general_remedies(setup_), std::back_inserter(chosen));
    return chosen;
  }

  void try_remedies(const Track& first) {
    diagnosis_.runs = run_cost(setup_) < cheap_run ? 3 : 1;
    const auto runs = static_cast<std::size_t>(diagnosis_.runs);
    std::vector<Remedy> tried;
    std::vector<Setup> setups;
    for (Remedy& remedy : candidates()) {
      try {
        setups.push_back(setup_.changed_to(with_overrides(setup_.experiment(), remedy.set)));
        tried.push_back(std::move(remedy));
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): this experiment does not allow
                                     // the change
      }
    }
    if (tried.empty()) {
      diagnosis_.runs = 1;
      return;
    }
    // The experiment itself comes last, and its first run is done.
    setups.push_back(setup_);
    std::vector<Track> tracks;
    for (const Setup& setup : setups) {
      for (int member = &setup == &setups.back() ? 1 : 0; member < diagnosis_.runs; ++member)
        tracks.push_back(start_track(setup, setup.training().methods.front(), member));
    }
    constexpr std::int64_t slices = 16;  // to tell the progress
    for (std::int64_t slice = 1; slice <= slices; ++slice) {
      if (progress_) progress_(0.2 + 0.6 * static_cast<double>(slice - 1) / slices);
      parallel_for(tracks.size(), [&](std::size_t i) {
        advance_track(setups[i / runs], tracks[i], setup_.training().steps * slice / slices);
        if (slice == slices) polish_track(setups[i / runs], tracks[i]);
      });
    }

    tracks.push_back(first);
    const auto own = std::span(tracks).last(runs);
    diagnosis_.held_out_loss =
        median_over(own, [&](const Track& track) { return score(setup_, track); });
    diagnosis_.error = median_over(own, [&](const Track& track) {
      return &track == &own.back() ? diagnosis_.error : error_of(estimate_of(setup_, track));
    });
    for (std::size_t i = 0; i < tried.size(); ++i)
      measure_trial(tried[i], setups[i], std::span(tracks).subspan(i * runs, runs));
    hand_out(std::move(tried));
  }

  static bool helps(const Remedy& remedy) { return remedy.gain >= least_gain && !remedy.trivial; }

  // Each trial goes to the findings that proposed it, and the plain schedule else to the last. The
  // general ones say nothing of which fault is the worst, and follow that one's own cures.
  void hand_out(std::vector<Remedy> tried) {
    std::vector<Diagnosis::Finding>& findings = diagnosis_.findings;
    std::ranges::stable_sort(tried, std::greater(), &Remedy::gain);
    const auto proposes = [](const std::vector<Remedy>& proposed, const Remedy& remedy) {
      return std::ranges::count(proposed, remedy.set, &Remedy::set) > 0;
    };
    const std::vector<Remedy> general = general_remedies(setup_);
    for (const Remedy& remedy : tried) {
      if (proposes(general, remedy) || std::ranges::any_of(findings, [&](const auto& each) {
            return proposes(each.remedies, remedy);
          }))
        continue;
      findings.empty() ? void(schedule_ = remedy) : findings.back().remedies.push_back(remedy);
    }
    for (Diagnosis::Finding& finding : findings) {
      const std::vector<Remedy> proposed = std::exchange(finding.remedies, {});
      for (const Remedy& remedy : tried) {
        if (!proposes(proposed, remedy)) continue;
        (helps(remedy) ? finding.remedies : finding.did_not_help).push_back(remedy);
      }
    }
    // The worst fault is the one whose cure gains most.
    std::ranges::stable_sort(findings, std::greater(), [](const Diagnosis::Finding& finding) {
      return finding.remedies.empty() ? 0 : finding.remedies.front().gain;
    });
    for (const Remedy& remedy : tried) {
      if (proposes(general, remedy))
        (helps(remedy) ? findings[0].remedies : findings[0].did_not_help).push_back(remedy);
    }
  }

  template <class Quantity>
  static double median_over(std::span<const Track> tracks, const Quantity& quantity) {
    std::vector<double> values(tracks.size());
    std::ranges::transform(tracks, values.begin(), quantity);
    return median(values);
  }

  void measure_trial(Remedy& remedy, const Setup& setup, std::span<const Track> tracks) const {
    // Under another scaling θ means another function, which only its own model can evaluate.
    const bool rescaled = setup.experiment().problem.scale != setup_.experiment().problem.scale;
    const Setup& judge = rescaled ? setup : setup_;
    remedy.held_out_loss =
        median_over(tracks, [&](const Track& track) { return score(judge, track); });
    remedy.error = median_over(
        tracks, [&](const Track& track) { return error_of(estimate_of(setup, track)); });
    const double before = is_pde() ? diagnosis_.error : diagnosis_.held_out_loss,
                 after = is_pde() ? remedy.error : remedy.held_out_loss;
    remedy.gain = std::isinf(after) ? 0 : before / after;
    remedy.cost = run_cost(setup_) > 0 ? run_cost(setup) / run_cost(setup_) : 1;
    remedy.trivial =
        median_over(tracks, [&](const Track& track) {
          return collapse_of(setup, track.state.parameters, score(setup, track)) ? 1.0 : 0.0;
        }) > 0.5;
  }

  [[nodiscard]] std::string solve_sentence() const {
    const Diagnosis::Solved& solved = *diagnosis_.solved;
    const std::string seconds = number_text(solved.seconds, 2);
    if (solved.trust != Trust::trusted)
      return fmt::format(" In {} seconds `solve` did not reach a trusted solution either.",
                         seconds);
    return fmt::format(
        " If it is the solution that you need, `solve{}` does the job: its estimated "
        "error was {} after {} seconds.",
        solved.set.empty() ? "" : " --set " + shell_word(solved.set[0]), error_text(solved.error),
        seconds);
  }

  void summarize(const Judgement& judgement) {
    const std::vector<Diagnosis::Finding>& findings = diagnosis_.findings;
    const std::string& method = label(diagnosis_.method);
    const std::string ending =
        std::isinf(diagnosis_.held_out_loss)
            ? "diverges"
            : fmt::format("ends with {}{}",
                          is_pde() ? "an estimated error of " + error_text(diagnosis_.error)
                                   : "a loss of " + brief_text(diagnosis_.held_out_loss),
                          diagnosis_.runs > 1
                              ? fmt::format(", the median of {} runs", diagnosis_.runs)
                              : "");
    std::string& summary = diagnosis_.summary;
    if (findings.empty()) {
      summary = fmt::format(
          "The run of {} {}: {}. It {}.", method,
          diagnosis_.healthy ? "is healthy" : "is not healthy, but shows none of the known faults",
          judgement.reason, ending);
      if (schedule_) summary += ' ' + describe(*schedule_);
    } else {
      const std::vector<Remedy>& remedies = findings.front().remedies;
      summary = fmt::format(
          "{} {}. {}", method, ending,
          remedies.empty()
              ? "Nothing that was tried helped."
              : fmt::format("Each remedy was tried for the whole run, and it did best with {}.",
                            std::ranges::max(remedies, {}, &Remedy::gain).description));
    }
    if (diagnosis_.solved) summary += solve_sentence();
  }

  Setup setup_;
  const Progress& progress_;

  Diagnosis diagnosis_;
  std::optional<Remedy> schedule_;  // its trial, if there is no finding to list it under
};

}  // namespace

Diagnosis diagnose(const Setup& setup, const Progress& progress) {
  const FlushDenormals flush;
  return Diagnoser(setup, progress).run();
}

std::string describe(const Remedy& remedy) {
  if (std::isinf(remedy.held_out_loss))
    return fmt::format("With {}, it diverged.", remedy.description);
  constexpr double notable = 1.05;  // less would read as "1 times lower"
  const std::string change = std::isinf(remedy.gain) ? ""
                             : remedy.gain >= notable
                                 ? fmt::format(", {} times lower", number_text(remedy.gain, 2))
                             : remedy.gain > 1 / notable ? ", about the same"
                                                         : ", which is higher";
  return fmt::format("With {}, the {}{}{}{}.", remedy.description,
                     std::isnan(remedy.error) ? "loss was " + brief_text(remedy.held_out_loss)
                                              : "estimated error was " + error_text(remedy.error),
                     change,
                     std::abs(remedy.cost - 1) > 0.05
                         ? fmt::format(", at {} times the cost", number_text(remedy.cost, 2))
                         : "",
                     remedy.trivial ? ", at a trivial solution" : "");
}

}  // namespace pinnscope
