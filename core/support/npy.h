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

// A vector of float64 or float32. Throws InputError, naming `name`.
[[nodiscard]] std::vector<double> decode_npy(std::string_view bytes, const std::string& name);

}  // namespace pinnscope
