// Kernels over rows: their points, formula tapes and the seeds of a backward pass.
#include "core/simd/kernels.h"
#include "core/simd/targets.h"

// foreach_target.h includes this file again for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "core/simd/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pinnscope::simd::HWY_NAMESPACE {
namespace {

template <class T>
void load_rows(const T* HWY_RESTRICT column, std::size_t column_count, std::size_t stride,
               const std::uint32_t* HWY_RESTRICT points, std::size_t count, T* HWY_RESTRICT row) {
  const Tag<T> tag;
  const std::size_t whole = count / lanes<T> * lanes<T>;
  for (; column_count > 0; --column_count, column += stride, row += row_length) {
    if (points == nullptr) {
      for (std::size_t i = 0; i < whole; i += lanes<T>) store(hn::LoadU(tag, column + i), row + i);
      if (whole == count) continue;
      store(hn::IfThenElse(hn::FirstN(tag, count - whole), hn::LoadU(tag, column + whole),
                           hn::Set(tag, *column)),
            row + whole);
      continue;
    }
    for (std::size_t i = 0; i < whole; i += lanes<T>) {
      PINNSCOPE_UNROLL
      for (std::size_t k = 0; k < lanes<T>; ++k) row[i + k] = column[points[i + k]];
    }
    if (whole == count) continue;
    store(hn::Set(tag, column[*points]), row + whole);
    for (std::size_t i = whole; i < count; ++i) row[i] = column[points[i]];
  }
}

template <class T>
void run_tape(std::span<const formula::Instruction> tape, T* rows, std::size_t count) {
  using formula::Operation;
  constexpr std::size_t width = lanes<T>;
  for (const formula::Instruction& instruction : tape) {
    T* result = rows + static_cast<std::size_t>(instruction.result) * row_length;
    const T* a = rows + static_cast<std::size_t>(instruction.a) * row_length;
    const T* b = rows + static_cast<std::size_t>(instruction.b) * row_length;
    const Operation operation = instruction.operation;
    if (operation == Operation::subtract) {
      for (std::size_t i = 0; i < count; i += width) store(load(a + i) - load(b + i), result + i);
    } else if (operation == Operation::add) {
      for (std::size_t i = 0; i < count; i += width) store(load(a + i) + load(b + i), result + i);
    } else if (operation == Operation::multiply) {
      for (std::size_t i = 0; i < count; i += width) store(load(a + i) * load(b + i), result + i);
    } else if (operation == Operation::divide) {
      for (std::size_t i = 0; i < count; i += width) store(load(a + i) / load(b + i), result + i);
    } else if (operation == Operation::affine) {
      const Vec<T> factor = splat<T>(instruction.factor), offset = splat<T>(instruction.offset);
      for (std::size_t i = 0; i < count; i += width) {
        store(hn::MulAdd(load(a + i), factor, offset), result + i);
      }
    } else if (operation == Operation::number) {
      for (std::size_t i = 0; i < count; i += width)
        store(splat<T>(instruction.offset), result + i);
    } else {
      // Highway's own functions hide NaN.
      for (std::size_t i = 0; i < padded(count, width); ++i) {
        result[i] = formula::apply(operation, a[i], b[i]);
      }
    }
  }
}

template <class T>
void weigh(const T* residuals, const T* multipliers, T scale, T* weighed, std::size_t count,
           T* total) {
  const Tag<T> tag;
  const Vec<T> factor = hn::Set(tag, scale);
  Vec<T> squares = hn::Zero(tag);
  const std::size_t whole = count / lanes<T> * lanes<T>;
  for (std::size_t i = 0; i < whole; i += lanes<T>) {
    const Vec<T> r = load_once(residuals + i);
    squares = hn::MulAdd(r, r, squares);
    store(multipliers == nullptr ? factor * r : factor * r * load(multipliers + i), weighed + i);
  }
  if (whole < count) {
    const auto real = hn::FirstN(tag, count - whole);
    const Vec<T> r = hn::IfThenElseZero(real, load(residuals + whole));
    squares = hn::MulAdd(r, r, squares);
    store(hn::IfThenElseZero(
              real, multipliers == nullptr ? factor * r : factor * r * load(multipliers + whole)),
          weighed + whole);
  }
  store(load(total) + squares, total);
}

double dot(const double* a, const double* b, std::size_t count) {
  const Tag<double> tag;
  constexpr std::size_t width = lanes<double>;
  Vec<double> even = hn::Zero(tag), odd = even;
  std::size_t i = 0;
  for (; i + 2 * width <= count; i += 2 * width) {
    even = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), even);
    odd = hn::MulAdd(hn::LoadU(tag, a + i + width), hn::LoadU(tag, b + i + width), odd);
  }
  double sum = hn::GetLane(hn::SumOfLanes(tag, even + odd));
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

double update_and_dot(double* row, std::array<double, 3> f, const double* pair,
                      const double* vector, std::size_t count) {
  const Tag<double> tag;
  const Vec<double> own = splat<double>(f[0]), first = splat<double>(f[1]),
                    second = splat<double>(f[2]);
  Vec<double> sums = hn::Zero(tag);
  std::size_t i = 0;
  for (; i + lanes<double> <= count; i += lanes<double>) {
    const Vec<double> added =
        hn::MulAdd(first, hn::LoadU(tag, pair + i), second * hn::LoadU(tag, pair + count + i));
    const Vec<double> entries = hn::MulAdd(own, hn::LoadU(tag, row + i), added);
    hn::StoreU(entries, tag, row + i);
    sums = hn::MulAdd(entries, hn::LoadU(tag, vector + i), sums);
  }
  double sum = hn::GetLane(hn::SumOfLanes(tag, sums));
  for (; i < count; ++i) {
    row[i] = f[0] * row[i] + (f[1] * pair[i] + f[2] * pair[count + i]);
    sum += row[i] * vector[i];
  }
  return sum;
}

void round_to_single(double* values, std::size_t count) {
  const Tag<double> tag;
  const hn::Rebind<float, Tag<double>> narrow;
  std::size_t i = 0;
  for (; i + lanes<double> <= count; i += lanes<double>)
    hn::StoreU(hn::PromoteTo(tag, hn::DemoteTo(narrow, hn::LoadU(tag, values + i))), tag,
               values + i);
  for (; i < count; ++i) values[i] = static_cast<float>(values[i]);
}

void dense(DenseKernels* table) { *table = {dot, update_and_dot, round_to_single}; }

void rows_f32(RowKernels<float>* table) {
  *table = {lanes<float>, load_rows<float>, run_tape<float>, weigh<float>};
}
void rows_f64(RowKernels<double>* table) {
  *table = {lanes<double>, load_rows<double>, run_tape<double>, weigh<double>};
}

}  // namespace
}  // namespace pinnscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinnscope::simd {

HWY_EXPORT(rows_f32);
HWY_EXPORT(rows_f64);
HWY_EXPORT(dense);

DenseKernels dense_kernels() {
  DenseKernels table{};
  HWY_DYNAMIC_DISPATCH(dense)(&table);
  return table;
}

template <>
RowKernels<float> row_kernels() {
  RowKernels<float> table{};
  HWY_DYNAMIC_DISPATCH(rows_f32)(&table);
  return table;
}

template <>
RowKernels<double> row_kernels() {
  RowKernels<double> table{};
  HWY_DYNAMIC_DISPATCH(rows_f64)(&table);
  return table;
}

}  // namespace pinnscope::simd
#endif
