#include "core/lab/lessons/latex.h"

#include <boost/algorithm/string.hpp>
#include <map>
#include <sstream>
#include <utility>

namespace pinnscope {
namespace {

using Text = std::string_view;

const std::map<std::string, std::string, std::less<>>& symbols() {
  static const auto all = [] {
    std::istringstream pairs(
        "alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ vartheta ϑ "
        "iota ι "
        "kappa κ lambda λ mu μ nu ν xi ξ pi π rho ρ sigma σ tau τ upsilon υ phi φ varphi φ chi χ "
        "psi ψ "
        "omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Phi Φ Psi Ψ Omega Ω ell ℓ "
        "nabla ∇ partial ∂ infty ∞ sum ∑ prod ∏ int ∫ cdot · times × pm ± le ≤ leq ≤ ge ≥ geq ≥ ne "
        "≠ "
        "neq ≠ ll ≪ gg ≫ approx ≈ sim ∼ equiv ≡ propto ∝ in ∈ to → rightarrow → leftarrow ← gets ← "
        "Rightarrow ⇒ mapsto ↦ dots … ldots … cdots ⋯ top ⊤ prime ′ ast ∗ star ⋆ langle ⟨ rangle ⟩ "
        "lvert | rvert | lVert ‖ rVert ‖ | ‖ { ｛ } ｝");
    std::map<std::string, std::string, std::less<>> table{{",", " "},    {";", " "},     {" ", " "},
                                                          {"quad", " "}, {"qquad", " "}, {"!", ""}};
    for (const char* size : {"left", "right", "big", "Big", "bigl", "bigr", "displaystyle"})
      table[size] = "";
    for (std::string name, symbol; pairs >> name >> symbol;) table[name] = symbol;
    return table;
  }();
  return all;
}

// A group in braces, or else one character. It is taken off `rest`.
Text take_argument(Text& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
  std::size_t end = std::min<std::size_t>(1, rest.size());
  const bool group = rest.starts_with('{');
  for (int depth = group ? 1 : 0; depth > 0 && end < rest.size(); ++end)
    depth += rest[end] == '{' ? 1 : rest[end] == '}' ? -1 : 0;
  while (end < rest.size() && rest[0] == '\\' && boost::is_alpha(std::locale::classic())(rest[end]))
    ++end;
  const Text argument = std::exchange(rest, rest.substr(end)).substr(0, end);
  return group ? argument.substr(1, end - (argument.ends_with('}') ? 2 : 1)) : argument;
}

std::string translated(Text rest, int depth = 0) {
  constexpr int most_depth = 20;
  static const std::map<Text, Text> accents{{"hat", "\u0302"},
                                            {"bar", "\u0304"},
                                            {"tilde", "\u0303"},
                                            {"dot", "\u0307"},
                                            {"ddot", "\u0308"}};
  std::string plain;
  for (std::size_t at = 0; depth < most_depth && (at = rest.find('\\')) != Text::npos;) {
    plain += rest.substr(0, at);
    rest.remove_prefix(at);
    const std::size_t end = std::max<std::size_t>(
        rest.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", 1), 2);
    const Text command =
        std::exchange(rest, rest.substr(std::min(end, rest.size()))).substr(1, end - 1);
    const auto argument = [&] { return translated(take_argument(rest), depth + 1); };
    if (const auto symbol = symbols().find(command); symbol != symbols().end()) {
      plain += symbol->second;
    } else if (command.ends_with("frac")) {
      plain += "frac(" + argument();
      plain += ", " + argument() + ")";
    } else if (command == "sqrt") {
      const std::string radicand = argument();
      plain += "√" + (radicand.size() > 2 ? '(' + radicand + ')' : radicand);
    } else if (accents.contains(command)) {
      plain += argument().append(accents.at(command));
    } else {
      plain += rest.starts_with('{') ? argument() : std::string(command);  // \text{…} or \sin
    }
  }
  return plain.append(rest);
}

}  // namespace

std::string from_latex(const std::string& text) {
  if (text.find('\\') == std::string::npos && text.find("$$") == std::string::npos) return text;
  std::string dollars = text;
  for (const char* fence : {"$$", "\\(", "\\)", "\\[", "\\]"})
    boost::replace_all(dollars, fence, "$");
  std::vector<std::string> parts;
  boost::split(parts, dollars, [](char character) { return character == '$'; });
  for (std::size_t formula = 1; formula + 1 < parts.size(); formula += 2)
    parts[formula] = translated(parts[formula]);
  return boost::join(parts, "$");
}

}  // namespace pinnscope
