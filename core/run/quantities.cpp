#include "core/run/quantities.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/dynamics/central_flow.h"
#include "core/analysis/curvature_measures.h"
#include "core/dynamics/method_kind.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

constexpr double unmeasured = std::numeric_limits<double>::quiet_NaN();

using Values = std::vector<double>;
using Names = std::vector<std::string>;

struct Subject {
  const Setup& setup;
  const Track& track;
  const Objective& objective;
  const Vector& parameters;
  StepSettings settings;
};

struct Measure {
  const char* name;
  double gradients;  // about what it costs
  Values (*values)(const Subject&);
  Names (*columns)(const Setup&) = nullptr;  // null for one, of its own name
};

Values preconditioned_sharpness(const Subject& of) {
  const Preconditioner preconditioner =
      preconditioner_of(of.track.method, of.track.state, of.settings.rule);
  if (kind_of(of.track.method).preconditioner != nullptr && preconditioner.size() == 0)
    return {unmeasured};
  return {measured_sharpness(of.objective, of.parameters, preconditioner)};
}

// Between its ends, a run pays for a row in proportion to the steps that the row stands for.
Values sharpness_of_batches(const Subject& of) {
  const Training& training = of.setup.training();
  const bool at_end = of.track.state.step == 0 || of.track.state.step >= training.steps;
  const std::int64_t steps = at_end ? 256 : std::clamp<std::int64_t>(training.record_every, 1, 256);
  return {batch_sharpness(of.objective, of.parameters, of.settings.rule, 0.01,
                          16 * static_cast<double>(steps), of.track.state.step)};
}

Values gradient_norm(const Subject& of) {
  Vector gradient;
  of.objective.gradient(of.parameters, {}, gradient);
  return {gradient.norm()};
}

Values terms(const Subject& of) {
  Values values;
  for (std::size_t i = 0; i < of.objective.terms().size(); ++i) {
    std::vector<Selection> batch(of.objective.terms().size(), {.skipped = true});
    batch[i].skipped = false;
    Vector gradient;
    values.push_back(of.objective.gradient(of.parameters, batch, gradient));
    values.push_back(gradient.norm());
  }
  return values;
}

Names term_columns(const Setup& setup) {
  Names names;
  for (const Term& term : setup.objective().terms()) {
    for (const char* quantity : {"loss", "gradient_norm"})
      names.push_back(fmt::format("{}[{}]", quantity, term.name));
  }
  return names;
}

Values inferred(const Subject& of) {
  Values values;
  for (const auto& entry : of.objective.inferred(of.parameters)) values.push_back(entry.second);
  return values;
}

Names inferred_columns(const Setup& setup) {
  Names names;
  for (const auto& entry : setup.objective().inferred(setup.centre()))
    names.push_back(fmt::format("inferred[{}]", entry.first));
  if (names.empty())
    throw InputError("\"inferred\" cannot be measured, since problem.infer names no coefficient");
  return names;
}

Values prediction(const Subject& of) {
  if (of.track.method != Method::central) return {unmeasured, unmeasured};
  const Oscillation oscillation =
      predicted_oscillation(of.setup.objective(), of.track.state, of.settings);
  return {oscillation.mean_loss, oscillation.size};
}

// The last is not asked for by name.
constexpr std::array measures{
    Measure{
        "sharpness", 40,
        [](const Subject& of) { return Values{measured_sharpness(of.objective, of.parameters)}; }},
    Measure{"preconditioned_sharpness", 40, preconditioned_sharpness},
    Measure{"batch_sharpness", 50, sharpness_of_batches},
    Measure{"gradient_norm", 1, gradient_norm},
    Measure{"held_out_loss", 4,
            [](const Subject& of) { return Values{held_out_loss(of.setup, of.parameters)}; }},
    Measure{"terms", 1, terms, term_columns},
    Measure{"inferred", 0, inferred, inferred_columns},
    Measure{"", 20, prediction,
            [](const Setup&) { return Names{"predicted_loss", "oscillation"}; }},
};

}  // namespace

double held_out_loss(const Setup& setup, const Vector& parameters) {
  const std::shared_ptr<const Objective> fresh = setup.objective().held_out();
  return fresh ? fresh->loss(parameters) : unmeasured;
}

std::span<const std::string> measure_names() {
  static const Names names = [] {
    Names all;
    for (const Measure& measure : std::span(measures).first(measures.size() - 1))
      all.emplace_back(measure.name);
    return all;
  }();
  return names;
}

Measures::Measures(const Setup& setup, std::span<const std::string> names) : setup_(setup) {
  const std::span<const std::string> known = measure_names();
  for (const std::string& given : names) {
    const std::string name = lowered(trimmed(given));
    const auto index = static_cast<std::size_t>(std::ranges::find(known, name) - known.begin());
    if (index == known.size())
      throw InputError(fmt::format("\"{}\" cannot be measured; {} can", given, listed(known)));
    if (std::ranges::count(chosen_, index) == 0) chosen_.push_back(index);
  }
  if (std::ranges::count(setup.training().methods, Method::central) > 0)
    chosen_.push_back(measures.size() - 1);
  for (const std::size_t index : chosen_) {
    const Measure& measure = measures[index];
    std::ranges::copy(measure.columns == nullptr ? Names{measure.name} : measure.columns(setup),
                      std::back_inserter(columns_));
    cost_ += measure.gradients * setup.objective().full_cost();
  }
}

std::vector<double> Measures::of(const Track& track) const {
  if (track.diverged) return Values(columns_.size(), unmeasured);
  const FlushDenormals flush;
  const Subject subject{setup_, track, setup_.analysis_objective(), track.state.parameters,
                        setup_.settings(track.changes_applied)};
  Values values;
  for (const std::size_t index : chosen_)
    std::ranges::copy(measures[index].values(subject), std::back_inserter(values));
  return values;
}

}  // namespace pinnscope
