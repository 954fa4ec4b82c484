// L-BFGS on the full L_δ, with a line search for the weak Wolfe conditions. It has no step size.
#include "core/dynamics/descend.h"

#include <algorithm>
#include "core/dynamics/quasi_newton.h"
#include "core/dynamics/stepper_parts.h"

namespace pinnscope {
namespace {

constexpr std::size_t usual_pairs = 50;

// Its own memory is pairs of a step and its change of gradient, oldest first.
class LbfgsStepper final : public QuasiNewtonStepper {
 public:
  LbfgsStepper(const Objective& objective, const StepRule& rule, std::size_t most_pairs)
      : QuasiNewtonStepper(objective, rule), most_pairs_(most_pairs) {}

 private:
  [[nodiscard]] bool fits(std::span<const Vector> own, Index size) const override {
    return own.size() % 2 == 0 &&
           std::ranges::all_of(own, [&](const Vector& each) { return each.size() == size; });
  }

  // The two-loop recursion.
  [[nodiscard]] Vector direction_from(std::span<const Vector> own,
                                      const Vector& gradient) const override {
    Vector direction = -gradient;
    const std::size_t pairs = own.size() / 2;
    const auto step = [&](std::size_t i) -> const Vector& { return own[2 * i]; };
    const auto change = [&](std::size_t i) -> const Vector& { return own[2 * i + 1]; };
    std::vector<double> shares(pairs), curvatures(pairs);
    for (std::size_t i = pairs; i-- > 0;) {
      curvatures[i] = step(i).dot(change(i));
      shares[i] = step(i).dot(direction) / curvatures[i];
      direction -= shares[i] * change(i);
    }
    direction *= curvatures.back() / change(pairs - 1).squaredNorm();
    for (std::size_t i = 0; i < pairs; ++i) {
      direction += (shares[i] - change(i).dot(direction) / curvatures[i]) * step(i);
    }
    return direction;
  }

  void learn(std::vector<Vector>& memory, const Evaluated& from,
             const Evaluated& to) const override {
    Vector step = to.parameters - from.parameters, change = to.gradient - from.gradient;
    if (!(step.dot(change) > 1e-12 * step.norm() * change.norm())) return;
    if (memory.size() >= first_own + 2 * most_pairs_)
      memory.erase(memory.begin() + first_own, memory.begin() + first_own + 2);
    memory.push_back(std::move(step));
    memory.push_back(std::move(change));
  }

  std::size_t most_pairs_;
};

}  // namespace

namespace methods {

MethodKind lbfgs() {
  return {.help = "A quasi-Newton method on all the points, with a line search.",
          .stepper = [](const Objective& objective,
                        const StepSettings& settings) -> std::unique_ptr<Stepper> {
            return std::make_unique<LbfgsStepper>(objective, settings.rule, usual_pairs);
          },
          .gradients_per_step = 2,
          .checks_memory = true};
}

}  // namespace methods

std::unique_ptr<Stepper> make_polisher(const Objective& objective, const StepRule& rule,
                                       Method method) {
  if (method != Method::lbfgs) return make_stepper(method, objective, {.rule = rule});
  const auto size = static_cast<std::size_t>(objective.parameter_count());
  const std::size_t affordable = std::min({size, 2'000'000 / size, std::size_t{500}});
  return std::make_unique<LbfgsStepper>(objective, rule, std::max(affordable, usual_pairs));
}

}  // namespace pinnscope
