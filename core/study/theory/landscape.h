// The regularized loss L_δ and what the theory builds from it, always in f64.
#pragma once

#include <functional>

#include "core/dynamics/stepper.h"

namespace pinnscope {

class Landscape {
 public:
  // The objective has to outlive it.
  Landscape(const Objective& objective, const StepSettings& settings)
      : objective_(objective), settings_(settings) {}

  [[nodiscard]] double value(const Vector& parameters) const;
  [[nodiscard]] Vector gradient(const Vector& parameters) const;
  [[nodiscard]] Vector hessian_product(const Vector& parameters, const Vector& direction) const;

  // These two are M × M, so for small models.
  [[nodiscard]] Matrix hessian(const Vector& parameters) const;
  [[nodiscard]] Matrix diffusion(const Vector& parameters) const;  // D = ηΣ + vI

  // Gradient flow over `time` in equal Runge–Kutta steps. `visit` sees θ after each.
  [[nodiscard]] Vector flow(Vector parameters, double time, std::int64_t steps,
                            const std::function<void(const Vector&)>& visit = {}) const;

 private:
  const Objective& objective_;
  StepSettings settings_;
};

// |θ|^(2p), with its gradient and Hessian.
struct NormPower {
  double power = 1;  // p

  [[nodiscard]] double value(const Vector& parameters) const;
  [[nodiscard]] Vector gradient(const Vector& parameters) const;
  [[nodiscard]] Vector hessian_product(const Vector& parameters, const Vector& direction) const;
  [[nodiscard]] Matrix hessian(const Vector& parameters) const;
};

// The Gaussian that the dynamics settle into around a minimizer, on the range of its Hessian.
class StationaryLaw {
 public:
  StationaryLaw(const Matrix& hessian, const Matrix& diffusion);

  [[nodiscard]] const Vector& curvatures() const { return curvatures_; }  // descending, positive
  [[nodiscard]] const Matrix& directions() const { return directions_; }
  [[nodiscard]] bool degenerate() const { return directions_.cols() < directions_.rows(); }

  // P along the directions. For the SDE, with a step size of 0, HP + PH = D. For linearised SGD
  // P = (I − ηH)P(I − ηH) + ηD, which is NaN past GD's limit.
  [[nodiscard]] Matrix covariance(double step_size = 0) const;
  [[nodiscard]] double excess_loss(double step_size = 0) const;  // tr(HP)/2

 private:
  Vector curvatures_;
  Matrix directions_, diffusion_;
};

}  // namespace pinnscope
