// The schedule of measurements, and one sample.
#include "core/lab/sampling.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <bit>
#include <numeric>
#include <utility>
#include "core/analysis/covariance.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

// In the units of Objective::point_cost, of which a core does about 10⁷ in a millisecond.
constexpr double tiny_model = 5e6;
constexpr double small_model = 1e8;
constexpr double frame_work = 1e8;
constexpr double unnoticed_work = 1e6;

constexpr std::int64_t dense_steps = 400;

std::int64_t at_least(double stride) {
  return static_cast<std::int64_t>(std::ceil(std::clamp(stride, 1.0, 1e12)));
}

// Each run of `stride` steps has one at which the measuring falls due.
bool due(std::int64_t stride, std::int64_t step, std::int64_t previous_sample) {
  for (const std::int64_t first : {step / stride * stride - stride, step / stride * stride}) {
    const std::int64_t when = first + jitter(first, stride);
    if (when > previous_sample && when <= step) return true;
  }
  return false;
}

std::vector<Spread> readings_of(const Setup& setup, const Track& track, const Plane* plane,
                                Extras extras, Vector& direction) {
  const Objective& objective = setup.objective();
  // Over many test points the error can cost far more than the loss, and is then as rare as the
  // sharpness.
  const bool cheap_error =
      2.0 * static_cast<double>(objective.truth().size() * objective.parameter_count()) <=
      std::max(objective.full_cost(), unnoticed_work);
  const bool among_first = track.member < members_with_sharpness;
  const std::array is_due{
      extras.loss,        extras.covariance,        extras.sharpness && among_first,
      extras.loss_stream, extras.covariance_stream, false};
  // A method is not credited with what the polish made of its result.
  std::optional<Track> unpolished;
  if (track.polished && track.stretch.start.size() > 0) {
    unpolished = track;
    unpolished->state.parameters = track.stretch.start;
  }
  Probe probe{setup, unpolished ? *unpolished : track, plane, &direction, extras.since};
  std::vector<Spread> values(reading::first_term + objective.terms().size() +
                             setup.experiment().problem.infer.size() +
                             (setup.balances() ? objective.terms().size() : 0));
  for (std::size_t place = 0; place < values.size(); ++place) {
    const Pace pace = place < reading::first_term ? quantities()[place].pace : Pace::with_loss;
    const bool coefficient = place >= reading::first_term + objective.terms().size();
    if (place == reading::relative_error
            ? among_first && (cheap_error ? extras.loss : extras.sharpness)
            : coefficient || is_due[static_cast<std::size_t>(pace)])
      values[place] = read(probe, place);
  }
  return values;
}

// Over the members of one method; a member that has stopped has no readings.
std::vector<Spread> summarise(std::span<const std::vector<Spread>> members) {
  const auto column = [&](std::size_t reading, double Spread::* part) {
    std::vector<double> values;
    for (const std::vector<Spread>& member : members) {
      if (!member.empty()) values.push_back(member[reading].*part);
    }
    return values;
  };
  std::vector<Spread> spreads(std::ranges::max(members, {}, &std::vector<Spread>::size).size());
  for (std::size_t reading = 0; reading < spreads.size(); ++reading) {
    spreads[reading] = {spread_of(column(reading, &Spread::middle)).middle,
                        spread_of(column(reading, &Spread::low)).low,
                        spread_of(column(reading, &Spread::high)).high};
  }
  if (!spreads.empty() && members.size() > 1) {
    const bool streamed = std::isnan(spreads[reading::loss].middle);
    const std::vector<double> losses =
        column(streamed ? reading::batch_loss : reading::loss, &Spread::middle);
    spreads[reading::mean_loss] =
        exactly(std::reduce(losses.begin(), losses.end()) / static_cast<double>(losses.size()));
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
  small_ = is_small(objective);
  follows_changes_ = is_tiny(objective) || (small_ && !training.start.random());
  const double allowed = std::max(step_work / 10, follows_changes_ ? frame_work : unnoticed_work);
  const double share = static_cast<double>(training.methods.size()) / allowed;
  // What cannot be measured at every step is measured at two in a row.
  const auto paired = [](double stride) { return at_least(stride <= 1 ? 1 : 2 * stride); };
  least_stride_ = paired(share * training.members * objective.full_cost());
  covariance_stride_ = paired(share * training.members * covariance_size_cost(objective, settings));
  const double sharpness_share =
      share * std::min(training.members, members_with_sharpness) * quick_mode_cost(objective);
  sharpness_stride_ = small_ ? paired(sharpness_share)
                             : at_least(sharpness_share / (training.start.random() ? 1.2 : 20));
  // So seldom, they would leave under 200 and 100 points in a thousand steps.
  loss_streams_ = least_stride_ > 3;
  covariance_streams_ = covariance_stride_ > 6;
  if (covariance_streams_) covariance_stride_ *= small_ ? 2 : 4;
  if (loss_streams_) loss_stride_ = (small_ ? 1 : 2) * std::exchange(least_stride_, 1);
  stream_stride_ = at_least((small_ ? 3 : 8) * share * training.members *
                            quick_covariance_cost(objective, settings));
  slice_ = at_least(frame_work / 4 / step_work);
  dense_sharpness_ = is_tiny(objective) && training.members == 1 && sharpness_share <= 15;
}

std::int64_t Schedule::next_after(std::int64_t sample, std::span<const Change> changes) const {
  const auto later = follows_changes_ ? std::ranges::upper_bound(changes, sample, {}, &Change::step)
                                      : changes.begin();
  const std::int64_t since = sample - (later == changes.begin() ? 0 : std::prev(later)->step);
  std::int64_t stride = 1;
  for (std::int64_t reach = 1; reach * dense_steps <= since; reach *= 2) stride = 2 * reach + 1;
  stride = std::max(stride, least_stride_);
  const std::int64_t next =
      sample + (stride == 1 ? 1 : stride + jitter(sample, std::max<std::int64_t>(stride / 2, 3)));
  // A change brings the next sample forward, and never puts it off.
  if (!follows_changes_ || later == changes.end()) return next;
  return std::min(next, later->step + least_stride_);
}

Extras Schedule::extras_at(std::int64_t step, std::int64_t previous_sample) const {
  const bool first = previous_sample == 0 && !small_;  // a small model has them at step 0
  // Two dozen for each doubling of the step, or more if they are cheap.
  const auto early =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(step / 24 + 1)));
  return {.loss = !loss_streams_ || due(loss_stride_, step, previous_sample),
          .covariance = due(covariance_stride_, step, previous_sample),
          .sharpness = first || (dense_sharpness_ && step == previous_sample + 1) ||
                       due(sharpness_stride_, step, previous_sample),
          .loss_stream = loss_streams_,
          .covariance_stream =
              covariance_streams_ && due(std::min(early, stream_stride_), step, previous_sample),
          .since = step - previous_sample};
}

