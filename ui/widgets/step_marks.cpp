// A lane comes from a minimizer's limits, from the sharpness on show, or from trying.
#include "ui/widgets/step_marks.h"

#include <QObject>
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/dynamics/method_kind.h"
#include "core/lab/scene.h"
#include "core/support/number_text.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

bool usable(double limit) { return limit > 0 && std::isfinite(limit); }

using Look = StepMarks::Range::Look;
constexpr double endless = std::numeric_limits<double>::infinity();

void add_lane_at_minimizer(StepMarks& marks, Method method, const MethodLimits& limits) {
  if (!usable(limits.mean_square) || !usable(limits.typical)) return;
  const std::size_t lane = marks.lanes.size();
  const QString name = to_qt(label(method)), about = limits.approximate ? " ≈" : "";
  marks.lanes.push_back(
      {method,
       {},
       {{0, limits.mean_square, Look::good, QObject::tr("stable")},
        {limits.mean_square, limits.typical, Look::caution, QObject::tr("bursts")},
        {limits.typical, endless, Look::bad, QObject::tr("unstable")}}});
  if (limits.mean_square == limits.typical) {
    marks.limits.push_back({name, limits.typical, lane});
  } else {
    marks.limits.push_back(
        {QObject::tr("%1 mean-square").arg(name) + about, limits.mean_square, lane});
    marks.limits.push_back({QObject::tr("%1 typical").arg(name) + about, limits.typical, lane});
  }
}

// Past a limit that moves, training may well go on at the edge of stability.
void add_lane_with_limit(StepMarks& marks, const Lane& lane, bool scheduled) {
  marks.limits.push_back(
      {to_qt(label(lane.method)) + (scheduled ? QObject::tr(", before the schedule") : ""),
       lane.limit, marks.lanes.size()});
  marks.lanes.push_back(
      {lane.method,
       QObject::tr("limit"),
       {{0, lane.limit, Look::good, QObject::tr("stable here")},
        {lane.limit, endless, Look::caution, QObject::tr("oscillates or leaves")}}});
  marks.in_range.insert(marks.in_range.end(), {lane.limit / 30, 3 * lane.limit});
}

void add_tried_lane(StepMarks& marks, const Lane& lane) {
  const std::vector<Fork>& forks = lane.ahead.forks;
  const double best = std::ranges::min(forks, {}, &Fork::loss).step_size,
               half_gap = std::sqrt(forks[1].step_size / forks[0].step_size);
  std::vector<StepMarks::Range> ranges;
  for (const auto& [size, loss, outlook] : forks) {
    StepMarks::Range range{size / half_gap, size * half_gap, Look::good,
                           QObject::tr("within 3× the lowest loss")};
    if (outlook == Outlook::slow)
      range = {range.from, range.to, Look::plain,
               size < best ? QObject::tr("slower") : QObject::tr("noisier")};
    if (outlook == Outlook::rises)
      range = {range.from, range.to, Look::caution, QObject::tr("loss rises")};
    if (outlook == Outlook::fails) range = {range.from, range.to, Look::bad, QObject::tr("fails")};
    if (!ranges.empty() && ranges.back().word == range.word) {
      ranges.back().to = range.to;
    } else {
      ranges.push_back(range);
    }
  }
  marks.lanes.push_back({lane.method, QObject::tr("tried"), ranges});
  marks.in_range.insert(marks.in_range.end(), {forks.front().step_size, forks.back().step_size});
}

StepMarks marks_with(const Scene& scene, const decltype(Scene::lanes)& lanes) {
  const std::optional<Geometry>& geometry = scene.geometry;
  StepMarks marks{.binding = geometry && geometry->binding};
  for (const Method method : methods_with_lanes(scene.experiment().training)) {
    const auto lane = std::ranges::find(lanes.value, method, &Lane::method);
    if (marks.binding && kind_of(method).stability != Stability::none) {
      add_lane_at_minimizer(marks, method, geometry->method_limits.at(method));
    } else if (lane == lanes.value.end()) {
      marks.lanes.push_back(
          {method,
           {},
           {{0, endless, Look::plain,
             lanes.moment ? QObject::tr("diverged") : QObject::tr("computing…")}}});
    } else {
      const Moment& then = *lanes.moment;
      const bool tried = !lane->ahead.forks.empty();
      tried ? add_tried_lane(marks, *lane)
            : add_lane_with_limit(marks, *lane,
                                  then.settings.step_size_at(then.step) != then.settings.step_size);
      if (tried || marks.caption.isEmpty()) {
        marks.caption =
            QObject::tr("at step %1").arg(to_qt(count_text(then.step))) +
            (tried ? QObject::tr(", looking %1 steps ahead").arg(lane->ahead.steps) : "");
      }
    }
  }
  std::ranges::stable_sort(marks.limits, {}, &StepMarks::Limit::step_size);
  if (!marks.binding) return marks;
  // With room for the lens around every minimizer's limits, the scale's ends stay put.
  for (const auto& [name, sharpness] : geometry->minimizer_sharpness) {
    if (usable(2 / sharpness))
      marks.in_range.insert(marks.in_range.end(), {0.5 / sharpness, 7 / sharpness});
  }
  return marks;
}

}  // namespace

StepMarks marks_of(const Scene& scene) { return marks_with(scene, scene.lanes); }

StepMarks finished_marks_of(const Scene& scene) {
  if (scene.lanes.moment == scene.now.moment) return marks_of(scene);
  return marks_with(scene, {scene.now.moment, lanes_of(scene.moment())});
}

}  // namespace pinnscope
