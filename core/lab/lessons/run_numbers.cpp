// Reads the quantities off a scene, with no computing of its own, and evaluates formulas of them.
#include "core/lab/lessons/run_numbers.h"

#include <fmt/format.h>

#include <QRegularExpression>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/formula/parser.h"
#include "core/support/hints.h"
#include "core/support/number_text.h"
#include "core/support/text.h"
#include "core/lab/plots/lab_figure.h"

namespace pinnscope {
namespace {

using Values = std::map<std::string, double>;

// Of one method's run. Each is NaN until it is measured.
struct MethodValues {
  double first_loss = not_measured, loss = not_measured, peak_loss = not_measured;
  double late_loss = not_measured, late_sharpness = not_measured;
  double first_sharpness = not_measured, sharpness = not_measured, noise = not_measured;
  double crossings = not_measured, left = not_measured;
  std::optional<std::map<Outcome, int>> outcomes;

  void add_to(Values& values, Method method) const {
    std::string prefix = name(method) + '_';
    std::ranges::replace(prefix, '-', '_');
    const Values own{{"first_loss", first_loss},
                     {"loss", loss},
                     {"peak_loss", peak_loss},
                     {"late_loss", late_loss},
                     {"first_sharpness", first_sharpness},
                     {"sharpness", sharpness},
                     {"late_sharpness", late_sharpness},
                     {"noise", noise},
                     {"crossings", crossings},
                     {"left", left}};
    for (const auto& [key, value] : own) values[prefix + key] = value;
    for (std::size_t index = 0; index < outcome_count; ++index) {
      const auto outcome = static_cast<Outcome>(index);
      values[prefix + name(outcome)] = !outcomes                     ? not_measured
                                       : outcomes->contains(outcome) ? outcomes->at(outcome)
                                                                     : 0;
    }
  }
};

// Of the settings, and of the geometry at the start.
struct RunValues {
  double step_size = not_measured, batch = not_measured, steps = not_measured;
  double runs = not_measured, nudge = not_measured, noise_floor = not_measured;
  double momentum = not_measured;
  MethodLimits with_momentum{not_measured, not_measured, not_measured};
  Geometry geometry{.loss = not_measured,
                    .sharpness = not_measured,
                    .limits = {not_measured, not_measured, not_measured, not_measured}};

