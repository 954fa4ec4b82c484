#include "core/experiment/validate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/experiment/keys.h"
#include "core/experiment/layout.h"
#include "core/experiment/method.h"
#include "core/experiment/problem/compiled_problem.h"
#include "core/experiment/problem/initial_values.h"
#include "core/support/hints.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

class Validator {
 public:
  explicit Validator(const Experiment& experiment) : experiment_(experiment) {}

  std::vector<Diagnostic> run() {
    for (const ExperimentKey& key : experiment_keys()) {
      if (key.fault && key.applies_to(experiment_)) holds(key.path, key.fault(experiment_));
    }
    if (experiment_.kind == ModelKind::pinn) {
      check_network();
      if (check_domain()) {
        check_problem();
        check_points();
      }
    } else {
      check_diagonal();
    }
    if (sized_) check_starts();
    check_changes(experiment_.training.changes);
    if (mistakes_.empty()) check_memory();
    return std::move(mistakes_);
  }

 private:
  void fail(const std::string& key, const std::string& message) {
    if (mistakes_.size() < 50) mistakes_.push_back(experiment_.origin.diagnose(key, message));
  }

  bool holds(const std::string& key, const std::string& fault) {
    if (!fault.empty()) fail(key, fault);
    return fault.empty();
  }

  bool within(const std::string& key, std::int64_t value, std::int64_t least, std::int64_t most) {
    return holds(key, from_to(least, most).fault(value));
  }

  bool at_most(const std::string& key, std::size_t count, std::size_t most,
               std::string_view things) {
    return holds(key, count <= most
                          ? ""
                          : fmt::format("has {} {}, past the limit of {}", count, things, most));
  }

  void check_network() {
    const std::vector<std::int64_t>& hidden = experiment_.network.hidden;
    if (hidden.empty() || hidden.size() > limits::layers) {
      sized_ = false;
      fail("network.hidden",
           fmt::format("has {} layers, but must have from 1 to {}", hidden.size(), limits::layers));
      return;
    }
    for (const std::int64_t width : hidden)
      sized_ &= within("network.hidden", width, 1, limits::width);
    const Network& network = experiment_.network;
    sized_ &= at_most("network.features", network.features.size(), limits::features, "formulas");
    sized_ &= within("network.fourier.count", network.fourier.count, 0, limits::features / 2);
    holds("network.fourier.scale", positive.fault(network.fourier.scale));
    if (sized_ && experiment_.parameter_count() > limits::parameters) {
      sized_ = false;
      fail("network.hidden", fmt::format("gives {} parameters, past the limit of {}",
                                         experiment_.parameter_count(), limits::parameters));
    }
  }

  bool check_domain() {
    const std::vector<Coordinate>& domain = experiment_.problem.domain;
    const std::size_t before = mistakes_.size();
    if (domain.empty())
      fail("problem.domain", "is missing; write it as in domain = { x = [-1, 1] }");
    at_most("problem.domain", domain.size(), limits::coordinates, "coordinates");
    std::set<bool> numbered;
    std::set<std::string> seen;
    std::size_t least = 0;
    for (const auto& [name, low, high] : domain) {
      if (!seen.insert(name).second || coordinate_order(name) < least)
        fail("problem.domain." + name, "is given twice, or out of order");
      least = coordinate_order(name);
      if (coordinate_rank(name) < coordinate_rank("t")) numbered.insert(name.size() > 1);
    }
    if (mistakes_.size() == before && numbered.size() > 1) {
      fail("problem.domain", "mixes x, y and z with x1 to x10; use one kind");
    }
    sized_ &= mistakes_.size() == before;
    return mistakes_.size() == before;
  }

  // Columns from `first_gap` on may have cells that were not measured.
  bool check_table(const std::string& key, const DataTable& table,
                   std::size_t first_gap = SIZE_MAX) {
    if (table.values.size() != table.rows() * table.columns.size())
      return holds(key, "has a last row that is not full");
    for (std::size_t i = 0; i < table.values.size(); ++i) {
      const bool gap = std::isnan(table.values[i]) && i % table.columns.size() >= first_gap;
      if (!gap && !std::isfinite(table.values[i]))
        return holds(key, "has a value that is not finite");
    }
    return true;
  }

