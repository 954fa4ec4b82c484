// Reads an experiment file.
#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/experiment/experiment_file.h"
#include "core/experiment/keys.h"
#include "core/experiment/layout.h"
#include "core/experiment/problem/units.h"
#include "core/experiment/validate.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

// Whether format 1 would leave out default conditions that the present one may keep.
bool had_no_defaults(const Experiment& experiment) {
  const Problem& problem = experiment.problem;
  const auto given = [](const auto& named) { return !trimmed(named.second).empty(); };
  return problem.boundary.empty() && !problem.exact.empty() &&
         (!problem.data.empty() || std::ranges::any_of(experiment.network.transform, given));
}

class Reader {
 public:
  Reader(const Source& source, std::span<const std::string> overrides)
      : document_(source), reading_{.origin = document_.origin(), .directory = source.directory} {
    for (const std::string& assignment : overrides) apply(assignment);
    if (source.is_file)
      experiment_.input_files.push_back(std::filesystem::absolute(source.name).string());
  }

  Experiment run() {
    document_.check_format(experiment_format);
    const Section root = document_.root();
    for (const ExperimentKey& key : experiment_keys()) {
      if (!key.belongs_to(experiment_.kind)) continue;
      key.read(reading_, key.table().empty() ? root : root.table(key.table()), key.name());
    }
    read_minimizers(root.table("minimizers"));
    if (reshaped_ && experiment_.training.start.random()) experiment_.problem.windows.clear();
    const std::int64_t window = experiment_.problem.window;
    experiment_ = in_window(std::move(experiment_), window);
    experiment_.origin = document_.origin();
    const bool first_format = root.integer("format") == 1;
    if (first_format) experiment_.problem.no_boundary |= had_no_defaults(experiment_);
    if (experiment_.kind == ModelKind::pinn) read_scaling(root, first_format);
    finish(first_format);
    choose_scaling(experiment_);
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
    reshaped_ |= key.starts_with("network") || key.starts_with("problem.domain") ||
                 key.starts_with("problem.unknowns") || key.starts_with("problem.infer");
  }

  void forget_other_kind(bool diagonal) {
    for (const ExperimentKey& key : experiment_keys()) {
      if (!key.belongs_to(diagonal ? ModelKind::diagonal_linear : ModelKind::pinn))
        document_.erase(diagonal ? key.table() : key.path);
    }
  }

  void read_scaling(const Section& root, bool first_format) {
    Problem& problem = experiment_.problem;
    if (root.table("problem").has("scale")) {
      if (reading_.scaled_weights && problem.scale == Scaling::none)
        root.table("training")
            .fail("start",
                  "has weights that were trained under scale = \"automatic\", but problem.scale is "
                  "\"none\"");
      return;
    }
    const bool ranged = !problem.typical.empty() && experiment_.training.start.random();
    if (reading_.scaled_weights || ranged) problem.scale = Scaling::automatic;
    experiment_.scale_open = !first_format || ranged;
  }

  // Mistakes of form and of value together, with one for each key.
  void finish(bool first_format) {
    std::vector<Diagnostic> of_value = validate(experiment_);
    if (first_format && std::ranges::count(of_value, "not-cartesian", &Diagnostic::code) > 0) {
      experiment_.problem.cartesian = true;
      of_value = validate(experiment_);
    }
    std::vector<Diagnostic> mistakes = document_.mistakes();
    const std::size_t of_form = mistakes.size();
    for (Diagnostic& mistake : of_value) {
      const auto related = [&](const Diagnostic& other) {
        return other.key.starts_with(mistake.key) || mistake.key.starts_with(other.key);
      };
      if (std::ranges::none_of(std::span(mistakes).first(of_form), related))
        mistakes.push_back(std::move(mistake));
    }
    if (!mistakes.empty()) throw InputError(std::move(mistakes));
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
    if (!has_plain_neurons(experiment_))
      return "lists neurons, which needs one unknown, no features and nothing to infer; give "
             "parameters instead";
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
    const bool countable = experiment_.network.fourier.count <= limits::features &&
                           experiment_.network.hidden.size() <= limits::layers &&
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
  FileReading reading_;
  Experiment& experiment_ = reading_.experiment;
  bool reshaped_ = false;
};

bool reaches_into_boundary(const std::string& assignment) {
  const std::string text = lowered(trimmed(assignment)), list = "problem.boundary.";
  return text.starts_with(list) && text[list.size()] >= '0' && text[list.size()] <= '9';
}

// An override that spells out the default blocks, so that others can reach into them. It is empty
// for an experiment with blocks of its own.
std::string default_blocks(const Experiment& experiment) {
  if (experiment.kind != ModelKind::pinn || !experiment.problem.boundary.empty()) return "";
  std::vector<std::string> blocks;
  for (const TermFormulas& term : compile_problem(experiment).terms) {
    if (term.place.kind != Placing::Kind::boundary) continue;
    std::vector<std::string> where, conditions;
    for (const BoundaryPart& part : term.place.parts) {
      const std::string name = toml_text(part.named ? part.name : "boundary");
      if (std::ranges::count(where, name) == 0) where.push_back(name);
    }
    for (const Residual& residual : term.residuals) conditions.push_back(toml_text(residual.name));
    blocks.push_back(fmt::format("{{ where = [{}], condition = [{}] }}", fmt::join(where, ", "),
                                 fmt::join(conditions, ", ")));
  }
  return blocks.empty() ? "" : fmt::format("problem.boundary=[{}]", fmt::join(blocks, ", "));
}

}  // namespace

Experiment parse_experiment(const Source& source, std::span<const std::string> overrides) {
  std::vector<std::string> all;
  std::ranges::remove_copy_if(overrides, std::back_inserter(all), reaches_into_boundary);
  if (all.size() == overrides.size()) return Reader(source, overrides).run();
  std::string defaults;
  try {
    defaults = default_blocks(Reader(source, all).run());
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the overrides may cure it, or else
                                 // meet it below
  }
  all.assign(overrides.begin(), overrides.end());
  if (!defaults.empty()) all.insert(all.begin(), defaults);
  return Reader(source, all).run();
}

Experiment load_experiment(const std::string& name_or_path,
                           std::span<const std::string> overrides) {
  return parse_experiment(load_source("experiments", name_or_path), overrides);
}

Experiment as_stored(Experiment experiment, const Experiment& stored) {
  if (experiment.scale_open && experiment.problem.scale != stored.problem.scale &&
      experiment.problem.typical.empty()) {
    experiment.problem.scale = stored.problem.scale;
    experiment.minimizers = stored.minimizers;
    experiment.scale_notice.clear();
  }
  experiment.problem.no_boundary |= stored.problem.no_boundary && had_no_defaults(experiment);
  return experiment;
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
    if (result.problem == experiment.problem) result.scale_notice = experiment.scale_notice;
    result.input_files.insert(result.input_files.end(), experiment.input_files.begin(),
                              experiment.input_files.end());
    for (DataTable* table : tables_of(result)) {
      for (const DataTable* old : tables_of(experiment)) {
        if (old->from_file && !table->from_file && *old == *table) *table = *old;
      }
    }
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
