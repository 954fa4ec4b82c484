// Reads an experiment file.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/experiment/experiment_file.h"
#include "core/experiment/validate.h"
#include "core/model/layers.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/npy.h"
#include "core/support/table.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

void read(const Section& section, std::string_view key, double& value) {
  value = section.number(key).value_or(value);
}
void read(const Section& section, std::string_view key, std::int64_t& value) {
  value = section.integer(key).value_or(value);
}
void read(const Section& section, std::string_view key, std::string& value) {
  value = section.text(key).value_or(value);
}

void read(const Section& section, std::string_view key, int& value) {
  const std::int64_t wide = section.integer(key).value_or(value);
  if (std::in_range<int>(wide)) {
    value = static_cast<int>(wide);
  } else {
    section.fail(key, fmt::format("is {}, far past its limit", wide));
  }
}

template <class Choice>
void read(const Section& section, std::string_view key, Choice& value,
          std::span<const std::string> names) {
  if (const auto index = section.choice(key, names)) value = static_cast<Choice>(*index);
}

// A count from 1, or a word that stands for 0.
template <class Count>
void read_count(const Section& section, std::string_view key, Count& value, std::string_view word) {
  if (!section.has(key)) return;
  if (section.kind(key) == ValueKind::text) {
    const std::string text = *section.text(key);
    value = 0;
    if (lowered(trimmed(text)) == word) return;
    if (!parse_number(text)) {
      section.fail(
          key, fmt::format("is {}, but must be a whole number or \"{}\"", toml_text(text), word));
      return;
    }
  }
  value = 1;
  read(section, key, value);
  if (value < 1)
    section.fail(key, fmt::format("is {}, but must be at least 1, or \"{}\"", value, word));
  value = std::max<Count>(value, 1);
}

// A diagonal network's target is the column named y, and else the last.
void move_target_last(DataTable& table) {
  const std::vector<std::size_t> found = matches(table.columns, "y");
  if (found.size() != 1) return;
  const auto target = static_cast<std::ptrdiff_t>(found[0]), width = std::ssize(table.columns);
  const auto move = [&](auto row) { std::rotate(row + target, row + target + 1, row + width); };
  move(table.columns.begin());
  for (auto row = table.values.begin(); row != table.values.end(); row += width) move(row);
}

class Reader {
 public:
  Reader(const Source& source, std::span<const std::string> overrides)
      : document_(source), directory_(source.directory) {
    for (const std::string& assignment : overrides) apply(assignment);
  }

  Experiment run() {
    document_.check_format(experiment_format);
    const Section root = document_.root();
    read(root, "title", experiment_.title);
    const Section model = root.table("model");
    read(model, "kind", experiment_.kind, model_kind_names());
    if (experiment_.kind == ModelKind::pinn) {
      read_problem(root.table("problem"));
      read_points(root.table("points"));
      read_network(root.table("network"));
    } else {
      read_diagonal(model);
    }
    read_training(root.table("training"));
    read_minimizers(root.table("minimizers"));
    experiment_.origin = document_.origin();
    finish();
    return std::move(experiment_);
  }

 private:
  // An override takes the place of the keys that it would contradict.
  void apply(const std::string& assignment) {
    const std::string key = document_.set(assignment);
    const bool scatters =
        key == "points.interior" ||
        (key == "points.layout" && lowered(assignment).find("grid") == std::string::npos);
    if (key == "training.step_size") document_.erase("training.step_ratio");
    if (key == "training.step_ratio") document_.erase("training.step_size");
    if (key == "model.kind")
      forget_other_kind(lowered(assignment).find("diagonal") != std::string::npos);
    if (scatters) document_.erase("points.grid");
    if (key == "points.grid") document_.erase("points.layout");
    if (key == "points.grid" || (key == "points.layout" && !scatters)) {
      document_.erase("points.interior");
      document_.erase("points.boundary");
    }
    reshaped_ |= key.starts_with("network") || key.starts_with("problem.domain");
  }

  void forget_other_kind(bool diagonal) {
    for (const char* key : {"problem", "points", "network"}) {
      if (diagonal) document_.erase(key);
    }
    for (const char* key : {"depth", "scale", "samples", "features", "nonzero", "test_samples",
                            "seed", "data", "test_data"}) {
      if (!diagonal) document_.erase(fmt::format("model.{}", key));
    }
  }

