// Normal numbers, and the batches of several members, from a block of random bits in each lane.
#include <algorithm>
#include <numbers>

#include "core/simd/kernels.h"
#include "core/simd/targets.h"

// foreach_target.h includes this file again for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/random_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
#include "core/simd/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pinnscope::simd::HWY_NAMESPACE {
namespace {

using Words = Vec<std::uint64_t>;

HWY_INLINE Words words_of(std::uint64_t word) { return hn::Set(Tag<std::uint64_t>(), word); }

// The product of the low halves.
HWY_INLINE Words times_low(Words a, Words b) {
#if HWY_TARGET == HWY_SCALAR
  return words_of((a.raw & 0xFFFFFFFFU) * (b.raw & 0xFFFFFFFFU));
#else
  const hn::Repartition<std::uint32_t, Tag<std::uint64_t>> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
#endif
}

struct Product {
  Words high, low;
};

// No processor multiplies whole words in a vector to twice their length, so it goes by halves.
HWY_INLINE Product times(Words a, std::uint64_t factor) {
  const Words half = words_of(0xFFFFFFFFU), upper = hn::ShiftRight<32>(a);
  const Words low = words_of(factor), high = words_of(factor >> 32U);
  const Words least = times_low(a, low);
  const Words first = times_low(upper, low) + hn::ShiftRight<32>(least);
  const Words second = times_low(a, high) + hn::And(first, half);
  return {times_low(upper, high) + hn::ShiftRight<32>(first) + hn::ShiftRight<32>(second),
          hn::Or(hn::ShiftLeft<32>(second), hn::And(least, half))};
}

// Philox4x64 (Salmon, Moraes, Dror and Shaw, 2011), which Random123 has only for one block at a
// time.
HWY_INLINE void philox(const PhiloxBlocks& blocks, Words index, Words member, Words (&x)[4]) {
  constexpr std::array<std::uint64_t, 2> factors{0xD2E7470EE14C6C93U, 0xCA5A826395121157U},
      key_steps{0x9E3779B97F4A7C15U, 0xBB67AE8584CAA73BU};
  x[0] = words_of(blocks.counter[0]) + index;
  PINNSCOPE_UNROLL
  for (std::size_t k = 1; k < 4; ++k) x[k] = words_of(blocks.counter[k]);
  PINNSCOPE_UNROLL
  for (std::size_t round = 0; round < philox_rounds; ++round) {
    const Product one = times(x[0], factors[0]), other = times(x[2], factors[1]);
    x[0] = hn::Xor(other.high, hn::Xor(x[1], words_of(blocks.seed + round * key_steps[0])));
    x[2] = hn::Xor(one.high, hn::Xor(x[3], member + words_of(round * key_steps[1])));
    x[1] = other.low;
    x[3] = one.low;
  }
}

constexpr std::size_t normal_group = 32;  // Box–Muller takes so many words at a time

HWY_INLINE void box_muller(const std::uint32_t* words, double* normals, std::size_t count) {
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

void draw_normals(const PhiloxBlocks* given, double* normals, std::size_t count) {
  constexpr std::size_t piece = 8 * normal_group;
  const PhiloxBlocks blocks = *given;  // a copy, which the stores cannot alias
  const Tag<std::uint64_t> tag;
  for (std::size_t first = 0; first < count; first += piece) {
    const std::size_t size = std::min(piece, count - first);
    alignas(alignment) std::uint64_t bits[piece / 2];
    for (std::size_t i = 0; i < padded(size, normal_group) / words_per_block;
         i += lanes<std::uint64_t>) {
      Words x[4];
      philox(blocks, hn::Iota(tag, first / words_per_block + i), words_of(blocks.members[0]), x);
      hn::StoreInterleaved4(x[0], x[1], x[2], x[3], tag, bits + 4 * i);
    }
    alignas(alignment) std::uint32_t words[piece];
    hwy::CopyBytes<sizeof words>(bits, words);
    box_muller(words, normals + first, size);
  }
}

void draw_indices(const PhiloxBlocks* given, std::uint32_t count, std::uint32_t* indices,
                  std::size_t size) {
  const PhiloxBlocks blocks = *given;
  const std::span members = blocks.members;
  const hn::Rebind<std::uint32_t, Tag<std::uint64_t>> narrow;
  for (std::size_t member = 0; member < members.size(); member += lanes<std::uint64_t>) {
    const Words own = hn::LoadU(Tag<std::uint64_t>(), &members[member]);
    for (std::size_t block = 0, at = member; at < size; ++block) {
      Words x[4];
      philox(blocks, words_of(block), own, x);
      PINNSCOPE_UNROLL
      for (std::size_t k = 0; k < words_per_block; ++k, at += members.size()) {
        const Words word = k % 2 == 0 ? x[k / 2] : hn::ShiftRight<32>(x[k / 2]);
        const Words index = hn::ShiftRight<32>(times_low(word, words_of(count)));
        if (at < size) hn::StoreU(hn::TruncateTo(narrow, index), narrow, indices + at);
      }
    }
  }
}

}  // namespace
}  // namespace pinnscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinnscope::simd {

HWY_EXPORT(draw_normals);
HWY_EXPORT(draw_indices);

void normals_of(const PhiloxBlocks& blocks, std::span<double> normals) {
  HWY_DYNAMIC_DISPATCH(draw_normals)(&blocks, normals.data(), normals.size());
}

void indices_in_lanes(const PhiloxBlocks& blocks, std::uint32_t count,
                      std::span<std::uint32_t> indices) {
  HWY_DYNAMIC_DISPATCH(draw_indices)(&blocks, count, indices.data(), indices.size());
}

}  // namespace pinnscope::simd
#endif
