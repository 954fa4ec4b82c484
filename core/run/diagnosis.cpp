#include "core/run/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/dynamics/method_kind.h"
#include "core/experiment/experiment_file.h"
#include "core/model/fields.h"
#include "core/run/collapse.h"
#include "core/run/judge.h"
#include "core/run/measures.h"
#include "core/run/symptoms.h"
#include "core/run/trainer.h"
#include "core/support/number_text.h"
#include "core/support/quantile.h"

namespace pinnscope {
namespace {

constexpr double worst_score = std::numeric_limits<double>::infinity();
constexpr double least_gain = 1.25;
constexpr double cheap_run = 1e11;  // operations, below which each trial has three seeds
constexpr std::size_t most_trials = 6;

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

// The same with the weights that `scaled` gives the residuals. A badly scaled problem's own weights
// are blind to the very residuals that are wrong.
double dimensionless_score(const Setup& setup, const Setup& scaled, const Track& track) {
  const auto& own = fields_of(setup.objective())->parts().problem.terms;
  const auto& other = fields_of(scaled.objective())->parts().problem.terms;
  double loss = 0;
  for (std::size_t term = 0; term < own.size(); ++term) {
    const NamedValues parts =
        setup.objective().held_out()->residual_losses(track.state.parameters, term);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (parts[i].second != 0)
        loss += parts[i].second * other[term].residuals[i].weight / own[term].residuals[i].weight;
    }
  }
  return track.diverged || has_diverged(loss) ? worst_score : loss;
}

class Diagnoser {
 public:
  Diagnoser(const Setup& setup, const Progress& progress)
      : setup_(first_method_of(setup)), progress_(progress) {}

  Diagnosis run() {
    const WatchedRun watched = watch();
    const Judgement judgement = judgement_of(setup_, watched.track);
    diagnosis_ = {.method = watched.track.method,
                  .outcome = judgement.verdict.outcome,
                  .loss = setup_.objective().loss(watched.track.state.parameters),
                  .held_out_loss = score(setup_, watched.track),
                  .findings = symptoms_of(setup_, watched),
                  .warnings = with_those_of_runs(setup_.coded_warnings(), {&judgement, 1})};
    if (!diagnosis_.findings.empty()) try_remedies(watched.track);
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
    // The experiment itself comes last, and its first run is done.
    setups.push_back(setup_);
    std::vector<Track> tracks;
    for (const Setup& setup : setups) {
      for (int member = &setup == &setups.back() ? 1 : 0; member < diagnosis_.runs; ++member)
        tracks.push_back(start_track(setup, diagnosis_.method, member));
    }
    constexpr std::int64_t slices = 16;  // to tell the progress
    for (std::int64_t slice = 1; slice <= slices; ++slice) {
      if (progress_) progress_(0.2 + 0.8 * static_cast<double>(slice - 1) / slices);
      parallel_for(tracks.size(), [&](std::size_t i) {
        advance_track(setups[i / runs], tracks[i], setup_.training().steps * slice / slices);
        if (slice == slices) polish_track(setups[i / runs], tracks[i]);
      });
    }

    tracks.push_back(first);
    const auto own = std::span(tracks).last(runs);
    diagnosis_.held_out_loss =
        median_over(own, [&](const Track& track) { return score(setup_, track); });
    for (std::size_t i = 0; i < tried.size(); ++i)
      assess(tried[i], setups[i], std::span(tracks).subspan(i * runs, runs), own);
    std::ranges::stable_sort(tried, {}, &Remedy::held_out_loss);
    for (Diagnosis::Finding& finding : diagnosis_.findings) {
      const std::vector<Remedy> proposed = std::exchange(finding.remedies, {});
      for (const Remedy& remedy : tried) {
        if (std::ranges::count(proposed, remedy.set, &Remedy::set) == 0) continue;
        (remedy.gain >= least_gain && !remedy.trivial ? finding.remedies : finding.did_not_help)
            .push_back(remedy);
      }
    }
  }

