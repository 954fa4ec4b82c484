#include "core/run/quantities.h"

#include <fmt/format.h>

#include <numeric>

#include "core/analysis/covariance.h"
#include "core/analysis/curvature_measures.h"
#include "core/model/diagonal_network.h"
#include "core/support/parallel.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

const std::vector<double>& term_losses(Probe& probe) {
  if (!probe.term_losses) probe.term_losses = probe.setup.objective().term_losses(probe.parameters);
  return *probe.term_losses;
}

Spread predicted(Probe& probe, double Oscillation::* part) {
  const Track& track = probe.track;
  if (!predicts_oscillation(track.method) || track.polished) return {};
  if (!probe.oscillation) {
    probe.oscillation =
        kind_of(track.method).oscillation(probe.setup.objective(), track.state, probe.settings);
  }
  return exactly(*probe.oscillation.*part);
}

Spread place_in_plane(const Probe& probe, Index axis) {
  if (probe.plane == nullptr || probe.track.member > 0) return {};
  return exactly(probe.plane->directions.col(axis).dot(probe.parameters - probe.plane->centre));
}

Spread norm_of_gradient(const Probe& probe, std::span<const Selection> batch) {
  Vector gradient;
  probe.setup.analysis_objective().gradient(probe.parameters, batch, gradient);
  return exactly(gradient.norm());
}

}  // namespace

// Its band spans the batch losses on the way.
Spread quantity::loss(Probe& probe) {
  const double sum = std::accumulate(term_losses(probe).begin(), term_losses(probe).end(), 0.0);
  return {sum, std::fmin(sum, probe.track.least_lately), std::fmax(sum, probe.track.peak_lately)};
}

// Their mean over the last steps, in a band that spans them. Noisy ones are taken over at least 16.
Spread quantity::batch_loss(Probe& probe) {
  const Track& track = probe.track;
  const std::vector<double>& recent = track.losses.recent;
  const std::int64_t steady = is_stochastic(track.method, probe.settings.rule)
                                  ? std::min<std::int64_t>(track.stretch.count / 8, 16)
                                  : 0;
  const std::int64_t count =
      std::min<std::int64_t>(std::max(probe.since, steady), std::ssize(recent));
  if (count == 0 || track.polished) return {};
  Spread spread{0, track.least_lately, track.peak_lately};
  for (std::int64_t at = track.losses.count - count; at < track.losses.count; ++at) {
    const double loss = recent[static_cast<std::size_t>(at) % LossRecord::window];
    spread = {spread.middle + loss / static_cast<double>(count), std::fmin(spread.low, loss),
              std::fmax(spread.high, loss)};
  }
  return spread;
}

Spread quantity::batch_covariance_norm(Probe& probe) {
  return exactly(quick_covariance_norm(probe.setup.objective(), probe.parameters, probe.settings,
                                       probe.setup.random(probe.track.member),
                                       probe.track.state.step));
}

// Only an ensemble has these, which are found when its members are summed up.
Spread quantity::mean_loss(Probe& /*probe*/) { return {}; }
Spread quantity::highest_loss(Probe& /*probe*/) { return {}; }

Spread quantity::covariance_norm(Probe& probe) {
  const CovarianceSize size =
      covariance_size(probe.setup.objective(), probe.parameters, probe.settings);
  return {size.norm, size.low, size.high};
}

Spread quantity::relative_error(Probe& probe) {
  return exactly(probe.setup.objective().relative_error(probe.parameters));
}

Spread quantity::sharpness(Probe& probe) {
  return exactly(measured_sharpness(*descended(probe.setup.analysis_objective(), probe.track),
                                    probe.parameters));
}

Spread quantity::preconditioned_sharpness(Probe& probe) {
  const Track& track = probe.track;
  const auto weighted = descended(probe.setup.analysis_objective(), track);
  const Objective& objective = *weighted;
  const Preconditioner preconditioner =
      preconditioner_of(track.method, track.state, probe.settings.rule);
  if (kind_of(track.method).preconditioner != nullptr && !preconditioner) return {};
  if (probe.direction == nullptr)
    return exactly(measured_sharpness(objective, probe.parameters, preconditioner));
  Mode mode = quick_mode(objective, probe.parameters, *probe.direction, preconditioner);
  *probe.direction = std::move(mode.direction);
  return exactly(mode.sharpness);
}

// Between its ends, a run pays for a row in proportion to the steps that the row stands for.
Spread quantity::batch_sharpness(Probe& probe) {
  const Training& training = probe.setup.training();
  const std::int64_t step = probe.track.state.step;
  const bool at_end = step == 0 || step >= training.steps;
  const std::int64_t steps = at_end ? 256 : std::clamp<std::int64_t>(training.record_every, 1, 256);
  return exactly(pinnscope::batch_sharpness(
      *descended(probe.setup.analysis_objective(), probe.track), probe.parameters,
      probe.settings.rule, 0.01, 16 * static_cast<double>(steps), step));
}

Spread quantity::gradient_norm(Probe& probe) { return norm_of_gradient(probe, {}); }

Spread quantity::held_out_loss(Probe& probe) {
  return exactly(pinnscope::held_out_loss(probe.setup, probe.parameters));
}

Spread quantity::predicted_loss(Probe& probe) { return predicted(probe, &Oscillation::mean_loss); }

