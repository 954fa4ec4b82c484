#include "core/numerics/symmetric.h"

#include <Eigen/Cholesky>

#include "core/support/parallel.h"

namespace pinnscope {
namespace {

// The kernels' tiles divide a panel evenly on every instruction set.
constexpr Index panel = 24, slab = 256, factor_block = 2 * panel;

// Calls task(first, count) for pieces of `size` things, on every core if the work is worth it.
template <class Task>
void for_pieces(Index size, Index piece, double work, const Task& task) {
  const auto indexed = [&](std::size_t index) {
    const Index first = static_cast<Index>(index) * piece;
    task(first, std::min(piece, size - first));
  };
  const auto count = static_cast<std::size_t>((size + piece - 1) / piece);
  if (work > 2e5) return parallel_for(count, std::cref(indexed));
  for (std::size_t index = 0; index < count; ++index) indexed(index);
}

}  // namespace

void Symmetric::clear(Index size) {
  size_ = size;
  stride_ = (size + panel - 1) / panel * panel;
  entries_.assign(static_cast<std::size_t>(stride_ * stride_), 0);
}

Eigen::Map<Matrix> Symmetric::padded() { return {entries_.data(), stride_, stride_}; }

Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> Symmetric::lower() const {
  return {entries_.data(), size_, size_, Eigen::OuterStride<>(stride_)};
}

// Adds rows·rowsᵀ to the corner from `first` on. A slab of columns is first copied into panels,
// each contiguous, so that the kernel streams through memory.
template <class Rows>
void Symmetric::add_products(const Rows& rows, Index first) {
  const Index size = stride_ - first;
  const auto multiply = simd::multiply_kernel<double>();
  double* const panels =
      simd::at_least(panels_, static_cast<std::size_t>(size * std::min(slab, rows.cols())));
  for (Index column = 0; column < rows.cols(); column += slab) {
    throw_if_cancelled();
    const Index depth = std::min(slab, rows.cols() - column);
    for_pieces(size, panel, static_cast<double>(4 * size * depth), [&](Index row, Index /*count*/) {
      Eigen::Map<Eigen::Matrix<double, panel, Eigen::Dynamic>> packed(panels + row * depth, panel,
                                                                      depth);
      if (row + panel <= rows.rows()) {
        packed = rows.template block<panel, Eigen::Dynamic>(row, column, panel, depth);
      } else {
        packed.setZero().topRows(rows.rows() - row) =
            rows.block(row, column, rows.rows() - row, depth);
      }
    });
    for_pieces(
        size, panel, static_cast<double>(size * size * depth) / 8,
        [&](Index left, Index /*count*/) {
          for (Index right = left; right < size; right += panel) {
            multiply({&padded()(first + right, first + left), static_cast<std::size_t>(stride_),
                      panels + left * depth, 1, panel, panels + right * depth, panel, panel,
                      static_cast<std::size_t>(depth), panel, true});
          }
        });
  }
}

void Symmetric::add_gram(const Eigen::Ref<const Matrix>& matrix, double factor) {
  add_products(factor * matrix, 0);
}

void Symmetric::add_transposed_gram(const Eigen::Ref<const Matrix>& matrix) {
  add_products(matrix.transpose(), 0);
}

// What is still to be factored is kept negated, since the kernel can only add.
bool Symmetric::factor(const Symmetric& matrix, double shift) {
  if (size_ != matrix.size_) clear(matrix.size_);
  auto all = padded().topLeftCorner(size_, size_);
  for_pieces(size_, panel, static_cast<double>(size_ * size_), [&](Index first, Index count) {
    all.block(first, first, size_ - first, count) =
        -matrix.lower().block(first, first, size_ - first, count);
  });
  all.diagonal().array() -= shift;
  for (Index first = 0; first < size_; first += factor_block) {
    const Index width = std::min(factor_block, size_ - first), rest = size_ - first - width;
    const Eigen::LLT<Matrix> corner(-all.block(first, first, width, width));
    if (corner.info() != Eigen::Success || !corner.matrixLLT().diagonal().allFinite()) return false;
    all.block(first, first, width, width) = corner.matrixL();
    auto below = all.block(first + width, first, rest, width);
    for_pieces(rest, 4 * panel, static_cast<double>(rest * width * width),
               [&](Index row, Index count) {
                 below.middleRows(row, count) =
                     corner.matrixU().solve<Eigen::OnTheRight>(-below.middleRows(row, count));
               });
    if (rest > 0) add_products(Eigen::Ref<const Matrix>(below), first + width);
  }
  return true;
}

Vector Symmetric::solve(Vector right_side) const {
  const auto factor = lower();
  for (Index i = 0; i < size_; ++i) {
    right_side[i] /= factor(i, i);
    right_side.tail(size_ - i - 1) -= right_side[i] * factor.col(i).tail(size_ - i - 1);
  }
  for (Index i = size_; i-- > 0;)
    right_side[i] =
        (right_side[i] - factor.col(i).tail(size_ - i - 1).dot(right_side.tail(size_ - i - 1))) /
        factor(i, i);
  return right_side;
}

// The kernel's rows are columns here, so it forms rightᵀ·leftᵀ.
Matrix quick_product(const Eigen::Ref<const Matrix>& left, const Eigen::Ref<const Matrix>& right) {
  thread_local simd::Buffer<double> buffer;
  const auto size = [](Index count) { return static_cast<std::size_t>(count); };
  const std::size_t stride = simd::padded(size(left.rows()), simd::alignment / sizeof(double));
  double* const room = simd::at_least(buffer, stride * size(left.cols() + right.cols()));
  Eigen::Map<Matrix> both(room, static_cast<Index>(stride), left.cols() + right.cols());
  both.topLeftCorner(left.rows(), left.cols()) = left;
  both.bottomLeftCorner(both.rows() - left.rows(), left.cols()).setZero();
  simd::multiply_kernel<double>()({&both(0, left.cols()), stride, right.data(),
                                   size(right.outerStride()), 1, room, stride, size(right.cols()),
                                   size(left.cols()), stride, false});
  return both.topRightCorner(left.rows(), right.cols());
}

Vector symmetric_product(const Vector& entries, const Vector& vector) {
  const Index size = vector.size();
  const auto dot = simd::dense_kernels().dot;
  Vector product(size);
  for_pieces(size, 64, static_cast<double>(entries.size()), [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i)
      product[i] = dot(&entries[i * size], vector.data(), static_cast<std::size_t>(size));
  });
  return product;
}

Vector update_and_multiply(Vector& entries, double scale, const Matrix& left, const Matrix& right,
                           const Vector& vector) {
  const Index size = vector.size();
  const auto update = simd::dense_kernels().update_and_dot;
  Vector product(size);
  for_pieces(size, 64, static_cast<double>(entries.size()), [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i)
      product[i] = update(&entries[i * size], {scale, right(i, 0), right(i, 1)}, left.data(),
                          vector.data(), static_cast<std::size_t>(size));
  });
  return product;
}

}  // namespace pinnscope
