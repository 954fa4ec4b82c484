// The wording of predictions and outcomes.
#include "core/lab/sentences.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/dynamics/method_kind.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

void predict(Sentence& sentence, const Scene& scene, const StepSettings& settings,
             std::size_t index) {
  const Method method = sentence.method;
  const double scale = scene.moment().setup.loss_scale();
  const MethodKind& kind = kind_of(method);
  if (predicts_oscillation(method)) {
    std::optional<Warning> lost = lost_track(scene.moment().tracks);
    if (!lost && scene.current(scene.judgements))
      lost = scene.judgements.value[index * scene.moment().members(index).size()].warning;
    sentence.prediction =
        lost ? fmt::format("is not to be trusted here: {}.", lost->message)
             : "follows the middle of GD's oscillation, and has no limit of its own.";
    return;
  }
  if (!has_step_size(method)) {
    sentence.prediction = "finds its own step by a line search.";
    return;
  }
  if (kind.preconditioner != nullptr) {
    const bool full = !settings.rule.sampled();
    sentence.prediction =
        full ? fmt::format("is stable while its preconditioned sharpness is below {}/η.",
                           number_text(stability_threshold(method, settings.rule), 3))
             : "has no known step limit with batches.";
    return;
  }
  if (!scene.geometry || scene.geometry->batch != settings.rule.batch) {
    sentence.prediction = "has a limit that is still being computed.";
    return;
  }
  if (is_continuous(method) && scene.experiment().training.rule.substeps == 0 &&
      scene.moment().setup.wanted_substeps(settings.step_size) > Setup::most_substeps) {
    sentence.prediction = fmt::format(
        "needs more than its {} substeps at this η, so it is not accurate.", Setup::most_substeps);
    return;
  }
  const MethodLimits& limits = scene.geometry->method_limits.at(method);
  const double limit = is_continuous(method) ? limits.mean_square : limits.typical;
  const double step_size = settings.step_size_at(scene.moment().step);
  const std::string ratio = ratio_text(step_size / limit);
  if (std::ranges::count(scene.warnings, "regularizer", &Warning::code) > 0) {
    sentence.prediction = "has no forecast, since its limit leaves the regularizer out.";
    return;
  }
  if (const auto lane = std::ranges::find(scene.lanes.value, method, &Lane::method);
      lane != scene.lanes.value.end() && lane->limit > 0) {
    sentence.prediction = fmt::format("is at {} × its limit at step {}, which moves in training.",
                                      ratio_text(settings.step_size / lane->limit),
                                      count_text(scene.lanes.moment->step));
    return;
  }
  if (!scene.geometry->binding || !(limit > 0)) {
    sentence.prediction =
        is_continuous(method) || !(limit > 0)
            ? "has no step limit to go by here."
            : fmt::format("is at {} × its limit at the start, which moves in training.", ratio);
    return;
  }
  // The limits are those of the minimizer at the start, and a run that was thrown may not return.
  const std::span<const Track> members = scene.moment().members(index);
  const auto strayed = [&](const Track& track) {
    return track.stretch.first_step > 0 &&
           track.stretch.first_loss > std::max(leaving_loss(track.losses.first, scale), scale / 2);
  };
  if (2 * std::ranges::count_if(members, strayed) > std::ssize(members)) {
    sentence.prediction =
        fmt::format("is at {} × the limit of a minimizer that it has left.", ratio);
    return;
  }
  sentence.forecast = forecast(limits, step_size);
  const std::string why = fmt::format("η is {} × its {}limit", ratio,
                                      is_continuous(method)                  ? "mean-square "
                                      : limits.typical != limits.mean_square ? "typical "
                                                                             : "");
  switch (sentence.forecast) {
    case Forecast::stays:
      sentence.prediction = std::isinf(limit) ? "should stay: without noise it has no limit."
                                              : fmt::format("should stay: {}.", why);
      break;
    case Forecast::stays_with_bursts:
      sentence.prediction = "should stay, with bursts: η is past its mean-square limit.";
      break;
    case Forecast::leaves:
      sentence.prediction = fmt::format("should leave: {}.", why);
      break;
    case Forecast::unknown:
      sentence.prediction = fmt::format("may burst or leave: {}.", why);
      break;
  }
}

void report(Sentence& sentence, const Scene& scene, std::size_t method) {
  const Moment& moment = scene.moment();
  const std::span<const Track> members = moment.members(method);
  const bool stopped = std::ranges::all_of(members, &Track::diverged);
  sentence.provisional = !moment.finished && !stopped;
  if (!scene.current(scene.judgements) || moment.step == 0) return;
  const auto judgements =
      std::span(scene.judgements.value).subspan(method * members.size(), members.size());

  std::map<Outcome, int> counts;
  for (const Judgement& judgement : judgements) ++counts[judgement.outcome];
  std::vector<std::pair<Outcome, int>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<Outcome, int>::second);
  sentence.outcome = ranked.front().first;
  const auto example = std::ranges::find(judgements, *sentence.outcome,
                                         [](const Judgement& each) { return each.outcome; });
  sentence.reason =
      members.size() == 1
          ? example->reason
          : fmt::format("in run {}, {}", example - judgements.begin() + 1, example->reason);
  std::vector<std::string> parts;
  parts.reserve(ranked.size());
  for (const auto& [outcome, count] : ranked) {
    parts.push_back(members.size() == 1 ? name(outcome)
                                        : fmt::format("{} {}", count, name(outcome)));
  }
  sentence.result = fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::string Sentence::text() const {
  std::string text = fmt::format("{} {}", label(method), prediction);
  if (outcome)
    text += fmt::format(" {}: {} – {}.", provisional ? "So far" : "Result", result, reason);
  return text;
}

std::string Sentence::badge() const {
  if (outcome) {
    const std::size_t comma = result.find(',');
    return comma == std::string::npos ? result : result.substr(0, comma) + ", …";
  }
  return forecast == Forecast::stays               ? "should stay"
         : forecast == Forecast::leaves            ? "should leave"
         : forecast == Forecast::stays_with_bursts ? "should burst"
                                                   : "?";
}

std::vector<Sentence> sentences(const Scene& scene, const StepSettings& settings) {
  std::vector<Sentence> all;
  for (const Method method : scene.experiment().training.methods) {
    Sentence sentence{.method = method};
    predict(sentence, scene, settings, all.size());
    report(sentence, scene, all.size());
    all.push_back(std::move(sentence));
  }
  return all;
}

Tone tone_of(Forecast forecast) {
  switch (forecast) {
    case Forecast::stays:
      return Tone::good;
    case Forecast::stays_with_bursts:
      return Tone::caution;
    case Forecast::leaves:
      return Tone::bad;
    default:
      return Tone::neutral;
  }
}

Tone tone_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::converged:
    case Outcome::descending:
      return Tone::good;
    case Outcome::undecided:
      return Tone::neutral;
    case Outcome::burst:
    case Outcome::frozen:
    case Outcome::noisy:
    case Outcome::stalled:
    case Outcome::edge:
    case Outcome::catapulted:
      return Tone::caution;
    default:
      return Tone::bad;
  }
}

}  // namespace pinnscope
