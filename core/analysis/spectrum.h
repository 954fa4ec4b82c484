// The largest eigenvalues of the Hessian.
#pragma once

#include <cstddef>
#include <optional>

#include "core/model/objective.h"
#include "core/numerics/linear_algebra.h"

namespace pinnscope {

// P^(−½)·H·P^(−½), which has the eigenvalues of P⁻¹H. The first two have to outlive it.
[[nodiscard]] LinearMap curvature_map(const Objective& objective, const Vector& parameters,
                                      const Preconditioner& preconditioner = {},
                                      Curvature curvature = Curvature::hessian, Batch batch = {});

[[nodiscard]] Matrix dense_curvature(const Objective& objective, const Vector& parameters,
                                     Curvature curvature = Curvature::hessian);

// The `count` largest, or all if there are fewer: dense for a small model, and otherwise by
// Lanczos. They are NaN where θ is not finite.
[[nodiscard]] Eigenpairs top_spectrum(const Objective& objective, const Vector& parameters,
                                      Index count, Curvature curvature = Curvature::hessian);

struct Mode {
  double sharpness = 0;  // λ
  Vector direction;      // of length 1, pointing towards smaller |θ|
};

// To the model's precision.
[[nodiscard]] Mode sharpest_mode(const Objective& objective, const Vector& parameters);

// For plots: over all points, to about four digits. `guess` is an earlier direction to start from,
// or empty. With a preconditioner P it is the top eigenvalue of P⁻¹H.
[[nodiscard]] Mode quick_mode(const Objective& objective, const Vector& parameters,
                              const Vector& guess = {}, const Preconditioner& preconditioner = {});
[[nodiscard]] double quick_mode_cost(const Objective& objective);  // as Objective::point_cost

// Each term's part of vᵀHv. They add up to the sharpness when v is the sharpest direction.
[[nodiscard]] std::vector<double> sharpness_by_term(const Objective& objective,
                                                    const Vector& parameters,
                                                    const Vector& direction);

// θ moved along `direction` until the solution has changed by `size` somewhere.
[[nodiscard]] Vector displaced(const Objective& objective, const Vector& parameters,
                               const Vector& direction, double size);

}  // namespace pinnscope
