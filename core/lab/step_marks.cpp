// A lane comes from a minimizer's limits, from the sharpness on show, or from trying.
#include "core/lab/step_marks.h"

#include <fmt/format.h>
#include <utility>

#include "core/lab/scene.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double one_mark = 1.01;

bool usable(double limit) { return limit > 0 && std::isfinite(limit); }

void add_lane_at_minimizer(StepMarks& marks, Method method, const MethodLimits& limits) {
  if (is_continuous(method) && limits.mean_square > 0) {
    marks.lanes.push_back({method,
                           {},
                           {{0, limits.mean_square, Tone::good, "stable"},
                            {limits.mean_square, endless, Tone::caution, "bursts"}}});
    return;
  }
  if (!usable(limits.mean_square) || !usable(limits.typical)) return;
  const std::size_t lane = marks.lanes.size();
  const std::string name = label(method), about = limits.approximate ? " ≈" : "";
  marks.lanes.push_back({method,
                         {},
                         {{0, limits.mean_square, Tone::good, "stable"},
                          {limits.mean_square, limits.typical, Tone::caution, "bursts"},
                          {limits.typical, endless, Tone::bad, "unstable"}}});
  if (limits.typical < one_mark * limits.mean_square) {
    marks.limits.push_back({name + about, limits.typical, {lane}});
  } else {
    marks.limits.push_back({name + " mean-square" + about, limits.mean_square, {lane}});
    marks.limits.push_back({name + " typical" + about, limits.typical, {lane}});
  }
}

// Past a limit that moves, training may well go on at the edge of stability.
void add_lane_with_limit(StepMarks& marks, const Lane& lane) {
  marks.limits.push_back({label(lane.method), lane.limit, {marks.lanes.size()}});
  marks.lanes.push_back({lane.method,
                         "limit",
                         {{0, lane.limit, Tone::good, "stable here"},
                          {lane.limit, endless, Tone::caution, "oscillates or leaves"}}});
  marks.in_range.insert(marks.in_range.end(), {lane.limit / 30, 3 * lane.limit});
}

void add_tried_lane(StepMarks& marks, const Lane& lane) {
  const std::vector<Fork>& forks = lane.ahead.forks;
  const double best = std::ranges::min(forks, {}, &Fork::loss).step_size,
               half_gap = std::sqrt(forks[1].step_size / forks[0].step_size);
  std::vector<StepMarks::Range> ranges;
  for (const auto& [size, loss, outlook] : forks) {
    const auto which = static_cast<std::size_t>(outlook);
    const StepMarks::Range range{
        size / half_gap, size * half_gap,
        std::array{Tone::good, Tone::neutral, Tone::caution, Tone::bad}[which],
        std::array{"within 3× the lowest loss", size < best ? "slower" : "noisier", "loss rises",
                   "fails"}[which]};
    if (!ranges.empty() && ranges.back().word == range.word) {
      ranges.back().to = range.to;
    } else {
      ranges.push_back(range);
    }
  }
  marks.lanes.push_back({lane.method, "tried", ranges});
  marks.in_range.insert(marks.in_range.end(), {forks.front().step_size, forks.back().step_size});
}

// GD's number stands for a shared mark, since the ratio beside the slider refers to it.
void share_marks(std::vector<StepMarks::Limit>& limits) {
  std::ranges::stable_sort(limits, {}, &StepMarks::Limit::step_size);
  for (StepMarks::Limit& limit : std::exchange(limits, {})) {
    if (limits.empty() || limit.step_size > one_mark * limits.back().step_size) {
      limits.push_back(std::move(limit));
      continue;
    }
    StepMarks::Limit& shared = limits.back();
    if (limit.name == label(Method::gd)) std::swap(limit, shared);
    shared.name += " and " + limit.name;
    std::ranges::copy(limit.lanes, std::back_inserter(shared.lanes));
  }
}

StepMarks marks_with(const Scene& scene, const decltype(Scene::lanes)& lanes,
                     std::optional<Method> only) {
  const std::optional<Geometry>& geometry = scene.geometry;
  StepMarks marks{.binding = geometry && geometry->binding && !scene.view.limits_hidden};
  std::vector<Method> methods = methods_with_lanes(scene.experiment().training);
  if (only && has_step_size(*only))
    methods = {marks.binding && kind_of(*only).stability == Stability::sde ? *only
                                                                           : modelled(*only)};
  if (only) methods.resize(std::min<std::size_t>(methods.size(), 1));
  for (const Method method : methods) {
    const auto lane = std::ranges::find(lanes.value, method, &Lane::method);
    const auto say = [&](const char* word) {
      marks.lanes.push_back({method, {}, {{0, endless, Tone::neutral, word}}});
    };
    if (scene.view.limits_hidden) {
      say("for you to work out");
    } else if (marks.binding && kind_of(method).stability != Stability::none) {
      add_lane_at_minimizer(marks, method, geometry->method_limits.at(method));
    } else if (lane == lanes.value.end()) {
      say(lanes.moment && geometry ? "diverged" : "computing…");
    } else {
      const bool tried = !lane->ahead.forks.empty();
      tried ? add_tried_lane(marks, *lane) : add_lane_with_limit(marks, *lane);
      if (tried || marks.caption.empty()) {
        marks.caption = "at step " + count_text(lanes.moment->step) +
                        (tried ? fmt::format(", looking {} steps ahead", lane->ahead.steps) : "");
      }
    }
  }
  if (marks.binding && !methods.empty() && methods.front() != Method::gd &&
      usable(geometry->limits.gd))
    marks.limits.push_back({label(Method::gd), geometry->limits.gd});
  share_marks(marks.limits);
  if (!marks.binding) return marks;
  // With room for the lens around every minimizer's limits, the scale's ends stay put.
  for (const auto& [name, sharpness] : geometry->minimizer_sharpness) {
    if (usable(2 / sharpness))
      marks.in_range.insert(marks.in_range.end(), {0.5 / sharpness, 7 / sharpness});
  }
  return marks;
}

}  // namespace

Tone StepMarks::tone_at(double step_size) const {
  if (lanes.empty()) return Tone::neutral;
  for (const Range& range : lanes.front().ranges) {
    if (step_size > range.from && step_size <= range.to) return range.tone;
  }
  return Tone::neutral;
}

StepMarks marks_of(const Scene& scene, std::optional<Method> only) {
  return marks_with(scene, scene.lanes, only);
}

StepMarks finished_marks_of(const Scene& scene) {
  if (scene.lanes.moment == scene.now.moment) return marks_of(scene);
  return marks_with(scene, {scene.now.moment, lanes_of(scene.moment())}, {});
}

GdLimit gd_limit_of(const Scene& scene) {
  const auto lane = std::ranges::find(scene.lanes.value, Method::gd, &Lane::method);
  const std::optional<Geometry>& geometry = scene.geometry;
  if (scene.view.limits_hidden) return {not_measured, "GD's limit"};
  if (lane != scene.lanes.value.end() && usable(lane->limit))
    return {lane->limit, "GD's limit now"};
  if (!geometry || !usable(geometry->limits.gd)) return {not_measured, "GD's limit"};
  return {geometry->limits.gd, geometry->binding ? "GD's limit" : "GD's limit at the start"};
}

}  // namespace pinnscope
