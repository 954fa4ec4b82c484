// A program as a user of release 1 could have written it, with all 33 public headers. It has to go
// on compiling and passing as it stands: mend the library, never this file.
#include <cmath>
#include <iostream>
#include <random>
#include <source_location>

#include "core/analysis/covariance.h"
#include "core/analysis/linear_algebra.h"
#include "core/analysis/minimize.h"
#include "core/analysis/noise_floor.h"
#include "core/analysis/spectrum.h"
#include "core/analysis/step_limits.h"
#include "core/dynamics/stepper.h"
#include "core/experiment/experiment.h"
#include "core/experiment/experiment_file.h"
#include "core/experiment/method.h"
#include "core/experiment/validate.h"
#include "core/figure/figure.h"
#include "core/model/diagonal_network.h"
#include "core/model/objective.h"
#include "core/model/pinn.h"
#include "core/run/advice.h"
#include "core/run/analysis_report.h"
#include "core/run/array_export.h"
#include "core/run/checkpoint.h"
#include "core/run/outcome.h"
#include "core/run/results.h"
#include "core/run/runner.h"
#include "core/run/setup.h"
#include "core/run/simulation.h"
#include "core/study/result.h"
#include "core/study/study.h"
#include "core/support/document.h"
#include "core/support/error.h"
#include "core/support/files.h"
#include "core/support/parallel.h"
#include "core/support/random.h"
#include "core/support/resources.h"
#include "core/support/types.h"

namespace {

using namespace pinnscope;

int failures = 0;

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << "failed at line " << where.line() << '\n';
  ++failures;
}

bool near(double value, double wanted, double share = 1e-6) {
  return std::abs(value - wanted) <= share * std::abs(wanted);
}

// r = (θ − 1, 3θ − 3), so L = 5(θ − 1)² and λ = 10. A batch of one has the curvature 2 or 18.
class Line final : public Objective {
 public:
  [[nodiscard]] Index parameter_count() const override { return 1; }
  [[nodiscard]] std::span<const Term> terms() const override { return {&term_, 1}; }
  double gradient(const Vector& at, Batch batch, Vector& gradient) const override {
    const auto [points, multipliers, skipped] = batch.empty() ? Selection{} : batch[0];
    const Vector squares = jacobian(at, 0, points).row(0).cwiseAbs2();
    Vector counted = squares;
    for (std::size_t i = 0; i < multipliers.size(); ++i)
      counted[static_cast<Index>(i)] *= multipliers[i];
    gradient = (skipped ? 0 : 2 * counted.mean()) * (at - truth_);
    return squares.mean() * (at - truth_).squaredNorm();
  }
  [[nodiscard]] Vector residuals(const Vector& at, std::size_t) const override {
    return slopes_ * (at[0] - 1);
  }
  [[nodiscard]] Matrix jacobian(const Vector&, std::size_t,
                                std::span<const std::uint32_t> points) const override {
    if (points.empty()) return slopes_.transpose();
    return slopes_(std::vector(points.begin(), points.end())).transpose();
  }
  [[nodiscard]] Vector residual_slopes(const Vector&, std::size_t,
                                       const Vector& direction) const override {
    return slopes_ * direction[0];
  }
  [[nodiscard]] Vector pull_back(const Vector&, std::size_t, const Vector& seeds) const override {
    return slopes_.transpose() * seeds;
  }
  [[nodiscard]] Vector curvature_product(const Vector&, const Vector& direction, Curvature,
                                         Batch) const override {
    return 10 * direction;
  }
  [[nodiscard]] Vector solution(const Vector& at) const override { return at; }
  [[nodiscard]] const Vector& truth() const override { return truth_; }
  [[nodiscard]] double point_cost(std::size_t) const override { return 1; }

 private:
  Vector slopes_ = Eigen::Vector2d(1, 3), truth_ = Vector::Ones(1);
  Term term_{"line", 1, 2, false};
};