// The distance from its middle: as predicted, and in the window also that of the modelled method.
Spread quantity::oscillation(Probe& probe) {
  const Method method = probe.track.method;
  const auto predicts_it = [method](Method other) {
    return predicts_oscillation(other) && modelled(other) == method;
  };
  if (probe.direction == nullptr ||
      std::ranges::none_of(probe.setup.training().methods, predicts_it))
    return predicted(probe, &Oscillation::size);
  // A quarter of the second difference of θ, in which a steady drift cancels.
  State next = probe.track.state;
  const auto stepper = make_stepper(method, probe.setup.objective(), probe.settings);
  stepper->advance(next, {0, 0});
  const Vector between = next.parameters;
  stepper->advance(next, {0, 0});
  return exactly((next.parameters - 2 * between + probe.parameters).norm() / 4);
}

Spread quantity::test_loss(Probe& probe) {
  const auto* network = dynamic_cast<const DiagonalNetwork*>(&probe.setup.objective());
  return network != nullptr ? exactly(network->test_loss(probe.parameters)) : Spread{};
}

Spread quantity::along(Probe& probe) { return place_in_plane(probe, 0); }
Spread quantity::across(Probe& probe) { return place_in_plane(probe, 1); }

std::span<const Quantity> quantities() {
#define ENTRY(name, in_lessons, title, pace, gradients) \
  {#name, in_lessons, title, Pace::pace, gradients, quantity::name},
  static const std::vector<Quantity> all{PINNSCOPE_QUANTITIES(ENTRY)};
#undef ENTRY
  return all;
}

std::vector<std::string> reading_names(const Setup& setup) {
  std::vector<std::string> names;
  for (const Quantity& quantity : quantities()) names.push_back(quantity.name);
  for (const Term& term : setup.objective().terms()) names.push_back("loss[" + term.name + "]");
  for (const auto& entry : setup.objective().inferred(setup.centre()))
    names.push_back("inferred[" + entry.first + "]");
  for (const Term& term : setup.objective().terms()) {
    if (setup.balances()) names.push_back("weight[" + term.name + "]");
  }
  for (const Term& term : setup.objective().terms())
    names.push_back("gradient_norm[" + term.name + "]");
  return names;
}

Spread read(Probe& probe, std::size_t place) {
  if (place < reading::first_term) return quantities()[place].measure(probe);
  const Objective& objective = probe.setup.objective();
  const std::size_t terms = objective.terms().size();
  place -= reading::first_term;
  if (place < terms) return exactly(term_losses(probe)[place]);
  const NamedValues inferred = objective.inferred(probe.parameters);
  if (place - terms < inferred.size()) return exactly(inferred[place - terms].second);
  place -= terms + inferred.size();
  if (probe.setup.balances() && place < terms) {
    const Vector& weights = probe.track.own.weights;
    return exactly(weights.size() == 0 ? 1 : weights[static_cast<Index>(place)]);
  }
  std::vector<Selection> batch(terms, {.skipped = true});
  batch[place % terms].skipped = false;
  return norm_of_gradient(probe, batch);
}

double held_out_loss(const Setup& setup, const Vector& parameters) {
  const std::shared_ptr<const Objective> fresh = setup.objective().held_out();
  return fresh ? fresh->loss(parameters) : not_measured;
}

std::span<const std::string> measure_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const Quantity& quantity : quantities()) {
      if (quantity.gradients > 0) all.push_back(quantity.name);
    }
    all.insert(all.end(), {"terms", "inferred"});
    return all;
  }();
  return names;
}

Measures::Measures(const Setup& setup, std::span<const std::string> names) : setup_(setup) {
  const std::vector<std::string> all = reading_names(setup);
  const std::size_t terms = setup.objective().terms().size(), first_norm = all.size() - terms,
                    first_weight = first_norm - (setup.balances() ? terms : 0);
  const auto add = [&](std::size_t place, double gradients) {
    if (std::ranges::count(places_, place) > 0) return;
    places_.push_back(place);
    columns_.push_back(all[place]);
    cost_ += gradients * setup.objective().full_cost();
  };
  for (const std::string& given : names) {
    const std::string name = lowered(trimmed(given));
    if (std::ranges::count(measure_names(), name) == 0) {
      throw InputError(
          fmt::format("\"{}\" cannot be measured; {} can", given, listed(measure_names())));
    }
    if (name == "terms") {
      for (std::size_t term = 0; term < terms; ++term) {
        add(reading::first_term + term, 0);
        if (setup.balances()) add(first_weight + term, 0);
        add(first_norm + term, 1 / static_cast<double>(terms));
      }
    } else if (name == "inferred") {
      if (reading::first_term + terms == first_weight)
        throw InputError(
            "\"inferred\" cannot be measured, since problem.infer names no coefficient");
      for (std::size_t place = reading::first_term + terms; place < first_weight; ++place)
        add(place, 0);
    } else {
      const auto place = static_cast<std::size_t>(std::ranges::find(all, name) - all.begin());
      add(place, quantities()[place].gradients);
    }
  }
  if (std::ranges::any_of(setup.training().methods, predicts_oscillation)) {
    add(reading::predicted_loss, 20);
    add(reading::oscillation, 0);
  }
}

std::vector<double> Measures::of(const Track& track) const {
  std::vector<double> values(places_.size(), not_measured);
  const FlushDenormals flush;
  Probe probe{setup_, track};
  for (std::size_t i = 0; i < values.size() && !track.diverged; ++i)
    values[i] = read(probe, places_[i]).middle;
  return values;
}

}  // namespace pinnscope
