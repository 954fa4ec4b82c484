// The two ways in which a solution is sought: with one network, and window by window.
#pragma once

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

[[nodiscard]] Found fit_one_network(const Posed& posed, Budget& budget);

// Nothing if it is no initial-value problem, if one network will do, or if no window can be solved.
[[nodiscard]] std::optional<Found> march(const Posed& posed, Budget& budget, const Front& front);

}  // namespace pinnscope
