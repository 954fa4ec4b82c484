// The wording of predictions and outcomes.
#include "ui/session/sentences.h"

#include <fmt/format.h>

#include <algorithm>

#include "ui/session/number_text.h"

namespace pinnscope {
namespace {

// Before this many steps, the rules would be judging the nudge.
constexpr std::int64_t steps_to_judge = 30;

void predict(Sentence& sentence, const Scene& scene, const StepSettings& settings) {
  const Method method = sentence.method;
  if (method == Method::lbfgs) {
    sentence.prediction = "finds its own step by a line search.";
    return;
  }
  if (method == Method::adam) {
    sentence.prediction = fmt::format("is stable while its preconditioned sharpness is below {}/η.",
                                      number_text(stability_threshold(method, settings.rule), 3));
    return;
  }
  if (!scene.geometry) {
    sentence.prediction = "has a limit that is still being computed.";
    return;
  }
  if (is_continuous(method) && scene.experiment().training.rule.substeps == 0 &&
      scene.moment().setup.wanted_substeps(settings.step_size) > Setup::most_substeps) {
    sentence.prediction = fmt::format(
        "needs more than its {} substeps at this η, so it is not accurate.", Setup::most_substeps);
    return;
  }
  const StepLimits& limits = scene.geometry->limits;
  const double limit =
      is_continuous(method) ? limits.sde_mean_square : limit_of(method, limits, settings.rule);
  const std::string ratio = ratio_text(settings.step_size / limit);
  if (!scene.geometry->at_minimizer || !(limit > 0)) {
    sentence.prediction =
        is_continuous(method) || !(limit > 0)
            ? "has no step limit to go by here."
            : fmt::format("is at {} × its limit at the start, which moves in training.", ratio);
    return;
  }

  sentence.forecast = forecast(method, limits, settings);
  const std::string why = fmt::format("η is {} × its {}limit", ratio,
                                      method == Method::sgd   ? "typical "
                                      : is_continuous(method) ? "mean-square "
                                                              : "");
  switch (sentence.forecast) {
    case Forecast::stays:
      sentence.prediction = is_continuous(method)
                                ? "should stay: it models small steps, and knows no such limit."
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
  if (scene.verdicts.empty() || (sentence.provisional && moment.step < steps_to_judge)) return;

  std::map<Outcome, int> counts;
  for (std::size_t member = 0; member < members.size(); ++member) {
    ++counts[scene.verdicts[method * members.size() + member].outcome];
  }
  std::vector<std::pair<Outcome, int>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<Outcome, int>::second);
  sentence.outcome = ranked.front().first;
  sentence.reason = explanation(*sentence.outcome);
  if (ranked.size() > 1)
    sentence.reason = fmt::format("in {}, {}", ranked.front().second, sentence.reason);

  std::vector<std::string> parts;
  parts.reserve(ranked.size());
  for (const auto& [outcome, count] : ranked) {
    parts.push_back(members.size() == 1 ? name(outcome)
                                        : fmt::format("{} {}", count, name(outcome)));
  }
  sentence.result = fmt::to_string(fmt::join(parts, ", "));
  if (stopped && members.size() == 1) {
    sentence.result += " at step " + count_text(members.front().state.step);
  }
}

}  // namespace

std::string Sentence::text() const {
  std::string text = fmt::format("{} {}", label(method), prediction);
  if (outcome)
    text += fmt::format(" {}: {} – {}.", provisional ? "So far" : "Result", result, reason);
  return text;
}

std::vector<Sentence> sentences(const Scene& scene, const StepSettings& settings) {
  std::vector<Sentence> all;
  for (const Method method : scene.experiment().training.methods) {
    Sentence sentence{.method = method};
    predict(sentence, scene, settings);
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
    case Outcome::burst:
    case Outcome::frozen:
      return Tone::caution;
    default:
      return Tone::bad;
  }
}

}  // namespace pinnscope
