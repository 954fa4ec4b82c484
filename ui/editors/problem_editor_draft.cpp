// The aim is that whatever passes validation also runs sensibly at the first try.
#include "ui/editors/problem_editor_draft.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>

#include "core/support/text.h"

namespace pinnscope {
namespace {

Experiment starter(std::string title, Problem problem, std::int64_t width) {
  return {.title = std::move(title), .problem = std::move(problem), .network = {.hidden = {width}}};
}

}  // namespace

std::vector<Experiment> starter_problems() {
  const Coordinate x{"x", "-1", "1"};
  return {
      starter("One dimension", {.domain = {x}, .equation = "u_xx = f", .exact = "sin(2*x)"}, 10),
      starter("Two dimensions",
              {.domain = {x, {"y", "-1", "1"}},
               .equation = "u_xx + u_yy = f",
               .exact = "sin(x) * cos(y)"},
              16),
      starter("Space and time",
              {.domain = {x, {"t", "0", "1"}},
               .equation = "u_t = nu*u_xx",
               .define = {{"nu", "0.2"}},
               .boundary = {{{"x_min", "x_max"}, "u = 0"}, {{"t_min"}, "u = cos(pi*x/2)"}}},
              16)};
}

void drop_outdated(Experiment& draft, const Experiment& base) {
  const Problem& now = draft.problem;
  const Problem& before = base.problem;
  if (now.domain != before.domain || now.equation != before.equation ||
      now.define != before.define || now.boundary != before.boundary) {
    draft.problem.reference = {};
  }
  if (draft.same_model(base)) return;
  Training& training = draft.training;
  training.changes.clear();
  if (now == before && draft.network == base.network) return;

  draft.minimizers.clear();
  if (training.start.random() && !training.step_ratio) return;
  // Sharpness grows in training, so a step near the limit at a random start would soon be past it.
  const Training fresh;
  training.start = fresh.start;
  training.step_size = fresh.step_size;
  training.step_ratio.reset();
  training.nudge = fresh.nudge;
  training.nudged = fresh.nudged;
}

std::vector<std::string> differentiated_by(const std::string& equation) {
  std::vector<std::string> names;
  for (const char* name : {"x", "y", "z", "t"}) {
    const QRegularExpression derivative(QString(R"(\bu_(%1[xyzt]?|[xyzt]%1)\b)").arg(name));
    if (QString::fromStdString(equation).contains(derivative)) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> faces_of(const std::vector<Coordinate>& domain) {
  std::vector<std::string> faces;
  for (const Coordinate& coordinate : domain) {
    faces.insert(faces.end(), {coordinate.name + "_min", coordinate.name + "_max"});
  }
  return faces;
}

BoundaryBlock next_condition(const Problem& problem) {
  const auto is_free = [&](const std::string& face) {
    return std::ranges::none_of(problem.boundary, [&](const BoundaryBlock& block) {
      return std::ranges::count(block.where, face) > 0;
    });
  };
  const bool exact = !problem.exact.empty();
  BoundaryBlock block{.condition = exact ? "u = exact" : "u = 0"};
  const std::vector<std::string> faces = faces_of(problem.domain);
  std::ranges::copy_if(faces, std::back_inserter(block.where),
                       [&](const std::string& face) { return face[0] != 't' && is_free(face); });
  if (block.where.empty() && std::ranges::count(faces, "t_min") > 0) {
    block.where = {"t_min"};
    if (!is_free("t_min")) block.condition = exact ? "u_t = exact_t" : "u_t = 0";
  }
  return block;
}

std::optional<std::vector<std::int64_t>> whole_numbers(const std::string& text) {
  static const QRegularExpression between(R"([\s,;x×\[\]]+)");
  std::vector<std::int64_t> numbers;
  for (const QString& word : QString::fromStdString(text).split(between, Qt::SkipEmptyParts)) {
    const auto number = parse_number(word.toStdString());
    if (!number || *number != std::floor(*number) || std::abs(*number) > 1e15) return {};
    numbers.push_back(static_cast<std::int64_t>(*number));
  }
  return numbers;
}

}  // namespace pinnscope
