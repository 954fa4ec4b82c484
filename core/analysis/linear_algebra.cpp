#include "core/analysis/linear_algebra.h"

#include <Spectra/SymEigsSolver.h>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "core/simd/kernels.h"
#include "core/support/parallel.h"
#include "core/support/random.h"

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

// On the SIMD kernels, since Eigen's own are fixed to the oldest instruction set.
Matrix gram(const Matrix& matrix) {
  constexpr std::size_t slab = 192, band = 48;
  const auto size = static_cast<std::size_t>(matrix.rows()),
             inner = static_cast<std::size_t>(matrix.cols());
  const std::size_t stride = simd::padded(size, simd::alignment / sizeof(double));
  const auto multiply = simd::layer_kernels<double>().multiply;
  simd::Buffer<double> product(size * stride), columns(std::min(slab, inner) * stride);
  for (std::size_t first = 0; first < inner; first += slab) {
    throw_if_cancelled();
    const std::size_t depth = std::min(slab, inner - first);
    Eigen::Map<Matrix>(columns.data(), static_cast<Index>(stride), static_cast<Index>(depth))
        .topRows(matrix.rows()) =
        matrix.middleCols(static_cast<Index>(first), static_cast<Index>(depth));
    parallel_for((size + band - 1) / band, [&](std::size_t index) {
      const std::size_t row = index * band;
      multiply({&product[row * stride + row], stride, &columns[row], 1, stride, &columns[row],
                stride, std::min(band, size - row), depth, size - row, true});
    });
  }
  const Eigen::Map<Matrix> padded(product.data(), static_cast<Index>(stride), matrix.rows());
  return padded.topRows(matrix.rows()).selfadjointView<Eigen::Lower>();
}

}  // namespace pinnscope
