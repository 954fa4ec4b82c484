// What the lab tells its user in a line over the plots, and what it offers to do about it.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace pinnscope {

class Laboratory;
struct Scene;

struct Notice {
  enum class Kind : std::uint8_t { note, warning, error };
  Kind kind = Kind::note;
  std::string text;
  std::string offer;  // the name of a button that calls `accept`
  std::function<void()> accept;
};

// After another minimizer was chosen, if that leaves η far from the limit.
[[nodiscard]] std::optional<Notice> moved_limit_notice(Laboratory& lab);

// Of the setup and of the runs so far, one to a line.
[[nodiscard]] std::string warnings_text(const Scene& scene);

}  // namespace pinnscope
