// Finds the unknowns of a problem that does not list them.
#pragma once

#include "core/experiment/experiment.h"
#include "core/experiment/problem/algebra.h"

namespace pinnscope {

// u, unless the equations have none: then the names that carry a derivative, as they come.
[[nodiscard]] std::vector<std::string> find_unknowns(const Problem& problem);

// The coordinates that a subscript such as "xx" or "thetar" names, in its order, with
// `along_normal` for an n. Nothing if it is not made of them.
inline constexpr int along_normal = -1;
[[nodiscard]] std::optional<Axes> split_subscript(std::string_view subscript,
                                                  const Problem& problem);

}  // namespace pinnscope
