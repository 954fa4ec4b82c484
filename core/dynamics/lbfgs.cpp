// L-BFGS on the full L_δ, with a line search for the weak Wolfe conditions. It has no step size.
#include "core/dynamics/lbfgs.h"

#include <optional>

#include "core/dynamics/stepper_parts.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

// State::memory holds these, and then pairs of a step and its change of gradient, oldest first.
enum Memory : std::uint8_t { at, gradient_there, scalars, first_pair };
enum Scalar : std::uint8_t { loss_there, value_there, stalled, scalar_count };
constexpr std::size_t usual_pairs = 50;

class LbfgsStepper final : public Stepper {
 public:
  LbfgsStepper(const Objective& objective, const StepRule& rule, std::size_t most_pairs)
      : objective_(objective), rule_(rule), most_pairs_(most_pairs) {}

  double advance(State& state, const RandomStream& /*random*/) override {
    throw_if_cancelled();
    check_size(objective_, state.parameters);
    std::vector<Vector>& memory = state.memory;
    if (!remembers(state)) {
      const Point here = evaluate(state.parameters);
      if (has_diverged(here.loss)) return here.loss;
      memory.assign(first_pair, {});
      remember(here, memory);
    }
    const double loss = memory[scalars][loss_there];
    if (!lbfgs_stalled(state)) move(state);
    ++state.step;
    return loss;
  }

  void refresh(State& state) override {
    if (remembers(state)) remember(evaluate(state.parameters), state.memory);
  }

 private:
  struct Point {
    Vector parameters, gradient;
    double loss = 0, value = 0;  // L and L_δ
  };

  // A kick makes what is remembered useless.
  static bool remembers(const State& state) {
    const std::vector<Vector>& memory = state.memory;
    if (memory.size() < first_pair || (memory.size() - first_pair) % 2 != 0) return false;
    for (std::size_t i = 0; i < memory.size(); ++i) {
      if (memory[i].size() != (i == scalars ? Index{scalar_count} : state.parameters.size()))
        return false;
    }
    return memory[at] == state.parameters;
  }

  static void remember(const Point& point, std::vector<Vector>& memory) {
    memory[at] = point.parameters;
    memory[gradient_there] = point.gradient;
    memory[scalars] = Eigen::Vector3d(point.loss, point.value, 0);
  }

  [[nodiscard]] Point evaluate(Vector parameters) const {
    Point point{std::move(parameters)};
    objective_.round(point.parameters);
    point.loss = objective_.gradient(point.parameters, {}, point.gradient);
    point.value = point.loss + regularizer(rule_, point.parameters);
    add_regularizer_gradient(rule_, point.parameters, point.gradient);
    return point;
  }

  // The two-loop recursion.
  static Vector direction_from(const std::vector<Vector>& memory) {
    Vector direction = -memory[gradient_there];
    const std::size_t pairs = (memory.size() - first_pair) / 2;
    if (pairs == 0) return direction / std::max(1.0, direction.norm());
    const auto step = [&](std::size_t i) -> const Vector& { return memory[first_pair + 2 * i]; };
    const auto change = [&](std::size_t i) -> const Vector& {
      return memory[first_pair + 2 * i + 1];
    };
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

  // Doubles until the slope has eased, and halves where the value has not fallen enough.
  [[nodiscard]] std::optional<Point> search(const std::vector<Vector>& memory,
                                            const Vector& direction) const {
    const double value = memory[scalars][value_there],
                 slope = memory[gradient_there].dot(direction);
    std::optional<Point> best;
    double low = 0, high = std::numeric_limits<double>::infinity(), length = 1;
    for (int trial = 0; trial < 50 && slope < 0; ++trial) {
      Point point = evaluate(memory[at] + length * direction);
      if (point.value < value + 1e-4 * length * slope) {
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

  void move(State& state) const {
    std::vector<Vector>& memory = state.memory;
    const std::optional<Point> next = search(memory, direction_from(memory));
    if (!next) {
      // Try once more along the plain gradient before giving up.
      memory[scalars][stalled] = memory.size() == first_pair ? 1 : 0;
      memory.resize(first_pair);
      return;
    }
    Vector step = next->parameters - memory[at], change = next->gradient - memory[gradient_there];
    if (step.dot(change) > 1e-12 * step.norm() * change.norm()) {
      if (memory.size() >= first_pair + 2 * most_pairs_) {
        memory.erase(memory.begin() + first_pair, memory.begin() + first_pair + 2);
      }
      memory.push_back(std::move(step));
      memory.push_back(std::move(change));
    }
    remember(*next, memory);
    state.parameters = next->parameters;
  }

  const Objective& objective_;
  StepRule rule_;
  std::size_t most_pairs_;
};

}  // namespace

namespace methods {

MethodKind lbfgs() {
  return {.name = "lbfgs",
          .label = "L-BFGS",
          .help = "A quasi-Newton method on all the points, with a line search.",
          .stepper = [](const Objective& objective,
                        const StepSettings& settings) -> std::unique_ptr<Stepper> {
            return std::make_unique<LbfgsStepper>(objective, settings.rule, usual_pairs);
          },
          .gradients_per_step = 2,
          .has_step_size = false,
          .memory_vectors = first_pair + 2 * usual_pairs,
          .checks_memory = true};
}

}  // namespace methods

std::unique_ptr<Stepper> make_polisher(const Objective& objective, const StepRule& rule) {
  const auto size = static_cast<std::size_t>(objective.parameter_count());
  const std::size_t affordable = std::min({size, 2'000'000 / size, std::size_t{500}});
  return std::make_unique<LbfgsStepper>(objective, rule, std::max(affordable, usual_pairs));
}

bool lbfgs_stalled(const State& state) {
  return state.memory.size() >= first_pair && state.memory[scalars][stalled] != 0;
}

}  // namespace pinnscope
