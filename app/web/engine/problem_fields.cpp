#include "app/web/engine/problem_fields.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/experiment/experiment_file.h"
#include "core/experiment/problem/units.h"
#include "core/experiment/validate.h"
#include "core/formula/lexer.h"
#include "core/lab/problem_draft.h"
#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope::web {
namespace {

// A bracket that is left open must not swallow the next line, as it would in split_list.
Formulas typed_lines(std::string_view text) {
  Formulas lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    if (const std::string_view line = trimmed(text.substr(0, end)); !line.empty())
      lines.emplace_back(line);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string line_each(const auto& list, const auto& line) {
  std::string text;
  for (const auto& entry : list) text += (text.empty() ? "" : "\n") + line(entry);
  return text;
}

std::string place_of(const BoundaryBlock& block) {
  if (!block.points.columns.empty()) return "table";
  Formulas parts = block.where;
  for (const Formulas& point : block.at)
    parts.push_back(fmt::format("({})", fmt::join(point, ", ")));
  return fmt::format("{}", fmt::join(parts, ", "));
}

void add_line(std::string& text, const std::string& line) {
  text += (text.empty() ? "" : "\n") + line;
}

}  // namespace

ProblemFields::ProblemFields(Experiment base)
    : base_(base.kind == ModelKind::pinn ? std::move(base) : starter_problems().front()) {
  base_.origin = {};
  const Problem& problem = base_.problem;
  const auto pair = [](const auto& entry) {
    return entry.first.empty() ? entry.second : entry.first + " = " + entry.second;
  };
  fields_ = {
      {"equation", "Equation", "Such as u_t = nu*u_xx. A system has one on each line.",
       "problem.equation", line_each(problem.equations, std::identity{})},
      {"domain", "Domain", "A line for each coordinate, such as x = -1, 1.", "problem.domain",
       line_each(problem.domain,
                 [](const Coordinate& one) {
                   return fmt::format("{} = {}, {}", one.name, one.low, one.high);
                 })},
      {"conditions", "Conditions",
       "Such as x_min, x_max: u = 0 or t_min: u = sin(x). With none, the exact solution is "
       "imposed.",
       "problem.boundary",
       line_each(problem.boundary,
                 [](const BoundaryBlock& block) {
                   return fmt::format("{}: {}", place_of(block), fmt::join(block.conditions, "; "));
                 })},
      {"define", "Constants and names", "Such as nu = 0.2, one on each line.", "problem.define",
       line_each(problem.define, pair)},
      {"exact", "Exact solution",
       "If it is known. For a system, a line such as v = cos(t) for each unknown.", "problem.exact",
       line_each(problem.exact, pair)},
      {"unknowns", "Unknowns", "Such as u, v. If it is empty, they are found in the equations.",
       "problem.unknowns", fmt::format("{}", fmt::join(problem.unknowns, ", "))},
      {"hidden", "Hidden layers", "Their widths, such as 20, 20.", "network.hidden",
       fmt::format("{}", fmt::join(base_.network.hidden, ", "))},
      {"more", "Any other key", "One on each line, such as network.activation = sin.", ""}};
  read();
}

void ProblemFields::type(const std::string& name, std::string text) {
  field(name).text = std::move(text);
  edited_ = true;
  read();
}

bool ProblemFields::valid() const {
  return std::ranges::all_of(fields_, [](const Field& one) { return one.error.empty(); });
}

ProblemFields::Field& ProblemFields::field(const std::string& name) {
  return *std::ranges::find(fields_, name, &Field::name);
}

void ProblemFields::read_pairs(
    const std::string& name, const char* example,
    const std::function<bool(const std::string&, const std::string&)>& take) {
  for (const std::string& line : typed_lines(field(name).text)) {
    const std::size_t sign = line.find('=');
    const std::string left(trimmed(line.substr(0, sign)));
    const bool named = sign != std::string::npos && formula::is_name(left);
    if (!take(named ? left : "", named ? std::string(trimmed(line.substr(sign + 1))) : line))
      add_line(field(name).error,
               fmt::format("\"{}\" must have a name of its own, as in {}.", line, example));
  }
}

// A block that stays in its place keeps what the text does not show, such as its weight.
void ProblemFields::read_conditions() {
  std::vector<BoundaryBlock> earlier = std::exchange(draft_.problem.boundary, {});
  for (const std::string& line : typed_lines(field("conditions").text)) {
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) {
      add_line(field("conditions").error,
               fmt::format("\"{}\" must begin with where it holds, as in boundary: u = 0.", line));
      continue;
    }
    const std::string place(trimmed(line.substr(0, colon)));
    BoundaryBlock& block = draft_.problem.boundary.emplace_back();
    if (const auto same = std::ranges::find(earlier, place, place_of); same != earlier.end()) {
      block = std::move(*same);
      earlier.erase(same);
    } else if (place.starts_with('(')) {
      block.at = split_points(place);
    } else {
      block.where = split_list(place, ',');
    }
    block.conditions = split_list(line.substr(colon + 1), ';');
  }
  if (!draft_.problem.boundary.empty()) draft_.problem.no_boundary = false;
}

