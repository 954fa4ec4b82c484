// The wording of predictions and outcomes.
#include "core/lab/sentences.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/dynamics/method_kind.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

constexpr std::int64_t least_hold = 30;  // steps: a second at the usual speed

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

const char* expectation(Forecast forecast) {
  return forecast == Forecast::stays               ? "should stay"
         : forecast == Forecast::leaves            ? "should leave"
         : forecast == Forecast::stays_with_bursts ? "should burst"
                                                   : "no verdict yet";
}

std::span<const Judgement> judgements_for(const Scene& scene, std::size_t method) {
  const auto members = static_cast<std::size_t>(scene.judgements.moment->setup.training().members);
  return std::span(scene.judgements.value).subspan(method * members, members);
}

// With their counts, the commonest first.
std::vector<std::pair<Outcome, int>> ranked(std::span<const Judgement> judgements) {
  std::map<Outcome, int> counts;
  for (const Judgement& judgement : judgements) ++counts[judgement.outcome];
  std::vector<std::pair<Outcome, int>> all(counts.begin(), counts.end());
  std::ranges::stable_sort(all, std::greater{}, &std::pair<Outcome, int>::second);
  return all;
}

void predict(Sentence& sentence, const Scene& scene, const StepSettings& settings,
             std::size_t index) {
  const Method method = sentence.method;
  const double scale = scene.moment().setup.loss_scale();
  const MethodKind& kind = kind_of(method);
  if (scene.view.limits_hidden) {
    sentence.prediction = "has a limit that is for you to work out.";
    return;
  }
  if (sentence.name != label(method)) {
    sentence.prediction = "finds its own steps.";
    return;
  }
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
    sentence.prediction =
        fmt::format("is at {} × its limit at step {}, which moves in training.",
                    ratio_text(step_size / lane->limit), count_text(scene.lanes.moment->step));
    return;
  }
  if (!scene.geometry->binding || !(limit > 0)) {
    sentence.prediction = "has no fixed step limit, since it does not start at a minimizer.";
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
  sentence.cause = is_continuous(method) && sentence.forecast == Forecast::stays
                       ? "a smooth path cannot overshoot"
                   : sentence.forecast == Forecast::stays
                       ? why + ", where steps close in on the minimizer"
                   : sentence.forecast == Forecast::leaves
                       ? why + ", where steps overshoot the minimizer more and more"
                       : "a few batches are too sharp for this η, while most are not";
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

void report(Sentence& sentence, const Scene& scene, const StepSettings& settings,
            std::size_t method) {
  const Moment& moment = scene.moment();
  const std::span<const Track> members = moment.members(method);
  const bool stopped = std::ranges::all_of(members, &Track::diverged);
  sentence.provisional = !moment.finished && !stopped;
  if (!scene.current(scene.judgements) || moment.step == 0) return;
  const bool held = scene.playing && !moment.finished && method < scene.words.size();
  const std::span<const Judgement> judgements =
      held ? scene.words[method].shown : judgements_for(scene, method);
  if (judgements.empty()) return;

  const auto outcomes = ranked(judgements);
  sentence.outcome = outcomes.front().first;
  const auto example = std::ranges::find(judgements, *sentence.outcome, &Judgement::outcome);
  sentence.reason =
      members.size() == 1
          ? example->reason
          : fmt::format("in run {}, {}", example - judgements.begin() + 1, example->reason);
  const bool red =
      has_step_size(sentence.method) && !members.front().polished &&
      marks_of(scene, sentence.method).tone_at(settings.step_size_at(moment.step)) == Tone::bad;
  sentence.in_the_red = red && tone_of(*sentence.outcome) == Tone::good;
  std::vector<std::string> parts;
  for (const auto& [outcome, count] : outcomes) {
    const std::string word = red && outcome == Outcome::converged ? "down for now" : name(outcome);
    parts.push_back(members.size() == 1 ? word : fmt::format("{} {}", count, word));
  }
  sentence.result = fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::string Sentence::text() const {
  std::string text = fmt::format("{} {}", name, prediction);
  if (outcome)
    text += fmt::format(" {}: {} – {}.", provisional ? "So far" : "Result", result, reason);
  return text;
}

std::string Sentence::story() const {
  static constexpr std::array<const char*, outcome_count> verbs{"has converged",
                                                                "is descending",
                                                                "has had a burst",
                                                                "is oscillating",
                                                                "was thrown to a flatter place",
                                                                "is lost",
                                                                "has diverged",
                                                                "is frozen",
                                                                "is climbing",
                                                                "is held up by noise",
                                                                "has stalled",
                                                                "shows no clear course yet",
                                                                "is at the edge of stability"};
  if (!outcome || outcome == Outcome::undecided) {
    return forecast == Forecast::unknown
               ? name + ' ' + prediction
               : fmt::format("{} {}, because {}.", name, expectation(forecast), cause);
  }
  const std::string happens =
      fmt::format("{}{} {}", result.find(',') == std::string::npos ? "" : "Most often, ", name,
                  in_the_red ? "is down for now" : verbs[static_cast<std::size_t>(*outcome)]);
  if (in_the_red)
    return happens +
           ", although its lane is red here: it may have found a flatter place, or may yet leave.";
  const Tone tone = tone_of(*outcome);
  const bool as_forecast =
      forecast == Forecast::stays ? tone == Tone::good
      : forecast == Forecast::leaves
          ? tone == Tone::bad || outcome == Outcome::catapulted || outcome == Outcome::edge
          : forecast == Forecast::stays_with_bursts && outcome == Outcome::burst;
  return as_forecast ? fmt::format("{}, because {}.", happens, cause)
                     : fmt::format("{}: {}.", happens, reason);
}

Tone Sentence::tone() const {
  return in_the_red ? Tone::caution : outcome ? tone_of(*outcome) : tone_of(forecast);
}

std::string Sentence::badge(bool whole) const {
  if (outcome) {
    const std::size_t comma = result.find(',');
    return whole || comma == std::string::npos ? result : result.substr(0, comma) + ", …";
  }
  return expectation(forecast);
}

std::vector<Sentence> sentences(const Scene& scene, const StepSettings& settings) {
  std::vector<Sentence> all;
  for (const Method method : scene.experiment().training.methods) {
    Sentence sentence{.method = method, .name = scene.moment().label_of(method)};
    predict(sentence, scene, settings, all.size());
    report(sentence, scene, settings, all.size());
    all.push_back(std::move(sentence));
  }
  return all;
}

void take_judgements(Scene& scene, Dated<std::vector<Judgement>> judgements) {
  const Dated<std::vector<Judgement>> before =
      std::exchange(scene.judgements, std::move(judgements));
  const Moment& moment = *scene.judgements.moment;
  const Track& first = moment.tracks.front();
  const bool goes_on = before.moment && before.moment->step <= moment.step &&
                       before.moment->tracks.front().changes_applied == first.changes_applied;
  if (!goes_on)
    scene.words.assign(moment.setup.training().methods.size(), {.since = first.stretch.first_step});
  for (std::size_t method = 0; method < scene.words.size(); ++method) {
    HeldWord& word = scene.words[method];
    const std::span<const Judgement> own = judgements_for(scene, method);
    const Outcome outcome = ranked(own).front().first;
    if (std::exchange(word.candidate, outcome) != outcome && goes_on)
      word.since = before.moment->step;
    const bool held =
        moment.step - word.since >= std::max<std::int64_t>(least_hold, first.stretch.count / 5);
    const Outcome shown =
        word.shown.empty() ? Outcome::undecided : ranked(word.shown).front().first;
    if (held || outcome == Outcome::diverged || (outcome == shown && !word.shown.empty())) {
      word.shown.assign(own.begin(), own.end());
    } else if ((shown == Outcome::converged && tone_of(outcome) > Tone::good) ||
               (tone_of(shown) == Tone::good && tone_of(outcome) == Tone::bad)) {
      word.shown.clear();  // good news is withdrawn at once
    }
  }
}

std::vector<std::string> glossary(const Scene& scene) {
  std::vector<std::string> entries;
  for (const auto& [method, meaning] : {std::pair(Method::gd, "steps on all points"),
                                        {Method::sgd, "steps on a random batch"},
                                        {Method::sde, "SGD's smooth model"}}) {
    if (std::ranges::count(scene.experiment().training.methods, method) > 0)
      entries.push_back(label(method) + ": " + meaning);
  }
  entries.insert(entries.end(), {"Sharpness: the loss's greatest curvature",
                                 "Gradient noise: how batches disagree"});
  return entries;
}

}  // namespace pinnscope