std::optional<Extras> Schedule::extras_before(std::int64_t step,
                                              std::int64_t previous_sample) const {
  Extras extras = extras_at(step, previous_sample);
  const bool gap = step > previous_sample + 1;
  extras.loss_stream = extras.covariance_stream = false;
  extras.loss &= gap && !loss_streams_;
  extras.covariance &= !covariance_streams_ && (gap || covariance_stride_ > 1);
  extras.sharpness &= small_ && (gap || (sharpness_stride_ > 1 && !dense_sharpness_));
  return extras.loss || extras.covariance || extras.sharpness ? std::optional(extras)
                                                              : std::nullopt;
}

std::span<const Track> members_of(const Setup& setup, std::span<const Track> tracks,
                                  std::size_t method) {
  const auto members = static_cast<std::size_t>(setup.training().members);
  return tracks.subspan(method * members, members);
}

Sample take_sample(const Setup& setup, std::span<const Track> tracks, std::int64_t step,
                   const Plane* plane, Extras extras, std::span<Vector> directions) {
  std::vector<std::vector<Spread>> readings(tracks.size());
  std::size_t changes = 0;
  for (const Track& track : tracks) changes = std::max(changes, track.changes_applied);
  parallel_for(tracks.size(), [&](std::size_t index) {
    Vector none;
    if (!tracks[index].diverged)
      readings[index] = readings_of(setup, tracks[index], plane, extras,
                                    directions.empty() ? none : directions[index]);
  });

  Sample sample{.step = step};
  sample.step_size = setup.settings(changes).step_size_at(std::max<std::int64_t>(step - 1, 0));
  const auto members = static_cast<std::size_t>(setup.training().members);
  for (std::size_t first = 0; first < tracks.size(); first += members) {
    sample.methods.push_back(summarise(std::span(readings).subspan(first, members)));
  }
  return sample;
}

void add_step_before(Sample& sample, const Sample& before) {
  for (std::size_t method = 0; method < sample.methods.size(); ++method) {
    for (std::size_t reading = 0; reading < sample.methods[method].size(); ++reading) {
      Spread& spread = sample.methods[method][reading];
      const Spread earlier = before.at(method, reading);
      spread = {spread.middle, std::fmin(spread.low, earlier.low),
                std::fmax(spread.high, earlier.high), earlier.middle};
    }
  }
}

History history_of(const Setup& setup, std::span<const Row> rows,
                   std::span<const std::string> columns) {
  const std::vector<std::string> names = reading_names(setup);
  std::map<std::int64_t, std::map<Method, std::vector<std::vector<Spread>>>> steps;
  for (const Row& row : rows) {
    std::vector<Spread>& values = steps[row.step][row.method].emplace_back(names.size());
    values[reading::loss] = exactly(row.measurement.loss);
    values[reading::covariance_norm] = exactly(row.measurement.covariance_norm);
    values[reading::relative_error] = exactly(row.measurement.relative_error);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto found = std::ranges::find(names, columns[i]);
      if (found != names.end()) values.begin()[found - names.begin()] = exactly(row.columns[i]);
    }
    if (kind_of(row.method).preconditioner == nullptr &&
        !std::isnan(values[reading::sharpness].middle))
      values[reading::preconditioned_sharpness] = std::exchange(values[reading::sharpness], {});
  }
  History history;
  const std::vector<Change>& changes = setup.training().changes;
  for (auto& [step, methods] : steps) {
    const auto applied = std::ranges::lower_bound(changes, step, {}, &Change::step);
    const StepSettings settings =
        setup.settings(static_cast<std::size_t>(applied - changes.begin()));
    Sample sample{step, settings.step_size_at(std::max<std::int64_t>(step - 1, 0)), {}};
    for (const Method method : setup.training().methods)
      sample.methods.push_back(methods.contains(method) ? summarise(methods[method])
                                                        : std::vector<Spread>());
    history.add(std::move(sample));
  }
  return history;
}

}  // namespace pinnscope
