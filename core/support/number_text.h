// Numbers as sentences and labels write them.
#pragma once

#include <cstdint>
#include <string>

namespace pinnscope {

// At most `digits` significant ones, in a form that can be typed back: "0.0642", "1.755e-5".
[[nodiscard]] std::string number_text(double value, int digits = 4);
[[nodiscard]] inline std::string brief_text(double value) { return number_text(value, 3); }

// At least three, and enough that the two do not read alike.
[[nodiscard]] int digits_to_tell(double one, double other);
// "from 0.1072 to 0.1068"
[[nodiscard]] std::string change_text(double from, double to);

// "1,000,000"
[[nodiscard]] std::string count_text(std::int64_t count);

// A multiple of a limit, with enough digits to tell on which side of 1 it lies: "1.10", "0.998".
[[nodiscard]] std::string ratio_text(double ratio);

}  // namespace pinnscope
