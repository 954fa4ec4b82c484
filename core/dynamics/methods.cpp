// What holds for any method, from what each says of itself.
#include <fmt/format.h>
#include <array>
#include <limits>

#include "core/dynamics/method_kind.h"
#include "core/support/limits.h"

namespace pinnscope {

#define DECLARATION(id, ...) MethodKind id();
#define KIND(id, ...) methods::id(),
namespace methods {
PINNSCOPE_METHODS(DECLARATION)
}

const MethodKind& kind_of(Method method) {
  static const std::array kinds{PINNSCOPE_METHODS(KIND)};
  return kinds[static_cast<std::size_t>(method)];
}
#undef DECLARATION
#undef KIND

std::unique_ptr<Stepper> make_stepper(Method method, const Objective& objective,
                                      const StepSettings& settings) {
  return kind_of(method).stepper(objective, settings);
}

double stability_threshold(Method method, const StepRule& rule) {
  const auto threshold = kind_of(method).threshold;
  return threshold == nullptr ? std::numeric_limits<double>::quiet_NaN() : threshold(rule);
}

Preconditioner preconditioner_of(Method method, const State& state, const StepRule& rule) {
  const auto preconditioner = kind_of(method).preconditioner;
  return preconditioner == nullptr ? nullptr : preconditioner(state, rule);
}

std::string memory_fault(Method method, const Objective& objective, int runs) {
  const auto bytes_of = kind_of(method).matrix_bytes;
  const double bytes = bytes_of == nullptr ? 0 : runs * bytes_of(objective);
  if (bytes <= limits::memory() / 2) return "";
  return fmt::format(
      "has {}, whose matrices would take {:.1f} GB for {} parameters{}, past half of the "
      "{:.1f} GB that can be had here; "
      "use a smaller network, or lbfgs, which needs none",
      name(method), bytes / 1e9, objective.parameter_count(),
      runs > 1 ? fmt::format(" and {} members", runs) : "", limits::memory() / 1e9);
}

bool is_stochastic(Method method, const StepRule& rule) {
  return (rule.sampled() && uses_batch(method)) ||
         (kind_of(method).injects_noise && rule.noise > 0);
}

}  // namespace pinnscope
