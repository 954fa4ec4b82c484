// The list of training methods. Each has a file in core/dynamics, which says how it steps.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pinnscope {

enum class Stepping : std::uint8_t {
  all_points,
  batches,
  diffusion,  // it integrates an SDE in substeps, and so has no step limit
  search,     // it finds the length of each step itself
};

// The identifier, the name in files, the label in sentences, the stepping, and about how many
// vectors of θ's size a run remembers. A method's place decides its colour.
#define PINNSCOPE_METHODS(METHOD)                                       \
  METHOD(gd, "gd", "GD", all_points, 0)                                 \
  METHOD(sgd, "sgd", "SGD", batches, 0)                                 \
  METHOD(sde, "sde", "SDE", diffusion, 0)                               \
  METHOD(momentum, "momentum", "Momentum", batches, 1)                  \
  METHOD(adam, "adam", "Adam", batches, 2)                              \
  METHOD(lbfgs, "lbfgs", "L-BFGS", search, 103)                         \
  METHOD(flow, "flow", "Flow", diffusion, 0)                            \
  METHOD(flow_sample, "flow-sample", "Flow (per sample)", diffusion, 0) \
  METHOD(central, "central", "Central flow", all_points, 4)             \
  METHOD(gauss_newton, "gauss-newton", "Gauss–Newton", search, 0)       \
  METHOD(ssbroyden, "ssbroyden", "SSBroyden", search, 0)                \
  METHOD(soap, "soap", "SOAP", batches, 6)

struct MethodTraits {
  std::string name, label;
  Stepping stepping;
  int memory_vectors;
};

#define IDENTIFIER(id, ...) id,
#define NAME(id, name, ...) name,
#define TRAITS(id, name, label, stepping, vectors) {name, label, Stepping::stepping, vectors},
enum class Method : std::uint8_t { PINNSCOPE_METHODS(IDENTIFIER) };
inline const std::vector<std::string> method_names{PINNSCOPE_METHODS(NAME)};
inline const std::vector<MethodTraits> method_traits{PINNSCOPE_METHODS(TRAITS)};
#undef IDENTIFIER
#undef NAME
#undef TRAITS

inline const MethodTraits& traits_of(Method method) {
  return method_traits[static_cast<std::size_t>(method)];
}
inline const std::string& name(Method method) { return traits_of(method).name; }
inline const std::string& label(Method method) { return traits_of(method).label; }
inline bool draws_batches(Method method) { return traits_of(method).stepping == Stepping::batches; }
inline bool is_continuous(Method method) {
  return traits_of(method).stepping == Stepping::diffusion;
}
inline bool uses_batch(Method method) { return draws_batches(method) || is_continuous(method); }
inline bool has_step_size(Method method) { return traits_of(method).stepping != Stepping::search; }

}  // namespace pinnscope
