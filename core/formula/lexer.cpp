#include "core/formula/lexer.h"

#include <fmt/format.h>

#include <boost/locale/encoding_utf.hpp>

#include "core/formula/graph.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope::formula {
namespace {

using Text = std::u32string_view;
constexpr Text superscript_digits = U"⁰¹²³⁴⁵⁶⁷⁸⁹";

bool among(char32_t letter, Text letters) { return letters.find(letter) != Text::npos; }
bool is_digit(char32_t letter) { return letter >= U'0' && letter <= U'9'; }

bool is_letter(char32_t letter) {
  const bool latin = (letter >= U'a' && letter <= U'z') || (letter >= U'A' && letter <= U'Z');
  const bool greek = letter >= U'Α' && letter <= U'ϵ' && !among(letter, U"Δπ");
  return latin || greek || letter == U'_';
}

std::string utf8(Text text) {
  return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
}

std::string advice_for(char32_t letter) {
  if (among(letter, U"'′″’")) return "write derivatives as u_x and u_xx";
  if (among(letter, U"∂∇")) return "write derivatives as u_x, u_xx or laplace(u)";
  if (among(letter, U"[]{}")) return "use round brackets";
  if (letter == U'|') return "write abs(…)";
  if (letter == U'\\') return "write plain text instead of LaTeX, such as sin(pi*x)/2";
  if (letter == U'&') return "write and";
  return "formulas have numbers, names, brackets and + - * / ^";
}

class Lexer {
 public:
  explicit Lexer(std::u32string text) : text_(std::move(text)) {}

  Token next() {
    while (among(peek(), U" \t\r\n\u00A0\u2009\u200B\u202F")) ++at_;
    start_ = at_;
    if (at_ >= text_.size()) return token(Token::Kind::end);
    if (is_digit(peek()) || (peek() == U'.' && is_digit(peek(1)))) return number();
    if (is_letter(peek())) return name();
    if (among(peek(), superscript_digits) || peek() == U'⁻') return superscript();
    if (take(U"π")) return token(Token::Kind::name, "pi");
    if (take(U"Δ") || take(U"∆") || take(U"∇²") || take(U"∇^2")) {
      return token(Token::Kind::laplacian, "Δ");
    }
    if (take(U"√")) return token(Token::Kind::root, "√");
    return symbol();
  }

 private:
  [[nodiscard]] char32_t peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : U'\0';
  }

  bool take(Text wanted) {
    if (!Text(text_).substr(at_).starts_with(wanted)) return false;
    at_ += wanted.size();
    return true;
  }

  [[nodiscard]] int column() const { return static_cast<int>(start_) + 1; }
  [[nodiscard]] std::string taken() const { return utf8(Text(text_).substr(start_, at_ - start_)); }

  [[nodiscard]] Token token(Token::Kind kind, std::string text = "", double value = 0) const {
    return {kind, std::move(text), value, column()};
  }

  void skip_word() {
    while (is_letter(peek()) || is_digit(peek())) ++at_;
  }

  Token number() {
    while (is_digit(peek()) || peek() == U'.') ++at_;
    const std::size_t sign = among(peek(1), U"+-−") ? 1 : 0;
    if (among(peek(), U"eE") && is_digit(peek(1 + sign))) {
      if (peek(1) == U'−') text_[at_ + 1] = U'-';
      at_ += 1 + sign;
      while (is_digit(peek())) ++at_;
    }
    const auto value = parse_number(taken());
    if (!value) throw Error(fmt::format("has {}, which is not a usable number", taken()), column());
    return token(Token::Kind::number, taken(), *value);
  }

  Token name() {
    skip_word();
    std::string word = taken();
    if (word.ends_with('_') && take(U"{")) {  // u_{xx}
      skip_word();
      word = taken().erase(word.size(), 1);
      if (!take(U"}")) throw Error("lacks the } of a subscript; write it as in u_xx", column());
    }
    if (peek() == U'.' && is_letter(peek(1))) {
      ++at_;
      skip_word();
      throw Error(fmt::format("has {}; leave out the module, and write {}", taken(),
                              taken().substr(taken().find('.') + 1)),
                  column());
    }
    return token(Token::Kind::name, word);
  }

  Token superscript() {
    const double sign = take(U"⁻") ? -1 : 1;
    if (!among(peek(), superscript_digits))
      throw Error("has a lone ⁻; write powers with ^", column());
    double value = 0;
    for (; among(peek(), superscript_digits); ++at_) {
      value = 10 * value + static_cast<double>(superscript_digits.find(peek()));
    }
    return token(Token::Kind::superscript, taken(), sign * value);
  }

  Token symbol() {
    if (take(U"**")) return token(Token::Kind::symbol, "^");
    if (take(U"==")) return token(Token::Kind::symbol, "=");
    if (take(U"<=") || take(U"≤")) return token(Token::Kind::symbol, "<=");
    if (take(U">=") || take(U"≥")) return token(Token::Kind::symbol, ">=");
    const char32_t letter = text_[at_++];
    if (among(letter, U"−–—‐")) return token(Token::Kind::symbol, "-");
    if (among(letter, U"×·⋅∗")) return token(Token::Kind::symbol, "*");
    if (among(letter, U"÷∕")) return token(Token::Kind::symbol, "/");
    if (among(letter, U"+-*/^(),=<>")) return token(Token::Kind::symbol, taken());
    const std::string shown = letter < U' ' ? "a control character" : taken();
    throw Error(fmt::format("has {}; {}", shown, advice_for(letter)), column());
  }

  std::u32string text_;
  std::size_t at_ = 0, start_ = 0;
};

}  // namespace

std::vector<Token> tokenize(std::string_view formula) {
  // No character takes more than four bytes, so this much decides whether it is too long.
  formula = formula.substr(0, 4 * (limits::formula_characters + 1));
  std::u32string text =
      boost::locale::conv::utf_to_utf<char32_t>(formula.data(), formula.data() + formula.size());
  if (text.size() > limits::formula_characters) {
    throw Error(
        fmt::format("is longer than the limit of {} characters", limits::formula_characters));
  }
  Lexer lexer(std::move(text));
  std::vector<Token> tokens{lexer.next()};
  while (tokens.back().kind != Token::Kind::end) tokens.push_back(lexer.next());
  return tokens;
}

bool is_name(const std::string& text) {
  try {
    const Token first = tokenize(text).front();
    return first.kind == Token::Kind::name && first.text == text;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace pinnscope::formula