void use_an_own_objective() {
  const Line line;
  const Vector zero = Vector::Zero(1), one = Vector::Ones(1);
  const auto [name, weight, points, boundary] = line.terms()[0];
  expect(name == "line" && weight == 1 && points == 2 && !boundary);
  expect(near(line.loss(zero), 5) && near(line.relative_error(zero), 1));

  const auto [sharpness, direction, estimate] = sharpest_mode(line, one);
  expect(near(sharpness, 10) && direction.size() == 1 && !estimate);
  expect(near(quick_mode(line, one).sharpness, 10));
  const auto [values, vectors] = symmetric_eigenpairs(dense_curvature(line, one));
  expect(near(values[0], 10) && near(gram(vectors)(0, 0), 1));

  const StepSettings settings{0.05, {.batch = 1}};
  const StepLimits limits = Linearisation(line, one, sharpness).limits(settings.rule);
  const auto [gd, mean_square, typical, sde, approximate] = limits;
  expect(near(gd, 0.2) && near(mean_square, 20.0 / 164) && near(sde, 20.0 / 64));
  expect(typical > mean_square && !approximate);
  expect(near(limit_of(Method::momentum, limits, settings.rule), 0.38));
  expect(forecast(Method::gd, limits, settings) == Forecast::stays);
  expect(near(stability_threshold(Method::adam, settings.rule), 38));

  const auto [norm, trace, sampled] = covariance_size(line, zero, settings);
  expect(near(trace, 64) && near(norm, 3.2) && !sampled);
  expect(near(covariance(line, zero, settings)(0, 0), 64));

  State state{zero};
  const std::unique_ptr<Stepper> stepper = make_stepper(Method::gd, line, settings);
  expect(near(stepper->advance(state, RandomStream(0, 0)), 5));
  const auto& [parameters, step, memory] = state;
  expect(near(parameters[0], 0.5) && step == 1 && memory.empty());
  make_stepper(Method::adam, line, settings)->advance(state, {0, 0});
  expect(adam_preconditioner(state).size() == 1);

  const Minimum minimum = minimize(line, zero);
  expect(minimum.converged && near(minimum.parameters[0], 1));
  expect(is_near_minimizer(line, one, 10) && !is_near_minimizer(line, zero, 10));
  expect(noise_model(line, zero, 10).floor(settings) < 1e-12);
}

Experiment typed_experiment() {
  Experiment experiment{.title = "typed"};
  experiment.problem = {{{"x", "0", "1"}}, "u_x = k*x", "x^2", {{"k", "2"}}, {}, 1, {}};
  experiment.problem.boundary.push_back({{"x_min"}, "u = 0", 1, 1});
  experiment.points.grid = {20};
  experiment.network = {{4}, Activation::tanh, true};
  experiment.training.methods = {Method::gd, Method::sgd};
  experiment.training.step_size = 0.02;
  experiment.training.steps = 30;
  experiment.training.changes = {{10, 0.01, {}, {}}};
  return experiment;
}

void use_an_experiment() {
  const Experiment experiment = typed_experiment();
  expect(validate(experiment).empty() && experiment.parameter_count() == 13);
  expect(parse_experiment({"saved", to_toml(experiment), ""}) == experiment);
  const std::vector<std::string> seed{"training.seed=4"};
  expect(overrides_between(experiment, with_overrides(experiment, seed)) == seed);
  expect(reference_columns(experiment.problem).size() == 2 && coordinate_rank("y") == 1);
  const auto& [where, condition, weight, order] = experiment.problem.boundary[0];
  expect(where.size() == 1 && condition == "u = 0" && weight == 1 && order == 1);
  const auto& [hidden, activation, output_bias] = experiment.network;
  expect(hidden.size() == 1 && activation == Activation::tanh && output_bias);
  static_assert(draws_batches(Method::sgd) && is_continuous(Method::sde));
  expect(name(Method::flow_sample) == method_names()[7] && label(Method::lbfgs) == "L-BFGS");

  const std::shared_ptr<const Pinn> pinn = make_pinn(experiment, Precision::f64);
  const auto& [axis, low, high] = pinn->domain()[0];
  expect(axis == "x" && low == 0 && high == 1 && pinn->warnings().empty());
  const Matrix nodes = grid_points(pinn->domain(), std::vector<std::int64_t>{3});
  expect(near(pinn->exact_values(nodes)[1], 0.25));
  expect(pinn->values(Vector::Unit(13, 12), nodes) == Vector::Ones(3));
  expect(DiagonalNetwork({}, Precision::f64).parameter_count() == 200);

  try {
    static_cast<void>(load_experiment("poisson-1d", std::vector<std::string>{"training.steps=-1"}));
    expect(false);
  } catch (const InputError& error) {
    const auto& [file, line, key, message, column] = error.diagnostics().front();
    expect(file == "--set" && line == 0 && key == "training.steps" && !message.empty() && !column);
  }
}

