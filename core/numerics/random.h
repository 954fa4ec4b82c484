// Random numbers that depend only on where they are asked for, so that neither threads, shards nor
// a checkpoint can change a result.
#pragma once

#include <cstdint>
#include <span>

namespace pinnscope {

enum class Purpose : std::uint8_t {
  start,
  nudge,
  batch,
  diffusion,
  noise,
  points,
  analysis,
  study
};

struct Draw {
  Purpose purpose = Purpose::study;
  std::int64_t step = 0;  // below 2⁴⁰
  int substep = 0;        // below 2¹⁶
  int part = 0;           // below 2⁸: tells apart several draws of one substep, such as terms
};

class RandomStream {
 public:
  RandomStream(std::int64_t seed, std::int64_t member);

  void fill_normal(Draw draw, std::span<double> normals) const;    // to single precision
  void fill_uniform(Draw draw, std::span<double> uniforms) const;  // in (0, 1)
  void fill_indices(Draw draw, std::uint32_t count, std::span<std::uint32_t> indices) const;
  // The same for several members of one seed, interleaved. They fill the lanes of a MemberLanes.
  static void fill_indices(std::span<const RandomStream> members, Draw draw, std::uint32_t count,
                           std::span<std::uint32_t> indices);

 private:
  std::uint64_t seed_;
  std::uint32_t member_;
};

}  // namespace pinnscope
