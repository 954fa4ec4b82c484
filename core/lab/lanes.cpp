#include "core/lab/lanes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/dynamics/method_kind.h"

namespace pinnscope {
namespace {

constexpr double look_ahead_work = 1.2e10;  // about a second, in the units of Objective::point_cost

// The method's own if it is running, and else its model's.
const Track* track_for(const Moment& moment, Method method) {
  const Track* found = nullptr;
  for (const Track& track : moment.tracks) {
    if (track.diverged || modelled(track.method) != method) continue;
    if (track.method == method) return &track;
    if (found == nullptr) found = &track;
  }
  return found;
}

// Half decades, so that they hold still while the limit moves.
std::vector<double> step_sizes_around(double limit) {
  const bool known = limit > 0 && std::isfinite(limit);
  const int last = known ? static_cast<int>(std::ceil(2 * std::log10(limit))) + 1 : 0;
  std::vector<double> sizes;
  for (int half = last - (known ? 8 : 10); half <= last; ++half)
    sizes.push_back(std::pow(10.0, half / 2.0));
  return sizes;
}

Lane lane_of(const Moment& moment, Method method, Track track) {
  if (std::exchange(track.method, method) != method) track.state.memory.clear();
  StepSettings settings = moment.settings;
  settings.rule.warmup = 0;
  settings.rule.decay = 1;
  settings.rule.schedule = StepRule{}.schedule;
  const Preconditioner preconditioner = preconditioner_of(method, track.state, settings.rule);
  const bool stochastic = is_stochastic(method, settings.rule);
  double limit = not_measured;
  if (kind_of(method).preconditioner == nullptr || (preconditioner && !stochastic)) {
    limit = stability_threshold(method, settings.rule) /
            quick_mode(*descended(moment.setup.analysis_objective(), track), track.state.parameters,
                       {}, preconditioner)
                .sharpness;
  }
  if (!stochastic && limit > 0 && std::isfinite(limit)) return {method, limit};

  const std::vector<double> sizes = step_sizes_around(limit);
  const double affordable = look_ahead_work / static_cast<double>(sizes.size()) /
                            step_cost(method, moment.setup.objective(), settings);
  const auto steps = 10 * static_cast<std::int64_t>(std::clamp(affordable / 10, 1.0, 30.0));
  return {.method = method, .ahead = look_ahead(moment.setup, track, settings.rule, sizes, steps)};
}

}  // namespace

std::vector<Method> methods_with_lanes(const Training& training) {
  std::vector<Method> methods;
  for (const Method method : training.methods) {
    if (has_step_size(method) && std::ranges::count(methods, modelled(method)) == 0)
      methods.push_back(modelled(method));
  }
  std::ranges::sort(methods);
  return methods;
}

std::vector<Lane> lanes_of(const Moment& moment) {
  std::vector<Lane> lanes;
  for (const Method method : methods_with_lanes(moment.setup.training())) {
    if (kind_of(method).stability != Stability::none && moment.setup.limits_bind()) continue;
    if (const Track* track = track_for(moment, method))
      lanes.push_back(lane_of(moment, method, *track));
  }
  return lanes;
}

}  // namespace pinnscope
