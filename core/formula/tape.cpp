#include "core/formula/tape.h"

#include <algorithm>
#include <unordered_map>

namespace pinnscope::formula {
namespace {

class Compiler {
 public:
  Compiler(const Graph& graph, int first_free_row) : graph_(graph) { tape_.rows = first_free_row; }

  Tape compile(std::span<const Node> roots) {
    const std::vector<Node> nodes = graph_.reachable(roots);
    for (const Node root : roots) ++readers_[root];
    for (const Node node : nodes) {
      const Graph::Entry entry = graph_[node];
      if (operand_count(entry.operation) == 0) continue;
      ++readers_[entry.a];
      ++readers_[entry.b];
    }
    for (const Node node : nodes) {
      if (operand_count(graph_[node].operation) > 0) emit(node);
    }
    for (const Node root : roots) tape_.outputs.push_back(row_of(root));
    return std::move(tape_);
  }

 private:
  int take_row() {
    if (free_rows_.empty()) return tape_.rows++;
    const int row = free_rows_.back();
    free_rows_.pop_back();
    return row;
  }

  // A number gets a row only when an instruction cannot take it as an immediate.
  int row_of(Node node) {
    const Graph::Entry entry = graph_[node];
    if (entry.operation == Operation::input) return entry.slot;
    if (!rows_.contains(node)) {
      rows_[node] = take_row();
      tape_.instructions.push_back({.result = rows_[node], .offset = entry.value});
    }
    return rows_[node];
  }

  void release(Node node) {
    if (--readers_[node] == 0 && rows_.contains(node)) free_rows_.push_back(rows_[node]);
  }

  Instruction affine(Node operand, double factor, double offset) {
    const int row = row_of(operand);
    return {.operation = Operation::affine, .a = row, .b = row, .factor = factor, .offset = offset};
  }

  Instruction instruction_for(const Graph::Entry& entry) {
    const auto left = graph_.constant(entry.a), right = graph_.constant(entry.b);
    const Node varying = left ? entry.b : entry.a;
    const std::optional<double> fixed = left ? left : right;
    if (entry.operation == Operation::negate) return affine(entry.a, -1, 0);
    if (fixed && entry.operation == Operation::add) return affine(varying, 1, *fixed);
    if (fixed && entry.operation == Operation::multiply) return affine(varying, *fixed, 0);
    if (fixed && entry.operation == Operation::subtract) {
      return left ? affine(varying, -1, *left) : affine(varying, 1, -*right);
    }
    return {.operation = entry.operation, .a = row_of(entry.a), .b = row_of(entry.b)};
  }

  void emit(Node node) {
    const Graph::Entry entry = graph_[node];
    Instruction instruction = instruction_for(entry);
    release(entry.a);
    release(entry.b);
    instruction.result = rows_[node] = take_row();
    tape_.instructions.push_back(instruction);
  }

  const Graph& graph_;
  Tape tape_;
  std::unordered_map<Node, int> rows_, readers_;
  std::vector<int> free_rows_;
};

}  // namespace

Tape compile(const Graph& graph, std::span<const Node> roots, int first_free_row) {
  return Compiler(graph, first_free_row).compile(roots);
}

void run_scalar(const Tape& tape, std::span<double> rows) {
  const auto row = [&](int index) -> double& { return rows[static_cast<std::size_t>(index)]; };
  for (const auto& [operation, result, a, b, factor, offset] : tape.instructions) {
    row(result) = operation == Operation::number   ? offset
                  : operation == Operation::affine ? row(a) * factor + offset
                                                   : apply(operation, row(a), row(b));
  }
}

}  // namespace pinnscope::formula
