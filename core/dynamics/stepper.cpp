#include "core/dynamics/stepper.h"

#include "core/dynamics/stepper_kinds.h"

namespace pinnscope {

double StepSettings::step_size_at(std::int64_t step) const {
  double size = step_size;
  if (step < rule.warmup) size *= static_cast<double>(step + 1) / static_cast<double>(rule.warmup);
  if (rule.decay != 1)
    size *= std::pow(rule.decay, static_cast<double>(step) / static_cast<double>(rule.decay_steps));
  return size;
}

double StepSettings::injected_diffusion() const {
  return rule.noise_scaling == NoiseScaling::step ? rule.noise / step_size : rule.noise * step_size;
}

double injected_noise(const StepRule& rule, double step_size) {
  return std::sqrt(rule.noise) * (rule.noise_scaling == NoiseScaling::step ? 1 : step_size);
}

double regularizer(const StepRule& rule, const Vector& parameters) {
  if (rule.regularization == 0) return 0;
  return rule.regularization * std::pow(parameters.squaredNorm(), rule.regularization_power);
}

void add_regularizer_gradient(const StepRule& rule, const Vector& parameters, Vector& gradient) {
  if (rule.regularization == 0) return;
  const double power = rule.regularization_power;
  gradient +=
      2 * power * rule.regularization * std::pow(parameters.squaredNorm(), power - 1) * parameters;
}

void finish_gradient(const StepRule& rule, const Vector& parameters, Vector& gradient) {
  add_regularizer_gradient(rule, parameters, gradient);
  if (rule.clip == 0) return;
  if (const double norm = gradient.norm(); norm > rule.clip) gradient *= rule.clip / norm;
}

std::unique_ptr<Stepper> make_stepper(Method method, const Objective& objective,
                                      const StepSettings& settings) {
  if (method == Method::lbfgs) return make_lbfgs_stepper(objective, settings.rule);
  if (is_continuous(method)) return make_diffusion_stepper(method, objective, settings);
  return make_gradient_stepper(method, objective, settings);
}

double step_cost(Method method, const Objective& objective, const StepSettings& settings) {
  constexpr double overhead = 1e4, per_parameter = 200, per_normal = 300;
  double cost = overhead + per_parameter * static_cast<double>(objective.parameter_count());
  for (std::size_t i = 0; i < objective.terms().size(); ++i) {
    const Term& term = objective.terms()[i];
    const bool sampled = settings.batch_of(term) != batch_all;
    const auto points = static_cast<double>(
        sampled && draws_batches(method) ? settings.batch_of(term) : term.points);
    cost +=
        points * (objective.point_cost(i) + (sampled && is_continuous(method) ? per_normal : 0));
  }
  if (method == Method::lbfgs) return 2 * cost;
  return is_continuous(method) ? std::max(settings.rule.substeps, 1) * cost : cost;
}

}  // namespace pinnscope
