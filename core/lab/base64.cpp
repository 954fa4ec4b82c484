#include "core/lab/base64.h"

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace pinnscope {

std::string to_base64(const std::string& bytes) {
  using namespace boost::archive::iterators;
  using Digits = base64_from_binary<transform_width<std::string::const_iterator, 6, 8>>;
  return std::string(Digits(bytes.begin()), Digits(bytes.end()))
      .append((3 - bytes.size() % 3) % 3, '=');
}

// Empty if it is damaged.
std::string from_base64(std::string_view text) try {
  using namespace boost::archive::iterators;
  std::string bytes(text.substr(0, text.find('=')).size() * 3 / 4, 0);
  std::copy_n(transform_width<binary_from_base64<std::string_view::iterator>, 8, 6>(text.begin()),
              bytes.size(), bytes.begin());
  return bytes;
} catch (const boost::archive::iterators::dataflow_exception&) {
  return {};
}

}  // namespace pinnscope
