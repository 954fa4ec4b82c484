// The settings in a page's address. docs/browser.md lists its keys.
#pragma once

#include "core/lab/scene.h"

namespace pinnscope::web {

inline constexpr int link_format = 1;

using Pairs = std::vector<std::pair<std::string, std::string>>;

struct Link {
  std::string problem;  // a built-in name; empty for the page's own
  std::string lesson;   // a built-in name, "own", or "all" for the list
  int step = 1;
  std::vector<std::string> overrides{};
  std::optional<LabView> view{};
  std::optional<int> speed{};
};

[[nodiscard]] Pairs pairs_of(const Link& link);
// Throws InputError.
[[nodiscard]] Link link_from(const Pairs& pairs);

}  // namespace pinnscope::web
