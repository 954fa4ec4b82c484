// What is told from the raw text of a TOML file, before or after the parser has seen it.
#pragma once

#include <string>
#include <string_view>

namespace pinnscope {

// The parser recurses once for each part of a dotted key, and is slow on millions of keys, so both
// are counted beforehand. Throws InputError.
void check_keys(std::string_view text, const std::string& file);

// What people most often mean by a line that is not TOML.
[[nodiscard]] std::string syntax_hint(std::string_view text, std::size_t line);

}  // namespace pinnscope
