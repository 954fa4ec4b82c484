#include "core/analysis/noise_floor.h"

#include "core/analysis/covariance.h"
#include "core/analysis/minimize.h"
#include "core/analysis/spectrum.h"
#include "core/dynamics/stepper_parts.h"
#include "core/support/limits.h"

namespace pinnscope {

double NoiseModel::excess(const StepSettings& settings) const {
  const auto per_batch = [](double trace, int batch) {
    return batch == batch_all ? 0 : trace / batch;
  };
  const double trace = per_batch(interior_trace, settings.rule.batch) +
                       per_batch(boundary_trace, settings.rule.boundary_batch);
  return (settings.step_size * trace +
          settings.injected_diffusion() * static_cast<double>(parameters)) /
         4;
}

std::optional<double> NoiseModel::largest_step_size(StepSettings settings, double target) const {
  // The excess is rising·η + falling/η, since noise that is added per step shrinks with a larger
  // one.
  const double room = target - loss;
  const bool per_step = settings.rule.noise_scaling == NoiseScaling::step;
  const double falling = per_step ? settings.rule.noise * static_cast<double>(parameters) / 4 : 0;
  settings.step_size = 1;
  if (per_step) settings.rule.noise = 0;
  const double rising = excess(settings);
  const double discriminant = room * room - 4 * rising * falling;
  if (!(room > 0 && discriminant >= 0 && sharpness > 0)) return {};
  const double largest = std::min((room + std::sqrt(discriminant)) / (2 * rising), 2 / sharpness);
  const double smallest = 2 * falling / (room + std::sqrt(discriminant));
  return largest >= smallest ? std::optional(largest) : std::nullopt;
}

std::optional<int> NoiseModel::smallest_batch(StepSettings settings, double target) const {
  settings.rule.batch = batch_all;
  const double room = target - floor(settings);
  const double batch = std::ceil(settings.step_size * interior_trace / (4 * room));
  if (!(room > 0 && batch <= limits::batch)) return {};
  return std::max(1, static_cast<int>(batch));
}

NoiseModel noise_model(const Objective& objective, const Vector& start, double sharpness) {
  check_size(objective, start, "the start");
  constexpr std::int64_t iterations = 200;
  const auto size = static_cast<double>(start.size());
  Vector parameters = start;
  NoiseModel model{.sharpness = sharpness,
                   .parameters = start.size(),
                   .at_minimizer = is_near_minimizer(objective, start, sharpness)};
  if (!model.at_minimizer && size <= 200 && objective.full_cost() <= 1e8) {
    parameters = minimize(objective, start, iterations).parameters;
    throw_if_cancelled();
    model.sharpness = sharpest_mode(objective, parameters).sharpness;
    model.at_minimizer = is_near_minimizer(objective, parameters, model.sharpness);
  }
  model.loss = objective.loss(parameters);
  model.interior_trace = covariance_size(objective, parameters, {.rule = {.batch = 1}}).trace;
  model.boundary_trace =
      covariance_size(objective, parameters, {.rule = {.batch = batch_all, .boundary_batch = 1}})
          .trace;
  return model;
}

}  // namespace pinnscope