  [[nodiscard]] Values named() const {
    const StepLimits& limits = geometry.limits;
    return {{"step_size", step_size},
            {"ratio", step_size / limits.gd},
            {"batch", batch},
            {"steps", steps},
            {"runs", runs},
            {"nudge", nudge},
            {"noise_floor", noise_floor},
            {"base_loss", geometry.loss},
            {"sharpness", geometry.sharpness},
            {"gd_limit", limits.gd},
            {"mean_square_limit", limits.sgd_mean_square},
            {"typical_limit", limits.sgd_typical},
            {"sde_limit", limits.sde_mean_square},
            {"momentum", momentum},
            {"momentum_limit", with_momentum.full_batch},
            {"momentum_mean_square_limit", with_momentum.mean_square},
            {"momentum_typical_limit", with_momentum.typical}};
  }
};

// The medians of one reading, wherever it was measured from step `first` up to now.
std::vector<double> trace(const Scene& scene, std::size_t method, std::size_t reading,
                          std::int64_t first = 0) {
  std::vector<double> values;
  const auto add = [&](const Sample& sample) {
    const double value = sample.at(method, reading).middle;
    if (sample.step >= first && sample.step <= scene.moment().step && !std::isnan(value)) {
      values.push_back(value);
    }
  };
  std::ranges::for_each(scene.history.samples(), add);
  add(scene.now.sample);
  return values;
}

MethodValues method_values(const Scene& scene, std::size_t method) {
  const auto first = [&](std::size_t reading) {
    const std::vector<double> values = trace(scene, method, reading);
    return values.empty() ? not_measured : values.front();
  };
  const auto last = [&](std::size_t reading) {
    const std::vector<double> values = trace(scene, method, reading);
    return values.empty() ? not_measured : values.back();
  };
  const auto late = [&](std::size_t reading) {
    const std::vector<double> values = trace(scene, method, reading, scene.moment().step / 2);
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  };
  MethodValues found{.first_loss = first(reading::loss),
                     .loss = last(reading::loss),
                     .late_loss = late(reading::loss),
                     .late_sharpness = late(reading::sharpness),
                     .first_sharpness = first(reading::sharpness),
                     .sharpness = last(reading::sharpness),
                     .noise = last(reading::covariance),
                     .crossings = 0,
                     .left = 0};
  const std::vector<double> along = trace(scene, method, reading::along);
  for (std::size_t at = 1; at < along.size(); ++at) {
    if (along[at] * along[at - 1] < 0) ++found.crossings;
  }

  const std::span<const Track> members = scene.moment().members(method);
  std::vector<double> peaks;
  for (const Track& track : members) {
    peaks.push_back(track.losses.peak);
    if (track.diverged ||
        track.losses.peak > leaving_loss(track.losses.first, scene.moment().setup.loss_scale()))
      ++found.left;
  }
  found.peak_loss = spread_of(std::move(peaks)).middle;
  if (std::ranges::all_of(members, &Track::diverged)) {
    found.loss = found.late_loss = std::numeric_limits<double>::infinity();
  }
  if (scene.current(scene.judgements)) {
    found.outcomes.emplace();
    for (std::size_t member = 0; member < members.size(); ++member) {
      ++(*found.outcomes)[scene.judgements.value[method * members.size() + member].outcome];
    }
  }
  return found;
}

QStringList chains_of(const std::string& condition) {
  static const QRegularExpression joint(R"(\band\b)", QRegularExpression::CaseInsensitiveOption);
  return QString::fromStdString(condition).split(joint);
}

bool compare(double left, const QString& sign, double right) {
  // A ratio that was typed as 0.95 has been through a multiplication and a division.
  const bool equal = left == right || (std::isfinite(left - right) &&
                                       std::abs(left - right) <= 1e-12 * std::abs(right));
  if (equal) return sign != "<" && sign != ">";
  if (sign.startsWith('<') || sign == "≤") return left < right;
  return !sign.startsWith('=') && left > right;
}

}  // namespace

Quantities Quantities::of_any_run() {
  Quantities quantities;
  quantities.values_ = RunValues{}.named();
  for (std::size_t method = 0; method < method_names.size(); ++method) {
    MethodValues{}.add_to(quantities.values_, static_cast<Method>(method));
  }
  return quantities;
}

Quantities::Quantities(const Scene& scene, const StepSettings& settings)
    : Quantities(of_any_run()) {
  const Training& training = scene.experiment().training;
  RunValues run{.step_size = settings.step_size,
                .batch = settings.rule.batch == batch_all ? std::numeric_limits<double>::infinity()
                                                          : settings.rule.batch,
                .steps = static_cast<double>(scene.moment().step),
                .runs = static_cast<double>(training.members),
                .nudge = training.nudge,
                .noise_floor = noise_floor(scene, settings).value_or(not_measured),
                .momentum = settings.rule.momentum};
  if (scene.geometry) run.geometry = *scene.geometry;
  if (run.geometry.method_limits.contains(Method::momentum))
    run.with_momentum = run.geometry.method_limits.at(Method::momentum);
  for (const auto& [key, value] : run.named()) values_[key] = value;
  for (std::size_t method = 0; method < training.methods.size(); ++method) {
    method_values(scene, method).add_to(values_, training.methods[method]);
  }
}

double Quantities::value(std::string_view formula) const {
  formula::Graph graph;
  bool missing = false;
  const auto resolve = [&](const std::string& word) {
    const auto found = values_.find(lowered(word));
    if (found == values_.end()) {
      std::vector<std::string> known;
      known.reserve(values_.size());
      for (const auto& entry : values_) known.push_back(entry.first);
      throw formula::Error(fmt::format("uses {}, which is not a quantity of a run{}", word,
                                       suggestion(word, known)));
    }
    missing = missing || std::isnan(found->second);
    return graph.number(std::isnan(found->second) ? 1 : found->second);
  };
  const auto laplacian = [](formula::Node) -> formula::Node {
    throw formula::Error("has a Laplacian, which a number has not");
  };
  const formula::Node root = formula::parse_formula(formula, graph, {resolve, laplacian});
  return missing ? not_measured : graph.constant(root).value_or(not_measured);
}

bool Quantities::holds(const std::string& condition) const {
  static const QRegularExpression sign("[<>=]=?|≤|≥");
  // No shortcut, so that a mistake in a later comparison is found too.
  bool all = true;
  for (const QString& chain : chains_of(condition)) {
    const QStringList sides = chain.split(sign);
    if (sides.size() < 2 ||
        std::ranges::any_of(sides, [](const QString& side) { return side.trimmed().isEmpty(); })) {
      throw formula::Error(fmt::format("has \"{}\", but needs a comparison, such as gd_loss < 1e-6",
                                       chain.trimmed().left(60).toStdString()));
    }
    QRegularExpressionMatchIterator signs = sign.globalMatch(chain);
    for (qsizetype side = 1; side < sides.size(); ++side) {
      all &= compare(value(sides[side - 1].toStdString()), signs.next().captured(),
                     value(sides[side].toStdString()));
    }
  }
  return all;
}

std::string Quantities::shortfall(const std::string& condition) const {
  static const QRegularExpression word(R"(\b[a-z]\w*)");
  for (const QString& chain : chains_of(condition)) {
    if (holds(chain.toStdString())) continue;
    std::vector<std::string> facts;
    for (const QRegularExpressionMatch& match : word.globalMatch(chain.toLower())) {
      const auto found = values_.find(match.captured().toStdString());
      if (found == values_.end()) continue;
      const auto& [key, number] = *found;
      std::string fact = key + " is " + (std::isnan(number) ? "not measured" : number_text(number));
      if (std::ranges::count(facts, fact) == 0) facts.push_back(std::move(fact));
    }
    return chain.simplified().toStdString() + (facts.empty() ? "" : ", but " + listed(facts));
  }
  return {};
}

std::string Quantities::filled_in(const std::string& text) const {
  static const QRegularExpression gap(R"((?<![_^])\{([^{}]*)\})");
  const QString whole = QString::fromStdString(text);
  std::string filled;
  qsizetype done = 0;
  for (const QRegularExpressionMatch& match : gap.globalMatch(whole)) {
    const double number = value(match.captured(1).toStdString());
    filled += whole.mid(done, match.capturedStart() - done).toStdString();
    std::string digits = std::isnan(number) ? "…" : number_text(number, 3);
    filled += digits.starts_with('-') ? digits.replace(0, 1, "−") : digits;
    done = match.capturedEnd();
  }
  return filled + whole.mid(done).toStdString();
}

}  // namespace pinnscope
