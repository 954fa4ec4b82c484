// The schedule of measurements, and one sample.
#include "ui/session/sampling.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/analysis/covariance.h"
#include "core/model/diagonal_network.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

// In the units of Objective::point_cost, of which a core does about 10⁷ in a millisecond.
constexpr double tiny_model = 5e6;
constexpr double small_model = 1e8;
constexpr double frame_work = 1e8;
constexpr double unnoticed_work = 1e6;

constexpr std::int64_t dense_steps = 400;
constexpr int members_with_sharpness = 3;

std::int64_t odd_at_least(double stride) {
  return static_cast<std::int64_t>(std::ceil(std::clamp(stride, 1.0, 1e12))) | 1;
}

std::vector<double> readings_of(const Setup& setup, const Track& track, const Plane* plane,
                                Extras extras) {
  const Objective& objective = setup.objective();
  const Vector& parameters = track.state.parameters;
  std::vector<double> values(reading::first_term, not_measured);
  values[reading::loss] = 0;
  for (const double term : objective.term_losses(parameters)) {
    values[reading::loss] += term;
    values.push_back(term);
  }
  if (extras.covariance) {
    values[reading::covariance] =
        covariance_size(objective, parameters, setup.settings(track.changes_applied)).norm;
  }
  const bool adam = track.method == Method::adam;
  if (extras.sharpness && track.member < members_with_sharpness &&
      !(adam && track.state.step == 0)) {
    const Vector preconditioner = adam ? adam_preconditioner(track.state) : Vector();
    values[reading::sharpness] =
        quick_mode(setup.analysis_objective(), parameters, {}, preconditioner).sharpness;
  }
  if (const auto* network = dynamic_cast<const DiagonalNetwork*>(&objective)) {
    values[reading::test_loss] = network->test_loss(parameters);
  }
  if (plane != nullptr && track.member == 0) {
    values[reading::along] = plane->directions.col(0).dot(parameters - plane->centre);
    values[reading::across] = plane->directions.col(1).dot(parameters - plane->centre);
  }
  return values;
}

// Over the members of one method; a member that has stopped has no readings.
std::vector<Spread> summarise(std::span<const Track> tracks,
                              std::span<const std::vector<double>> readings) {
  std::vector<std::vector<double>> columns;
  std::vector<double> lows;
  std::vector<double> highs;
  for (std::size_t member = 0; member < tracks.size(); ++member) {
    const std::vector<double>& values = readings[member];
    if (values.empty()) continue;
    columns.resize(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      columns[index].push_back(values[index]);
    }
    lows.push_back(std::fmin(values[reading::loss], tracks[member].least_lately));
    highs.push_back(std::fmax(values[reading::loss], tracks[member].peak_lately));
  }
  std::vector<Spread> spreads;
  spreads.reserve(columns.size());
  for (auto& column : columns) spreads.push_back(spread_of(std::move(column)));
  if (!spreads.empty()) {
    spreads[reading::loss].low = spread_of(std::move(lows)).low;
    spreads[reading::loss].high = spread_of(std::move(highs)).high;
  }
  return spreads;
}

}  // namespace

bool is_small(const Objective& objective) {
  return objective.full_cost() <= small_model && objective.parameter_count() <= 2000;
}

bool is_tiny(const Objective& objective) {
  return objective.full_cost() <= tiny_model && objective.parameter_count() <= 100;
}

std::shared_ptr<const Plane> plane_of(const Setup& setup) {
  const Objective& objective = setup.precise_objective();
  if (!is_small(objective) || objective.parameter_count() < 2) return nullptr;
  return std::make_shared<const Plane>(
      Plane{setup.centre(), top_spectrum(objective, setup.centre(), 2).vectors});
}

