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

// The limits of one method. Each is NaN where the method has none.
struct MethodLimits {
  double full_batch = 0;   // without any noise
  double mean_square = 0;  // past it, rare bursts make the mean loss grow; never above full_batch
  double typical = 0;      // past it, a typical run leaves
  bool approximate = false;
};

// The linearised dynamics around θ. Making it is the costly part, and serves every batch size.
class Linearisation {
 public:
  Linearisation(const Objective& objective, const Vector& parameters, double sharpness);

  // Only `batch` and `boundary_batch` matter.
  [[nodiscard]] StepLimits limits(const StepRule& rule) const;
  // Of the heavy ball, with the rule's momentum. SGD is the same with none.
  [[nodiscard]] MethodLimits momentum_limits(const StepRule& rule) const;

  struct Part {
    Term term;
    Matrix slopes;  // column i is g_i = √(2·weight)·∇r_i in the eigenvectors of H
  };

 private:
  double sharpness_;
  bool approximate_ = false;
  Vector eigenvalues_;  // of H, on its range
  std::vector<Part> parts_;
  // For each part, away from a minimizer: column i is 2·weight·r_i·∇²r_i, as a packed triangle.
  std::vector<Matrix> residual_curvatures_;
};

// The limit past which this method is predicted to leave: the typical one for SGD. With momentum
// it is the full-batch limit. NaN for the others, which have none that the start can tell.
[[nodiscard]] double limit_of(Method method, const StepLimits& limits, const StepRule& rule);

enum class Forecast : std::uint8_t { stays, stays_with_bursts, leaves, unknown };

[[nodiscard]] Forecast forecast(const MethodLimits& limits, double step_size);

// What StepLimits can tell of a method, which is not momentum's limits with batches.
[[nodiscard]] MethodLimits limits_of(Method method, const StepLimits& limits, const StepRule& rule);

}  // namespace pinnscope