  // Mistakes of form and of value together, with one for each key.
  void finish() const {
    std::vector<Diagnostic> mistakes = document_.mistakes();
    const std::size_t of_form = mistakes.size();
    for (Diagnostic& mistake : validate(experiment_)) {
      const auto related = [&](const Diagnostic& other) {
        return other.key.starts_with(mistake.key) || mistake.key.starts_with(other.key);
      };
      if (std::ranges::none_of(std::span(mistakes).first(of_form), related))
        mistakes.push_back(std::move(mistake));
    }
    if (!mistakes.empty()) throw InputError(std::move(mistakes));
  }

  // A path in the file starts beside it; one on the command line starts in the working directory.
  std::string input_path(const std::string& key, const std::string& text) {
    const bool overridden = document_.origin().diagnose(key, "").line == 0;
    const auto path = std::filesystem::path(overridden ? "" : directory_) / trimmed(text);
    experiment_.input_files.push_back(std::filesystem::absolute(path).string());
    return path.string();
  }

  // The path of a file, or the table itself. `wanted` picks and orders the columns.
  DataTable read_table(const Section& section, const std::string& table_name,
                       const std::string& key, const WantedColumns& wanted) {
    if (section.kind(key) == ValueKind::table) {
      const Section inner = section.table(key);
      return {inner.texts("columns").value_or(std::vector<std::string>()),
              inner.numbers("values").value_or(std::vector<double>())};
    }
    const auto text = section.text(key);
    if (!text) return {};
    try {
      const std::string path = input_path(table_name + "." + key, *text);
      NumberTable table = parse_table(read_file(path, limits::text_file_bytes), path, wanted);

      return {std::move(table.header), std::move(table.values)};
    } catch (const InputError& error) {
      section.fail(key, fmt::format("cannot be used: {}", error.what()));
      return {};
    }
  }

  void read_problem(const Section& section) {
    Problem& problem = experiment_.problem;
    const Section domain = section.table("domain");
    for (const std::string& name : domain.keys()) {
      auto bounds = domain.formulas(name);
      if (bounds && bounds->size() != 2) domain.fail(name, "must have two bounds, as in [-1, 1]");
      if (!bounds || bounds->size() != 2) bounds = {"0", "1"};
      problem.domain.push_back({lowered(trimmed(name)), (*bounds)[0], (*bounds)[1]});
    }
    std::ranges::stable_sort(problem.domain, {},
                             [](const Coordinate& each) { return coordinate_rank(each.name); });
    if (!section.has("equation"))
      section.fail("equation", R"(is missing; write it as in equation = "u_xx = 1")");
    read(section, "equation", problem.equation);
    read(section, "exact", problem.exact);
    read(section, "equation_weight", problem.equation_weight);
    const Section define = section.table("define");
    for (const std::string& name : define.keys())
      problem.define[std::string(trimmed(name))] = define.formula(name).value_or("1");
    for (const Section& entry : section.tables("boundary")) {
      BoundaryBlock& block = problem.boundary.emplace_back();
      for (const std::string& face : entry.texts("where").value_or(std::vector<std::string>())) {
        block.where.push_back(lowered(trimmed(face)));
      }
      read(entry, "condition", block.condition);
      read(entry, "weight", block.weight);
      read(entry, "periodic_order", block.periodic_order);
    }
    WantedColumns wanted{.values = {"u"}};
    for (const Coordinate& coordinate : problem.domain)
      wanted.coordinates.push_back(coordinate.name);
    problem.reference = read_table(section, "problem", "reference", wanted);
  }

  void read_points(const Section& section) {
    Points& points = experiment_.points;
    if (section.has("interior") || section.has("boundary")) points.layout = Layout::random;
    read(section, "layout", points.layout, layout_names());
    points.grid = section.integers("grid").value_or(points.grid);
    read(section, "interior", points.interior);
    read(section, "boundary", points.boundary);
    if (points.layout != Layout::grid && section.has("grid")) {
      section.fail("grid",
                   "cannot go with scattered points; give either grid, or interior and boundary");
    } else if (points.layout == Layout::grid &&
               (section.has("interior") || section.has("boundary"))) {
      section.fail("layout", R"(is "grid", but interior and boundary need "random" or "sobol")");
    }
    read(section, "test", points.test);
    read(section, "test_layout", points.test_layout, layout_names());
    read(section, "seed", points.seed);
  }

