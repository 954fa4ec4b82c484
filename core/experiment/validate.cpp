#include "core/experiment/validate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/model/points.h"
#include "core/support/hints.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

class Validator {
 public:
  explicit Validator(const Experiment& experiment) : experiment_(experiment) {}

  std::vector<Diagnostic> run() {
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
    check_training(experiment_.training);
    check_rule(experiment_.training.rule);
    check_changes(experiment_.training.changes);
    if (mistakes_.empty()) check_memory();
    return std::move(mistakes_);
  }

 private:
  void fail(const std::string& key, const std::string& message) {
    if (mistakes_.size() < 50) mistakes_.push_back(experiment_.origin.diagnose(key, message));
  }

  void require(bool holds, const std::string& key, double value, std::string_view wanted) {
    if (!std::isfinite(value)) {
      fail(key, fmt::format("is {}, but must be a finite number {}", value, wanted));
    } else if (!holds) {
      fail(key, fmt::format("is {}, but must be {}", value, wanted));
    }
  }

  void positive(const std::string& key, double value) { require(value > 0, key, value, "above 0"); }
  void not_negative(const std::string& key, double value) {
    require(value >= 0, key, value, "at least 0");
  }

  bool within(const std::string& key, std::int64_t value, std::int64_t least, std::int64_t most) {
    if (value < least) fail(key, fmt::format("is {}, but must be at least {}", value, least));
    if (value > most) fail(key, fmt::format("is {}, past the limit of {}", value, most));
    return value >= least && value <= most;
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
    std::set<bool> numbered;
    std::size_t next = 0;
    for (const Coordinate& coordinate : domain) {
      const std::size_t rank = coordinate_rank(coordinate.name);
      if (rank == coordinate_names().size()) {
        fail("problem.domain." + coordinate.name,
             "is not a coordinate; use x, y, z and t, or x1 to x10 and t");
      } else if (rank < next) {
        fail("problem.domain." + coordinate.name, "is given twice, or out of order");
      }
      next = rank + 1;
      if (coordinate.name != "t") numbered.insert(coordinate.name.size() > 1);
    }
    if (mistakes_.size() == before && numbered.size() > 1) {
      fail("problem.domain", "mixes x, y and z with x1 to x10; use one kind");
    }
    sized_ &= mistakes_.size() == before;
    return mistakes_.size() == before;
  }

  void check_table(const std::string& key, const DataTable& table) {
    if (table.values.size() != table.rows() * table.columns.size()) {
      fail(key, "has a last row that is not full");
    }
    if (!std::ranges::all_of(table.values, [](double value) { return std::isfinite(value); })) {
      fail(key, "has a value that is not finite");
    }
  }

  void check_problem() {
    const Problem& problem = experiment_.problem;
    positive("problem.equation_weight", problem.equation_weight);
    if (problem.boundary.size() > limits::boundary_blocks) {
      fail("problem.boundary", fmt::format("has more than {} blocks", limits::boundary_blocks));
      return;
    }
    for (std::size_t i = 0; i < problem.boundary.size(); ++i) {
      const std::string key = fmt::format("problem.boundary[{}].", i);
      not_negative(key + "weight", problem.boundary[i].weight);
      within(key + "periodic_order", problem.boundary[i].periodic_order, 0, 1);
    }
    for (Diagnostic& mistake : read_formulas(experiment_).mistakes) {
      if (mistakes_.size() < 50) mistakes_.push_back(std::move(mistake));
    }
    check_table("problem.reference", problem.reference);
    const std::vector<std::string> wanted = reference_columns(problem);
    if (!problem.reference.columns.empty() && problem.reference.columns != wanted) {
      fail("problem.reference", fmt::format("must have the columns {}", listed(wanted)));
    }
  }

