// When the linear recursion m ← μm + H_B·e, e ← e − ηm grows, with H_B the Hessian of a random
// batch. Everything is in the eigenvectors of H, the mean of H_B. docs/science.md has the formulas.
#pragma once

#include <vector>

#include "core/support/types.h"

namespace pinnscope {

// Where entry (a, b) of a symmetric matrix lies when its lower triangle is packed row by row.
[[nodiscard]] constexpr Index packed(Index a, Index b) {
  return a >= b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a;
}

struct SampledTerm {
  Matrix deviations;  // column i is point i's Hessian less the mean of all, packed
  int batch = 1;
};

class RandomSteps {
 public:
  RandomSteps(Vector eigenvalues, std::vector<SampledTerm> terms);

  // Whether the batches differ at all.
  [[nodiscard]] bool noisy() const;

  [[nodiscard]] double mean_square_limit(double momentum) const;
  [[nodiscard]] double sde_limit() const;
  // The first step size above `from` with a positive Lyapunov exponent, to about 1%.
  [[nodiscard]] double typical_limit(double momentum, double from) const;

 private:
  // The top eigenvalue of X ↦ gain ∘ E[(H_B − H)·X·(H_B − H)], where gain(a, b) takes eigenvalues.
  template <class Gain>
  [[nodiscard]] double feedback(const Gain& gain) const;

  Vector eigenvalues_;
  std::vector<SampledTerm> terms_;
  Matrix scatter_;  // the map above without its gain, in an orthonormal basis of symmetric matrices
};

}  // namespace pinnscope
