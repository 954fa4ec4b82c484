// A few substitutions, from a typed formula to rich text.
#include "core/lab/equation_text.h"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <cctype>
#include <regex>

#include "core/experiment/experiment.h"
#include "core/lab/lessons/lesson_text.h"
#include "core/lab/lessons/unicode.h"

namespace pinnscope {
namespace {

// "nu" is ν and "T" is in italics, while "sin" stays as it is.
std::string printed_name(const std::string& name) {
  static const std::map<std::string, std::string> signs{
      {"alpha", "α"},  {"beta", "β"},  {"gamma", "γ"}, {"delta", "δ"},   {"epsilon", "ε"},
      {"eps", "ε"},    {"zeta", "ζ"},  {"eta", "η"},   {"theta", "θ"},   {"kappa", "κ"},
      {"lambda", "λ"}, {"mu", "μ"},    {"nu", "ν"},    {"xi", "ξ"},      {"pi", "π"},
      {"rho", "ρ"},    {"sigma", "σ"}, {"tau", "τ"},   {"phi", "φ"},     {"chi", "χ"},
      {"psi", "ψ"},    {"omega", "ω"}, {"Gamma", "Γ"}, {"Theta", "Θ"},   {"Lambda", "Λ"},
      {"Phi", "Φ"},    {"Psi", "Ψ"},   {"Omega", "Ω"}, {"laplace", "Δ"}, {"sqrt", "√"}};
  static const std::regex numbered("([a-zA-Z]+)([0-9]+)");
  if (std::smatch parts;
      std::regex_match(name, parts, numbered) && (parts.length(1) == 1 || signs.contains(parts[1])))
    return printed_name(parts[1]) + "<sub>" + parts.str(2) + "</sub>";
  if (signs.contains(name)) return signs.at(name);
  return name.size() == 1 && std::isalpha(name[0]) != 0 ? "<i>" + name + "</i>" : name;
}

}  // namespace

std::string equation_text(const std::string& formula) {
  constexpr std::size_t most_bytes = 240;
  static const std::regex lone_argument(R"(\b(laplace|sqrt)\((\w+)\))");
  enum Part : std::uint8_t { exponent = 1, bracket, name, index, times };
  static const std::regex token(
      R"( ?\^ ?(?:(-?[\w.]+)(?![\w.(])|\(([^()]*)\))|[0-9.]+(?:[eE][-+]?[0-9]+)?|)"
      R"(([a-zA-Z][a-zA-Z0-9]*)|_(\w+)|( ?\* ?)|.)");

  std::string typed = boost::replace_all_copy(simplified(formula), "**", "^");
  if (std::size_t end = most_bytes; typed.size() > end) {
    while (end > 0 && !isascii(typed[end])) --end;
    typed = typed.substr(0, end) + "…";
  }
  // A tab parts the two names, and is dropped below.
  typed = std::regex_replace(typed, lone_argument, "$1\t$2");

  std::string text;
  for (std::sregex_iterator each(typed.begin(), typed.end(), token), end; each != end; ++each) {
    const std::smatch& match = *each;
    if (match[exponent].matched || match[bracket].matched) {
      text += "<sup>" + equation_text(match.str(exponent) + match.str(bracket)) + "</sup>";
    } else if (match[name].matched) {
      text += printed_name(match[name]);
    } else if (match[index].matched) {
      text += "<sub>" + (match.length(index) == 1 ? match.str(index) : printed_name(match[index])) +
              "</sub>";
    } else if (match[times].matched) {
      // A product needs no sign unless a number follows. The thin space is where a line may break.
      const std::string rest = match.suffix();
      text += leading_letters(rest) > 0 || rest.starts_with('(') ? "\u2009" : "·";
    } else if (match.str() != "\t") {
      text += boost::replace_all_copy(html_text(match.str()), "-", "−");
    }
  }
  return text;
}

std::string equations_text(const Experiment& experiment, const std::string& joint) {
  if (experiment.kind == ModelKind::diagonal_linear) {
    return fmt::format(
        "β = <i>w</i><sub>+</sub><sup>{0}</sup> − <i>w</i><sub>−</sub><sup>{0}</sup>, "
        "fitted to <i>X</i>β = <i>y</i>",
        experiment.diagonal.depth);
  }
  std::string text;
  for (const std::string& equation : experiment.problem.equations)
    text += (text.empty() ? "" : joint) + equation_text(equation);
  return text;
}

}  // namespace pinnscope
