// Splits a formula into tokens, as typed or as pasted from a paper or from Python.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pinnscope::formula {

struct Token {
  enum class Kind : std::uint8_t { number, name, symbol, laplacian, root, superscript, end };
  Kind kind = Kind::end;
  std::string text;  // a symbol is one of + - * / ^ ( ) , = < > <= >=
  double value = 0;  // of a number or a superscript
  int column = 0;    // in characters, from 1
};

// Whether a formula can use `text` as a name.
[[nodiscard]] bool is_name(const std::string& text);

// The last token is `end`. Throws Error, saying what to type instead.
[[nodiscard]] std::vector<Token> tokenize(std::string_view formula);

}  // namespace pinnscope::formula
