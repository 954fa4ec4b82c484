// The curvature as a run feels it, and the whole of a large Hessian's spectrum.
#pragma once

#include <optional>

#include "core/analysis/spectrum.h"
#include "core/dynamics/stepper.h"

namespace pinnscope {

// The top eigenvalue of P⁻¹H over all points, to 1e-3. An empty preconditioner P is the identity.
[[nodiscard]] double measured_sharpness(const Objective& objective, const Vector& parameters,
                                        const Preconditioner& preconditioner = {});

// The `count` largest eigenpairs of P^(−½)·H·P^(−½), to about four digits.
[[nodiscard]] Eigenpairs preconditioned_spectrum(const Objective& objective,
                                                 const Vector& parameters,
                                                 const Preconditioner& preconditioner, Index count);

// The mean over batches of gᵀH_B·g/|g|², with g the batch's gradient (Andreyev and Beneventano,
// 2024). It draws until the standard error is `precision` of the mean, but no more than `most`
// batches, or what a fixed amount of work allows. NaN where every gradient is zero.
[[nodiscard]] double batch_sharpness(const Objective& objective, const Vector& parameters,
                                     const StepRule& rule, double precision = 0.01,
                                     double most = 16384, std::int64_t seed = 0);

// A Gaussian quadrature of the spectrum: about the share weights[i] of the eigenvalues lies near
// nodes[i].
struct SpectralDensity {
  std::vector<double> nodes;    // ascending
  std::vector<double> weights;  // they add up to 1

  [[nodiscard]] double share_above(double value) const;
  [[nodiscard]] double mean() const;  // the trace over the number of parameters
};

struct DensityOptions {
  std::optional<std::size_t> term;  // only this term's Hessian
  Preconditioner preconditioner;    // of P⁻¹H
  int iterations = 40;
  int probes = 0;  // 0 takes as many as a fixed amount of work allows, from 2 to 16
};

// By stochastic Lanczos quadrature. It is empty where θ is not finite.
[[nodiscard]] SpectralDensity spectral_density(const Objective& objective, const Vector& parameters,
                                               const DensityOptions& options = {});

}  // namespace pinnscope
