// The lab's controls by the names that a lesson's step asks for them.
#pragma once

#include <span>
#include <string>

namespace pinnscope {

struct NamedControl {
  std::string name;     // in a lesson's file
  const char* widget;   // its objectName
  const char* caption;  // empty for one that says what it is
};

[[nodiscard]] std::span<const NamedControl> named_controls();
[[nodiscard]] std::span<const std::string> control_names();

}  // namespace pinnscope