  void check_points() {
    const Points& points = experiment_.points;
    const std::size_t dimensions = experiment_.problem.domain.size();
    within("points.test", points.test, 1, limits::points);
    const auto blocks = static_cast<double>(experiment_.problem.boundary.size() + 1);
    if (points.layout != Layout::grid) {
      within("points.interior", points.interior, 1, limits::points);
      within("points.boundary", points.boundary, 1, limits::points);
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
    within("model.depth", model.depth, 2, 20);
    positive("model.scale", model.scale);
    check_table("model.data", model.data);
    check_table("model.test_data", model.test_data);
    sized_ = within("model.features", model.features, 1, limits::parameters / 2);
    within("model.samples", model.samples, 1, limits::points);
    within("model.test_samples", model.test_samples, 0, limits::points);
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

  void check_training(const Training& training) {
    const std::set<Method> distinct(training.methods.begin(), training.methods.end());
    if (distinct.empty()) fail("training.methods", "is empty, but must name at least one method");
    if (distinct.size() < training.methods.size()) fail("training.methods", "names a method twice");
    if (training.step_ratio) {
      positive("training.step_ratio", *training.step_ratio);
    } else {
      positive("training.step_size", training.step_size);
    }
    within("training.steps", training.steps, 0, limits::steps);
    within("training.members", training.members, 1, limits::members);
    not_negative("training.nudge", training.nudge);
    within("training.record_every", training.record_every, 0, limits::steps);
    within("training.polish", training.polish, 0, limits::steps);
  }

  void check_rule(const StepRule& rule) {
    within("training.batch", rule.batch, 0, limits::batch);
    within("training.boundary_batch", rule.boundary_batch, 0, limits::batch);
    within("training.substeps", rule.substeps, 0, limits::substeps);
    not_negative("training.noise", rule.noise);
    not_negative("training.regularization", rule.regularization);
    require(rule.regularization_power >= 1, "training.regularization_power",
            rule.regularization_power, "at least 1");
    require(rule.momentum >= 0 && rule.momentum < 1, "training.momentum", rule.momentum,
            "at least 0 and below 1");
    within("training.warmup", rule.warmup, 0, limits::steps);
    require(rule.decay > 0 && rule.decay <= 1, "training.decay", rule.decay,
            "above 0 and at most 1");
    within("training.decay_steps", rule.decay_steps, 1, limits::steps);
    not_negative("training.clip", rule.clip);
  }

  void check_changes(const std::vector<Change>& changes) {
    std::int64_t earliest = 0;
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const Change& change = changes[i];
      const std::string key = fmt::format("training.changes[{}].", i);
      if (within(key + "step", change.step, earliest, limits::steps)) earliest = change.step;
      if (change.step_size) positive(key + "step_size", *change.step_size);
      if (change.batch) within(key + "batch", *change.batch, 0, limits::batch);
      if (change.kick) not_negative(key + "kick", *change.kick);
    }
  }

  void check_memory() {
    const Training& training = experiment_.training;
    const auto parameters = static_cast<double>(experiment_.parameter_count());
    const auto uses = [&](Method method) {
      return std::ranges::count(training.methods, method) > 0;
    };
    // In vectors of θ's size: what a run remembers, and what the analyses work with.
    const double remembered = uses(Method::lbfgs)                            ? 104
                              : uses(Method::adam) || uses(Method::momentum) ? 3
                                                                             : 1;
    const double runs = training.members * static_cast<double>(training.methods.size());
    const double for_runs = runs * (8 * parameters * (remembered + 1) + 4200);
    const double for_network = 8 * parameters * 150;
    const DiagonalModel& diagonal = experiment_.diagonal;
    const bool pinn = experiment_.kind == ModelKind::pinn;
    const double for_points =
        pinn ? 8 * (points_ + static_cast<double>(experiment_.points.test)) *
                   static_cast<double>(4 * experiment_.problem.domain.size() + 32)
             : 4 * parameters * static_cast<double>(diagonal.samples + diagonal.test_samples);
    const double total = for_runs + for_network + for_points;
    if (total <= limits::memory()) return;
    std::string key = pinn ? "points" : "model.samples";
    if (for_network > for_points) key = pinn ? "network.hidden" : "model.features";
    if (for_runs > std::max(for_network, for_points)) key = "training.members";
    fail(key, fmt::format("would need about {:.1f} GB of memory, but this machine has {:.1f}",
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

std::vector<std::string> reference_columns(const Problem& problem) {
  std::vector<std::string> columns;
  columns.reserve(problem.domain.size() + 1);
  for (const Coordinate& coordinate : problem.domain) columns.push_back(coordinate.name);
  columns.emplace_back("u");
  return columns;
}

}  // namespace pinnscope
