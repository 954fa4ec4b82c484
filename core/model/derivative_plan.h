// Which derivatives a network has to carry for some formulas, and the chain rule for them.
#pragma once

#include "core/experiment/problem/algebra.h"
#include "core/simd/kernels.h"

namespace pinnscope {

struct DerivativePlan {
  // A sum of derivatives, each with its coefficient. Most have just one.
  using Channel = std::vector<std::pair<Axes, double>>;

  std::vector<Channel> channels;  // the value first; every output has them all
  simd::ChainRule rule;
  // The first derivative of a sum stands for all of it, and the others have no channel.
  std::map<FormulaSymbol, std::size_t> channel_of;
};

// Derivatives that the formulas see only through one fixed sum, such as a Laplacian, travel as one
// channel.
[[nodiscard]] DerivativePlan plan_derivatives(Algebra& algebra, std::span<const Node> formulas);

}  // namespace pinnscope
