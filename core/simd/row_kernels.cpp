// Kernels over rows: formula tapes, the seeds of a backward pass, and normal numbers.
#include "core/simd/kernels.h"
#include "core/simd/targets.h"

// foreach_target.h includes this file again for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
#include "core/simd/tanh-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pinnscope::simd::HWY_NAMESPACE {
namespace {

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
T weigh(const T* residuals, const T* multipliers, T scale, T* weighed, std::size_t count) {
  const Tag<T> tag;
  const Vec<T> factor = hn::Set(tag, scale);
  Vec<T> squares = hn::Zero(tag);
  for (std::size_t i = 0; i < count; i += lanes<T>) {
    Vec<T> r = load(residuals + i);
    Vec<T> result = factor * r;
    if (multipliers != nullptr) result = result * load(multipliers + i);
    if (i + lanes<T> > count) {
      const auto real = hn::FirstN(tag, count - i);
      r = hn::IfThenElseZero(real, r);
      result = hn::IfThenElseZero(real, result);
    }
    squares = hn::MulAdd(r, r, squares);
    store(result, weighed + i);
  }
  return hn::GetLane(hn::SumOfLanes(tag, squares));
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

void dense(DenseKernels* table) { *table = {dot, update_and_dot}; }

void box_muller(const std::uint32_t* words, double* normals, std::size_t count) {
  constexpr std::size_t half = normal_group / 2;
  const Tag<float> tag;
  const hn::RebindToUnsigned<Tag<float>> natural;
  const hn::RebindToSigned<Tag<float>> whole;
  const hn::Rebind<float, Tag<double>> narrow;
  for (std::size_t first = 0; first < count; first += normal_group) {
    alignas(alignment) float group[normal_group];
    for (std::size_t i = 0; i < half; i += lanes<float>) {
      const auto size_bits = hn::ShiftRight<1>(hn::LoadU(natural, words + first + i));
      const auto turn_bits = hn::LoadU(natural, words + first + half + i);
      const Vec<float> uniform = hn::MulAdd(hn::ConvertTo(tag, hn::BitCast(whole, size_bits)),
                                            splat<float>(0x1p-31), splat<float>(0x1p-32));
      const Vec<float> radius = hn::Sqrt(hn::Abs(splat<float>(2) * hn::Log(tag, uniform)));
      const Vec<float> angle = hn::ConvertTo(tag, hn::BitCast(whole, turn_bits)) *
                               splat<float>(std::numbers::pi * 0x1p-31);
      store(radius * hn::Cos(tag, angle), group + i);
      store(radius * hn::Sin(tag, angle), group + half + i);
    }
    if (first + normal_group > count) {
      for (std::size_t i = first; i < count; ++i) normals[i] = group[i - first];
      break;
    }
    for (std::size_t i = 0; i < normal_group; i += lanes<double>) {
      hn::StoreU(hn::PromoteTo(Tag<double>(), hn::Load(narrow, group + i)), Tag<double>(),
                 normals + first + i);
    }
  }
}

void rows_f32(RowKernels<float>* table) { *table = {lanes<float>, run_tape<float>, weigh<float>}; }
void rows_f64(RowKernels<double>* table) {
  *table = {lanes<double>, run_tape<double>, weigh<double>};
}

}  // namespace
}  // namespace pinnscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinnscope::simd {

HWY_EXPORT(rows_f32);
HWY_EXPORT(rows_f64);
HWY_EXPORT(box_muller);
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

void normals_from_bits(const std::uint32_t* words, std::span<double> normals) {
  HWY_DYNAMIC_DISPATCH(box_muller)(words, normals.data(), normals.size());
}

}  // namespace pinnscope::simd
#endif
