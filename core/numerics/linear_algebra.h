// Every decomposition that the core uses. They are slow to compile, so they are gathered here.
#pragma once

#include <functional>

#include "core/support/types.h"

namespace pinnscope {

struct Eigenpairs {
  Vector values;   // descending
  Matrix vectors;  // one per column
};

[[nodiscard]] Eigenpairs symmetric_eigenpairs(const Matrix& symmetric);

using LinearMap = std::function<Vector(const Vector&)>;
// The map P^(−½) of a symmetric, positive P. An empty one is the identity.
using Preconditioner = LinearMap;

[[nodiscard]] Matrix matrix_of(const LinearMap& map, Index size);  // of a symmetric map

struct LanczosOptions {
  Index count = 1;
  double tolerance = 1e-10;  // of a residual; an eigenvalue's error is about its square
  Index basis = 0;           // Krylov vectors; 0 picks a number
  Vector guess;
};

// The largest eigenvalues of a symmetric map; NaN if it gives values that are not finite.
[[nodiscard]] Eigenpairs lanczos(const LinearMap& map, Index size, const LanczosOptions& options);

// For a positive semi-definite matrix.
[[nodiscard]] Vector solve_symmetric(const Matrix& symmetric, const Vector& right_side);

// A·Aᵀ
[[nodiscard]] Matrix gram(const Matrix& matrix);

}  // namespace pinnscope
