#include "core/dynamics/quasi_newton.h"

#include <optional>
#include "core/dynamics/stepper_parts.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

enum Memory : std::uint8_t { at, gradient_there, scalars };
enum Scalar : std::uint8_t { loss_there, value_there, stalled, scalar_count };

void remember(const Evaluated& point, std::vector<Vector>& memory) {
  memory[at] = point.parameters;
  memory[gradient_there] = point.gradient;
  memory[scalars] = Eigen::Vector3d(point.loss, point.value, 0);
}

Evaluated evaluate_at(const Objective& objective, const StepRule& rule, Vector parameters) {
  Evaluated point{std::move(parameters)};
  objective.round(point.parameters);
  point.loss = objective.gradient(point.parameters, {}, point.gradient);
  point.value = point.loss + regularizer(rule, point.parameters);
  add_regularizer_gradient(rule, point.parameters, point.gradient);
  return point;
}

// For the weak Wolfe conditions: doubles until the slope has eased, and halves where the value has
// not fallen enough. Nothing if no step lowers it.
std::optional<Evaluated> search_line(const Objective& objective, const StepRule& rule,
                                     const Evaluated& from, const Vector& direction) {
  const double slope = from.gradient.dot(direction);
  std::optional<Evaluated> best;
  double low = 0, high = std::numeric_limits<double>::infinity(), length = 1;
  for (int trial = 0; trial < 50 && slope < 0; ++trial) {
    Evaluated point = evaluate_at(objective, rule, from.parameters + length * direction);
    point.length = length;
    if (point.value < from.value + 1e-4 * length * slope) {
      const bool eased = point.gradient.dot(direction) >= 0.9 * slope;
      best = std::move(point);
      if (eased) break;
      low = length;
    } else {
      high = length;
    }
    length = std::isinf(high) ? 2 * length : (low + high) / 2;
  }
  return best;
}

}  // namespace

bool QuasiNewtonStepper::remembers(const State& state) const {
  const std::vector<Vector>& memory = state.memory;
  const Index size = state.parameters.size();
  return memory.size() >= first_own && memory[at].size() == size &&
         memory[gradient_there].size() == size && memory[scalars].size() == scalar_count &&
         fits(std::span(memory).subspan(first_own), size) && memory[at] == state.parameters;
}

bool QuasiNewtonStepper::at_rest(const State& state) const {
  return remembers(state) && state.memory[scalars][stalled] != 0;
}

void QuasiNewtonStepper::refresh(State& state) {
  if (!remembers(state)) return;
  remember(evaluate_at(objective_, rule_, state.parameters), state.memory);
  gradient_changed(std::span(state.memory).subspan(first_own), state.memory[gradient_there]);
}

double QuasiNewtonStepper::advance(State& state, const RandomStream& /*random*/) {
  throw_if_cancelled();
  check_size(objective_, state.parameters);
  std::vector<Vector>& memory = state.memory;
  if (!remembers(state)) {
    const Evaluated start = evaluate_at(objective_, rule_, state.parameters);
    if (has_diverged(start.loss)) return start.loss;
    memory.assign(first_own, {});
    remember(start, memory);
  }
  const Evaluated here{memory[at], memory[gradient_there], memory[scalars][loss_there],
                       memory[scalars][value_there]};
  if (memory[scalars][stalled] == 0) {
    const std::span<const Vector> own = std::span(memory).subspan(first_own);
    const Vector direction = own.empty()
                                 ? Vector(-here.gradient / std::max(1.0, here.gradient.norm()))
                                 : direction_from(own, here.gradient);
    if (const std::optional<Evaluated> next = search_line(objective_, rule_, here, direction)) {
      learn(memory, here, *next);
      remember(*next, memory);
      state.parameters = next->parameters;
    } else {
      // Try once more along the plain gradient before giving up.
      memory[scalars][stalled] = own.empty() ? 1 : 0;
      memory.resize(first_own);
    }
  }
  ++state.step;
  return here.loss;
}

}  // namespace pinnscope
