// What the readers of sessions, answer files and logs share.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/support/error.h"

namespace pinnscope {

using Json = nlohmann::json;

// Null if there is none.
inline const Json& at(const Json& json, const char* key) {
  static const Json none;
  return json.contains(key) ? json[key] : none;
}

// JSON has null for a number that is not finite.
inline double number_in(const Json& value) {
  return value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>();
}

auto list_in(const Json& array, const auto& convert) {
  std::vector<decltype(convert(array))> list;
  for (const Json& item : array) list.push_back(convert(item));
  return list;
}

// What `read` makes of the text. Any mistake becomes an InputError that names the file.
auto read_json(std::string_view text, const std::string& name, const char* kind, int newest_format,
               const auto& read) {
  try {
    const Json json = Json::parse(text);
    if (const Json& format = at(json, "format"); format.is_number() && format > newest_format) {
      throw InputError(name, fmt::format("has format {}, but this version reads up to {}",
                                         format.dump(), newest_format));
    }
    return read(json);
  } catch (const Json::parse_error& error) {
    throw InputError(
        name, fmt::format("is not a whole {}: its JSON breaks at byte {}", kind, error.byte));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(name,
                     fmt::format("is a damaged {}:{}", kind, cause.substr(cause.find(']') + 1)));
  }
}

}  // namespace pinnscope