  template <class Quantity>
  static double median_over(std::span<const Track> tracks, const Quantity& quantity) {
    std::vector<double> values(tracks.size());
    std::ranges::transform(tracks, values.begin(), quantity);
    return median(values);
  }

  void assess(Remedy& remedy, const Setup& setup, std::span<const Track> tracks,
              std::span<const Track> own) const {
    remedy.dimensionless = setup.experiment().problem.scale != setup_.experiment().problem.scale;
    const Setup& judge = remedy.dimensionless ? setup : setup_;
    remedy.held_out_loss =
        median_over(tracks, [&](const Track& track) { return score(judge, track); });
    const double before = remedy.dimensionless
                              ? median_over(own,
                                            [&](const Track& track) {
                                              return dimensionless_score(setup_, setup, track);
                                            })
                              : diagnosis_.held_out_loss;
    remedy.gain = std::isinf(remedy.held_out_loss) ? 0 : before / remedy.held_out_loss;
    remedy.cost = run_cost(setup_) > 0 ? run_cost(setup) / run_cost(setup_) : 1;
    remedy.trivial =
        median_over(tracks, [&](const Track& track) {
          return collapse_of(judge, track.state.parameters, score(judge, track)) ? 1.0 : 0.0;
        }) > 0.5;
  }

  void summarize(const Judgement& judgement) {
    const std::vector<Diagnosis::Finding>& findings = diagnosis_.findings;
    const std::string& method = label(diagnosis_.method);
    if (findings.empty()) {
      const Outcome outcome = diagnosis_.outcome;
      diagnosis_.healthy = outcome != Outcome::diverged && outcome != Outcome::frozen &&
                           outcome != Outcome::stalled && outcome != Outcome::lost &&
                           diagnosis_.held_out_loss < 0.1 * setup_.loss_scale();
      diagnosis_.summary =
          fmt::format(fmt::runtime(diagnosis_.healthy ? "The run of {} is healthy: {}."
                                                      : "The run of {} has not solved the problem, "
                                                        "but shows none of the known faults: {}."),
                      method, judgement.reason);
      return;
    }
    const bool helped = std::ranges::any_of(
        findings, [](const auto& finding) { return !finding.remedies.empty(); });
    diagnosis_.summary = fmt::format(
        "{} {}. {}", method,
        std::isinf(diagnosis_.held_out_loss)
            ? "diverges"
            : fmt::format("ends with a held-out loss of {}{}", brief_text(diagnosis_.held_out_loss),
                          diagnosis_.runs > 1
                              ? fmt::format(", the median of {} runs", diagnosis_.runs)
                              : ""),
        helped ? "Each remedy was tried for the whole run." : "Nothing that was tried helped.");
  }

  Setup setup_;
  const Progress& progress_;

  Diagnosis diagnosis_;
};

}  // namespace

Diagnosis diagnose(const Setup& setup, const Progress& progress) {
  const FlushDenormals flush;
  return Diagnoser(setup, progress).run();
}

std::string describe(const Remedy& remedy) {
  if (std::isinf(remedy.held_out_loss))
    return fmt::format("With {}, it diverged.", remedy.description);
  const std::string change = std::isinf(remedy.gain) ? ""
                             : remedy.gain >= 1
                                 ? fmt::format(", {} times lower", number_text(remedy.gain, 2))
                                 : ", which is higher";
  return fmt::format("With {}, the {}held-out loss was {}{}{}{}.", remedy.description,
                     remedy.dimensionless ? "dimensionless " : "", brief_text(remedy.held_out_loss),
                     change,
                     std::abs(remedy.cost - 1) > 0.05
                         ? fmt::format(", at {} times the cost", number_text(remedy.cost, 2))
                         : "",
                     remedy.trivial ? ", at a trivial solution" : "");
}

}  // namespace pinnscope
