// Reads the quantities off a scene, with no computing of its own, and evaluates formulas of them.
#include "core/lab/lessons/run_numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <regex>
#include "core/formula/parser.h"
#include "core/lab/lessons/latex.h"
#include "core/lab/lessons/unicode.h"
#include "core/lab/plots/lab_figure.h"
#include "core/support/hints.h"
#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Values = std::map<std::string, double>;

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

// Of the run of the `index`-th method. Without a scene each is NaN.
void add_method(Values& values, Method method, const Scene* scene = nullptr,
                std::size_t index = 0) {
  std::string prefix = name(method) + '_';
  std::ranges::replace(prefix, '-', '_');
  const auto own = [&](const std::string& key) -> double& { return values[prefix + key]; };
  const auto since = [&](std::size_t place, std::int64_t first) {
    const std::vector<double> found =
        scene != nullptr ? trace(*scene, index, place, first) : std::vector<double>();
    return found.empty() ? std::vector{not_measured} : found;
  };
  for (std::size_t place = 0; place < reading::first_term; ++place) {
    const std::string& key = quantities()[place].in_lessons;
    if (key.empty()) continue;
    const std::vector<double> all = since(place, 0),
                              late = since(place, scene != nullptr ? scene->moment().step / 2 : 0);
    own("first_" + key) = all.front();
    own(key) = all.back();
    own("late_" + key) = std::reduce(late.begin(), late.end()) / static_cast<double>(late.size());
  }
  const bool judged = scene != nullptr && scene->current(scene->judgements);
  for (std::size_t outcome = 0; outcome < outcome_count; ++outcome)
    own(name(static_cast<Outcome>(outcome))) = judged ? 0 : not_measured;
  own("peak_loss") = own("crossings") = own("left") = scene != nullptr ? 0 : not_measured;
  if (scene == nullptr) return;

  const std::vector<double> along = since(reading::along, 0);
  for (std::size_t at = 1; at < along.size(); ++at)
    own("crossings") += along[at] * along[at - 1] < 0 ? 1 : 0;
  const std::span<const Track> members = scene->moment().members(index);
  std::vector<double> peaks;
  for (const Track& track : members) {
    if (judged) ++own(name(scene->judgements.value[index * members.size() + peaks.size()].outcome));
    peaks.push_back(track.losses.peak);
    if (track.diverged ||
        track.losses.peak > leaving_loss(track.losses.first, scene->moment().setup.loss_scale()))
      ++own("left");
  }
  own("peak_loss") = spread_of(std::move(peaks)).middle;
  if (std::ranges::all_of(members, &Track::diverged))
    own("loss") = own("late_loss") = std::numeric_limits<double>::infinity();
}

// The matches of a pattern, or for `part` −1 what lies between them.
std::vector<std::string> pieces(const std::string& text, const std::regex& pattern, int part = 0) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, part), {}};
}

std::vector<std::string> chains_of(const std::string& condition) {
  static const std::regex joint(R"(\band\b)", std::regex::icase);
  return pieces(condition + ' ', joint, -1);
}

bool compare(double left, const std::string& sign, double right) {
  // A ratio that was typed as 0.95 has been through a multiplication and a division.
  const bool equal = left == right || (std::isfinite(left - right) &&
                                       std::abs(left - right) <= 1e-12 * std::abs(right));
  if (equal) return sign != "<" && sign != ">";
  if (sign.starts_with('<') || sign == "≤") return left < right;
  return !sign.starts_with('=') && left > right;
}

}  // namespace

Quantities Quantities::of_any_run() {
  Quantities quantities;
  quantities.values_ = RunValues{}.named();
  for (std::size_t method = 0; method < method_names.size(); ++method) {
    add_method(quantities.values_, static_cast<Method>(method));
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
    add_method(values_, training.methods[method], &scene, method);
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
  static const std::regex sign("[<>=]=?|≤|≥");
  // No shortcut, so that a mistake in a later comparison is found too.
  bool all = true;
  for (const std::string& chain : chains_of(condition)) {
    const std::vector<std::string> signs = pieces(chain, sign),
                                   sides = pieces(chain + ' ', sign, -1);
    if (signs.empty() ||
        std::ranges::any_of(sides, [](const auto& side) { return trimmed(side).empty(); })) {
      throw formula::Error(fmt::format(
          "has \"{:.60}\", but needs a comparison, such as gd_loss < 1e-6", trimmed(chain)));
    }
    for (std::size_t i = 0; i < signs.size(); ++i)
      all &= compare(value(sides[i]), signs[i], value(sides[i + 1]));
  }
  return all;
}

std::string Quantities::shortfall(const std::string& condition) const {
  static const std::regex word(R"(\b[a-z]\w{0,60})");
  for (const std::string& chain : chains_of(condition)) {
    if (holds(chain)) continue;
    std::vector<std::string> facts;
    for (const std::string& key : pieces(lowered(chain), word)) {
      if (!values_.contains(key)) continue;
      const double number = values_.at(key);
      std::string fact = key + " is " + (std::isnan(number) ? "not measured" : number_text(number));
      if (std::ranges::count(facts, fact) == 0) facts.push_back(std::move(fact));
    }
    return simplified(chain) + (facts.empty() ? "" : ", but " + listed(facts));
  }
  return {};
}

std::string Quantities::filled_in(const std::string& text) const {
  std::string filled = from_latex(text);
  for (std::size_t open = 0; (open = filled.find('{', open)) != std::string::npos; ++open) {
    const std::size_t close = filled.find_first_of("{}", open + 1);
    const bool printed = open > 0 && (filled[open - 1] == '_' || filled[open - 1] == '^');
    if (printed || close == std::string::npos || filled[close] == '{') continue;
    const double number = value(filled.substr(open + 1, close - open - 1));
    std::string digits = std::isnan(number) ? "…" : number_text(number, 3);
    filled.replace(open, close - open + 1,
                   digits.starts_with('-') ? digits.replace(0, 1, "−") : digits);
  }
  return filled;
}

}  // namespace pinnscope
