// What the Python package's Monitor saves of a training loop, as a figure.
#pragma once

#include <string_view>

#include "core/figure/figure.h"

namespace pinnscope {

[[nodiscard]] bool looks_like_monitor_log(std::string_view text);
// Throws InputError, naming `name`.
[[nodiscard]] Figure monitor_figure(std::string_view text, const std::string& name);

}  // namespace pinnscope
