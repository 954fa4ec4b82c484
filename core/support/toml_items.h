// Splits the value of an override.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinnscope {

// The items of a TOML list, each as TOML on one line. Any other value is a list of one.
[[nodiscard]] std::vector<std::string> toml_items(std::string_view list);

}  // namespace pinnscope
