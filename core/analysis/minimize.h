// Finding minimizers, and making sharper ones with the same solution.
#pragma once

#include "core/experiment/experiment.h"
#include "core/model/objective.h"
#include "core/support/parallel.h"

namespace pinnscope {

// Why a search ended.
enum class Stop : std::uint8_t {
  converged,  // at a minimizer, and as far as is known, near the solution
  stalled,    // at a minimizer, but one that is known to be far from the solution
  stuck,  // no step helps, yet this is no minimizer: a saddle, or the edge of a function's domain
  iterations,  // they ran out while the loss was still falling
  interrupted,
};

[[nodiscard]] const std::string& name(Stop stop);

struct Minimum {
  Vector parameters;
  double loss = 0;
  double gradient_norm = 0;
  std::int64_t iterations = 0;
  std::string algorithm;  // "Levenberg-Marquardt" (Gauss–Newton), "SSBroyden" or "L-BFGS"
  Stop stop = Stop::iterations;
  NamedValues inferred{};
};

// Gauss–Newton for a small model, SSBroyden for a larger one and else L-BFGS. `iterations` = 0
// picks a number that suits the algorithm. Pass an f64 objective.
[[nodiscard]] Minimum minimize(const Objective& objective, const Vector& start,
                               std::int64_t iterations = 0, const Progress& progress = {});

// True at a minimizer or a saddle: the loss is negligible beside `loss_scale`, or a few iterations
// of L-BFGS hardly lower it. Away from such a point it costs a few gradients.
[[nodiscard]] bool is_stationary(const Objective& objective, const Vector& parameters,
                                 double loss_scale);

// The loss after a few iterations of L-BFGS, which end early once it is below `enough`.
[[nodiscard]] double loss_within_reach(const Objective& objective, const Vector& parameters,
                                       double enough = 0);

// Whether the loss is negligible, or else no nearby point has a noticeably lower one.
[[nodiscard]] bool is_near_minimizer(const Objective& objective, const Vector& parameters,
                                     double sharpness);

// The same u from a sharper network: the neuron of the last hidden layer with the largest output
// weight a is copied twice, and the three get a·(1 + 2c, −c, −c), with c = `split`. The copies take
// the place of idle neurons. If there are too few, the layer is widened, and the experiment's
// minimizers with it. The result starts from the new parameters. c = 0 leaves θ as it is.
[[nodiscard]] Experiment split_neuron(const Experiment& experiment, const Vector& parameters,
                                      double split);

// The same experiment, starting exactly from `parameters`, which it lists as the minimizer `name`.
// It keeps no log of changes.
[[nodiscard]] Experiment starting_from(const Experiment& experiment, const Vector& parameters,
                                       const std::string& name);

}  // namespace pinnscope
