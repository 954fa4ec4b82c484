#include "core/formula/parser.h"

#include <fmt/format.h>

#include "core/formula/lexer.h"
#include "core/support/hints.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope::formula {
namespace {

using Kind = Token::Kind;

const std::map<std::string, Operation>& functions() {
  static const std::map<std::string, Operation> all{
      {"sin", Operation::sin},       {"cos", Operation::cos},     {"tan", Operation::tan},
      {"exp", Operation::exp},       {"log", Operation::log},     {"ln", Operation::log},
      {"sqrt", Operation::sqrt},     {"abs", Operation::abs},     {"tanh", Operation::tanh},
      {"sinh", Operation::sinh},     {"cosh", Operation::cosh},   {"atan", Operation::atan},
      {"arctan", Operation::atan},   {"erf", Operation::erf},     {"step", Operation::step},
      {"erfc", Operation::erfc},     {"asin", Operation::asin},   {"arcsin", Operation::asin},
      {"acos", Operation::acos},     {"arccos", Operation::acos}, {"atan2", Operation::atan2},
      {"arctan2", Operation::atan2}, {"sign", Operation::sign},   {"pow", Operation::power},
      {"min", Operation::min},       {"max", Operation::max}};
  return all;
}

// Functions that are formulas in x of the others.
const std::map<std::string, std::string>& derived_functions() {
  static const std::map<std::string, std::string> all{
      {"log10", "log(x)/log(10)"}, {"log2", "log(x)/log(2)"}, {"sech", "1/cosh(x)"},
      {"cot", "cos(x)/sin(x)"},    {"sec", "1/cos(x)"},       {"csc", "1/sin(x)"},
      {"coth", "1/tanh(x)"}};
  return all;
}

class Parser {
 public:
  Parser(std::string_view text, Graph& graph, const Scope& scope)
      : tokens_(tokenize(text)), graph_(graph), scope_(scope) {}

  Sides parse(bool equation) {
    if (peek().kind == Kind::end) throw Error("is empty");
    Sides sides{.left = sum()};
    if (equation && take("=")) sides.right = sum();
    if (peek().kind != Kind::end) throw unexpected();
    return sides;
  }

 private:
  [[nodiscard]] const Token& peek() const { return tokens_[at_]; }
  [[nodiscard]] bool sees(std::string_view symbol) const {
    return peek().kind == Kind::symbol && peek().text == symbol;
  }

  bool take(std::string_view symbol) {
    if (!sees(symbol)) return false;
    ++at_;
    return true;
  }

  // The error for whatever follows a complete expression.
  [[nodiscard]] Error unexpected() const {
    const Token &before = tokens_[at_ - 1], &here = peek();
    if (here.kind == Kind::end) return Error("lacks a closing )", here.column);
    if (sees(")")) return Error("has a ) that closes nothing", here.column);
    if (sees("=")) return Error("cannot have an = here", here.column);
    if (sees(",")) {
      const Token& after = tokens_[at_ + 1];
      if (before.kind != Kind::number || after.kind != Kind::number) {
        return Error("has a comma, which only functions of two arguments take", here.column);
      }
      return Error(
          fmt::format("has {0},{1}; write {0}.{1}, with a decimal point", before.text, after.text),
          here.column);
    }
    return Error(
        fmt::format("lacks an operator; for a product, write {}*{}", before.text, here.text),
        here.column);
  }

  Node sum() {
    Node result = product();
    while (sees("+") || sees("-")) {
      const Operation operation = tokens_[at_++].text == "+" ? Operation::add : Operation::subtract;
      result = graph_.make(operation, result, product());
    }
    return result;
  }

  Node product() {
    Node result = signed_power();
    while (sees("*") || sees("/")) {
      const Operation operation =
          tokens_[at_++].text == "*" ? Operation::multiply : Operation::divide;
      result = graph_.make(operation, result, signed_power());
    }
    return result;
  }

