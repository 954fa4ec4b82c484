// The geometry at the start, and the verdicts and sample of a moment.
#include "core/lab/inspect.h"

#include <algorithm>

#include "core/lab/plots/plot_list.h"
#include "core/support/parallel.h"

namespace pinnscope {

std::size_t shown_method(const Training& training, const LabView& view) {
  const auto found = std::find(training.methods.begin(), training.methods.end(), view.method);
  return found == training.methods.end()
             ? 0
             : static_cast<std::size_t>(found - training.methods.begin());
}

Geometry geometry_of(const Setup& setup, const StepRule& rule) {
  constexpr std::size_t most_minimizers = 12;
  const Objective& objective = setup.precise_objective();
  Geometry geometry{.loss = objective.loss(setup.centre()),
                    .sharpness = setup.mode().sharpness,
                    .binding = setup.limits_bind(),
                    .batch = rule.batch,
                    .limits = setup.limits(rule)};
  for (const Method method : {Method::gd, Method::sgd})
    geometry.method_limits[method] = setup.limits(method, rule);
  for (const Method method : setup.training().methods)
    geometry.method_limits[method] = setup.limits(method, rule);
  for (const auto& [name, parameters] : setup.experiment().minimizers) {
    const Eigen::Map<const Vector> point(parameters.data(), std::ssize(parameters));
    if (point == setup.centre()) {
      geometry.minimizer_sharpness[name] = geometry.sharpness;
    } else if (is_small(objective) && geometry.minimizer_sharpness.size() < most_minimizers) {
      geometry.minimizer_sharpness[name] = sharpest_mode(objective, point).sharpness;
    }
  }
  return geometry;
}

std::vector<Judgement> judgements_of(const Moment& moment) {
  std::vector<Judgement> judgements;
  judgements.reserve(moment.tracks.size());
  for (const Track& track : moment.tracks) judgements.push_back(judgement_of(moment.setup, track));
  return judgements;
}

Inspection inspect(std::shared_ptr<const Moment> moment, const LabView& view, bool sampled) {
  Inspection inspection{.sample = {.step = -1}};
  if (!sampled) {
    const bool small = is_small(moment->setup.objective());
    inspection.sample = take_sample(moment->setup, moment->tracks, moment->step,
                                    moment->plane.get(), {.covariance = small, .sharpness = small});
  }
  inspection.solution = solution_panels(*moment, view);
  for (const Plot* plot : plots_from(PlotSource::moment, view)) {
    if (plot->needs != Plot::Needs::pde || moment->setup.experiment().kind == ModelKind::pinn)
      inspection.model.push_back(std::get<builder::moment*>(plot->build)(*moment, view));
  }
  inspection.moment = std::move(moment);
  return inspection;
}

}  // namespace pinnscope
