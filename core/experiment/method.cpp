#include "core/experiment/method.h"

#include <array>

namespace pinnscope {

std::span<const std::string> method_names() {
  static const std::array<std::string, 8> names{"gd",   "sgd",   "sde",  "momentum",
                                                "adam", "lbfgs", "flow", "flow-sample"};
  return names;
}

const std::string& name(Method method) { return method_names()[static_cast<std::size_t>(method)]; }

const std::string& label(Method method) {
  static const std::array<std::string, 8> labels{"GD",   "SGD",    "SDE",  "Momentum",
                                                 "Adam", "L-BFGS", "Flow", "Flow (per sample)"};
  return labels[static_cast<std::size_t>(method)];
}

}  // namespace pinnscope
