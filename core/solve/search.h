// The two ways in which a solution is sought: with one network, and window by window.
#pragma once

#include <variant>

#include "core/solve/budget.h"
#include "core/solve/solve.h"

namespace pinnscope {

struct Posed {
  Experiment experiment;     // with its scaling, inputs, network and points chosen
  bool own_network = false;  // its layers were not given, and so may change
};

struct Found {
  Experiment experiment;  // starting at the result
  Vector parameters;
  double loss = 0, held_out_loss = 0;
  std::shared_ptr<const ErrorEstimate> estimate;
  SolveReport::End end = SolveReport::End::time;
  NamedValues standard_errors{};
  std::optional<Warning> misfit{};
  std::optional<std::string> collapse{};
  std::string remark{};
};

// Weights to go on from, and the model that they are for. Without one there are none.
struct HeadStart {
  std::shared_ptr<const Fields> model;
  Vector parameters;
};

[[nodiscard]] Found fit_one_network(const Posed& posed, const HeadStart& start, Budget& budget);

// It finds nothing if this is no initial-value problem or no window can be solved, and gives only a
// head start if one network will do.
[[nodiscard]] std::variant<HeadStart, Found> march(const Posed& posed, Budget& budget,
                                                   const Front& front);

}  // namespace pinnscope
