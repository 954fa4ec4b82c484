#include "core/numerics/random.h"

// Random123 refuses any processor that it was not tried on. Its plain C99 code needs none of them.
#ifdef __wasm__
#include <cstdint>
#define __riscv
#endif
#include <Random123/philox.h>
#ifdef __wasm__
#undef __riscv
#endif

#include <algorithm>
#include <array>

#include "core/simd/kernels.h"
#include "core/simd/targets.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

using Philox = r123::Philox4x64_R<simd::philox_rounds>;
using simd::words_per_block;

std::array<std::uint64_t, 4> counter_of(const Draw& draw, std::uint64_t index = 0) {
  return {index, static_cast<std::uint64_t>(draw.step), static_cast<std::uint64_t>(draw.substep),
          static_cast<std::uint64_t>(draw.part) << 8U | static_cast<std::uint64_t>(draw.purpose)};
}

// Calls take(i, bits) for `count` blocks from `first` on. Its arguments are copies, so
// that no store can alias them and the compiler works out the round keys once.
template <class Take>
[[gnu::always_inline]] inline void for_blocks(const Philox::key_type key, const Draw& draw,
                                              std::size_t first, std::size_t count,
                                              const Take& take) {
  const auto [ignored, step, substep, kind] = counter_of(draw);
  for (std::size_t i = 0; i < count; ++i)
    take(i, Philox()({{first + i, step, substep, kind}}, key));
}

}  // namespace

RandomStream::RandomStream(std::int64_t seed, std::int64_t member)
    : seed_(static_cast<std::uint64_t>(seed)), member_(static_cast<std::uint32_t>(member)) {}

void RandomStream::fill_normal(Draw draw, std::span<double> normals) const {
  const std::array<std::uint64_t, 1> member{member_};
  for_segments(normals.size(), [&](std::size_t first, std::size_t count) {
    simd::normals_of({counter_of(draw, first / words_per_block), seed_, member},
                     normals.subspan(first, count));
  });
}

void RandomStream::fill_uniform(Draw draw, std::span<double> uniforms) const {
  for_blocks({{seed_, member_}}, draw, 0, (uniforms.size() + 3) / 4,
             [&](std::size_t i, const Philox::ctr_type& bits) {
               for (std::size_t k = 0; k < 4 && 4 * i + k < uniforms.size(); ++k)
                 uniforms[4 * i + k] = (static_cast<double>(bits[k] >> 12U) + 0.5) * 0x1p-52;
             });
}

void RandomStream::fill_indices(Draw draw, std::uint32_t count,
                                std::span<std::uint32_t> indices) const {
  const auto write = [count](const Philox::ctr_type& bits, std::uint32_t* to) {
    PINNSCOPE_UNROLL
    for (std::size_t k = 0; k < 4; ++k) {
      to[2 * k] = static_cast<std::uint32_t>((bits[k] & 0xFFFFFFFFU) * count >> 32U);
      to[2 * k + 1] = static_cast<std::uint32_t>((bits[k] >> 32U) * count >> 32U);
    }
  };
  const std::size_t whole = indices.size() / words_per_block,
                    rest = indices.size() % words_per_block;
  for_blocks({{seed_, member_}}, draw, 0, whole, [&](std::size_t i, const Philox::ctr_type& bits) {
    write(bits, &indices[i * words_per_block]);
  });
  if (rest == 0) return;
  for_blocks({{seed_, member_}}, draw, whole, 1, [&](std::size_t, const Philox::ctr_type& bits) {
    std::array<std::uint32_t, words_per_block> last{};
    write(bits, last.data());
    std::copy_n(last.begin(), rest, indices.last(rest).begin());
  });
}

void RandomStream::fill_indices(std::span<const RandomStream> members, Draw draw,
                                std::uint32_t count, std::span<std::uint32_t> indices) {
  std::array<std::uint64_t, simd::alignment / sizeof(float)> keys{};
  std::ranges::transform(members, keys.begin(), &RandomStream::member_);
  simd::indices_in_lanes(
      {counter_of(draw), members[0].seed_, std::span(keys).first(members.size())}, count, indices);
}

}  // namespace pinnscope
