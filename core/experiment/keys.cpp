#include "core/experiment/keys.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/experiment/experiment_file.h"
#include "core/experiment/key_kinds.h"
#include "core/experiment/validate.h"
#include "core/files/files.h"
#include "core/files/npy.h"
#include "core/support/limits.h"

namespace pinnscope {
namespace {

bool on_grid(const Experiment& experiment) { return experiment.points.layout == Layout::grid; }
bool scattered(const Experiment& experiment) { return !on_grid(experiment); }

ExperimentKey layout_key() {
  ExperimentKey key = choice_key("points.layout", &Points::layout, layout_names,
                                 "How the training points are placed");
  key.read = [choose = key.read](FileReading& reading, const Section& section,
                                 const std::string& name) {
    const bool counted = section.has("interior") || section.has("boundary");
    if (counted) reading.experiment.points.layout = Layout::random;
    choose(reading, section, name);
    if (scattered(reading.experiment) && section.has("grid")) {
      section.fail("grid",
                   "cannot go with scattered points; give either grid, or interior and boundary");
    } else if (on_grid(reading.experiment) && counted) {
      section.fail(name, R"(is "grid", but interior and boundary need "random" or "sobol")");
    }
  };
  return key;
}

ExperimentKey points_file_key() {
  return {"points.file", "A table of the interior points themselves",
          [](FileReading& reading, const Section& section, const std::string& name) {
            reading.experiment.points.file =
                reading.table(section, name, {axis_names(reading.experiment.problem)});
          },
          [](const Experiment& experiment) { return table_literal(experiment.points.file); }};
}

ExperimentKey activation_key() {
  ExperimentKey key = choice_key("network.activation", &Network::activation, activation_names,
                                 "The function that each hidden neuron applies");
  key.read = [choose = key.read](FileReading& reading, const Section& section,
                                 const std::string& name) {
    const bool swish =
        section.kind(name) == ValueKind::text && lowered(trimmed(*section.text(name))) == "swish";
    if (!swish) return choose(reading, section, name);
    reading.experiment.network.activation = Activation::silu;
  };
  return key;
}

ExperimentKey fourier_key() {
  return {"network.fourier",
          "Random sines and cosines as the inputs: how many frequencies, and their spread",
          [](FileReading& reading, const Section& section, const std::string& name) {
            Fourier& fourier = reading.experiment.network.fourier;
            const Section table = section.table(name);
            if (!table.keys().empty()) fourier.count = 32;
            read_value(table, "count", fourier.count);
            read_value(table, "scale", fourier.scale);
          },
          [](const Experiment& experiment) {
            const auto [count, scale] = experiment.network.fourier;
            return fmt::format("{{ count = {}, scale = {} }}", count, toml_number(scale));
          }};
}

// A diagonal network's target is the column named y, which the reader puts first, and else the
// last.
void move_target_last(DataTable& table) {
  if (table.columns.empty() || table.columns[0] != "y") return;
  const auto width = std::ssize(table.columns);
  const auto move = [&](auto row) { std::rotate(row, row + 1, row + width); };
  move(table.columns.begin());
  for (auto row = table.values.begin(); row != table.values.end(); row += width) move(row);
}

ExperimentKey diagonal_table_key(std::string path, DataTable DiagonalModel::* member,
                                 std::string help) {
  return {std::move(path), std::move(help),
          [member](FileReading& reading, const Section& section, const std::string& name) {
            DataTable& table = reading.experiment.diagonal.*member;
            table = reading.table(section, name,
                                  {.values = {"y"}, .some_values = true, .others = true});
            if (!table.from_file) return;
            move_target_last(table);
            // Named columns are matched by name, since the two files may order them differently.
            const std::vector<std::string>& names = reading.experiment.diagonal.data.columns;
            if (names != table.columns && std::ranges::count(names, "") == 0 &&
                std::ranges::is_permutation(names, table.columns)) {
              table = reading.table(section, name, {.values = names});
            }
          },
          [member](const Experiment& experiment) {
            return table_literal(experiment.diagonal.*member);
          }};
}

ExperimentKey start_key() {
  return {"training.start",
          "A minimizer's name, \"random\", the parameters, or a .npy file of them",
          [](FileReading& reading, const Section& section, const std::string& name) {
            Start& start = reading.experiment.training.start;
            if (section.kind(name) == ValueKind::list) {
              start.parameters = section.numbers(name).value_or(start.parameters);
              if (start.parameters.empty())
                section.fail(name, "must list the network's parameters");
              return;
            }
            const std::string text(trimmed(section.text(name).value_or(start.name)));
            if (lowered(text).ends_with(".npy")) {
              const std::string path = reading.input_path(section.path(name), text);
              auto [parameters, scaled] = load_weights(path);
              start.parameters = std::move(parameters);
              reading.scaled_weights = scaled;
              if (start.parameters.empty()) throw InputError(path, "holds no weights");
            } else if (lowered(text) != "random") {
              start.name = text;
            }
          },
          [](const Experiment& experiment) {
            const auto& [name, parameters] = experiment.training.start;
            return parameters.empty() ? toml_text(name) : numbers_literal(parameters);
          }};
}

ExperimentKey methods_key() {
  return {.path = "training.methods",
          .help = "The methods that run side by side",
          .read =
              [](FileReading& reading, const Section& section, const std::string& name) {
                const auto chosen = section.choices(name, method_names);
                if (!chosen) return;
                std::vector<Method>& methods = reading.experiment.training.methods;
                methods.clear();
                for (const std::size_t index : *chosen)
                  methods.push_back(static_cast<Method>(index));
              },
          .literal =
              [](const Experiment& experiment) {
                return list_literal(experiment.training.methods,
                                    [](Method method) { return toml_text(name(method)); });
              },
          .fault =
              [](const Experiment& experiment) {
                const std::vector<Method>& methods = experiment.training.methods;
                if (methods.empty()) return "is empty, but must name at least one method";
                return std::set(methods.begin(), methods.end()).size() < methods.size()
                           ? "names a method twice"
                           : "";
              },
          .choices = method_names};
}

ExperimentKey polish_method_key() {
  ExperimentKey key = choice_key("training.polish_method", &Training::polish_method, method_names,
                                 "L-BFGS, or for more digits SSBroyden or Gauss–Newton");
  key.fault = [](const Experiment& experiment) -> std::string {
    const Method method = experiment.training.polish_method;
    if (!has_step_size(method)) return "";
    return fmt::format("is {}, which needs a step size; use lbfgs, gauss-newton or ssbroyden",
                       name(method));
  };
  return key;
}

ExperimentKey offset_key() {
  return {
      "training.offset",
      "In place of the nudge: how far the start moves along its sharpest direction, and the next",
      [](FileReading& reading, const Section& section, const std::string& name) {
        reading.experiment.training.offset = section.numbers(name).value_or(std::vector<double>());
      },
      [](const Experiment& experiment) {
        return list_literal(experiment.training.offset, toml_number);
      },
      [](const Experiment& experiment) {
        const std::vector<double>& offset = experiment.training.offset;
        const bool finite =
            std::ranges::all_of(offset, [](double value) { return std::isfinite(value); });
        return finite && offset.size() <= 10 ? "" : "must be at most ten finite numbers";
      }};
}

ExperimentKey step_ratio_key() {
  return {
      .path = "training.step_ratio",
      .help = "The step size as a multiple of GD's limit at the start",
      .read =
          [](FileReading& reading, const Section& section, const std::string& name) {
            reading.experiment.training.step_ratio = section.number(name);
            if (reading.experiment.training.step_ratio && section.has("step_size"))
              section.fail(name, "cannot go with step_size; keep one of them");
          },
      .literal =
          [](const Experiment& experiment) { return toml_number(*experiment.training.step_ratio); },
      .fault =
          [](const Experiment& experiment) {
            return positive.fault(*experiment.training.step_ratio);
          },
      .range = positive,
      .condition =
          [](const Experiment& experiment) { return experiment.training.step_ratio.has_value(); }};
}

constexpr Bounds fraction{.low = 0, .high = 1, .high_excluded = true};

ExperimentKey beta_key(std::string path, std::optional<double> StepRule::* member,
                       std::string help) {
  return {std::move(path),
          std::move(help),
          [member](FileReading& reading, const Section& section, const std::string& name) {
            const bool automatic = section.kind(name) == ValueKind::text &&
                                   lowered(trimmed(*section.text(name))) == "automatic";
            reading.experiment.training.rule.*member =
                automatic ? std::nullopt : section.number(name);
          },
          [member](const Experiment& experiment) {
            const std::optional<double>& beta = experiment.training.rule.*member;
            return beta ? toml_number(*beta) : toml_text("automatic");
          },
          [member](const Experiment& experiment) {
            return fraction.fault((experiment.training.rule.*member).value_or(0));
          },
          fraction};
}

std::string change_literal(const Change& change) {
  std::string text = "{ step = " + whole(change.step);
  if (change.step_size) text += ", step_size = " + toml_number(*change.step_size);
  if (change.batch) text += ", batch = " + count_or(*change.batch, "all");
  if (change.kick) text += ", kick = " + toml_number(*change.kick);
  return text + " }";
}

ExperimentKey changes_key() {
  return {"training.changes", "New step sizes, batches and kicks during the run",
          [](FileReading& reading, const Section& section, const std::string& name) {
            for (const Section& entry : section.tables(name)) {
              Change& change = reading.experiment.training.changes.emplace_back();
              if (!entry.has("step")) entry.fail("step", "is missing");
              read_value(entry, "step", change.step);
              change.step_size = entry.number("step_size");
              if (entry.has("batch")) read_count(entry, "batch", change.batch.emplace(), "all");
              change.kick = entry.number("kick");
            }
          },
          [](const Experiment& experiment) {
            return list_literal(experiment.training.changes, change_literal, 1);
          }};
}

std::vector<ExperimentKey> all_keys() {
  constexpr Bounds some_points = from_to(1, limits::points), any_steps = from_to(0, limits::steps);
  using D = DiagonalModel;
  std::vector<ExperimentKey> keys{
      plain_key("title", &Experiment::title, "The name that plots and lists show"),
      choice_key("model.kind", &Experiment::kind, model_kind_names, "What is trained")};
  std::ranges::move(problem_keys(), std::back_inserter(keys));
  keys.insert(
      keys.end(),
      {plain_key("points.grid", &Points::grid, "Nodes along each coordinate").when(on_grid),
       layout_key().when(scattered),
       number_key("points.interior", &Points::interior, some_points, "Points inside the region")
           .when(scattered),
       number_key("points.boundary", &Points::boundary, some_points,
                  "Points on the boundary, shared among the blocks")
           .when(scattered),
       points_file_key(),
       count_key("points.resample", &Points::resample, limits::steps, "never",
                 "Steps between new interior points"),
       plain_key("points.adaptive", &Points::adaptive, "New points go where the residual is large"),
       number_key("points.test", &Points::test, some_points,
                  "Points at which the error is measured"),
       choice_key("points.test_layout", &Points::test_layout, layout_names,
                  "How the test points are placed"),
       plain_key("points.seed", &Points::seed, "The seed of random points and Fourier features"),

       plain_key("network.hidden", &Network::hidden, "The width of each hidden layer").always(),
       activation_key(),
       plain_key("network.output_bias", &Network::output_bias, "Whether each output has a bias"),
       by_unknown_key(
           "network.transform", &Network::transform,
           "The unknown as a formula of the coordinates and net, the network's raw output"),
       plain_key("network.features", &Network::features,
                 "Formulas of the coordinates that replace them as the inputs"),
       fourier_key(),
       plain_key("network.normalize", &Network::normalize,
                 "Maps each coordinate to [−1, 1] on its way in"),

       number_key("model.depth", &D::depth, from_to(2, 20), "The power p of the weights").always(),
       number_key("model.scale", &D::scale, positive, "Where every weight starts").always(),
       number_key("model.samples", &D::samples, some_points, "Rows of generated data"),
       number_key("model.features", &D::features, from_to(1, limits::parameters / 2),
                  "Columns of generated data"),
       plain_key("model.nonzero", &D::nonzero, "Features that the true β uses"),
       number_key("model.test_samples", &D::test_samples, from_to(0, limits::points),
                  "Rows of generated test data"),
       plain_key("model.seed", &D::seed, "The seed of the generated data"),
       diagonal_table_key("model.data", &D::data, "A table of features and y"),
       diagonal_table_key("model.test_data", &D::test_data, "A table like data, for the test loss"),

       start_key().always(),
       methods_key().always(),
       number_key("training.step_size", &Training::step_size, positive, "The step size η")
           .always()
           .when([](const Experiment& experiment) { return !experiment.training.step_ratio; }),
       step_ratio_key().always(),
       count_key("training.batch", &StepRule::batch, limits::batch, "all",
                 "Interior points drawn for each step")
           .always(),
       count_key("training.boundary_batch", &StepRule::boundary_batch, limits::batch, "all",
                 "The points that each step draws from each boundary block, or \"all\""),
       number_key("training.steps", &Training::steps, any_steps, "How long a run is").always(),
       number_key("training.members", &Training::members, from_to(1, limits::members),
                  "Independent runs, with their own noise. The plots show their median, in a band "
                  "from the 10th to the 90th percentile"),
       number_key("training.nudge", &Training::nudge, not_negative,
                  "The largest change of u along the sharpest direction, or else the standard "
                  "deviation of what is added to the weights"),
       choice_key("training.nudged", &Training::nudged, nudged_names,
                  "Which weights the nudge moves"),
       plain_key("training.seed", &Training::seed,
                 "Picks the random start, nudge, batches and noise")
           .always(),
       choice_key("training.precision", &Training::precision, precision_names,
                  "Double or single precision. Rounding can make an unstable run look stable"),
       count_key("training.substeps", &StepRule::substeps, limits::substeps, "automatic",
                 "The integrator's steps for each step size. 0 picks enough to keep it accurate"),
       number_key("training.noise", &StepRule::noise, not_negative,
                  "The variance of Gaussian noise that is added to each step of SGD and the SDE"),
       choice_key("training.noise_scaling", &StepRule::noise_scaling, noise_scaling_names,
                  "\"step\" adds √ε·g to each step, and \"gradient\" adds η√ε·g"),
       number_key("training.regularization", &StepRule::regularization, not_negative,
                  "The loss gains δ·|θ|^(2s)"),
       number_key("training.regularization_power", &StepRule::regularization_power, {.low = 1},
                  "s in the regularizer δ·|θ|^(2s)"),
       number_key("training.momentum", &StepRule::momentum, fraction,
                  "How much of the last step the momentum method carries into the next"),
       number_key("training.warmup", &StepRule::warmup, any_steps,
                  "The step size rises from 0 over this many steps"),
       number_key("training.decay", &StepRule::decay, {.low = 0, .high = 1, .low_excluded = true},
                  "The step size shrinks by this factor over each decay period. 1 keeps it"),
       number_key("training.decay_steps", &StepRule::decay_steps, from_to(1, limits::steps),
                  "In steps"),
       number_key("training.clip", &StepRule::clip, not_negative,
                  "A longer gradient is shortened to this norm. 0 is no clipping"),
       beta_key("training.beta1", &StepRule::beta1,
                "The decay rate of the mean gradient: by default 0.9 for Adam, and 0.95 for SOAP"),
       beta_key("training.beta2", &StepRule::beta2,
                "The decay rate of the mean squared gradient: by default 0.999 for Adam, and 0.95 "
                "for SOAP"),
       number_key("training.epsilon", &StepRule::epsilon, positive,
                  "The least by which Adam and SOAP divide a step"),
       choice_key(
           "training.balance", &Training::balance, balancing_names,
           "\"gradients\" reweights the terms of the loss until their gradients are of one size"),
       number_key("training.balance_every", &Training::balance_every, from_to(1, limits::steps),
                  "Steps between changes of those weights"),
       choice_key("training.schedule", &StepRule::schedule, schedule_names,
                  "A cosine takes the step size down to a thousandth over the run"),
       count_key("training.schedule_steps", &StepRule::schedule_steps, limits::steps, "all",
                 "Steps over which the cosine falls"),
       count_key("training.record_every", &Training::record_every, limits::steps, "automatic",
                 "Steps between rows of the CSV"),
       number_key("training.polish", &Training::polish, any_steps,
                  "Iterations of a method without a step size, after the last step"),
       polish_method_key(),
       changes_key(),
       offset_key()});
  return keys;
}

}  // namespace

std::string Bounds::fault(double value) const {
  std::vector<std::string> wanted;
  if (std::isfinite(low))
    wanted.push_back(fmt::format("{} {}", low_excluded ? "above" : "at least", low));
  if (std::isfinite(high))
    wanted.push_back(fmt::format("{} {}", high_excluded ? "below" : "at most", high));
  if (!std::isfinite(value))
    return fmt::format("is {}, but must be a finite number{}{}", value, wanted.empty() ? "" : " ",
                       listed(wanted));
  const bool inside =
      (low_excluded ? value > low : value >= low) && (high_excluded ? value < high : value <= high);
  return inside ? "" : fmt::format("is {}, but must be {}", value, listed(wanted));
}

std::string Bounds::fault(std::int64_t value) const {
  if (static_cast<double>(value) < low)
    return fmt::format("is {}, but must be at least {:.0f}", value, low);
  if (static_cast<double>(value) > high)
    return fmt::format("is {}, past the limit of {:.0f}", value, high);
  return "";
}

StoredWeights load_weights(const std::filesystem::path& path) {
  std::string bytes = read_file(path, limits::binary_file_bytes);
  const bool scaled = bytes.ends_with(scaled_weights_mark);
  if (scaled) bytes.resize(bytes.size() - scaled_weights_mark.size());
  return {decode_npy(bytes, path.string()), scaled};
}

std::string FileReading::input_path(const std::string& key, const std::string& text) {
  const bool overridden = origin.diagnose(key, "").line == 0;
  const auto path = std::filesystem::path(overridden ? "" : directory) / trimmed(text);
  experiment.input_files.push_back(std::filesystem::absolute(path).string());
  return path.string();
}

std::string ExperimentKey::table() const {
  const std::size_t dot = path.find('.');
  return dot == std::string::npos ? "" : path.substr(0, dot);
}

std::string ExperimentKey::name() const { return path.substr(path.find('.') + 1); }

bool ExperimentKey::belongs_to(ModelKind kind) const {
  if (table().empty() || table() == "training" || path == "model.kind") return true;
  return (table() == "model") == (kind == ModelKind::diagonal_linear);
}

bool ExperimentKey::applies_to(const Experiment& experiment) const {
  return belongs_to(experiment.kind) && (condition == nullptr || condition(experiment));
}

ExperimentKey ExperimentKey::always() && {
  always_written = true;
  return std::move(*this);
}

ExperimentKey ExperimentKey::when(bool (*holds)(const Experiment&)) && {
  condition = holds;
  return std::move(*this);
}

std::span<const ExperimentKey> experiment_keys() {
  static const std::vector<ExperimentKey> keys = all_keys();
  return keys;
}

const ExperimentKey& experiment_key(std::string_view path) {
  const auto found = std::ranges::find(experiment_keys(), path, &ExperimentKey::path);
  if (found == experiment_keys().end()) throw std::out_of_range(fmt::format("no key {}", path));
  return *found;
}

Experiment with_key(Experiment experiment, std::string_view path, const std::string& literal) {
  const ExperimentKey& key = experiment_key(path);
  Document document({"", fmt::format("{} = {}", key.name(), literal)});
  FileReading reading{std::move(experiment), document.origin()};
  key.read(reading, document.root(), key.name());
  document.finish();
  return std::move(reading.experiment);
}

}  // namespace pinnscope
