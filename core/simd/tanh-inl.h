// tanh with one division. Included once per instruction set, after hwy/highway.h.
#if defined(PINNSCOPE_TANH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNSCOPE_TANH_INL
#undef PINNSCOPE_TANH_INL
#else
#define PINNSCOPE_TANH_INL
#endif

#include <hwy/highway.h>

#include <numbers>

#include "core/simd/targets.h"

HWY_BEFORE_NAMESPACE();
namespace pinnscope::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
inline constexpr std::size_t lanes = hn::MaxLanes(Tag<T>());
inline constexpr std::size_t registers = lanes<double> == 8 ? 32 : 16;

template <class T>
HWY_INLINE Vec<T> splat(double value) {
  return hn::Set(Tag<T>(), static_cast<T>(value));
}
template <class T>
HWY_INLINE Vec<T> load(const T* from) {
  return hn::Load(Tag<T>(), from);
}
template <class T>
HWY_INLINE void store(Vec<T> value, T* to) {
  hn::Store(value, Tag<T>(), to);
}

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
