// NumPy's .npy files of numbers.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pinnscope {

// `values` in C order.
[[nodiscard]] std::string encode_npy(std::span<const double> values,
                                     std::span<const std::size_t> shape);

struct NumberArray {
  std::vector<std::size_t> shape;
  std::vector<double> values;  // in C order
};

// Both throw InputError, naming `name`; the second takes only a vector.
[[nodiscard]] NumberArray decode_npy_array(std::string_view bytes, const std::string& name);
[[nodiscard]] std::vector<double> decode_npy(std::string_view bytes, const std::string& name);

}  // namespace pinnscope
