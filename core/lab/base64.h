// Bytes inside JSON and web pages.
#pragma once

#include <string>
#include <string_view>

namespace pinnscope {

[[nodiscard]] std::string to_base64(const std::string& bytes);
[[nodiscard]] std::string from_base64(std::string_view text);  // empty if it is damaged

}  // namespace pinnscope
