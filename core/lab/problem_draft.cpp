// The aim is that whatever passes validation also runs sensibly at the first try.
#include "core/lab/problem_draft.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string.hpp>
#include <regex>
#include "core/support/text.h"

namespace pinnscope {
namespace {

// Adam shows the solution taking shape, and the polish then gets it right.
Training learning() {
  return {.methods = {Method::adam},
          .step_size = 0.01,
          .rule = {.decay = 0.5},
          .polish = 300,
          .polish_method = Method::ssbroyden};
}

// One hidden layer would do for these, but not for the holes and fronts that they are edited into.
Experiment starter(std::string title, Problem problem) {
  problem.scale = Scaling::automatic;
  Network network{.hidden = {16, 16}};
  if (problem.domain.size() > 1) network.hidden = {20, 20, 20};
  return {.title = std::move(title),
          .problem = std::move(problem),
          .network = std::move(network),
          .training = learning()};
}

}  // namespace

std::vector<Experiment> starter_problems() {
  const Coordinate x{"x", "-1", "1"};
  return {starter("One dimension",
                  {.domain = {x}, .equations = {"u_xx = f"}, .exact = {{"", "sin(2*x)"}}}),
          starter("Two dimensions", {.domain = {x, {"y", "-1", "1"}},
                                     .equations = {"u_xx + u_yy = f"},
                                     .exact = {{"", "sin(x) * cos(y)"}}}),
          starter("Space and time", {.domain = {x, {"t", "0", "1"}},
                                     .equations = {"u_t = nu*u_xx"},
                                     .define = {{"nu", "0.2"}},
                                     .boundary = {{{"x_min", "x_max"}, {"u = 0"}},
                                                  {{"t_min"}, {"u = cos(pi*x/2)"}}}}),
          starter("Two unknowns", {.domain = {{"t", "0", "5"}},
                                   .equations = {"u_t = v", "v_t = -u"},
                                   .boundary = {{{"t_min"}, {"u = 1", "v = 0"}}},
                                   .unknowns = {"u", "v"}})};
}

void drop_outdated(Experiment& draft, const Experiment& base) {
  const Problem& now = draft.problem;
  const Problem& before = base.problem;
  if (now.domain != before.domain || now.equations != before.equations ||
      now.shapes != before.shapes || now.region != before.region || now.define != before.define ||
      now.boundary != before.boundary) {
    if (now.reference == before.reference) draft.problem.reference = {};
  }
  if (draft.same_model(base)) return;
  Training& training = draft.training;
  training.changes.clear();
  if (now == before && draft.network == base.network) return;

  draft.minimizers.clear();
  draft.problem.windows.clear();
  if (training.start.random() && !training.step_ratio) return;
  // Sharpness grows in training, so a step near the limit at a random start would soon be past it.
  training = learning();
}

std::vector<std::string> differentiated_by(const std::string& equation) {
  std::vector<std::string> names;
  for (const char* name : {"x", "y", "z", "t"}) {
    const std::regex derivative(
        fmt::format(R"((\b[uvwpT]|\))_[xyzt]{{0,3}}{}[xyzt]{{0,3}}\b)", name));
    if (std::regex_search(equation, derivative)) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> part_names(const Problem& problem) {
  std::vector<std::string> names;
  for (const Coordinate& coordinate : problem.domain)
    names.insert(names.end(), {coordinate.name + "_min", coordinate.name + "_max"});
  for (const RegionShape& shape : problem.shapes) names.push_back(shape.name);
  return names;
}

BoundaryBlock condition_on(std::vector<std::string> where, const Problem& problem) {
  BoundaryBlock block{std::move(where)};
  for (const std::string& name : problem.all_unknowns()) {
    const char* value = problem.exact.contains("") ? "exact" : "0";
    block.conditions.push_back(problem.exact.contains(name) ? fmt::format("{0} = exact({0})", name)
                                                            : fmt::format("{} = {}", name, value));
  }
  return block;
}

BoundaryBlock next_condition(const Problem& problem) {
  const auto is_free = [&](const std::string& part) {
    return std::ranges::none_of(problem.boundary, [&](const BoundaryBlock& block) {
      return std::ranges::count(block.where, part) > 0 ||
             (part != "t_min" && std::ranges::count(block.where, "boundary") > 0);
    });
  };
  const std::vector<std::string> parts = part_names(problem);
  BoundaryBlock block = condition_on({}, problem);
  std::ranges::copy_if(parts, std::back_inserter(block.where), [&](const std::string& part) {
    return part != "t_min" && part != "t_max" && is_free(part);
  });
  // Which parts bound a region is not known here.
  if (problem.boundary.empty() && !problem.region.empty()) block.where = {"boundary"};
  if (block.where.empty() && std::ranges::count(parts, "t_min") > 0) {
    block.where = {"t_min"};
    if (!is_free("t_min") && block.conditions.size() == 1)
      block.conditions = {problem.all_unknowns()[0] +
                          (problem.exact.empty() ? "_t = 0" : "_t = exact_t")};
  }
  return block;
}

Formulas split_list(const std::string& text, char separator) {
  Formulas entries(1);
  for (int depth = 0; const char letter : text) {
    depth += letter == '(' || letter == '[' ? 1 : letter == ')' || letter == ']' ? -1 : 0;
    if (letter == separator && depth <= 0) {
      entries.emplace_back();
    } else {
      entries.back() += letter;
    }
  }
  for (std::string& entry : entries) entry = std::string(trimmed(entry));
  std::erase(entries, "");
  return entries;
}

std::vector<Formulas> split_points(const std::string& text) {
  std::vector<Formulas> points;
  for (const std::string& group : split_list(text, ';')) {
    Formulas plain;
    for (const std::string& entry : split_list(group, ',')) {
      const bool bracketed =
          entry.find_first_of("([") == 0 && entry.find_last_of(")]") == entry.size() - 1;
      const Formulas inside =
          bracketed ? split_list(entry.substr(1, entry.size() - 2), ',') : Formulas();
      if (inside.size() > 1) {
        points.push_back(inside);
      } else {
        plain.push_back(entry);
      }
    }
    if (!plain.empty()) points.push_back(plain);
  }
  return points;
}

std::string points_text(const std::vector<Formulas>& points) {
  Formulas each;
  for (const Formulas& point : points) each.push_back(fmt::format("{}", fmt::join(point, ", ")));
  return fmt::format("{}", fmt::join(each, "; "));
}

std::optional<std::vector<std::int64_t>> whole_numbers(const std::string& text) {
  std::vector<std::string> words;
  boost::split(words, boost::replace_all_copy(text, "×", " "), boost::is_any_of(" \t\n,;x[]"));
  std::erase(words, "");
  std::vector<std::int64_t> numbers;
  for (const std::string& word : words) {
    const auto number = parse_number(word);
    if (!number || *number != std::floor(*number) || std::abs(*number) > 1e15) return {};
    numbers.push_back(static_cast<std::int64_t>(*number));
  }
  return numbers;
}

}  // namespace pinnscope
