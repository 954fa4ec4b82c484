// list, analyze, advise and diagnose.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "app/cli/experiment_commands.h"
#include "core/advice/advice.h"
#include "core/advice/diagnosis.h"
#include "core/dynamics/method_kind.h"
#include "core/experiment/experiment_file.h"
#include "core/reports/analysis_report.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Rows = std::vector<std::vector<std::string>>;

struct AnalyzeOptions : ExperimentOptions {
  std::optional<double> target_loss;
  bool density = false;
};

void list() {
  Rows table;
  for (const auto& [folder, heading] :
       {std::pair("experiments", "EXPERIMENT"), std::pair("studies", "STUDY")}) {
    if (!table.empty()) table.emplace_back();
    table.push_back({heading, "TITLE"});
    for (const Resource& resource : resources()) {
      if (resource.folder != folder) continue;
      Document document({std::string(resource.name), std::string(resource.text)});
      table.push_back({std::string(resource.name), document.root().text("title").value_or("")});
    }
  }
  print_table(table);
}

std::string prediction(Method method, const Setup& setup, const StepSettings& settings) {
  static const std::array<std::string, 4> words{"stays", "stays, with bursts", "leaves", ""};
  const Forecast coming = forecast(setup.limits(method, settings.rule), settings.step_size);
  const std::string& word = words[static_cast<std::size_t>(coming)];
  return word.empty() ? "" : fmt::format("{} {}", label(method), word);
}

void print_geometry(const AnalysisReport& report) {
  std::vector<std::string> eigenvalues;
  eigenvalues.reserve(report.eigenvalues.size());
  for (const double value : report.eigenvalues) eigenvalues.push_back(brief(value, 4));
  const Measurement& measured = report.measurement;
  print_table({{"AT THE START", report.at_minimizer ? "(a minimizer)" : "(not a minimizer)"},
               {"parameters", fmt::format("{}", report.parameters)},
               {"loss", brief(measured.loss)},
               {"gradient norm", brief(report.gradient_norm)},
               {"covariance norm", brief(measured.covariance_norm) +
                                       (measured.covariance_estimated ? " (estimate)" : "")},
               {"relative error", brief(measured.relative_error)},
               {"sharpness", brief(report.eigenvalues.front(), 10)},
               {"batch sharpness", brief(report.batch_sharpness, 3)},
               {"eigenvalues", fmt::format("{}", fmt::join(eigenvalues, "  "))},
               {}});
  Rows terms{{"TERM", "LOSS", "SHARE OF THE SHARPNESS"}};
  for (std::size_t i = 0; i < report.terms.size(); ++i) {
    const TermReport& term = report.terms[i];
    terms.push_back({term.name, brief(term.loss),
                     report.eigenvalues.front() > 0
                         ? fmt::format("{:.1f}%", 100 * term.sharpness / report.eigenvalues.front())
                         : "-"});
    if (report.residual_losses[i].size() == 1) continue;
    for (const auto& [name, loss] : report.residual_losses[i])
      terms.push_back({"  " + name, brief(loss)});
  }
  terms.emplace_back();
  print_table(terms);
}