  void descend() {
    if (++nesting_ <= limits::formula_nesting) return;
    throw Error(fmt::format("is nested more than {} deep", limits::formula_nesting), peek().column);
  }

  Node signed_power() {
    descend();
    Node result{};
    if (take("-")) {
      result = graph_.negate(signed_power());
    } else if (take("+")) {
      result = signed_power();
    } else {
      result = primary();
      if (peek().kind == Kind::superscript) {
        result = graph_.make(Operation::power, result, graph_.number(tokens_[at_++].value));
      }
      if (take("^")) result = graph_.make(Operation::power, result, signed_power());
    }
    --nesting_;
    return result;
  }

  Node closed(Node inside) {
    if (!take(")")) throw unexpected();
    return inside;
  }

  template <class Function, class Argument>
  static Node ask(const Token& token, const Function& function, const Argument& argument) {
    try {
      return function(argument);
    } catch (const Error& error) {
      throw Error(error.what(), token.column);
    }
  }

  Node primary() {
    if (take("(")) return closed(sum());
    const Token& token = peek();
    if (token.kind == Kind::end) throw Error("ends too soon", token.column);
    ++at_;
    if (token.kind == Kind::number) return graph_.number(token.value);
    if (token.kind == Kind::name) return named(token);
    if (token.kind != Kind::laplacian && token.kind != Kind::root) {
      throw Error(fmt::format("has {} where a number, a name or ( belongs", token.text),
                  token.column);
    }
    descend();
    const Node operand = primary();
    --nesting_;
    return token.kind == Kind::root ? graph_.make(Operation::sqrt, operand)
                                    : ask(token, scope_.laplacian, operand);
  }

  Node named(const Token& token) {
    const std::string word = lowered(token.text);
    const auto function = functions().find(word);
    if (!take("(")) {
      const bool is_function =
          functions().contains(token.text) || derived_functions().contains(token.text);
      try {
        return ask(token, scope_.resolve, token.text);
      } catch (const Error&) {
        if (!is_function) throw;
      }
      const bool raised = sees("^") || peek().kind == Kind::superscript;
      throw Error(
          fmt::format("has {0} without its argument; write {0}(x){1}", word, raised ? "^2" : ""),
          token.column);
    }
    if (word == "laplace") return ask(token, scope_.laplacian, closed(sum()));
    if (derived_functions().contains(word)) {
      const Node argument = closed(sum());
      return parse_formula(derived_functions().at(word), graph_,
                           {[&](const std::string&) { return argument; }});
    }
    if (function == functions().end()) throw not_a_function(token);
    const Node first = sum();
    if (operand_count(function->second) == 1) return graph_.make(function->second, closed(first));
    if (!take(",")) throw Error(fmt::format("must give {} two arguments", word), peek().column);
    return graph_.make(function->second, first, closed(sum()));
  }

  [[nodiscard]] Error not_a_function(const Token& token) const {
    try {
      scope_.resolve(token.text);
    } catch (const Error&) {
      return Error(fmt::format("uses {}, which is not a known function{}", token.text,
                               suggestion(token.text, function_names())),
                   token.column);
    }
    return Error(fmt::format("has {0}(…); write {0} alone, or {0}*(…) for a product", token.text),
                 token.column);
  }

  std::vector<Token> tokens_;
  Graph& graph_;
  const Scope& scope_;
  std::size_t at_ = 0;
  int nesting_ = 0;
};

}  // namespace

Sides parse_equation(std::string_view text, Graph& graph, const Scope& scope) {
  return Parser(text, graph, scope).parse(true);
}

Node parse_formula(std::string_view text, Graph& graph, const Scope& scope) {
  return Parser(text, graph, scope).parse(false).left;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names{"laplace"};
  for (const auto& entry : functions()) names.push_back(entry.first);
  for (const auto& entry : derived_functions()) names.push_back(entry.first);
  return names;
}

}  // namespace pinnscope::formula
