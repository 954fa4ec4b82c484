// Small helpers for words and numbers in messages and files. None depends on the locale.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace pinnscope {

[[nodiscard]] std::string lowered(std::string_view text);
[[nodiscard]] std::string_view trimmed(std::string_view text);

// The whole of `text` as a number, such as "1.75e-5"; spaces around it are allowed.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

// "x, y and t"
[[nodiscard]] std::string listed(std::span<const std::string> words,
                                 std::string_view last_joint = "and");

// One CSV cell of text: quoted where needed, and never taken for a formula by a spreadsheet.
[[nodiscard]] std::string csv_text(std::string_view text);

// One CSV cell with the shortest digits that read back exactly; empty when not finite.
[[nodiscard]] std::string csv_number(double value);

// One word for a POSIX shell.
[[nodiscard]] std::string shell_word(std::string_view text);

}  // namespace pinnscope