void print_limits(const AnalysisReport& report, const Setup& setup) {
  const Training& training = setup.training();
  const StepLimits& limits = report.limits;
  const std::string rough = limits.approximate ? " (approximate)" : "";
  Rows table{
      {"STEP LIMIT", "STEP SIZE", "PAST IT"},
      {"GD", brief(limits.gd, 10), "GD leaves"},
      {"SGD, mean square", brief(limits.sgd_mean_square, 10),
       "rare bursts make the mean loss grow" + rough},
      {"SGD, typical", brief(limits.sgd_typical, 3), "a typical run leaves" + rough},
      {"SDE, mean square", brief(limits.sde_mean_square), "even the model of SGD grows" + rough}};
  if (std::ranges::count(training.methods, Stability::heavy_ball,
                         [](Method method) { return kind_of(method).stability; }) > 0) {
    const auto& [full_batch, mean_square, typical, approximate] = report.momentum;
    table.push_back(
        {"momentum, full batch", brief(full_batch, 10), "it leaves even without batches"});
    table.push_back({"momentum, mean square", brief(mean_square, 10),
                     "rare bursts make the mean loss grow" + rough});
    table.push_back({"momentum, typical", brief(typical, 3), "a typical run leaves" + rough});
  }
  print_table(table);
  for (const Method method : training.methods) {
    if (kind_of(method).preconditioner == nullptr) continue;
    print_output(
        fmt::format("\n{} has no limit that the start can tell, and with batches none is known: "
                    "see `advise`.\n",
                    label(method)));
  }
  if (!report.at_minimizer) {
    print_output(
        "\nThese limits hold only near the start, and sharpness tends to grow in training: see "
        "`advise`.\n");
    return;
  }
  if (!setup.limits_bind()) return;
  std::vector<std::string> predictions;
  predictions.reserve(training.methods.size());
  for (const Method method : training.methods)
    predictions.push_back(prediction(method, setup, report.settings));
  std::erase(predictions, "");
  if (predictions.empty()) return;
  print_output(fmt::format("\nAt step size {}: {}.\n", brief(report.settings.step_size),
                           fmt::join(predictions, "; ")));
}

void print_noise_floor(const AnalysisReport& report, std::optional<double> target) {
  const NoiseModel& noise = report.noise;
  if (!std::isfinite(noise.floor(report.settings))) return;
  print_output(fmt::format(
      "Noise floor: the SDE settles at a loss of {}, which is {} above {}.\n",
      brief(noise.floor(report.settings)), brief(noise.excess(report.settings)),
      noise.at_minimizer ? "the minimizer's"
                         : "a point that is no minimizer, so this is only a rough guide"));
  if (!target) return;
  const auto step_size = noise.largest_step_size(report.settings, *target);
  const auto batch = noise.smallest_batch(report.settings, *target);
  print_output(fmt::format(
      "For a loss of {}: {} at this batch size, or {} at this step size.\n", brief(*target),
      step_size ? "a step size of at most " + brief(*step_size) : "no step size will do",
      batch ? fmt::format("a batch of at least {}", *batch) : "no batch will do"));
}

void print_densities(std::span<const NamedDensity> densities, double sharpness) {
  Rows table{{},
             {"SPECTRAL DENSITY", "LEAST", "MEAN", "GREATEST", "ABOVE λ/100", "ABOVE λ/10⁴",
              "BELOW −λ/10⁴"}};
  for (const auto& [name, density] : densities) {
    if (density.nodes.empty()) continue;
    const auto percent = [](double share) { return brief(100 * std::max(share, 0.0), 2) + "%"; };
    table.push_back(
        {name, brief(density.nodes.front(), 3), brief(density.mean(), 2),
         brief(density.nodes.back(), 4), percent(density.share_above(sharpness / 100)),
         percent(density.share_above(sharpness / 1e4)),
         percent(density.share_above(-HUGE_VAL) - density.share_above(-sharpness / 1e4))});
  }
  if (!densities.empty()) print_table(table);
}

void analyze_command(const AnalyzeOptions& options) {
  if (options.target_loss && !(*options.target_loss > 0)) {
    throw InputError(fmt::format("--target-loss is {}, but must be above 0", *options.target_loss));
  }
  const CancelScope scope(interrupt_token());
  const Setup setup = prepare(options);
  ProgressBar bar("analyzing");
  const AnalysisReport report = analyze(setup, [&](double share) { bar.show(share); });
  std::vector<NamedDensity> densities;
  if (options.density) densities = densities_of(setup, [&](double share) { bar.show(share); });
  bar.clear();
  if (options.json) return print_output(to_json(report, options.target_loss, densities));
  print_geometry(report);
  print_limits(report, setup);
  print_noise_floor(report, options.target_loss);
  print_densities(densities, report.eigenvalues.front());
}

