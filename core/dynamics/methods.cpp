// The list of methods.
#include <fmt/format.h>
#include <array>
#include <limits>

#include "core/dynamics/method_kind.h"
#include "core/experiment/method_memory.h"
#include "core/support/limits.h"

namespace pinnscope {

namespace methods {
MethodKind gd(), sgd(), sde(), momentum(), adam(), lbfgs(), flow(), flow_sample(), central(),
    gauss_newton(), ssbroyden();
}

namespace {

std::span<const MethodKind> kinds() {
  using namespace methods;
  // In the order of Method.
  static const std::array all{gd(),   sgd(),         sde(),     momentum(),     adam(),     lbfgs(),
                              flow(), flow_sample(), central(), gauss_newton(), ssbroyden()};
  return all;
}

}  // namespace

const MethodKind& kind_of(Method method) { return kinds()[static_cast<std::size_t>(method)]; }

std::span<const std::string> method_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const MethodKind& kind : kinds()) all.push_back(kind.name);
    return all;
  }();
  return names;
}

int memory_vectors(Method method) { return kind_of(method).memory_vectors; }
const std::string& name(Method method) { return kind_of(method).name; }
const std::string& label(Method method) { return kind_of(method).label; }

std::unique_ptr<Stepper> make_stepper(Method method, const Objective& objective,
                                      const StepSettings& settings) {
  return kind_of(method).stepper(objective, settings);
}

double stability_threshold(Method method, const StepRule& rule) {
  const auto threshold = kind_of(method).threshold;
  return threshold == nullptr ? std::numeric_limits<double>::quiet_NaN() : threshold(rule);
}

Vector preconditioner_of(Method method, const State& state, const StepRule& rule) {
  const auto preconditioner = kind_of(method).preconditioner;
  return preconditioner == nullptr ? Vector() : preconditioner(state, rule);
}

std::string memory_fault(Method method, const Objective& objective, int runs) {
  const auto bytes_of = kind_of(method).matrix_bytes;
  const double bytes = bytes_of == nullptr ? 0 : runs * bytes_of(objective);
  if (bytes <= limits::memory() / 2) return "";
  return fmt::format(
      "has {}, whose matrices would take {:.1f} GB for {} parameters{}, past half of this "
      "machine's {:.1f} GB; "
      "use a smaller network, or lbfgs, which needs none",
      name(method), bytes / 1e9, objective.parameter_count(),
      runs > 1 ? fmt::format(" and {} members", runs) : "", limits::memory() / 1e9);
}

bool is_stochastic(Method method, const StepRule& rule) {
  const bool sampled = rule.batch != batch_all || rule.boundary_batch != batch_all;
  return (sampled && (draws_batches(method) || is_continuous(method))) ||
         (kind_of(method).injects_noise && rule.noise > 0);
}

}  // namespace pinnscope
