#include "core/formula/printer.h"

#include <fmt/format.h>

#include "core/formula/parser.h"
#include "core/support/limits.h"

namespace pinnscope::formula {
namespace {

enum class Binding : std::uint8_t { sum, product, whole };

struct Printed {
  std::string text;
  Binding binding = Binding::whole;

  [[nodiscard]] std::string within(Binding least) const {
    return binding < least ? fmt::format("({})", text) : text;
  }
};

Printed printed(Operation operation, const Printed& a, const Printed& b) {
  using enum Binding;
  switch (operation) {
    case Operation::add:
      return {fmt::format("{} + {}", a.text, b.within(product)), sum};
    case Operation::subtract:
      return {fmt::format("{} - {}", a.text, b.within(product)), sum};
    case Operation::negate:
      return {"-" + a.within(product), sum};
    case Operation::multiply:
      return {fmt::format("{}*{}", a.within(product), b.within(whole)), product};
    case Operation::divide:
      return {fmt::format("{}/{}", a.within(product), b.within(whole)), product};
    default:
      return {operand_count(operation) == 1
                  ? fmt::format("{}({})", function_name(operation), a.text)
                  : fmt::format("{}({}, {})", function_name(operation), a.text, b.text)};
  }
}

}  // namespace

std::string text_of(const Graph& graph, Node root,
                    const std::function<std::string(int slot)>& name_of) {
  std::map<Node, Printed> texts;
  for (const Node node : graph.reachable({&root, 1})) {
    const auto [operation, a, b, value, slot] = graph[node];
    texts[node] = operation == Operation::input ? Printed{name_of(slot)}
                  : operation == Operation::number
                      ? Printed{fmt::format("{}", value), value < 0 ? Binding::sum : Binding::whole}
                      : printed(operation, texts[a], texts[b]);
    if (texts[node].text.size() > limits::formula_characters)
      throw Error("is too long to write out");
  }
  return texts[root].text;
}

}  // namespace pinnscope::formula
