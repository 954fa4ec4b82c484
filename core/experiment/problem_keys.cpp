// The keys under [problem]: how each is read, and how it is written.
#include <algorithm>
#include <set>
#include <utility>

#include "core/experiment/key_kinds.h"
#include "core/experiment/validate.h"
#include "core/formula/graph.h"
#include "core/formula/lexer.h"

namespace pinnscope {
namespace {

using Name = const std::string&;

// read(reading, section, name, problem) and write(problem).
template <class Read, class Write>
ExperimentKey problem_key(const char* name, std::string help, Read read, Write write) {
  return {
      fmt::format("problem.{}", name), std::move(help),
      [read](FileReading& reading, const Section& section, Name key) {
        read(reading, section, key, reading.experiment.problem);
      },
      [write](const Experiment& experiment) -> std::string { return write(experiment.problem); }};
}

// A table whose keys are the user's own names. read(reading, table, name) gives each one's value.
template <class Value, class Read, class Write>
ExperimentKey named_key(const char* name, std::map<std::string, Value> Problem::* member,
                        std::string help, Read read, Write write) {
  return problem_key(
      name, std::move(help),
      [=](FileReading& reading, const Section& section, Name key, Problem& problem) {
        const Section table = section.table(key);
        for (const std::string& each : table.keys())
          (problem.*member)[std::string(trimmed(each))] = read(reading, table, each);
      },
      [=](const Problem& problem) { return named_literal(problem.*member, write); });
}

// The standard names match in any letter case, and the user's own keep theirs.
std::string spelling_of(std::string_view name, std::string_view suffix = "") {
  const std::string plain = lowered(trimmed(name));
  const auto is_meant = [&](Name axis) { return plain == axis + std::string(suffix); };
  return std::ranges::any_of(coordinate_names(), is_meant) ? plain : std::string(trimmed(name));
}

void read_domain(FileReading& /*reading*/, const Section& section, Name key, Problem& problem) {
  const Section domain = section.table(key);
  for (const std::string& name : domain.keys()) {
    auto bounds = domain.formulas(name);
    if (bounds && bounds->size() != 2) domain.fail(name, "must have two bounds, as in [-1, 1]");
    if (!bounds || bounds->size() != 2) bounds = {"0", "1"};
    problem.domain.push_back({spelling_of(name), (*bounds)[0], (*bounds)[1]});
  }
  std::ranges::stable_sort(problem.domain, {},
                           [](const Coordinate& each) { return coordinate_order(each.name); });
}

std::string domain_literal(const Problem& problem) {
  return inline_table(problem.domain, [](const Coordinate& each) {
    return fmt::format("{} = [{}, {}]", key_literal(each.name), formula_literal(each.low),
                       formula_literal(each.high));
  });
}

// A missing one is blank, which validation then names.
Formulas one_or_several(const Section& section, Name key) {
  if (section.kind(key) != ValueKind::list) return {section.text(key).value_or("")};
  const Formulas several = section.formulas(key).value_or(Formulas());
  return several.empty() ? Formulas{""} : several;
}

template <class Value, class Write>
std::string one_or_list(const std::vector<Value>& values, Write write, auto... per_line) {
  return values.size() == 1 ? write(values[0]) : list_literal(values, write, per_line...);
}

void read_equations(FileReading& /*reading*/, const Section& section, Name key, Problem& problem) {
  if (!section.has(key)) section.fail(key, R"(is missing; write it as in equation = "u_xx = 1")");
  problem.equations = one_or_several(section, key);
}

void read_weights(FileReading& /*reading*/, const Section& section, Name key, Problem& problem) {
  const std::vector<double> weights = section.numbers(key).value_or(std::vector<double>());
  if (!weights.empty()) problem.equation_weights = weights;
}

std::string point_literal(const Formulas& point) { return list_literal(point, formula_literal); }

void read_shapes(FileReading& /*reading*/, const Section& section, Name key, Problem& problem) {
  const Section shapes = section.table(key);
  for (const std::string& name : shapes.keys()) {
    const Section entry = shapes.table(name);
    RegionShape& shape =
        problem.shapes.emplace_back(RegionShape{.name = std::string(trimmed(name))});
    read_value(entry, entry.has("centre") || !entry.has("center") ? "centre" : "center",
               shape.centre);
    read_value(entry, "radius", shape.radius);
    read_value(entry, "low", shape.low);
    read_value(entry, "high", shape.high);
    shape.polygon = entry.formula_rows("polygon").value_or(shape.polygon);
    read_value(entry, "inside", shape.inside);
  }
}

std::string shape_literal(const RegionShape& shape) {
  std::vector<std::string> pairs;
  const auto add = [&](const char* key, const Formulas& point) {
    if (!point.empty()) pairs.push_back(fmt::format("{} = {}", key, point_literal(point)));
  };
  add("centre", shape.centre);
  if (shape.radius.size() == 1) {
    pairs.push_back("radius = " + formula_literal(shape.radius[0]));
  } else {
    add("radius", shape.radius);
  }
  add("low", shape.low);
  add("high", shape.high);
  if (!shape.polygon.empty())
    pairs.push_back("polygon = " + list_literal(shape.polygon, point_literal));
  if (!shape.inside.empty()) pairs.push_back("inside = " + toml_text(shape.inside));
  return key_literal(shape.name) + " = " + inline_table(pairs, std::identity());
}

// The names in conditions that a table's columns might stand for.
std::vector<std::string> names_mentioned(const Formulas& conditions, const Problem& problem) {
  const std::vector<std::string> own = reference_columns(problem);
  std::set<std::string> names;
  for (const std::string& condition : conditions) {
    try {
      for (const formula::Token& token : formula::tokenize(condition)) {
        if (token.kind == formula::Token::Kind::name && std::ranges::count(own, token.text) == 0)
          names.insert(token.text);
      }
    } catch (const formula::Error&) {  // NOLINT(bugprone-empty-catch): validation reports it
    }
  }
  return {names.begin(), names.end()};
}

void read_block(FileReading& reading, const Section& entry, Problem& problem) {
  BoundaryBlock& block = problem.boundary.emplace_back();
  for (const std::string& part : entry.texts("where").value_or(std::vector<std::string>())) {
    block.where.push_back(spelling_of(spelling_of(part, "_min"), "_max"));
  }
  block.conditions = one_or_several(entry, "condition");
  read_value(entry, "weight", block.weight);
  read_value(entry, "periodic_order", block.periodic_order);
  read_value(entry, "only", block.only);
  block.at = entry.formula_rows("at").value_or(block.at);
  if (problem.domain.size() == 1 && block.at.size() == 1) {
    for (const std::string& position : Formulas(std::exchange(block.at, {})[0]))
      block.at.push_back({position});
  }
  if (!entry.has("file")) return;
  block.points = reading.table(entry, "file",
                               {.coordinates = axis_names(problem),
                                .mentioned = names_mentioned(block.conditions, problem)});
}

void read_boundary(FileReading& reading, const Section& section, Name key, Problem& problem) {
  if (section.kind(key) == ValueKind::text) {
    problem.no_boundary = section.choice(key, Formulas{"none"}).has_value();
    return;
  }
  for (const Section& entry : section.tables(key)) read_block(reading, entry, problem);
}

std::string block_literal(const BoundaryBlock& block) {
  std::vector<std::string> pairs;
  if (!block.where.empty()) pairs.push_back("where = " + literal_of(block.where));
  if (!block.at.empty()) pairs.push_back("at = " + list_literal(block.at, point_literal));
  if (!block.only.empty()) pairs.push_back("only = " + toml_text(block.only));
  pairs.push_back("condition = " + one_or_list(block.conditions, toml_text));
  if (block.weight != 1) pairs.push_back("weight = " + toml_number(block.weight));
  if (block.periodic_order != 1) pairs.push_back("periodic_order = " + whole(block.periodic_order));
  if (!block.points.columns.empty()) pairs.push_back("file = " + table_literal(block.points));
  return inline_table(pairs, std::identity());
}

void read_data(FileReading& reading, const Section& section, Name key, Problem& problem) {
  for (const Section& entry : section.tables(key)) {
    DataBlock& block = problem.data.emplace_back();
    if (!entry.has("file")) entry.fail("file", "is missing; name the table of measurements");
    read_value(entry, "condition", block.conditions);
    block.table = reading.table(entry, "file",
                                {.coordinates = axis_names(problem),
                                 .values = problem.all_unknowns(),
                                 .mentioned = names_mentioned(block.conditions, problem),
                                 .some_values = true,
                                 .gaps = true,
                                 .only_measured = true});
    read_value(entry, "weight", block.weight);
  }
}

std::string data_literal(const DataBlock& block) {
  std::vector<std::string> pairs;
  if (!block.conditions.empty()) pairs.push_back("condition = " + literal_of(block.conditions));
  if (block.weight != 1) pairs.push_back("weight = " + toml_number(block.weight));
  pairs.push_back("file = " + table_literal(block.table));
  return inline_table(pairs, std::identity());
}

std::vector<double> read_range(FileReading& /*reading*/, const Section& table, Name name) {
  return table.numbers(name).value_or(std::vector{1.0});
}

std::string range_literal(const std::vector<double>& range) {
  return list_literal(range, toml_number);
}

void read_focus(FileReading& /*reading*/, const Section& section, Name key, Problem& problem) {
  for (const Section& entry : section.tables(key)) {
    problem.focus.push_back({entry.numbers("low").value_or(std::vector<double>()),
                             entry.numbers("high").value_or(std::vector<double>())});
  }
}

std::string focus_literal(const Focus& box) {
  return fmt::format("{{ low = {}, high = {} }}", range_literal(box.low), range_literal(box.high));
}

void read_windows(FileReading& reading, const Section& section, Name key, Problem& problem) {
  for (const Section& entry : section.tables(key)) {
    TimeWindow& window = problem.windows.emplace_back();
    read_value(entry, "from", window.from);
    read_value(entry, "until", window.until);
    const Section typical = entry.table("typical");
    for (const std::string& unknown : typical.keys())
      window.typical[unknown] = read_range(reading, typical, unknown);
    window.parameters = entry.numbers("parameters").value_or(window.parameters);
  }
}

std::string window_literal(const TimeWindow& window) {
  return fmt::format("{{ from = {}, until = {}, typical = {}, parameters = {} }}",
                     toml_number(window.from), toml_number(window.until),
                     named_literal(window.typical, range_literal),
                     numbers_literal(window.parameters));
}

DataTable read_field(FileReading& reading, const Section& table, Name name) {
  return reading.table(table, name,
                       {.coordinates = axis_names(reading.experiment.problem),
                        .values = {std::string(trimmed(name))},
                        .some_coordinates = true,
                        .any_name = true});
}

}  // namespace

std::vector<ExperimentKey> problem_keys() {
  return {
      problem_key("domain", "Each coordinate with its two bounds", read_domain, domain_literal)
          .always(),
      plain_key("problem.unknowns", &Problem::unknowns,
                "The functions to solve for, in the order of the network's outputs"),
      problem_key("equation", "What holds inside the region, as in u_t = nu*u_xx", read_equations,
                  [](const Problem& problem) {
                    return one_or_list(problem.equations, toml_text, std::size_t{1});
                  })
          .always(),
      by_unknown_key("problem.exact", &Problem::exact,
                     "The solution, if it is known: errors are measured against it"),
      named_key(
          "define", &Problem::define, "Constants and formulas with names",
          [](FileReading&, const Section& table, Name name) {
            return table.formula(name).value_or("1");
          },
          formula_literal),
      named_key(
          "infer", &Problem::infer, "Coefficients to train, with their first guesses",
          [](FileReading&, const Section& table, Name name) {
            return table.number(name).value_or(1);
          },
          toml_number),
      named_key("fields", &Problem::fields, "Known functions, each interpolated from a table",
                read_field, table_literal),
      problem_key("equation_weight", "The weight of the equations in the loss, or one for each",
                  read_weights,
                  [](const Problem& problem) {
                    return one_or_list(problem.equation_weights, toml_number);
                  }),
      problem_key(
          "shapes", "Disks, boxes, polygons and other shapes, by name", read_shapes,
          [](const Problem& problem) { return inline_table(problem.shapes, shape_literal); }),
      plain_key("problem.region", &Problem::region,
                "The part of the domain to solve on, as in domain - hole; + joins shapes and & "
                "overlaps them"),
      problem_key("boundary", "Conditions on parts of the boundary, or at points", read_boundary,
                  [](const Problem& problem) {
                    return problem.no_boundary && problem.boundary.empty()
                               ? toml_text("none")
                               : list_literal(problem.boundary, block_literal, 1);
                  }),
      problem_key(
          "data", "Tables of measurements that the solution has to fit", read_data,
          [](const Problem& problem) { return list_literal(problem.data, data_literal, 1); }),
      choice_key("problem.scale", &Problem::scale, scaling_names,
                 "Automatic scaling makes a problem in physical units train as its dimensionless "
                 "form would")
          .always(),
      plain_key(
          "problem.cartesian", &Problem::cartesian,
          "Takes laplace, div and grad as Cartesian, though a coordinate is named like an angle"),
      named_key("typical", &Problem::typical, "An unknown's range or size, for automatic scaling",
                read_range, range_literal),
      problem_key(
          "focus", "Boxes that share half of the scattered points", read_focus,
          [](const Problem& problem) { return list_literal(problem.focus, focus_literal, 1); }),
      problem_key(
          "windows", "The networks of a solution that was marched in time", read_windows,
          [](const Problem& problem) { return list_literal(problem.windows, window_literal, 1); }),
      plain_key("problem.window", &Problem::window, "The window that is trained and analysed"),
      problem_key(
          "reference", "A table of the solution, to measure errors against",
          [](FileReading& reading, const Section& section, Name key, Problem& problem) {
            problem.reference = reading.table(section, key,
                                              {.coordinates = axis_names(problem),
                                               .values = problem.all_unknowns(),
                                               .some_values = true,
                                               .gaps = true,
                                               .most_rows = limits::points});
          },
          [](const Problem& problem) { return table_literal(problem.reference); })};
}

}  // namespace pinnscope
