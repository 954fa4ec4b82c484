// The step sizes past which training leaves a minimizer. docs/science.md defines them.
#pragma once

#include "core/dynamics/stepper.h"

namespace pinnscope {

// Each is NaN where the loss has no positive curvature.
struct StepLimits {
  double gd = 0;               // 2/λ
  double sgd_mean_square = 0;  // past it, rare bursts make SGD's mean loss grow
  double sgd_typical = 0;      // past it, a typical SGD run leaves
  double sde_mean_square = 0;  // the same as sgd_mean_square for the SDE; infinite if Σ = 0
  bool approximate = false;    // SGD's: the residuals are not zero, or directions were left out
};

// The linearised dynamics around θ. Making it is the costly part, and serves every batch size.
class Linearisation {
 public:
  Linearisation(const Objective& objective, const Vector& parameters, double sharpness);

  // Only `batch` and `boundary_batch` matter.
  [[nodiscard]] StepLimits limits(const StepRule& rule) const;

  struct Part {
    Term term;
    Matrix slopes;  // column i is g_i = √(2·weight)·∇r_i in the eigenvectors of H
  };

 private:
  double sharpness_;
  bool approximate_ = false;
  Vector eigenvalues_;  // of the Gauss–Newton H, on its range
  std::vector<Part> parts_;
};

// The limit past which this method is predicted to leave: the typical one for SGD. With momentum
// it is the full-batch limit. NaN for the others, which have none that the start can tell.
[[nodiscard]] double limit_of(Method method, const StepLimits& limits, const StepRule& rule);

enum class Forecast : std::uint8_t { stays, stays_with_bursts, leaves, unknown };

[[nodiscard]] Forecast forecast(Method method, const StepLimits& limits,
                                const StepSettings& settings);

}  // namespace pinnscope
