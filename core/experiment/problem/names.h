// What each name in a problem's formulas means.
#pragma once

#include <set>

#include "core/experiment/problem/compiled_problem.h"
#include "core/formula/parser.h"

namespace pinnscope {

// Leaves a formula that uses another whose mistake is already reported.
struct AlreadyReported : std::exception {};

// A name that the file defines wins over any word or form of the language that came after it.
class Names {
 public:
  // `compiled` has its unknowns and its domain's size, and collects the mistakes.
  Names(const Experiment& experiment, CompiledProblem& compiled);
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  // Runs `action`, and reports its formula::Error under `key`. False if it failed.
  bool attempt(const std::string& key, const std::function<void()>& action);
  // Reports names that cannot be used or are given twice, and mistakes in definitions.
  void check_own_names();

  // `local` adds names for this one formula.
  using Local = std::map<std::string, Node>;
  [[nodiscard]] Node formula(const std::string& text, const Local& local = {});
  [[nodiscard]] Node residual(const std::string& text, const Local& local = {});  // left − right
  [[nodiscard]] formula::Comparison comparison(const std::string& text);
  [[nodiscard]] Node known(const std::string& text);  // of the coordinates and fields alone
  [[nodiscard]] double constant(const std::string& text);

  [[nodiscard]] std::optional<Node> exact(int unknown);  // nothing if it is not given
  [[nodiscard]] Node normal_derivative(Node node);
  [[nodiscard]] bool defines(const std::string& name) const;

 private:
  Node shared(const std::string& key, const std::string& name, const std::function<Node()>& parse);
  formula::Scope scope_with(const Local& local);
  Node scalar(Node node) const;
  std::optional<Node> function_named(const std::string& name);
  Node resolve(const std::string& name);
  [[nodiscard]] std::string hint_for(const std::string& name) const;
  Node along(Node node, int axis);
  Node derivative(Node node, const std::string& subscript);
  Node call(const std::string& name, std::span<const Node> arguments);
  Node diff(std::span<const Node> arguments);
  Node divergence(std::span<const Node> arguments);
  Node on_exact(Node node);
  Node over_space(const std::string& operation, const std::function<Node(int axis)>& summand);

  const Problem& problem_;
  const Origin& origin_;
  CompiledProblem& compiled_;
  Algebra& algebra_;
  std::vector<std::string> axes_;
  std::map<std::string, std::optional<Node>> parsed_;
  std::set<std::string> open_;
};

}  // namespace pinnscope
