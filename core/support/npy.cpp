#include "core/support/npy.h"

#include <fmt/format.h>

#include <sstream>
#include <xtensor/xadapt.hpp>
#include <xtensor/xnpy.hpp>

#include "core/support/error.h"

namespace pinnscope {
namespace {

template <class Number>
std::vector<double> read_as(std::string_view bytes, const std::string& name) {
  std::istringstream stream{std::string(bytes)};
  const auto array = xt::load_npy<Number>(stream);
  if (!stream) throw InputError(name, "is cut off");
  if (array.dimension() != 1) {
    throw InputError(name, fmt::format("has {} dimensions, but the weights must be one flat vector",
                                       array.dimension()));
  }
  return {array.begin(), array.end()};
}

}  // namespace

std::string encode_npy(std::span<const double> values, std::span<const std::size_t> shape) {
  return xt::dump_npy(xt::adapt(values.data(), values.size(), xt::no_ownership(),
                                std::vector<std::size_t>(shape.begin(), shape.end())));
}

std::vector<double> decode_npy(std::string_view bytes, const std::string& name) {
  const bool single = bytes.substr(0, 64).find("'<f4'") != std::string_view::npos;
  try {
    return single ? read_as<float>(bytes, name) : read_as<double>(bytes, name);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(name,
                     fmt::format("is not a .npy file of float64 or float32: {}", error.what()));
  }
}

}  // namespace pinnscope
