// The first steps of a run, all at once, so that they can follow a drag.
#include <algorithm>

#include "core/lab/inspect.h"
#include "core/support/parallel.h"
#include "core/training/trainer.h"

namespace pinnscope {
namespace {

constexpr double most_steps = 300;
constexpr double most_work = 1e10;  // about a second, in the units of Objective::point_cost

Path path_of(const Setup& setup, const Plane& plane, Method method) {
  const Objective& objective = setup.objective();
  const auto steps = static_cast<std::int64_t>(std::min(
      {most_steps, static_cast<double>(setup.training().steps),
       most_work / (step_cost(method, objective, setup.settings()) + objective.full_cost())}));
  Track track = start_track(setup, method, 0);
  Trainer trainer(setup, track);
  const State& state = track.state;
  Path path{.method = method};
  do {
    throw_if_cancelled();
    path.along.push_back(plane.directions.col(0).dot(state.parameters - plane.centre));
    path.across.push_back(plane.directions.col(1).dot(state.parameters - plane.centre));
    if (state.step <= most_hops) path.loss.push_back(objective.loss(state.parameters));
  } while (state.step < steps && trainer.advance());
  return path;
}

}  // namespace

std::vector<Path> paths_of(const Moment& moment, const StepSettings& settings,
                           std::span<const Method> methods, std::optional<Offset> from) {
  if (!moment.plane) return {};
  Training training = moment.setup.training();
  training.step_size = settings.step_size;
  training.step_ratio.reset();
  training.rule.batch = settings.rule.batch;
  training.changes.clear();
  if (from) training.offset = {from->along, from->across};
  const Setup setup = moment.setup.with_training(std::move(training));

  std::vector<Path> paths(methods.size());
  parallel_for(methods.size(), [&](std::size_t index) {
    paths[index] = path_of(setup, *moment.plane, methods[index]);
  });
  return paths;
}

}  // namespace pinnscope
