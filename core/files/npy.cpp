#include "core/files/npy.h"

#include <fmt/format.h>

#include <bit>
#include <boost/endian/conversion.hpp>
#include <boost/integer.hpp>
#include <map>
#include <regex>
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

// xtensor's reader is of no use here: it allocates what a header declares, and knows one byte
// order.
template <class Number, boost::endian::order order>
double load_as(const unsigned char* bytes) {
  using Bits = typename boost::uint_t<8 * sizeof(Number)>::exact;
  return static_cast<double>(
      std::bit_cast<Number>(boost::endian::endian_load<Bits, sizeof(Number), order>(bytes)));
}

template <boost::endian::order order>
auto loader_for(const std::string& type) {
  const std::map<std::string, double (*)(const unsigned char*)> loaders{
      {"f8", load_as<double, order>},       {"f4", load_as<float, order>},
      {"i8", load_as<std::int64_t, order>}, {"u8", load_as<std::uint64_t, order>},
      {"i4", load_as<std::int32_t, order>}, {"u4", load_as<std::uint32_t, order>},
      {"i2", load_as<std::int16_t, order>}, {"u2", load_as<std::uint16_t, order>},
      {"i1", load_as<std::int8_t, order>},  {"u1", load_as<std::uint8_t, order>},
      {"b1", load_as<std::uint8_t, order>}};
  return loaders.contains(type) ? loaders.at(type) : nullptr;
}

}  // namespace

std::string encode_npy(std::span<const double> values, std::span<const std::size_t> shape) {
  return xt::dump_npy(xt::adapt(values.data(), values.size(), xt::no_ownership(),
                                std::vector<std::size_t>(shape.begin(), shape.end())));
}

std::optional<NpyHeader> NpyHeader::of(std::string_view bytes) {
  static const std::regex form(
      R"(\{'descr': *'([<>|])(\w\d)', *'fortran_order': *(True|False), *'shape': *\(([\dL, ]*)\))");
  const std::string text(bytes.substr(0, most_bytes));
  std::smatch parts;
  if (!text.starts_with("\x93NUMPY") || !std::regex_search(text, parts, form) ||
      parts.position() < 10)
    return {};
  using boost::endian::order;
  // The header's length has two bytes in version 1, and four from then on.
  const auto* length = reinterpret_cast<const unsigned char*>(text.data()) + 8;
  NpyHeader header{.start = text[6] == 1 ? std::size_t{10} + boost::endian::load_little_u16(length)
                                         : std::size_t{12} + boost::endian::load_little_u32(length),
                   .value_bytes = static_cast<std::size_t>(parts.str(2)[1] - '0'),
                   .load = parts[1] == ">" ? loader_for<order::big>(parts[2])
                                           : loader_for<order::little>(parts[2])};
  if (header.load == nullptr) return {};
  std::istringstream sides(parts[4]);
  for (std::size_t side = 0; sides >> side; sides.ignore(most_bytes, ','))
    header.shape.push_back(side);
  const std::size_t rank = header.shape.size();
  header.strides.resize(rank);
  for (std::size_t i = 0, stride = 1; i < rank; ++i) {
    const std::size_t axis = parts[3] == "True" ? i : rank - 1 - i;
    header.strides[axis] = stride;
    stride *= header.shape[axis];
  }
  return header;
}

double NpyHeader::count() const {
  double product = 1;
  for (const std::size_t side : shape)
    product = side == 0 ? 0 : product * static_cast<double>(side);
  return product;
}

double NpyHeader::file_bytes() const {
  return static_cast<double>(start) + count() * static_cast<double>(value_bytes);
}

double NpyHeader::value(std::string_view bytes, std::size_t offset) const {
  return load(reinterpret_cast<const unsigned char*>(bytes.data()) + start + offset * value_bytes);
}

std::vector<double> decode_npy(std::string_view bytes, const std::string& name) {
  const auto header = NpyHeader::of(bytes);
  if (!header) throw InputError(name, "is not a .npy file of floats or integers");
  if (header->file_bytes() > static_cast<double>(bytes.size()))
    throw InputError(name, "is cut off");
  if (header->shape.size() != 1) {
    throw InputError(name, fmt::format("has {} dimensions, but the weights must be one flat vector",
                                       header->shape.size()));
  }
  std::vector<double> values(header->shape[0]);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = header->value(bytes, i);
  return values;
}

}  // namespace pinnscope