  // A table whose rows are points of the domain.
  bool check_point_table(const std::string& key, const DataTable& table, bool gaps = false) {
    const std::vector<std::string> axes = axis_names(experiment_.problem);
    if (std::ranges::mismatch(axes, table.columns).in1 != axes.end())
      return holds(key, fmt::format("must begin with the columns {}", listed(axes)));
    return holds(key, table.rows() > 0 ? "" : "has no rows") &&
           at_most(key, table.rows(), limits::table_rows, "rows") &&
           check_table(key, table, gaps ? axes.size() : SIZE_MAX);
  }

  // Whether the formulas can be compiled: nothing is past its limit, and every table has its shape.
  bool check_sizes(const Problem& problem) {
    std::size_t corners = 0;
    for (const RegionShape& shape : problem.shapes) corners += shape.polygon.size();
    bool fine =
        holds("problem.equation", problem.equations.empty() ? "is missing" : "") &&
        at_most("problem.boundary", problem.boundary.size(), limits::boundary_blocks, "blocks") &&
        at_most("problem.data", problem.data.size(), limits::data_blocks, "blocks") &&
        at_most("problem.unknowns", problem.all_unknowns().size(), limits::unknowns, "names") &&
        at_most("problem.equation", problem.equations.size(), limits::residuals, "equations") &&
        at_most("problem.infer", problem.infer.size(), limits::coefficients, "coefficients") &&
        at_most("problem.shapes", problem.shapes.size(), limits::shapes, "shapes") &&
        at_most("problem.shapes", corners, limits::corners, "corners");
    for (std::size_t i = 0; fine && i < problem.boundary.size(); ++i) {
      const BoundaryBlock& block = problem.boundary[i];
      const std::string key = fmt::format("problem.boundary[{}].", i);
      holds(key + "weight", not_negative.fault(block.weight));
      within(key + "periodic_order", block.periodic_order, 0, limits::derivative_order - 1);
      fine = at_most(key + "condition", block.conditions.size(), limits::residuals, "conditions") &&
             (block.points.columns.empty() || check_point_table(key + "file", block.points));
    }
    for (std::size_t i = 0; fine && i < problem.data.size(); ++i) {
      const DataBlock& block = problem.data[i];
      const std::string key = fmt::format("problem.data[{}].", i);
      holds(key + "weight", not_negative.fault(block.weight));
      fine = at_most(key + "condition", block.conditions.size(), limits::residuals, "conditions") &&
             check_point_table(key + "file", block.table, true);
    }
    for (const auto& [name, table] : problem.fields) {
      const std::string key = "problem.fields." + name;
      fine =
          fine && at_most(key, table.rows(), limits::table_rows, "rows") && check_table(key, table);
    }
    return fine && experiment_.network.features.size() <= limits::features &&
           experiment_.network.fourier.count <= limits::features;
  }

  void check_problem() {
    const Problem& problem = experiment_.problem;
    for (const double weight : problem.equation_weights)
      holds("problem.equation_weight", positive.fault(weight));
    const std::size_t weights = problem.equation_weights.size(),
                      equations = problem.equations.size();
    if (weights != 1 && weights != equations) {
      fail(
          "problem.equation_weight",
          fmt::format("lists {} weights for {} equations; give one for each, or one number for all",
                      weights, equations));
    }
    for (const auto& [name, guess] : problem.infer)
      holds("problem.infer." + name, Bounds().fault(guess));
    if (!check_sizes(problem)) return;
    CompiledProblem compiled = compile_problem(experiment_);
    for (Diagnostic& mistake : compiled.mistakes) {
      if (mistakes_.size() < 50) mistakes_.push_back(std::move(mistake));
    }
    check_typical("problem.typical", problem.typical, compiled.unknowns);
    check_focus();
    check_windows(compiled);
    check_reference(compiled.unknowns);
  }

  void check_focus() {
    const Problem& problem = experiment_.problem;
    at_most("problem.focus", problem.focus.size(), limits::focus_boxes, "boxes");
    for (std::size_t i = 0; const auto& [low, high] : problem.focus) {
      const auto rising = [](double from, double to) {
        return from < to && std::isfinite(to - from);
      };
      const bool fine =
          low.size() == problem.domain.size() && std::ranges::equal(low, high, rising);
      holds(fmt::format("problem.focus[{}]", i++),
            fine ? "" : "needs low and high, with a number for each coordinate and low below high");
    }
  }

