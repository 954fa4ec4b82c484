// NumPy's .npy files of numbers.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pinnscope {

// `values` in C order.
[[nodiscard]] std::string encode_npy(std::span<const double> values,
                                     std::span<const std::size_t> shape);

// What a file declares in its first bytes, so that it can be judged before it is unpacked.
struct NpyHeader {
  static constexpr std::size_t most_bytes = 512;  // that are looked at

  // Nothing for a file that is not an array of real numbers.
  [[nodiscard]] static std::optional<NpyHeader> of(std::string_view bytes);

  [[nodiscard]] double count() const;  // of values; a damaged shape would overflow an integer
  [[nodiscard]] double file_bytes() const;
  // The value at this sum of strides, in a file of file_bytes() at least.
  [[nodiscard]] double value(std::string_view bytes, std::size_t offset) const;

  std::vector<std::size_t> shape, strides;
  std::size_t start = 0, value_bytes = 0;
  double (*load)(const unsigned char*) = nullptr;
};

// A vector. Throws InputError, naming `name`.
[[nodiscard]] std::vector<double> decode_npy(std::string_view bytes, const std::string& name);

}  // namespace pinnscope