Schedule::Schedule(const Setup& setup) {
  const Objective& objective = setup.objective();
  const Training& training = setup.training();
  const StepSettings settings = setup.settings();
  double step_work = 0;
  for (const Method method : training.methods) {
    step_work += training.members * step_cost(method, objective, settings);
  }
  // A run from a given point is there to be watched step by step; one from random weights, to
  // train.
  follows_changes_ = is_tiny(objective) || (is_small(objective) && !training.start.random());
  const double allowed = std::max(step_work / 10, follows_changes_ ? frame_work : unnoticed_work);
  const double share = static_cast<double>(training.methods.size()) / allowed;
  least_stride_ = odd_at_least(share * training.members * objective.full_cost());
  covariance_stride_ =
      odd_at_least(share * training.members * covariance_size_cost(objective, settings));
  sharpness_stride_ = odd_at_least(share * std::min(training.members, members_with_sharpness) *
                                   quick_mode_cost(objective));
  slice_ = odd_at_least(frame_work / 4 / step_work);
  // A two-step cycle that is sampled every few steps looks like a slower one.
  dense_sharpness_ = is_tiny(objective) && training.members == 1 && sharpness_stride_ <= 15;
}

std::int64_t Schedule::next_after(std::int64_t sample, std::span<const Change> changes) const {
  const auto later = follows_changes_ ? std::ranges::upper_bound(changes, sample, {}, &Change::step)
                                      : changes.begin();
  const std::int64_t since = sample - (later == changes.begin() ? 0 : std::prev(later)->step);
  std::int64_t stride = 1;
  for (std::int64_t reach = 1; reach * dense_steps <= since; reach *= 2) stride = 2 * reach + 1;
  const std::int64_t next = sample + std::max(stride, least_stride_);
  // A change brings the next sample forward, and never puts it off.
  if (!follows_changes_ || later == changes.end()) return next;
  return std::min(next, later->step + least_stride_);
}

Extras Schedule::extras_at(std::int64_t step, std::int64_t previous_sample) const {
  return {.covariance = step / covariance_stride_ > previous_sample / covariance_stride_,
          .sharpness = (dense_sharpness_ && step == previous_sample + 1) ||
                       step / sharpness_stride_ > previous_sample / sharpness_stride_};
}

std::span<const Track> members_of(const Setup& setup, std::span<const Track> tracks,
                                  std::size_t method) {
  const auto members = static_cast<std::size_t>(setup.training().members);
  return tracks.subspan(method * members, members);
}

Sample take_sample(const Setup& setup, std::span<const Track> tracks, std::int64_t step,
                   const Plane* plane, Extras extras) {
  std::vector<std::vector<double>> readings(tracks.size());
  std::size_t changes = 0;
  for (const Track& track : tracks) changes = std::max(changes, track.changes_applied);
  parallel_for(tracks.size(), [&](std::size_t index) {
    if (!tracks[index].diverged) readings[index] = readings_of(setup, tracks[index], plane, extras);
  });

  Sample sample{.step = step};
  sample.step_size = setup.settings(changes).step_size_at(std::max<std::int64_t>(step - 1, 0));
  const auto members = static_cast<std::size_t>(setup.training().members);
  for (std::size_t first = 0; first < tracks.size(); first += members) {
    sample.methods.push_back(
        summarise(tracks.subspan(first, members), std::span(readings).subspan(first, members)));
  }
  return sample;
}

History history_of(const Setup& setup, std::span<const Row> rows) {
  struct Columns {
    std::vector<double> losses, norms;
  };
  std::map<std::int64_t, std::map<Method, Columns>> steps;
  for (const Row& row : rows) {
    Columns& columns = steps[row.step][row.method];
    columns.losses.push_back(row.measurement.loss);
    columns.norms.push_back(row.measurement.covariance_norm);
  }
  History history;
  const std::vector<Change>& changes = setup.training().changes;
  for (auto& [step, methods] : steps) {
    const auto applied = std::ranges::lower_bound(changes, step, {}, &Change::step);
    const StepSettings settings =
        setup.settings(static_cast<std::size_t>(applied - changes.begin()));
    Sample sample{step, settings.step_size_at(std::max<std::int64_t>(step - 1, 0)), {}};
    for (const Method method : setup.training().methods) {
      sample.methods.push_back(
          {spread_of(methods[method].losses), spread_of(methods[method].norms)});
    }
    history.add(std::move(sample));
  }
  return history;
}

}  // namespace pinnscope
