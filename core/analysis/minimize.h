// Finding minimizers, and making sharper ones with the same solution.
#pragma once

#include "core/experiment/experiment.h"
#include "core/model/objective.h"
#include "core/support/parallel.h"

namespace pinnscope {

struct Minimum {
  Vector parameters;
  double loss = 0;
  double gradient_norm = 0;
  std::int64_t iterations = 0;
  bool converged = false;    // no step could lower the loss further
  bool interrupted = false;  // a stop request ended the search; the result is the best so far
  std::string algorithm;     // "Levenberg-Marquardt" or "L-BFGS"
};

// Levenberg–Marquardt for a small model and L-BFGS for a large one. `iterations` = 0 picks a number
// that suits the algorithm. Pass an f64 objective.
[[nodiscard]] Minimum minimize(const Objective& objective, const Vector& start,
                               std::int64_t iterations = 0, const Progress& progress = {});

// Whether Newton's step along the gradient could lower the loss only negligibly.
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
