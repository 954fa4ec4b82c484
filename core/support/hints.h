// What a user probably meant by a word that is not known.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pinnscope {

// `; did you mean "low"?` if `word` is a slip of the pen for one of `known`, or another tool's word
// for it. Empty if in doubt, since a wrong hint is worse than none: erfc is not erf, nor nu u.
[[nodiscard]] std::string suggestion(std::string_view word, std::span<const std::string> known);

}  // namespace pinnscope
