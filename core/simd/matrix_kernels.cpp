// Matrix products, for the layers of a network and for the normal equations.
#include <algorithm>

#include "core/simd/kernels.h"
#include "core/simd/targets.h"

// foreach_target.h includes this file again for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/matrix_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "core/simd/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pinnscope::simd::HWY_NAMESPACE {
namespace {

// A tile of `rows` × `vectors` of C stays in registers while A and B stream past it.
template <class T, std::size_t rows, std::size_t vectors>
HWY_INLINE void multiply_tile(const MatrixProduct<T>& product, std::size_t row,
                              std::size_t column) {
  const Tag<T> tag;
  const std::size_t a_row = product.a_row_stride, a_inner = product.a_inner_stride;
  const std::size_t b_stride = product.b_stride, c_stride = product.c_stride;
  const T* HWY_RESTRICT a = product.a + row * a_row;
  const T* HWY_RESTRICT b = product.b + column;
  T* HWY_RESTRICT c = product.c + row * c_stride + column;
  Vec<T> sums[rows * vectors];
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < rows * vectors; ++i) sums[i] = hn::Zero(tag);
  for (std::size_t k = product.inner; k > 0; --k, a += a_inner, b += b_stride) {
    Vec<T> from_b[vectors];
    PINNSCOPE_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) from_b[v] = load(b + v * lanes<T>);
    PINNSCOPE_UNROLL
    for (std::size_t r = 0; r < rows; ++r) {
      const Vec<T> from_a = hn::Set(tag, a[r * a_row]);
      PINNSCOPE_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) {
        sums[r * vectors + v] = hn::MulAdd(from_a, from_b[v], sums[r * vectors + v]);
      }
    }
  }
  const bool accumulate = product.accumulate;
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < rows * vectors; ++i) {
    T* to = c + i / vectors * c_stride + i % vectors * lanes<T>;
    store(accumulate ? sums[i] + load(to) : sums[i], to);
  }
}

template <class T, std::size_t rows, std::size_t vectors>
HWY_NOINLINE void multiply_panel(const MatrixProduct<T>& given, std::size_t row,
                                 std::size_t column) {
  const MatrixProduct<T> product = given;  // a copy, which the stores cannot alias
  for (; row + rows <= product.rows; row += rows)
    multiply_tile<T, rows, vectors>(product, row, column);
  if constexpr (rows > 1) {
    if (row < product.rows)
      multiply_panel<T, (rows > 4 ? 4 : rows / 2), vectors>(given, row, column);
  }
}

// A tile's sums take three quarters of the registers, which leaves the rest for its operands.
template <class T>
void multiply_vectors(const MatrixProduct<T>& product, std::size_t left) {
  constexpr std::size_t sums = registers * 3 / 4, widest = registers > 16 ? 4 : 3;
  for (std::size_t column = 0, panels = padded(left, widest) / widest; panels > 0; --panels) {
    const std::size_t vectors = padded(left, panels) / panels;  // narrow panels are the slowest
    if constexpr (widest == 4) {
      if (vectors == 4) multiply_panel<T, sums / 4, 4>(product, 0, column);
    }
    if (vectors == 3) multiply_panel<T, sums / 3, 3>(product, 0, column);
    if (vectors == 2) multiply_panel<T, 6, 2>(product, 0, column);
    if (vectors == 1) multiply_panel<T, 8, 1>(product, 0, column);
    left -= vectors;
    column += vectors * lanes<T>;
  }
}

