#include "core/formula/parser.h"

#include <fmt/format.h>
#include <algorithm>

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

constexpr std::array<std::string_view, 4> operators{"diff", "div", "grad", "exact"};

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

  Comparison parse_comparison() {
    if (peek().kind == Kind::end) throw Error("is empty");
    const Comparison result = either();
    if (peek().kind != Kind::end) throw unexpected();
    return result;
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

  [[nodiscard]] const Token& ahead(std::size_t count) const {
    return tokens_[std::min(at_ + count, tokens_.size() - 1)];
  }

  [[nodiscard]] bool sees_comparison() const {
    return sees("<") || sees(">") || sees("<=") || sees(">=");
  }

  bool take_word(std::string_view word) {
    if (peek().kind != Kind::name || lowered(peek().text) != word) return false;
    ++at_;
    return true;
  }

  // The position of the first comma or ) from here on that is in no inner bracket, or of the end.
  [[nodiscard]] std::size_t argument_end(std::size_t from) const {
    for (int depth = 0; tokens_[from].kind != Kind::end; ++from) {
      const std::string& text = tokens_[from].text;
      if (depth == 0 && (text == "," || text == ")")) break;
      depth += text == "(" ? 1 : text == ")" ? -1 : 0;
    }
    return from;
  }

  Comparison joined(Operation operation, Comparison a, Comparison b) {
    return {graph_.make(operation, a.holds, b.holds), graph_.make(operation, a.margin, b.margin)};
  }

  Comparison either() {
    Comparison result = both();
    while (take_word("or")) result = joined(Operation::max, result, both());
    return result;
  }

  Comparison both() {
    Comparison result = comparison();
    while (take_word("and")) result = joined(Operation::min, result, comparison());
    return result;
  }

  // One in brackets, or a chain such as 0 < x <= 1.
  Comparison comparison() {
    const auto compares = [](const Token& token) { return token.text.find_first_of("<>") == 0; };
    if (sees("(") && std::ranges::any_of(
                         std::span(tokens_).subspan(at_, argument_end(at_ + 1) - at_), compares)) {
      ++at_;
      descend();
      const Comparison inside = either();
      --nesting_;
      if (!take(")")) throw unexpected();
      return inside;
    }
    Node left = sum();
    if (!sees_comparison())
      throw Error("must compare two sides with <, <=, > or >=", peek().column);
    std::optional<Comparison> result;
    while (sees_comparison()) {
      const std::string& sign = tokens_[at_++].text;
      const Node right = sum();
      const Node margin =
          sign[0] == '<' ? graph_.subtract(right, left) : graph_.subtract(left, right);
      const Node fails = graph_.make(Operation::step, graph_.negate(margin));
      const Comparison link{sign.size() == 2 ? graph_.make(Operation::step, margin)
                                             : graph_.subtract(graph_.number(1), fails),
                            margin};
      result = result ? joined(Operation::min, *result, link) : link;
      left = right;
    }
    return *result;
  }

  // The error for whatever follows a complete expression.
  [[nodiscard]] Error unexpected() const {
    const Token &before = tokens_[at_ - 1], &here = peek();
    if (here.kind == Kind::end) return Error("lacks a closing )", here.column);
    if (sees(")")) return Error("has a ) that closes nothing", here.column);
    if (sees("=")) return Error("cannot have an = here", here.column);
    if (sees_comparison())
      return Error(fmt::format("has {}; write step(a - b) for a ≥ b", here.text), here.column);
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
      while (scope_.derivative && peek().kind == Kind::name && peek().text.starts_with('_')) {
        const Token& subscript = tokens_[at_++];
        result = ask(subscript, scope_.derivative, result, subscript.text.substr(1));
      }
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

  template <class Function, class... Arguments>
  static Node ask(const Token& token, const Function& function, const Arguments&... arguments) {
    try {
      return function(arguments...);
    } catch (const Error& error) {
      throw Error(error.what(), token.column, error.code);
    }
  }

  [[nodiscard]] bool means_something(const std::string& name) const {
    try {
      scope_.resolve(name);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  // du/dx, d2u/dx2 or d^2u/dx^2, of which `first` has been taken.
  std::optional<Node> leibniz(const Token& first) {
    if (!scope_.derivative || !first.text.starts_with('d')) return {};
    const bool raised = first.text == "d" && sees("^") && ahead(1).kind == Kind::number;
    const std::size_t slash = raised ? 3 : 0;
    std::string above = raised ? ahead(1).text + ahead(2).text : first.text.substr(1);
    if (above.empty() || ahead(slash).text != "/" || !ahead(slash + 1).text.starts_with('d') ||
        means_something(first.text)) {
      return {};
    }
    std::string axis = ahead(slash + 1).text.substr(1), subscript = axis;
    std::size_t length = slash + 2;
    if (const char digit = above[0]; digit >= '2' && digit <= '9') {
      above.erase(0, 1);
      if (ahead(length).text == "^" && ahead(length + 1).text == std::string(1, digit)) {
        length += 2;
      } else if (axis.ends_with(digit)) {
        axis.pop_back();
      } else {
        return {};
      }
      subscript.clear();
      for (char order = '0'; order < digit; ++order) subscript += axis;
    }
    at_ += length;
    return ask(first, scope_.derivative, ask(first, scope_.resolve, above), subscript);
  }

  // sum(term, n, from, to). The term is read again for each n, which is then a plain number.
  Node series(const Token& token) {
    const std::size_t term = at_, term_end = argument_end(at_);
    at_ = term_end;
    const auto misuse = [&] {
      return Error("must write a series as sum(x^n/n, n, 1, 50)", token.column);
    };
    const auto bound = [&] {
      const auto value = take(",") ? graph_.constant(sum()) : std::nullopt;
      if (!value || !(std::abs(*value) < 1e9) || std::trunc(*value) != *value) throw misuse();
      return static_cast<int>(*value);
    };
    if (!take(",") || peek().kind != Kind::name) throw misuse();
    const std::string counter = tokens_[at_++].text;
    const int from = bound(), to = bound();
    if (!take(")") || to < from) throw misuse();
    const std::size_t end = at_;
    const auto outer = counters_;
    Node total = graph_.number(0);
    for (int value = from; value <= to; ++value) {
      if (++series_terms_ > limits::series_terms)
        throw Error(
            fmt::format("has series of more than the limit of {} terms", limits::series_terms),
            token.column);
      counters_[counter] = graph_.number(value);
      at_ = term;
      total = graph_.add(total, sum());
      if (at_ != term_end) throw unexpected();
    }
    counters_ = outer;
    at_ = end;
    return total;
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
    if (counters_.contains(token.text)) return counters_[token.text];
    if (const auto derivative = leibniz(token)) return *derivative;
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
    if (word == "sum") return series(token);
    if (scope_.call && std::ranges::count(operators, word) > 0) {
      std::vector<Node> arguments{sum()};
      while (take(",")) arguments.push_back(sum());
      return closed(ask(token, scope_.call, word, arguments));
    }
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
    if (!means_something(token.text)) {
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
  int nesting_ = 0, series_terms_ = 0;
  std::map<std::string, Node> counters_;
};

}  // namespace

Sides parse_equation(std::string_view text, Graph& graph, const Scope& scope) {
  return Parser(text, graph, scope).parse(true);
}

Node parse_formula(std::string_view text, Graph& graph, const Scope& scope) {
  return Parser(text, graph, scope).parse(false).left;
}

Comparison parse_comparison(std::string_view text, Graph& graph, const Scope& scope) {
  return Parser(text, graph, scope).parse_comparison();
}

std::string function_name(Operation operation) {
  const auto named = [&](const auto& entry) { return entry.second == operation; };
  return std::ranges::find_if(functions(), named)->first;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names{"laplace", "diff", "div", "grad", "sum"};
  for (const auto& entry : functions()) names.push_back(entry.first);
  for (const auto& entry : derived_functions()) names.push_back(entry.first);
  return names;
}

}  // namespace pinnscope::formula