  void read_network(const Section& section) {
    Network& network = experiment_.network;
    network.hidden = section.integers("hidden").value_or(network.hidden);
    read(section, "activation", network.activation, activation_names());
    network.output_bias = section.flag("output_bias").value_or(network.output_bias);
  }

  void read_diagonal(const Section& section) {
    DiagonalModel& model = experiment_.diagonal;
    read(section, "depth", model.depth);
    read(section, "scale", model.scale);
    read(section, "samples", model.samples);
    read(section, "features", model.features);
    read(section, "nonzero", model.nonzero);
    read(section, "test_samples", model.test_samples);
    read(section, "seed", model.seed);
    model.data = read_table(section, "model", "data", {});
    if (section.kind("data") == ValueKind::text) move_target_last(model.data);
    // Named columns are matched by name, since the two files may order them differently.
    const auto named = [](const DataTable& table) {
      return !table.columns.empty() && std::ranges::count(table.columns, "") == 0;
    };
    model.test_data = read_table(section, "model", "test_data", {});
    if (section.kind("test_data") != ValueKind::text) return;
    move_target_last(model.test_data);
    if (named(model.data) && named(model.test_data) &&
        model.data.columns != model.test_data.columns &&
        std::ranges::is_permutation(model.data.columns, model.test_data.columns)) {
      model.test_data = read_table(section, "model", "test_data", {.values = model.data.columns});
    }
  }

  void read_start(const Section& section) {
    Start& start = experiment_.training.start;
    if (section.kind("start") == ValueKind::list) {
      start.parameters = section.numbers("start").value_or(start.parameters);
      if (start.parameters.empty()) section.fail("start", "must list the network's parameters");
      return;
    }
    const std::string text(trimmed(section.text("start").value_or(start.name)));
    if (lowered(text).ends_with(".npy")) {
      const std::string path = input_path("training.start", text);
      start.parameters = decode_npy(read_file(path, limits::binary_file_bytes), path);
      if (start.parameters.empty()) throw InputError(path, "holds no weights");
    } else if (lowered(text) != "random") {
      start.name = text;
    }
  }

  void read_training(const Section& section) {
    Training& training = experiment_.training;
    read_start(section);
    if (const auto methods = section.choices("methods", method_names())) {
      training.methods.clear();
      for (const std::size_t index : *methods)
        training.methods.push_back(static_cast<Method>(index));
    }
    read(section, "step_size", training.step_size);
    training.step_ratio = section.number("step_ratio");
    if (training.step_ratio && section.has("step_size"))
      section.fail("step_ratio", "cannot go with step_size; keep one of them");
    read(section, "steps", training.steps);
    read(section, "members", training.members);
    read(section, "nudge", training.nudge);
    read(section, "nudged", training.nudged, nudged_names());
    read(section, "seed", training.seed);
    read(section, "precision", training.precision, precision_names());
    read_count(section, "record_every", training.record_every, "automatic");
    read(section, "polish", training.polish);
    read_rule(section, training.rule);
    for (const Section& entry : section.tables("changes")) {
      Change& change = training.changes.emplace_back();
      if (!entry.has("step")) entry.fail("step", "is missing");
      read(entry, "step", change.step);
      change.step_size = entry.number("step_size");
      if (entry.has("batch")) read_count(entry, "batch", change.batch.emplace(), "all");
      change.kick = entry.number("kick");
    }
  }

  static void read_rule(const Section& section, StepRule& rule) {
    read_count(section, "batch", rule.batch, "all");
    read_count(section, "boundary_batch", rule.boundary_batch, "all");
    read_count(section, "substeps", rule.substeps, "automatic");
    read(section, "noise", rule.noise);
    read(section, "noise_scaling", rule.noise_scaling, noise_scaling_names());
    read(section, "regularization", rule.regularization);
    read(section, "regularization_power", rule.regularization_power);
    read(section, "momentum", rule.momentum);
    read(section, "warmup", rule.warmup);
    read(section, "decay", rule.decay);
    read(section, "decay_steps", rule.decay_steps);
    read(section, "clip", rule.clip);
  }