  void check_windows(const CompiledProblem& compiled) {
    const Problem& problem = experiment_.problem;
    if (problem.windows.empty() || !mistakes_.empty() ||
        !at_most("problem.windows", problem.windows.size(), limits::windows, "windows"))
      return;
    within("problem.window", problem.window, 1, std::ssize(problem.windows));
    if (problem.scale != Scaling::automatic || carried_formulas(compiled).empty())
      return fail("problem.windows", "needs an initial-value problem, with scale = \"automatic\"");
    const Interval& time = compiled.domain.back();
    for (std::size_t i = 0; i < problem.windows.size(); ++i) {
      const auto& [from, until, typical, parameters] = problem.windows[i];
      const std::string key = fmt::format("problem.windows[{}]", i);
      if (!(time.low <= from && from < until && until <= time.high) ||
          (i > 0 && from != problem.windows[i - 1].until))
        fail(key, "must lie in the domain, and begin where the window before it ends");
      if (typical.size() != compiled.unknowns.size())
        fail(key + ".typical", "must have a range for each unknown");
      check_typical(key + ".typical", typical, compiled.unknowns);
      if (sized_) check_parameters(key + ".parameters", parameters);
    }
    if (problem.window == 1 && problem.windows[0].from != time.low)
      fail("problem.windows[0]",
           "has nothing to start from, so it must begin where the domain does");
  }

  void check_typical(const std::string& table, const Typical& typical,
                     const std::vector<std::string>& unknowns) {
    for (const auto& [name, range] : typical) {
      const std::string key = fmt::format("{}.{}", table, name);
      const double size = range.size() == 1   ? range[0]
                          : range.size() == 2 ? range[1] - range[0]
                                              : 0;
      if (std::ranges::count(unknowns, name) == 0) {
        fail(key, fmt::format("is no unknown; they are {}", listed(unknowns)));
      } else if (!positive.fault(size).empty()) {
        fail(key, "must be a size above 0, or a range such as [300, 1000]");
      } else if (experiment_.problem.scale != Scaling::automatic) {
        fail(key, "has no effect without scale = \"automatic\"");
      }
    }
  }

  void check_reference(const std::vector<std::string>& unknowns) {
    const DataTable& table = experiment_.problem.reference;
    const std::vector<std::string> axes = axis_names(experiment_.problem);
    if (table.columns.empty() || !check_table("problem.reference", table, axes.size())) return;
    std::vector<std::string> wanted = axes;
    std::ranges::copy_if(unknowns, std::back_inserter(wanted), [&](const std::string& name) {
      return std::ranges::count(table.columns, name) > 0;
    });
    if (table.columns != wanted || wanted == axes) {
      fail("problem.reference",
           fmt::format("must have the columns {}", listed(reference_columns(experiment_.problem))));
    }
  }

  void check_points() {
    const Points& points = experiment_.points;
    const std::size_t dimensions = experiment_.problem.domain.size();
    if (!points.file.columns.empty()) check_point_table("points.file", points.file);
    if (points.adaptive && points.resample == 0)
      fail("points.adaptive", "has no effect until resample says how often to draw new points");
    const auto blocks = static_cast<double>(experiment_.problem.boundary.size() + 1);
    if (points.layout != Layout::grid) {
      points_ =
          static_cast<double>(points.interior) + blocks * static_cast<double>(points.boundary);
      return;
    }
    const std::vector<std::int64_t> nodes = grid_nodes(points, dimensions);
    if (nodes.size() != dimensions) {
      fail("points.grid",
           fmt::format("has {} entries, but must have one for each of the {} coordinates",
                       nodes.size(), dimensions));
      return;
    }
    double total = 1, on_faces = 0;
    for (const std::int64_t count : nodes) {
      if (!within("points.grid", count, 2, limits::points)) return;
      total *= static_cast<double>(count);
      on_faces += 2 / static_cast<double>(count);
    }
    if (total > limits::points) {
      fail("points.grid",
           fmt::format("gives {:.0f} nodes, past the limit of {}", total, limits::points));
    }
    points_ = total * (1 + blocks * std::min(on_faces, 1.0));
  }

  void check_diagonal() {
    const DiagonalModel& model = experiment_.diagonal;
    check_table("model.data", model.data);
    check_table("model.test_data", model.test_data);
    sized_ = experiment_key("model.features").fault(experiment_).empty();
    within("model.nonzero", model.nonzero, 0, model.features);
    if (model.data.columns.size() == 1)
      fail("model.data", "needs a column for each feature, and then y");
    if (model.test_data.rows() > 0 && model.test_data.columns.size() != model.data.columns.size()) {
      fail("model.test_data", "must have the same columns as model.data");
    }
  }