// The last few columns of C as dot products, whose lanes run along the inner index and so are full.
template <class T, std::size_t columns>
HWY_NOINLINE void multiply_tail(const MatrixProduct<T>& given, std::size_t first) {
  constexpr std::size_t rows = std::min<std::size_t>(4, lanes<T> / columns);
  const MatrixProduct<T> product = given;
  const Tag<T> tag;
  const T* b[columns];
  PINNSCOPE_UNROLL
  for (std::size_t j = 0; j < columns; ++j)
    b[j] = product.b_transposed + std::min(first + j, product.columns - 1) * product.a_row_stride;
  const auto real = hn::FirstN(tag, product.columns - first);
  for (std::size_t row = 0; row < product.rows; row += rows) {
    const T* a[rows];
    Vec<T> sums[rows * columns];
    PINNSCOPE_UNROLL
    for (std::size_t r = 0; r < rows; ++r)
      a[r] = product.a + std::min(row + r, product.rows - 1) * product.a_row_stride;
    PINNSCOPE_UNROLL
    for (Vec<T>& sum : sums) sum = hn::Zero(tag);
    for (std::size_t k = 0; k < product.inner; k += lanes<T>) {
      Vec<T> from_b[columns];
      PINNSCOPE_UNROLL
      for (std::size_t j = 0; j < columns; ++j) from_b[j] = load_once(b[j] + k);
      PINNSCOPE_UNROLL
      for (std::size_t r = 0; r < rows; ++r) {
        const Vec<T> from_a = load_once(a[r] + k);
        PINNSCOPE_UNROLL
        for (std::size_t j = 0; j < columns; ++j)
          sums[r * columns + j] = hn::MulAdd(from_a, from_b[j], sums[r * columns + j]);
      }
    }
    const Vec<T> totals = totals_of<T, rows * columns>(sums);
    PINNSCOPE_UNROLL
    for (std::size_t r = 0; r < rows; ++r) {
      if (row + r == product.rows) break;
      const auto order = hn::And(hn::Iota(hn::RebindToSigned<Tag<T>>(), r * columns),
                                 hn::Set(hn::RebindToSigned<Tag<T>>(), lanes<T> - 1));
      const Vec<T> own =
          hn::IfThenElseZero(real, hn::TableLookupLanes(totals, hn::IndicesFromVec(tag, order)));
      T* to = product.c + (row + r) * product.c_stride + first;
      store(product.accumulate ? own + load(to) : own, to);
    }
  }
}

// Takes the tail, and says so, if that is cheaper than one more vector of columns.
template <class T, std::size_t columns = 1>
bool took_tail(const MatrixProduct<T>& product, std::size_t tail) {
  if constexpr (columns <= std::min<std::size_t>(4, lanes<T> / 2)) {
    if (tail > columns) return took_tail<T, 2 * columns>(product, tail);
    if (product.inner <= lanes<T> || columns * (product.inner / lanes<T> + 5) + 4 > product.inner)
      return false;
    multiply_tail<T, columns>(product, product.columns - tail);
    return true;
  }
  return false;
}

template <class T>
void multiply(const MatrixProduct<T>& product) {
  const std::size_t tail = product.columns % lanes<T>;
  const bool whole = tail == 0 || (product.b_transposed != nullptr && took_tail(product, tail));
  const std::size_t vectors = product.columns / lanes<T> + (whole ? 0 : 1);
  // So long a piece of B's panel stays in the first-level cache.
  constexpr std::size_t longest = 96;
  if (product.inner <= longest + longest / 2) return multiply_vectors(product, vectors);
  MatrixProduct<T> piece = product;
  for (std::size_t left = product.inner; left > 0; left -= piece.inner) {
    piece.inner = std::min(left, longest);
    multiply_vectors(piece, vectors);
    piece.a += piece.inner * piece.a_inner_stride;
    piece.b += piece.inner * piece.b_stride;
    piece.accumulate = true;
  }
}

void multiply_f32(Multiply<float>* function) { *function = multiply<float>; }
void multiply_f64(Multiply<double>* function) { *function = multiply<double>; }

}  // namespace
}  // namespace pinnscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinnscope::simd {

HWY_EXPORT(multiply_f32);
HWY_EXPORT(multiply_f64);

template <>
Multiply<float> multiply_kernel() {
  Multiply<float> function = nullptr;
  HWY_DYNAMIC_DISPATCH(multiply_f32)(&function);
  return function;
}

template <>
Multiply<double> multiply_kernel() {
  Multiply<double> function = nullptr;
  HWY_DYNAMIC_DISPATCH(multiply_f64)(&function);
  return function;
}

}  // namespace pinnscope::simd
#endif