  // θ from a list of neurons, or else why they do not fit the network.
  std::string place_neurons(const std::vector<Section>& neurons,
                            std::vector<double>& parameters) const {
    const std::vector<std::int64_t>& hidden = experiment_.network.hidden;
    const std::size_t dimensions = experiment_.problem.domain.size();
    std::vector<std::vector<double>> values;
    for (const Section& neuron : neurons) {
      values.push_back(neuron.numbers("w").value_or(std::vector<double>(dimensions)));
      values.back().push_back(neuron.number("b").value_or(0));
      values.back().push_back(neuron.number("a").value_or(0));
    }
    if (experiment_.kind != ModelKind::pinn || hidden.size() != 1 || hidden[0] < 1 ||
        hidden[0] > limits::width) {
      return "lists neurons, which needs one hidden layer; give parameters instead";
    }
    if (std::ssize(neurons) > hidden[0])
      return fmt::format("has {} neurons, but the network has only {}", neurons.size(), hidden[0]);
    parameters.assign(static_cast<std::size_t>(experiment_.parameter_count()), 0);
    const std::vector<Layer> layers = layers_of(experiment_);
    for (std::size_t unit = 0; unit < values.size(); ++unit) {
      if (values[unit].size() != dimensions + 2) {
        return fmt::format("must give each w one entry for each of the {} coordinates", dimensions);
      }
      const std::vector<Index> indices = neuron_parameters(layers, 0, static_cast<Index>(unit));
      for (std::size_t i = 0; i < indices.size(); ++i)
        parameters[static_cast<std::size_t>(indices[i])] = values[unit][i];
    }
    return "";
  }

  void read_minimizers(const Section& section) {
    Start& start = experiment_.training.start;
    const bool countable = experiment_.network.hidden.size() <= limits::layers &&
                           std::ranges::all_of(experiment_.network.hidden, [](std::int64_t width) {
                             return width > 0 && width <= limits::width;
                           });
    for (const std::string& name : section.keys()) {
      const Section entry = section.table(name);
      Minimizer minimizer{name, entry.numbers("parameters").value_or(std::vector<double>())};
      if (entry.has("neurons") == entry.has("parameters"))
        section.fail(name, "must have either neurons or parameters");
      const std::string misfit =
          entry.has("neurons") ? place_neurons(entry.tables("neurons"), minimizer.parameters) : "";
      // Whoever overrides the network has no use for the minimizers of the old one.
      const bool fits = misfit.empty() && countable && experiment_.kind == ModelKind::pinn &&
                        std::ssize(minimizer.parameters) == experiment_.parameter_count();
      if (!fits && reshaped_ && lowered(name) != lowered(start.name)) continue;
      if (!misfit.empty())
        section.fail(name, misfit + (reshaped_ ? ", or set training.start=random" : ""));
      experiment_.minimizers.push_back(std::move(minimizer));
    }
    if (const Minimizer* found = experiment_.minimizer(start.name)) start.name = found->name;
  }

  Document document_;
  std::string directory_;
  Experiment experiment_;
  bool reshaped_ = false;
};

}  // namespace

Experiment parse_experiment(const Source& source, std::span<const std::string> overrides) {
  return Reader(source, overrides).run();
}

Experiment load_experiment(const std::string& name_or_path,
                           std::span<const std::string> overrides) {
  return parse_experiment(load_source("experiments", name_or_path), overrides);
}

Experiment with_overrides(const Experiment& experiment, std::span<const std::string> overrides) {
  // The lines of the rewritten text are not those of the user's file.
  const std::string rewritten = "\n";
  const auto in_original = [&](const std::string& key, Place place) {
    if (place.file != rewritten) return place;
    const Diagnostic old = experiment.origin.diagnose(key, "");
    return Place{old.file, old.line};
  };
  try {
    Experiment result = parse_experiment({rewritten, to_toml(experiment)}, overrides);
    result.origin.file = experiment.origin.file;
    result.input_files.insert(result.input_files.end(), experiment.input_files.begin(),
                              experiment.input_files.end());
    for (auto& [key, place] : result.origin.places) place = in_original(key, place);
    return result;
  } catch (const InputError& error) {
    std::vector<Diagnostic> mistakes = error.diagnostics();
    for (Diagnostic& mistake : mistakes) {
      const Place place = in_original(mistake.key, {mistake.file, mistake.line});
      mistake.file = place.file;
      mistake.line = place.line;
    }
    throw InputError(std::move(mistakes));
  }
}

}  // namespace pinnscope
