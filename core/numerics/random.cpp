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

namespace pinnscope {
namespace {

// Seven rounds are the fewest with which Philox passes the BigCrush tests.
using Philox = r123::Philox4x64_R<7>;
constexpr std::size_t words_per_block = 8;

[[gnu::always_inline]] inline Philox::ctr_type block(std::uint64_t seed, std::uint64_t member,
                                                     const Draw& draw, std::uint64_t index) {
  const std::uint64_t kind =
      static_cast<std::uint64_t>(draw.part) << 8U | static_cast<std::uint64_t>(draw.purpose);
  return Philox()({{index, static_cast<std::uint64_t>(draw.step),
                    static_cast<std::uint64_t>(draw.substep), kind}},
                  {{seed, member}});
}

}  // namespace

RandomStream::RandomStream(std::int64_t seed, std::int64_t member)
    : seed_(static_cast<std::uint64_t>(seed)), member_(static_cast<std::uint32_t>(member)) {}

void RandomStream::fill_normal(Draw draw, std::span<double> normals) const {
  constexpr std::size_t piece = 8 * simd::normal_group;
  std::array<std::uint32_t, piece> words;  // NOLINT: filled before it is read
  for (std::size_t first = 0; first < normals.size(); first += piece) {
    const std::size_t count = std::min(piece, normals.size() - first);
    for (std::size_t i = 0; i < simd::padded(count, simd::normal_group); i += words_per_block) {
      const auto bits = block(seed_, member_, draw, (first + i) / words_per_block);
      for (std::size_t k = 0; k < bits.size(); ++k) {
        words[i + 2 * k] = static_cast<std::uint32_t>(bits[k]);
        words[i + 2 * k + 1] = static_cast<std::uint32_t>(bits[k] >> 32U);
      }
    }
    simd::normals_from_bits(words.data(), normals.subspan(first, count));
  }
}

void RandomStream::fill_uniform(Draw draw, std::span<double> uniforms) const {
  for (std::size_t first = 0; first < uniforms.size(); first += 4) {
    const auto bits = block(seed_, member_, draw, first / 4);
    for (std::size_t k = 0; k < 4 && first + k < uniforms.size(); ++k) {
      uniforms[first + k] = (static_cast<double>(bits[k] >> 12U) + 0.5) * 0x1p-52;
    }
  }
}

void RandomStream::fill_indices(Draw draw, std::uint32_t count,
                                std::span<std::uint32_t> indices) const {
  const auto scaled = [count](std::uint64_t word) {
    return static_cast<std::uint32_t>((word & 0xFFFFFFFFU) * count >> 32U);
  };
  for (std::size_t first = 0; first < indices.size(); first += words_per_block) {
    const auto bits = block(seed_, member_, draw, first / words_per_block);
    const std::array<std::uint32_t, words_per_block> drawn{
        scaled(bits[0]), scaled(bits[0] >> 32U), scaled(bits[1]), scaled(bits[1] >> 32U),
        scaled(bits[2]), scaled(bits[2] >> 32U), scaled(bits[3]), scaled(bits[3] >> 32U)};
    if (first + words_per_block <= indices.size()) {
      std::ranges::copy(drawn, &indices[first]);
    } else {
      std::copy_n(drawn.begin(), indices.size() - first, &indices[first]);
    }
  }
}

}  // namespace pinnscope