void advise_command(const ExperimentOptions& options) {
  const CancelScope scope(interrupt_token());
  const Setup setup = prepare(options);
  ProgressBar bar("pilot runs");
  const Advice advice = advise(setup, [&](double share) { bar.show(share); });
  bar.clear();
  if (options.json) return print_output(to_json(advice));
  Rows table{{"STEP SIZE", "STEPS", "MEDIAN LOSS", "FAILED"}};
  for (const Pilot& pilot : advice.pilots) {
    table.push_back({brief(pilot.step_size), fmt::to_string(pilot.steps), brief(pilot.median_loss),
                     fmt::format("{} of {}", pilot.failed, pilot.runs)});
  }
  if (!advice.pilots.empty()) print_table(table);
  if (std::isnan(advice.step_size)) return print_output("\n" + advice.reason + "\n");
  print_output(fmt::format("\nAdvised step size for {}: {:.3g}\n{}\n", label(advice.method),
                           advice.step_size, advice.reason));
}

void diagnose_command(const ExperimentOptions& options) {
  const CancelScope scope(interrupt_token());
  const Setup setup = prepare(options);
  ProgressBar bar("training and trying");
  const Diagnosis diagnosis = diagnose(setup, [&](double share) { bar.show(share); });
  bar.clear();
  if (options.json) return print_output(to_json(diagnosis));
  Rows lines{{diagnosis.summary}};
  for (const Diagnosis::Finding& finding : diagnosis.findings) {
    lines.insert(lines.end(), {{}, {finding.code + ": " + finding.message}});
    for (const Remedy& remedy : finding.remedies) {
      std::string flags = "   ";
      for (const std::string& assignment : remedy.set) flags += " --set " + shell_word(assignment);
      lines.push_back({"  " + describe(remedy)});
      lines.push_back({flags});
    }
    for (const Remedy& remedy : finding.did_not_help)
      lines.push_back({"  Did not help. " + describe(remedy)});
  }
  print_table(lines);
}

}  // namespace

CLI::App* add_experiment_command(CLI::App& app, const std::string& name,
                                 const std::string& description, ExperimentOptions& options) {
  CLI::App* command = app.add_subcommand(name, description);
  command->add_option("EXPERIMENT", options.experiment, "A TOML file, or a name from `list`")
      ->required();
  add_common_options(*command, options);
  return command;
}

Setup prepare(const ExperimentOptions& options) {
  return prepare(load_experiment(options.experiment, options.overrides));
}

Setup prepare(Experiment experiment) {
  ProgressBar bar("preparing");
  Setup setup(std::move(experiment));
  static_cast<void>(setup.warnings());
  bar.clear();
  print_messages(setup);
  return setup;
}

void add_analysis_commands(CLI::App& app) {
  app.add_subcommand("list", "List the built-in experiments and studies")->callback(list);

  const auto analysis = std::make_shared<AnalyzeOptions>();
  CLI::App* command = add_experiment_command(
      app, "analyze", "Show the sharpness, the step limits and the noise floor at the start",
      *analysis);
  command->add_option(
      "--target-loss", analysis->target_loss,
      "Also give the largest step size and the smallest batch that reach this loss");
  command->add_flag("--density", analysis->density,
                    "Also give the Hessian's spectral density, whole and by term");
  command->callback([analysis] { analyze_command(*analysis); });

  const auto advice = std::make_shared<ExperimentOptions>();
  add_experiment_command(app, "advise",
                         "Recommend a step size for the first method, from a race of pilot runs",
                         *advice)
      ->callback([advice] { advise_command(*advice); });

  const auto diagnosis = std::make_shared<ExperimentOptions>();
  add_experiment_command(app, "diagnose",
                         "Say why the first method's run is stuck or spiky, and try what to change",
                         *diagnosis)
      ->callback([diagnosis] { diagnose_command(*diagnosis); });
}

}  // namespace pinnscope
