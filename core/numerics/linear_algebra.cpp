#include "core/numerics/linear_algebra.h"

#include <Spectra/SymEigsSolver.h>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "core/numerics/random.h"
#include "core/numerics/symmetric.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

Eigenpairs undefined_pairs(Index size, Index count) {
  return {Vector::Constant(count, std::numeric_limits<double>::quiet_NaN()),
          Matrix::Identity(size, count)};
}

struct NotFinite : std::exception {};

// The map, scaled to about 1 and shifted by 1. Spectra's tolerance is relative to each eigenvalue,
// which one at zero would never meet.
struct ShiftedMap {
  using Scalar = double;
  const LinearMap& map;
  Index size;
  double scale;

  [[nodiscard]] Index rows() const { return size; }
  [[nodiscard]] Index cols() const { return size; }
  void perform_op(const double* from, double* to) const {
    const Eigen::Map<const Vector> input(from, size);
    Eigen::Map<Vector> output(to, size);
    output = map(input) / scale + input;
    if (!output.allFinite()) throw NotFinite();
  }
};

}  // namespace

Eigenpairs symmetric_eigenpairs(const Matrix& symmetric) {
  if (!symmetric.allFinite()) return undefined_pairs(symmetric.rows(), symmetric.rows());
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

Matrix matrix_of(const LinearMap& map, Index size) {
  Matrix matrix(size, size);
  parallel_for(static_cast<std::size_t>(size), [&](std::size_t column) {
    matrix.col(static_cast<Index>(column)) = map(Vector::Unit(size, static_cast<Index>(column)));
  });
  return (matrix + matrix.transpose()) / 2;
}

Eigenpairs lanczos(const LinearMap& map, Index size, const LanczosOptions& options) {
  const Index count = std::min(options.count, size);
  const Index basis = options.basis > 0 ? options.basis : 2 * count + 10;
  if (size <= basis) {
    const Eigenpairs all = symmetric_eigenpairs(matrix_of(map, size));
    return {all.values.head(count), all.vectors.leftCols(count)};
  }
  Vector start(size);
  RandomStream(0, 0).fill_normal({Purpose::analysis},
                                 {start.data(), static_cast<std::size_t>(size)});
  start.normalize();
  // Some of the random vector stays, in case another eigenvalue has overtaken the guess's.
  if (options.guess.size() == size && options.guess.allFinite()) {
    start = (options.guess.normalized() + 0.1 * start).normalized();
  }
  ShiftedMap shifted{map, size, map(start).stableNorm()};
  if (shifted.scale == 0) return {Vector::Zero(count), Matrix::Identity(size, count)};
  try {
    Spectra::SymEigsSolver<ShiftedMap> solver(shifted, count, basis);
    solver.init(start.data());
    solver.compute(Spectra::SortRule::LargestAlge, 300, options.tolerance);
    if (solver.info() != Spectra::CompInfo::Successful) return undefined_pairs(size, count);
    return {(solver.eigenvalues().array() - 1) * shifted.scale, solver.eigenvectors()};
  } catch (const NotFinite&) {
    return undefined_pairs(size, count);
  }
}

Vector solve_symmetric(const Matrix& symmetric, const Vector& right_side) {
  // The blocked factorization is faster, but needs the matrix to be definite in floating point.
  const Eigen::LLT<Matrix> factors(symmetric);
  if (factors.info() == Eigen::Success) return factors.solve(right_side);
  return symmetric.ldlt().solve(right_side);
}

Matrix gram(const Matrix& matrix) {
  Symmetric product;
  product.clear(matrix.rows());
  product.add_gram(matrix);
  return product.lower().selfadjointView<Eigen::Lower>();
}

}  // namespace pinnscope
