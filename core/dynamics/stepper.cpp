#include "core/dynamics/stepper.h"

#include <fmt/format.h>
#include <numbers>
#include <stdexcept>
#include "core/dynamics/stepper_parts.h"

namespace pinnscope {

double StepSettings::step_size_at(std::int64_t step) const {
  double size = step_size;
  if (step < rule.warmup) size *= static_cast<double>(step + 1) / static_cast<double>(rule.warmup);
  if (rule.decay != 1)
    size *= std::pow(rule.decay, static_cast<double>(step) / static_cast<double>(rule.decay_steps));
  if (rule.schedule == StepSchedule::cosine && rule.schedule_steps > 0) {
    constexpr double last_share = 1e-3;  // above 0, so that 2/η stays a number
    const double done =
        std::min(static_cast<double>(step) / static_cast<double>(rule.schedule_steps), 1.0);
    size *= std::lerp(last_share, 1.0, (1 + std::cos(std::numbers::pi * done)) / 2);
  }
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
  const double pull =
      2 * power * rule.regularization * std::pow(parameters.squaredNorm(), power - 1);
  for_segments(gradient.size(), [&](Index first, Index count) {
    gradient.segment(first, count) += pull * parameters.segment(first, count);
  });
}

void finish_gradient(const StepRule& rule, const Vector& parameters, Vector& gradient) {
  add_regularizer_gradient(rule, parameters, gradient);
  if (rule.clip == 0) return;
  if (const double norm = gradient.norm(); norm > rule.clip) gradient *= rule.clip / norm;
}

void check_size(const Objective& objective, const Vector& vector, const char* what) {
  if (vector.size() == objective.parameter_count()) return;
  throw std::invalid_argument(fmt::format("{} has {} entries, but the model has {} parameters",
                                          what, vector.size(), objective.parameter_count()));
}

BatchDrawer::BatchDrawer(const Objective& objective, const StepRule& rule, std::size_t members)
    : terms_(objective.terms()), drawn_(terms_.size()), batch_(terms_.size()) {
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    drawn_[i].resize(members *
                     static_cast<std::size_t>(StepSettings{.rule = rule}.batch_of(terms_[i])));
    batch_[i].points = drawn_[i];
  }
}

Batch BatchDrawer::draw(const RandomStream& random, std::int64_t step) {
  for (std::size_t i = 0; i < drawn_.size(); ++i) {
    if (drawn_[i].empty()) continue;
    random.fill_indices({Purpose::batch, step, 0, static_cast<int>(i)},
                        static_cast<std::uint32_t>(terms_[i].points), drawn_[i]);
  }
  return batch_;
}

Batch BatchDrawer::draw(std::span<const RandomStream> members, std::int64_t step) {
  for (std::size_t i = 0; i < drawn_.size(); ++i) {
    if (drawn_[i].empty()) continue;
    RandomStream::fill_indices(members, {Purpose::batch, step, 0, static_cast<int>(i)},
                               static_cast<std::uint32_t>(terms_[i].points), drawn_[i]);
  }
  return batch_;
}

GradientStepper::GradientStepper(const Objective& objective, const StepSettings& settings)
    : objective_(objective),
      settings_(settings),
      rounds_(objective.single_precision()),
      batches_(objective, settings.rule) {}

double GradientStepper::advance(State& state, const RandomStream& random) {
  check_size(objective_, state.parameters);
  const double loss =
      objective_.gradient(state.parameters, batches_.draw(random, state.step), gradient_);
  if (!has_diverged(loss)) finish(state, random);
  return loss;
}

void GradientStepper::finish(State& state, const RandomStream& random) {
  finish_gradient(settings_.rule, state.parameters, gradient_);
  update(state, gradient_, settings_.step_size_at(state.step), random);
  if (rounds_) objective_.round(state.parameters);
  ++state.step;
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
  cost *= kind_of(method).gradients_per_step;
  if (kind_of(method).matrix_cost != nullptr) cost += kind_of(method).matrix_cost(objective);
  return is_continuous(method) ? std::max(settings.rule.substeps, 1) * cost : cost;
}

}  // namespace pinnscope
