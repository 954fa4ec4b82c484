#include "core/study/theory/theory_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/covariance.h"
#include "core/study/theory/slice.h"

namespace pinnscope {

Index read_slice(Keys& keys) {
  const auto count = static_cast<double>(keys.experiment().parameter_count());
  const Key key{"slice", "Slice", "The one parameter that moves, counted from 1."};
  return static_cast<Index>(keys.count(key, 2, {1, count})) - 1;
}

double advance_on_slice(Trial& trial, const Vector& centre, Index parameter) {
  if (!trial.advance()) return infinity;
  const double value = trial.parameters()[parameter];
  trial.parameters() = centre;
  trial.parameters()[parameter] = value;
  return value - centre[parameter];
}

TheoryPlan::TheoryPlan(const Setup& setup) : Plan(setup) {
  const StepRule& rule = training().rule;
  if (rule.warmup > 0 || rule.decay != 1 || rule.schedule != StepSchedule::constant ||
      rule.clip > 0) {
    notices_.emplace_back(
        "The theory assumes a constant step size and no clipping, so its predictions do not allow "
        "for this experiment's warm-up, decay or clipping.");
  }
}

void TheoryPlan::require_small_model() const {
  constexpr Index most = 500;
  if (objective().parameter_count() <= most) return;
  throw Unsuitable(fmt::format(
      "This study needs the whole Hessian and covariance, so it takes at most {} parameters, and "
      "the experiment has {}. Choose a smaller network.hidden.",
      most, objective().parameter_count()));
}

void TheoryPlan::move_to_noisy_minimizer(const StepRule& rule) {
  move_to_minimizer();
  if (rule.noise > 0) return;
  const double trace = covariance_size(objective(), setup_.centre(), {.rule = rule}).trace;
  if (trace > setup_.rounding_loss() * setup_.mode().sharpness) return;
  throw Unsuitable(
      "The long-run theory needs noise at the minimizer, and Σ is zero there: the network fits "
      "every point exactly, or the batch is every point. Runs come to rest instead of fluctuating. "
      "Use a model that cannot fit, such as one-neuron, or inject noise with training.noise.");
}

double TheoryPlan::slice_deviation(const StepSettings& settings, Index parameter) const {
  const Vector& centre = setup_.centre();
  const Vector direction = Vector::Unit(centre.size(), parameter);
  const double curvature =
      Landscape(objective(), settings).hessian_product(centre, direction)[parameter];
  const double diffusion =
      settings.step_size * point_on_slice(objective(), settings, centre, parameter).variance +
      settings.injected_diffusion();
  if (curvature > 1e-10 * setup_.mode().sharpness && diffusion > 0) {
    return std::sqrt(diffusion / (2 * curvature));
  }
  throw Unsuitable(fmt::format(
      "Parameter {} has no curvature or no noise at the minimizer, as for an idle neuron. Choose "
      "another with study.slice.",
      parameter + 1));
}

StationaryLaw TheoryPlan::checked_law(const StepSettings& settings, double settling_time) {
  const Landscape landscape(objective(), settings);
  const Vector& centre = setup_.centre();
  StationaryLaw law(landscape.hessian(centre), landscape.diffusion(centre));
  const Vector& curvatures = law.curvatures();
  if (curvatures.size() == 0) throw Unsuitable("The loss has no positive curvature at the start.");
  if (law.degenerate()) {
    notices_.push_back(fmt::format(
        "The minimizer is degenerate: only {} of its {} directions curve upwards. The long-run "
        "theory assumes that all do, and the prediction covers only those.",
        curvatures.size(), centre.size()));
  }
  if (const double softest = curvatures.minCoeff(); softest * settling_time < 2) {
    notices_.push_back(fmt::format(
        "The softest direction takes a time of {:.3g} to settle, and the runs allow {:.3g} before "
        "averaging begins, so they have not reached the long run.",
        2 / softest, settling_time));
  }
  const Vector pull = law.directions().transpose() * landscape.gradient(centre);
  if (pull.cwiseAbs2().cwiseQuotient(curvatures).sum() / 2 > 0.01 * law.excess_loss()) {
    notices_.emplace_back(
        "The prediction is centred on a point where the gradient is not negligible, because of the "
        "regularizer or an unfinished search, so it may be off.");
  }
  return law;
}

}  // namespace pinnscope
