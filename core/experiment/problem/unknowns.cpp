#include "core/experiment/problem/unknowns.h"

#include <algorithm>

#include "core/formula/lexer.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using formula::Token;

// Orders past the limit are still split, so that they get the message about the limit.
bool split(std::string_view rest, const Problem& problem, Axes& axes) {
  if (rest.empty()) return !axes.empty();
  if (axes.size() > 2 * limits::derivative_order) return false;
  for (int axis = static_cast<int>(problem.domain.size()) - 1; axis >= along_normal; --axis) {
    const std::string name =
        axis == along_normal ? "n" : problem.domain[static_cast<std::size_t>(axis)].name;
    if (name.empty() || !rest.starts_with(name)) continue;
    axes.push_back(axis);
    if (split(rest.substr(name.size()), problem, axes)) return true;
    axes.pop_back();
  }
  return false;
}

bool is_given(const std::string& name, const Problem& problem) {
  return problem.define.contains(name) || problem.infer.contains(name) ||
         problem.fields.contains(name) ||
         std::ranges::count(problem.domain, name, &Coordinate::name) > 0;
}

// The name that tokens[at] is a derivative of, or empty.
std::string differentiated(std::span<const Token> tokens, std::size_t at, const Problem& problem) {
  const std::string& name = tokens[at].text;
  const auto is = [&](std::size_t i, std::string_view text) {
    return i < tokens.size() && lowered(tokens[i].text) == text;
  };
  if (const std::size_t cut = name.rfind('_');
      cut != std::string::npos && split_subscript(name.substr(cut + 1), problem))
    return name.substr(0, cut);
  if (name.starts_with('d') && is(at + 1, "/") && tokens[at + 2].text.starts_with('d'))
    return name.substr(std::min(name.find_first_not_of("234", 1), name.size()));
  const bool argument = is(at - 1, "(") && !is(at + 1, "(") &&
                        (is(at - 2, "diff") || is(at - 2, "laplace") || is(at - 2, "grad"));
  return argument || (at > 0 && tokens[at - 1].kind == Token::Kind::laplacian) ? name : "";
}

}  // namespace

std::optional<Axes> split_subscript(std::string_view subscript, const Problem& problem) {
  Axes axes;
  return split(subscript, problem, axes) ? std::optional(axes) : std::nullopt;
}

std::vector<std::string> find_unknowns(const Problem& problem) {
  Formulas formulas = problem.equations;
  for (const auto& [name, text] : problem.define) formulas.push_back(text);
  std::vector<std::string> found;
  for (const std::string& text : formulas) {
    try {
      const std::vector<Token> tokens = formula::tokenize(text);
      for (std::size_t at = 0; at < tokens.size() && found.size() <= limits::unknowns; ++at) {
        if (tokens[at].kind != Token::Kind::name || is_given(tokens[at].text, problem)) continue;
        const std::string name = differentiated(tokens, at, problem);
        if (name == "u" || tokens[at].text == "u") return {"u"};
        const bool other = name.empty() || name == "exact" || name == "n" || name == "f" ||
                           is_given(name, problem);
        if (!other && std::ranges::count(found, name) == 0) found.push_back(name);
      }
    } catch (const formula::Error&) {  // NOLINT(bugprone-empty-catch): compiling reports it
    }
  }
  return found.empty() ? std::vector<std::string>{"u"} : found;
}

}  // namespace pinnscope
