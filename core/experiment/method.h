// The training methods and their names. Each describes itself in core/dynamics.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace pinnscope {

enum class Method : std::uint8_t {
  gd,
  sgd,
  sde,
  momentum,
  adam,
  lbfgs,
  flow,         // the stochastic gradient flow that gives every sample the mean loss
  flow_sample,  // the same with each sample's own loss
  central,      // the central flow, which follows the middle of GD's oscillation
  gauss_newton,
  ssbroyden,
};

// As in files, in the order above: "gd", "sgd", … "gauss-newton", "ssbroyden".
[[nodiscard]] std::span<const std::string> method_names();
[[nodiscard]] const std::string& name(Method method);

// As in legends and sentences: "GD", "SGD", "Momentum", …
[[nodiscard]] const std::string& label(Method method);

// Whether a step sees only a batch of the points.
[[nodiscard]] constexpr bool draws_batches(Method method) {
  return method == Method::sgd || method == Method::momentum || method == Method::adam;
}

// Whether a step integrates an SDE in substeps, and so has no step limit.
[[nodiscard]] constexpr bool is_continuous(Method method) {
  return method == Method::sde || method == Method::flow || method == Method::flow_sample;
}

}  // namespace pinnscope
