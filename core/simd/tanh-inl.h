// tanh with one division, or with none near 0. Included once per instruction set, after
// hwy/highway.h.
#if defined(PINNSCOPE_TANH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNSCOPE_TANH_INL
#undef PINNSCOPE_TANH_INL
#else
#define PINNSCOPE_TANH_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <numbers>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pinnscope::simd::HWY_NAMESPACE {

// Limits x to [−bound, bound] and keeps a NaN, as x86 does for the second operand.
template <class V>
HWY_INLINE V clamp(V x, V bound) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  return hn::Min(bound, hn::Max(hn::Neg(bound), x));
#else
  return hn::IfThenElse(hn::Gt(hn::Abs(x), bound), hn::CopySign(bound, x), x);
#endif
}

// With x = k·ln(2)/2 + h and tanh h = odd/even, a minimax fraction whose own error is 6e-18 in f64,
//   tanh x = (m·(even + odd) + odd) / (m·(even + odd) + even),   m = (2ᵏ − 1)/2.
// That is accurate near 0 too, where m = 0. Each stage is taken for `count` vectors at once,
// because one vector's chain of dependencies is longer than the processor looks ahead.
template <class T, std::size_t count>
HWY_INLINE void tanh_in_place(Vec<T> (&x)[count]) {
  constexpr bool wide = sizeof(T) == 8;
  constexpr int mantissa_bits = wide ? 52 : 23;
  const Tag<T> tag;
  const hn::RebindToUnsigned<Tag<T>> bits;
  // Adding it rounds to a whole number, and leaves the biased exponent of 2ᵏ⁻¹ in the low bits.
  const Vec<T> magic = splat<T>(wide ? 0x1.8p52 + 1022 : 0x1.8p23 + 126);
  Vec<T> shifted[count], square[count], even[count], odd[count];
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < count; ++i) x[i] = clamp(x[i], splat<T>(wide ? 20 : 10));
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < count; ++i) {
    shifted[i] = hn::MulAdd(x[i], splat<T>(2 / std::numbers::ln2), magic);
  }
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < count; ++i) {
    x[i] = hn::NegMulAdd(shifted[i] - magic, splat<T>(std::numbers::ln2 / 2), x[i]);
  }
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < count; ++i) square[i] = x[i] * x[i];
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < count; ++i) {
    const Vec<T> y = square[i];
    if constexpr (wide) {
      const Vec<T> base = splat<T>(945.6988323092918);
      odd[i] = x[i] * hn::MulAdd(y + splat<T>(105.06654745853905), y, base);
      even[i] = hn::MulAdd(hn::MulAdd(y, splat<T>(15.00665288107252), splat<T>(420.2994915616309)),
                           y, base);
    } else {
      const Vec<T> base = splat<T>(15.017924556478048);
      odd[i] = x[i] * (y + base);
      even[i] = hn::MulAdd(y, splat<T>(6.005971155234721), base);
    }
  }
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < count; ++i) {
    const Vec<T> m = hn::BitCast(tag, hn::ShiftLeft<mantissa_bits>(hn::BitCast(bits, shifted[i]))) -
                     splat<T>(0.5);
    const Vec<T> sum = even[i] + odd[i];
    x[i] = hn::MulAdd(m, sum, odd[i]) / hn::MulAdd(m, sum, even[i]);
  }
}

// Up to this size of x a minimax polynomial will do. Its own error is 3e-17 in f64.
inline constexpr double near_zero = 0.125;

template <class T, std::size_t count>
HWY_INLINE void tanh_near_zero(Vec<T> (&x)[count]) {
  constexpr auto coefficients = [] {
    if constexpr (sizeof(T) == 8) {
      return std::array{-0.00869973630642996, 0.021866698347222678, -0.05396823231180489,
                        0.1333333332599231, -0.3333333333332525};
    } else {
      return std::array{-0.05252036112666959, 0.13330403469265936, -0.3333331643002827};
    }
  }();
  Vec<T> square[count], sum[count];
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < count; ++i) {
    square[i] = x[i] * x[i];
    sum[i] = splat<T>(coefficients[0]);
  }
  PINNSCOPE_UNROLL
  for (std::size_t k = 1; k < coefficients.size(); ++k) {
    PINNSCOPE_UNROLL
    for (std::size_t i = 0; i < count; ++i)
      sum[i] = hn::MulAdd(sum[i], square[i], splat<T>(coefficients[k]));
  }
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < count; ++i) x[i] = hn::MulAdd(x[i] * square[i], sum[i], x[i]);
}

// `size` is a multiple of the lanes.
template <class T>
HWY_NOINLINE void tanh_array(T* HWY_RESTRICT values, std::size_t size) {
  constexpr std::size_t together = 4;
  std::size_t at = 0;
  for (; at + together * lanes<T> <= size; at += together * lanes<T>) {
    Vec<T> x[together];
    PINNSCOPE_UNROLL
    for (std::size_t i = 0; i < together; ++i) x[i] = load(values + at + i * lanes<T>);
    tanh_in_place<T>(x);
    PINNSCOPE_UNROLL
    for (std::size_t i = 0; i < together; ++i) store(x[i], values + at + i * lanes<T>);
  }
  for (; at < size; at += lanes<T>) {
    Vec<T> x[1] = {load(values + at)};
    tanh_in_place<T>(x);
    store(x[0], values + at);
  }
}

}  // namespace pinnscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
