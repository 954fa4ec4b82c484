// What the kernels do with vectors. Included once per instruction set, after hwy/highway.h.
#if defined(PINNSCOPE_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNSCOPE_VECTORS_INL
#undef PINNSCOPE_VECTORS_INL
#else
#define PINNSCOPE_VECTORS_INL
#endif

#include <hwy/highway.h>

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
// For a vector that is used twice. GCC would load it for each use, and the loads are the limit.
template <class T>
HWY_INLINE Vec<T> load_once(const T* from) {
  Vec<T> vector = load(from);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && defined(__GNUC__) && !defined(__clang__)
  asm("" : "+v"(vector.raw));
#endif
  return vector;
}
template <class T>
HWY_INLINE void store(Vec<T> value, T* to) {
  hn::Store(value, Tag<T>(), to);
}

// Lane i of the result is the total of vector i. Both `count` and `span` are powers of 2: the
// vectors are added in pairs until `span` of their lanes have become one.
template <class T, std::size_t count, std::size_t span = lanes<T>>
HWY_INLINE Vec<T> totals_of(const Vec<T>* vectors) {
  if constexpr (span == 1) {
    return *vectors;
  } else {
    constexpr std::size_t half = count == span ? count / 2 : count;
    const Tag<T> tag;
    const Vec<T> low = totals_of<T, half, span / 2>(vectors);
    const Vec<T> high = count == span ? totals_of<T, half, span / 2>(vectors + half) : low;
    if constexpr (sizeof(T) == 8 && lanes<T> == 4 && span == 2) {
      // AVX2 takes two instructions for each of the general shuffles.
      return InterleaveLower(tag, low, high) + InterleaveUpper(tag, low, high);
    } else if constexpr (sizeof(T) == 8 && lanes<T> == 4) {
      return ConcatUpperLower(tag, high, low) + ConcatLowerUpper(tag, high, low);
    } else {
      return ConcatEven(tag, high, low) + ConcatOdd(tag, high, low);
    }
  }
}

// The sum of `count` vectors, in the order in which totals_of adds up lanes.
template <class T, std::size_t count>
HWY_INLINE Vec<T> sum_of(const Vec<T>* vectors) {
  if constexpr (count == 1) {
    return *vectors;
  } else {
    return sum_of<T, count / 2>(vectors) + sum_of<T, count / 2>(vectors + count / 2);
  }
}

}  // namespace pinnscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
