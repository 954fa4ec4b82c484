#include "core/training/start_warnings.h"

#include <fmt/format.h>

#include <cmath>

#include "core/support/number_text.h"

namespace pinnscope {

std::optional<Warning> not_finite_at_start(const Setup& setup) {
  const Objective& objective = setup.objective();
  std::optional<Warning> fault = objective.domain_fault(setup.centre());
  Vector gradient;
  if (fault && std::isfinite(objective.gradient(setup.centre(), {}, gradient)) &&
      gradient.allFinite())
    return {};
  return fault;
}

void refuse_unfelt_jump(const Setup& setup) {
  if (!setup.training().start.random()) return;
  for (const Warning& warning : setup.objective().posing_warnings()) {
    if (warning.code == "jump")
      throw InputError(std::vector{Diagnostic{.message = warning.message, .code = warning.code}});
  }
}

std::optional<Warning> strong_regularizer(const Setup& setup) {
  const StepRule& rule = setup.training().rule;
  if (rule.regularization == 0) return {};
  const Objective& objective = setup.analysis_objective();
  const Vector& centre = setup.centre();
  const double power = rule.regularization_power;
  const double stiffness =
      2 * power * rule.regularization * std::pow(centre.squaredNorm(), power - 1);
  const double pull = stiffness * centre.norm(), curvature = (2 * power - 1) * stiffness;
  Vector gradient;
  const double loss = objective.gradient(centre, {}, gradient);
  // |∇L|²/2L is about the least that the sharpness can be, which spares most large networks it.
  if (pull < 0.1 * gradient.norm() && curvature < 0.01 * gradient.squaredNorm() / (2 * loss))
    return {};
  const double sharpness = setup.mode().sharpness;
  // It moves a minimizer so far as to raise the loss by pull²/2λ at the least.
  const bool pulls =
      pull > 0.1 * gradient.norm() && pull * pull / (2 * sharpness) > 1e-8 * setup.loss_scale();
  if (!pulls && !(curvature > 0.01 * sharpness)) return {};
  const std::string message = fmt::format(
      "adds a gradient of {} and a curvature of {} at the start, beside the loss's own {} and {}. "
      "The "
      "step limits leave it out, so they forecast nothing here; lower it or regularization_power",
      number_text(pull, 3), number_text(curvature, 3), number_text(gradient.norm(), 3),
      number_text(sharpness, 3));
  return Warning{"regularizer",
                 setup.experiment().origin.diagnose("training.regularization", message).text()};
}

}  // namespace pinnscope