void use_a_run(const std::filesystem::path& folder) {
  const Setup setup(typed_experiment());
  const std::vector<std::string> warnings = setup.warnings();
  expect(warnings.empty() && near(setup.zero_loss(), 4 * 39.0 / (6 * 19)));
  const auto [simulation, results, rows, resumed_at, interrupted] =
      run_experiment(setup, {.record = true, .checkpoint = folder / "run.checkpoint"});
  expect(simulation.finished() && rows.size() == 62 && resumed_at == 0 && !interrupted);
  const auto& [method, member, steps, verdict, measurement] = results[0];
  const auto [status, outcome] = verdict;
  const auto [loss, covariance_norm, error, estimated] = measurement;
  expect(method == Method::gd && member == 0 && steps == 30 && status == Status::finished);
  expect(name(outcome) == "descending" && !explanation(outcome).empty());
  expect(covariance_norm > 0 && error > 0 && !estimated);
  expect(to_csv(rows).starts_with("step,time,method,member,loss,covariance_norm,relative_error\n"));
  expect(to_json(setup, results, false).find("\"outcome\"") != std::string::npos);

  Track track = start_track(setup, Method::gd, 0);
  advance_track(setup, track, 30);
  expect(measure(setup, track).loss == loss && judge(setup, track).outcome == outcome);
  expect(track.losses.count == 30 && track.losses.peak < leaving_loss(track.losses.first));
  const auto [experiment, tracks, kept] = load_checkpoint(folder / "run.checkpoint");
  expect(experiment == setup.experiment() && kept.size() == 60);
  expect(tracks[0].state.parameters == track.state.parameters);
  expect(weights_npy(track.state.parameters).starts_with("\x93NUMPY"));
  expect(solution_npy(setup, track.state.parameters).size() > 3 * sizeof(double) * 10000);

  const AnalysisReport report = analyze(Setup(load_experiment("poisson-1d")));
  expect(near(report.eigenvalues[0], 31.14362066) && near(report.limits.gd, 0.06421861));
  expect(to_json(report).find("\"step_limit\"") != std::string::npos);
  const Advice advice = advise(setup);
  const auto [step_size, median_loss, runs, failed, length] = advice.pilots.front();
  expect(step_size > 0 && median_loss > 0 && failed <= runs && length > 0);
  expect(advice.step_size > 0 && to_json(advice).find("\"reason\"") != std::string::npos);
}

void use_a_study() {
  const Study study = load_study(
      "critical-step", std::vector<std::string>{"training.members=2", "training.steps=50"});
  const StudyResult result = study.run({.shard = parse_shard("1/1")});
  expect(result.complete && result.value("critical_step.gd") > 0.0642);
  const auto& [title, caption, columns, panels] = result.figures.front();
  expect(!title.empty() && !caption.empty() && columns > 0 && !panels.empty());
  const auto [direction, position, text, style] = Marker{.position = 2};
  expect(direction == Marker::Direction::vertical && position == 2 && text.empty());
  expect(style == Style::reference() && to_csv(result.tables.front()).size() > 10);
}

void use_the_support(const std::filesystem::path& folder) {
  write_file(folder / "a.toml", "Count = 3.0\n");
  Document document(load_source("experiments", (folder / "a.toml").string()));
  expect(document.root().integer("count") == 3 && read_file(folder / "a.toml", 99).size() == 12);
  document.finish();
  expect(toml_text("a\"") == R"("a\"")" && is_resource("experiments", "heat"));

  std::vector<double> draws(4);
  parallel_for(draws.size(), [&](std::size_t i) {
    RandomStream(1, 2).fill_uniform({Purpose::study, 3, 0, 0}, {&draws[i], 1});
  });
  expect(draws[0] > 0 && draws[0] == draws[3] && thread_count() >= 1);
  std::stop_source stop;
  stop.request_stop();
  const CancelScope scope(stop.get_token());
  try {
    throw_if_cancelled();
    expect(false);
  } catch (const Cancelled& cancelled) {
    expect(std::string(cancelled.what()) == "cancelled");
  }
}

}  // namespace

int main() {
  const std::filesystem::path folder = std::filesystem::temp_directory_path() /
                                       ("pinnscope-" + std::to_string(std::random_device()()));
  std::filesystem::create_directory(folder);
  use_an_own_objective();
  use_an_experiment();
  use_a_run(folder);
  use_a_study();
  use_the_support(folder);
  std::filesystem::remove_all(folder);
  return failures == 0 ? 0 : 1;
}