void ProblemFields::read() {
  for (Field& one : fields_) one.error.clear();
  draft_ = base_;
  Problem& problem = draft_.problem;
  problem.equations = typed_lines(field("equation").text);
  if (problem.equations != base_.problem.equations) draft_.title = "Your own PDE";
  if (problem.equations.size() != base_.problem.equations.size()) problem.equation_weights = {1};

  problem.domain.clear();
  read_pairs("domain", "x = -1, 1", [&](const std::string& name, const std::string& text) {
    const bool bracketed = text.starts_with('[') && text.ends_with(']');
    const Formulas ends = split_list(bracketed ? text.substr(1, text.size() - 2) : text, ',');
    if (ends.size() == 2) {
      problem.domain.push_back({name, ends[0], ends[1]});
    } else if (!name.empty()) {
      add_line(field("domain").error, name + " needs two ends, with a comma between them.");
    }
    return !name.empty();
  });
  std::ranges::stable_sort(problem.domain, {},
                           [](const Coordinate& one) { return coordinate_order(one.name); });
  if (problem.domain.size() != base_.problem.domain.size()) draft_.points.grid.clear();
  read_conditions();
  problem.define.clear();
  read_pairs("define", "nu = 0.2", [&](const std::string& name, const std::string& text) {
    return !name.empty() && problem.define.emplace(name, text).second;
  });
  problem.unknowns = split_list(field("unknowns").text, ',');
  problem.exact.clear();
  read_pairs("exact", "v = cos(t)", [&](const std::string& name, const std::string& text) {
    return problem.exact.emplace(name, text).second;
  });
  if (const auto widths = whole_numbers(field("hidden").text)) {
    draft_.network.hidden = *widths;
  } else {
    field("hidden").error = "The list of widths must be whole numbers, such as 20, 20.";
  }
  drop_outdated(draft_, base_);
  if (!valid()) return;

  show(validate(draft_));
  if (valid() && problem.boundary.empty() && !problem.no_boundary && problem.data.empty() &&
      problem.exact.empty() && draft_.network.transform.empty())
    field("conditions").error = "The problem needs a condition, or else an exact solution.";
  if (!valid()) return;
  if (!draft_.same_model(base_) && problem.scale == Scaling::none) {
    draft_.scale_open = true;
    choose_scaling(draft_);
  }
  try {
    if (const Formulas more = typed_lines(field("more").text); !more.empty())
      draft_ = with_overrides(draft_, more);
  } catch (const InputError& error) {
    for (Diagnostic mistake : error.diagnostics()) {
      mistake.file.clear();
      mistake.line = 0;
      add_line(field("more").error, mistake.text());
    }
  }
}

void ProblemFields::show(const std::vector<Diagnostic>& mistakes) {
  for (const Diagnostic& mistake : mistakes) {
    Field& under = *std::ranges::find_if(
        fields_, [&](const Field& one) { return mistake.key.starts_with(one.key); });
    // What is left of the key is a name, or the position of a line.
    const std::string rest = mistake.key.substr(under.key.size());
    const std::string subject =
        under.key.empty()       ? rest
        : rest.starts_with('.') ? rest.substr(1)
        : rest.starts_with('[')
            ? "Line " +
                  number_text(parse_number(rest.substr(1, rest.find(']') - 1)).value_or(0) + 1)
        : under.name == "equation" ? "The equation"
                                   : "This";
    add_line(under.error, fmt::format("{} {}{}", subject, mistake.message,
                                      mistake.message.ends_with('?') ? "" : "."));
  }
}

}  // namespace pinnscope::web
