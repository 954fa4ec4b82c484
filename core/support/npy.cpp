#include "core/support/npy.h"

#include <fmt/format.h>

#include <sstream>
#if __has_include(<xtensor/io/xnpy.hpp>)  // from xtensor 0.26 on
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/io/xnpy.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xnpy.hpp>
#endif

#include "core/support/error.h"

namespace pinnscope {
namespace {

template <class Number>
NumberArray read_as(std::string_view bytes, const std::string& name) {
  std::istringstream stream{std::string(bytes)};
  const auto array = xt::load_npy<Number>(stream);
  if (!stream) throw InputError(name, "is cut off");
  return {{array.shape().begin(), array.shape().end()}, {array.begin(), array.end()}};
}

}  // namespace

std::string encode_npy(std::span<const double> values, std::span<const std::size_t> shape) {
  return xt::dump_npy(xt::adapt(values.data(), values.size(), xt::no_ownership(),
                                std::vector<std::size_t>(shape.begin(), shape.end())));
}

NumberArray decode_npy_array(std::string_view bytes, const std::string& name) {
  const auto holds = [&](std::string_view type) {
    return bytes.substr(0, 64).find(type) != std::string_view::npos;
  };
  try {
    if (holds("'<f4'")) return read_as<float>(bytes, name);
    if (holds("'<i4'")) return read_as<std::int32_t>(bytes, name);
    return holds("'<i8'") ? read_as<std::int64_t>(bytes, name) : read_as<double>(bytes, name);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(
        name,
        fmt::format("is not a .npy file of floats or integers of 32 or 64 bits: {}", error.what()));
  }
}

std::vector<double> decode_npy(std::string_view bytes, const std::string& name) {
  NumberArray array = decode_npy_array(bytes, name);
  if (array.shape.size() != 1) {
    throw InputError(name, fmt::format("has {} dimensions, but the weights must be one flat vector",
                                       array.shape.size()));
  }
  return std::move(array.values);
}

}  // namespace pinnscope
