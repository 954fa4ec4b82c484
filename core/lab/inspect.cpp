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
                    .batch = rule.batch};
  // Away from a minimizer those with batches forecast nothing, and cost a large model seconds.
  const bool all = geometry.binding || is_small(objective);
  geometry.limits = all ? setup.limits(rule)
                        : StepLimits{setup.limits(Method::gd, rule).typical, not_measured,
                                     not_measured, not_measured};
  std::vector<Method> methods = setup.training().methods;
  methods.insert(methods.end(), {Method::gd, Method::sgd});
  for (const Method method : methods)
    geometry.method_limits[method] =
        all ? setup.limits(method, rule) : limits_of(method, geometry.limits, rule);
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

Sample tip_of(const Moment& moment, const History& history) {
  if (history.samples().empty() || history.last_step() >= moment.step ||
      std::isnan(history.samples().back().at(0, reading::batch_loss).middle))
    return {.step = -1};
  return take_sample(moment.setup, moment.tracks, moment.step, nullptr,
                     {.loss = false,
                      .covariance = false,
                      .sharpness = false,
                      .loss_stream = true,
                      .since = moment.step - history.last_step()});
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
