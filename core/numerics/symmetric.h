// Large symmetric matrices, on the vector kernels and every core. Eigen's own products are fixed to
// the oldest instruction set, which is five times slower.
#pragma once

#include "core/simd/kernels.h"
#include "core/support/types.h"

namespace pinnscope {

// Only its lower triangle is kept. No result depends on the number of threads.
class Symmetric {
 public:
  void clear(Index size);  // to zeros

  void add_gram(const Eigen::Ref<const Matrix>& matrix,
                double factor = 1);                                  // A·Aᵀ, with A = factor·matrix
  void add_transposed_gram(const Eigen::Ref<const Matrix>& matrix);  // Aᵀ·A

  [[nodiscard]] Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> lower() const;

  // Becomes the Cholesky factor of matrix + shift·I. False if that is not positive definite.
  [[nodiscard]] bool factor(const Symmetric& matrix, double shift);
  [[nodiscard]] Vector solve(Vector right_side) const;  // after factor

 private:
  Eigen::Map<Matrix> padded();
  template <class Rows>
  void add_products(const Rows& rows, Index first);

  Index size_ = 0, stride_ = 0;
  simd::Buffer<double> entries_, panels_;
};

// left·right, for matrices that fit in the cache.
[[nodiscard]] Matrix quick_product(const Eigen::Ref<const Matrix>& left,
                                   const Eigen::Ref<const Matrix>& right);

// For a square matrix that is symmetric, with both triangles kept.
[[nodiscard]] Vector symmetric_product(const Vector& entries, const Vector& vector);

// Sets it to scale·itself + left·rightᵀ, where both have two columns, and returns its new product
// with `vector`. It takes one pass over the entries, and cannot be cancelled.
[[nodiscard]] Vector update_and_multiply(Vector& entries, double scale, const Matrix& left,
                                         const Matrix& right, const Vector& vector);

}  // namespace pinnscope