  void check_parameters(const std::string& key, const std::vector<double>& parameters) {
    if (std::ssize(parameters) != experiment_.parameter_count()) {
      fail(key, fmt::format("has {} values, but the network has {} parameters", parameters.size(),
                            experiment_.parameter_count()));
    } else if (!std::ranges::all_of(parameters,
                                    [](double value) { return std::isfinite(value); })) {
      fail(key, "has a value that is not finite");
    }
  }

  void check_starts() {
    std::vector<std::string> names{"random"};
    for (const Minimizer& minimizer : experiment_.minimizers) {
      const std::string key = "minimizers." + minimizer.name;
      if (lowered(minimizer.name) == "random") fail(key, "has a reserved name; choose another");
      check_parameters(key + ".parameters", minimizer.parameters);
      names.push_back(minimizer.name);
    }
    const Start& start = experiment_.training.start;
    if (!start.parameters.empty()) {
      check_parameters("training.start", start.parameters);
    } else if (!start.random() && experiment_.minimizer(start.name) == nullptr) {
      const std::string hint = suggestion(start.name, names);
      fail("training.start", fmt::format("is {}, which names no minimizer{}", toml_text(start.name),
                                         hint.empty() ? "; use " + listed(names, "or") : hint));
    }
  }

  void check_changes(const std::vector<Change>& changes) {
    std::int64_t earliest = 0;
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const Change& change = changes[i];
      const std::string key = fmt::format("training.changes[{}].", i);
      if (within(key + "step", change.step, earliest, limits::steps)) earliest = change.step;
      if (change.step_size) holds(key + "step_size", positive.fault(*change.step_size));
      if (change.batch) within(key + "batch", *change.batch, 0, limits::batch);
      if (change.kick) holds(key + "kick", not_negative.fault(*change.kick));
    }
  }

  void check_memory() {
    const Training& training = experiment_.training;
    const auto parameters = static_cast<double>(experiment_.parameter_count());
    // In vectors of θ's size: what a run remembers, and what the analyses work with.
    double remembered = 1;
    for (const Method method : training.methods)
      remembered = std::max(remembered, 1.0 + traits_of(method).memory_vectors);
    const double runs = training.members * static_cast<double>(training.methods.size());
    const double for_runs = runs * (8 * parameters * (remembered + 1) + 4200);
    const double for_network = 8 * parameters * 150;
    const DiagonalModel& diagonal = experiment_.diagonal;
    const bool pinn = experiment_.kind == ModelKind::pinn;
    const double for_points =
        pinn ? 8 * (points_ + static_cast<double>(experiment_.points.test)) *
                   static_cast<double>(4 * layers_of(experiment_)[0].inputs + 32)
             : 4 * parameters * static_cast<double>(diagonal.samples + diagonal.test_samples);
    const double total = for_runs + for_network + for_points;
    if (total <= limits::memory()) return;
    std::string key = pinn ? "points" : "model.samples";
    if (for_network > for_points) key = pinn ? "network.hidden" : "model.features";
    if (for_runs > std::max(for_network, for_points)) key = "training.members";
    fail(key, fmt::format("would need about {:.1f} GB of memory, but only {:.1f} can be had here",
                          total / 1e9, limits::memory() / 1e9));
  }

  const Experiment& experiment_;
  std::vector<Diagnostic> mistakes_;
  bool sized_ = true;  // whether parameter_count() means anything
  double points_ = 0;
};

}  // namespace

std::vector<Diagnostic> validate(const Experiment& experiment) {
  return Validator(experiment).run();
}

std::span<const std::string> coordinate_names() {
  static const std::array<std::string, 14> names{"x",  "y",  "z",  "x1", "x2", "x3",  "x4",
                                                 "x5", "x6", "x7", "x8", "x9", "x10", "t"};
  return names;
}

std::size_t coordinate_rank(const std::string& name) {
  return static_cast<std::size_t>(std::ranges::find(coordinate_names(), name) -
                                  coordinate_names().begin());
}

std::size_t coordinate_order(const std::string& name) {
  return name == "t" ? coordinate_names().size() + 1 : coordinate_rank(name);
}

std::vector<std::string> axis_names(const Problem& problem) {
  std::vector<std::string> names;
  names.reserve(problem.domain.size());
  for (const Coordinate& coordinate : problem.domain) names.push_back(coordinate.name);
  return names;
}

std::vector<std::string> reference_columns(const Problem& problem) {
  std::vector<std::string> columns = axis_names(problem);
  std::ranges::copy(problem.all_unknowns(), std::back_inserter(columns));
  return columns;
}

}  // namespace pinnscope
