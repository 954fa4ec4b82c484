// Steppers, analyses and runs, against what theory says of them.
#include <QTemporaryDir>
#include <thread>

#include "core/advice/advice.h"
#include "core/analysis/covariance.h"
#include "core/analysis/minimize.h"
#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/run/runner.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

Setup setup_of(const std::string& name, const Overrides& overrides) {
  return Setup(load_experiment(name, overrides));
}

// Two points with r = √(1 ± s)·θ and the weight ½: L = θ²/2, and Σ = (sθ)² at a batch of one.
class Bowl final : public Objective {
 public:
  explicit Bowl(double spread) : slopes_(Eigen::Vector2d(1 + spread, 1 - spread).cwiseSqrt()) {}
  [[nodiscard]] Index parameter_count() const override { return 1; }
  [[nodiscard]] std::span<const Term> terms() const override { return {&term_, 1}; }
  double gradient(const Vector& at, Batch batch, Vector& gradient) const override {
    const Selection chosen = batch.empty() ? Selection{} : batch[0];
    const std::size_t count = chosen.points.empty() ? 2 : chosen.points.size();
    double plain = 0, weighted = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const double share =
          std::pow(slopes_[static_cast<Index>(chosen.points.empty() ? i : chosen.points[i])], 2) /
          static_cast<double>(count);
      plain += share;
      weighted += share * (chosen.multipliers.empty() ? 1 : chosen.multipliers[i]);
    }
    gradient = weighted * at;
    return plain * at.squaredNorm() / 2;
  }
  [[nodiscard]] Vector residuals(const Vector& at, std::size_t) const override {
    return slopes_ * at[0];
  }
  [[nodiscard]] Matrix jacobian(const Vector&, std::size_t,
                                std::span<const std::uint32_t>) const override {
    return slopes_.transpose();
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
    return direction;
  }
  [[nodiscard]] Vector solution(const Vector& at) const override { return at; }
  [[nodiscard]] const Vector& truth() const override { return truth_; }
  [[nodiscard]] double point_cost(std::size_t) const override { return 1; }

 private:
  Vector slopes_, truth_;
  Term term_{"bowl", 0.5, 2};
};

double after(Method method, const Objective& objective, const StepSettings& settings, int steps,
             int member = 0) {
  State state{Vector::Ones(1)};
  const auto stepper = make_stepper(method, objective, settings);
  for (int step = 0; step < steps; ++step) stepper->advance(state, {0, member});
  return state.parameters[0];
}

Judgement verdict_of(const Setup& setup) { return run_experiment(setup).results.front().judgement; }

bool same_runs(const RunReport& a, const RunReport& b) {
  const auto same = [](const Track& x, const Track& y) {
    return x.state.parameters == y.state.parameters && x.losses == y.losses;
  };
  return std::ranges::equal(a.simulation.tracks(), b.simulation.tracks(), same) &&
         to_csv(a) == to_csv(b);
}

}  // namespace

class TrainingTest : public QObject {
  Q_OBJECT
 private slots:
  void cleanup() { set_thread_count(0); }

  void steps_on_a_parabola_have_their_closed_forms() {
    const Bowl bowl(0);
    VERIFY_NEAR(after(Method::gd, bowl, {0.3}, 10), std::pow(0.7, 10), 1e-15);
    VERIFY_NEAR(after(Method::gd, bowl, {0.4, {.warmup = 2}}, 3), 0.8 * 0.6 * 0.6, 1e-15);
    VERIFY_NEAR(after(Method::gd, bowl, {0.4, {.decay = 0.25, .decay_steps = 2}}, 3),
                0.6 * 0.8 * 0.9, 1e-15);
    VERIFY_NEAR(after(Method::gd, bowl, {0.5, {.clip = 0.1}}, 4), 0.8, 1e-15);
    VERIFY_NEAR(
        after(Method::gd, bowl, {0.1, {.regularization = 0.5, .regularization_power = 3}}, 1),
        1 - 0.1 * (1 + 3), 1e-15);
    VERIFY_NEAR(after(Method::momentum, bowl, {0.1}, 2), 0.9 - 0.1 * (0.9 + 0.9), 1e-15);
    // Adam's first step is η, and its second has m̂ = 0.18/0.19 and v̂ = 0.001809/0.001999.
    VERIFY_NEAR(after(Method::adam, bowl, {0.1}, 2),
                0.9 - 0.1 * (0.18 / 0.19) / std::sqrt(0.001809 / 0.001999), 1e-8);
    VERIFY_NEAR(after(Method::lbfgs, bowl, {}, 3), 0, 1e-15);
  }

  void momentum_is_stable_up_to_its_threshold() {
    const double limit = stability_threshold(Method::momentum, {});
    QVERIFY(std::abs(after(Method::momentum, Bowl(0), {0.99 * limit}, 500)) < 1e-6);
    QVERIFY(std::abs(after(Method::momentum, Bowl(0), {1.01 * limit}, 500)) > 1e6);
  }

  void the_sde_without_noise_converges_to_gradient_flow_at_first_order() {
    const auto error = [](int substeps) {
      return std::abs(after(Method::sde, Bowl(0), {0.25, {.substeps = substeps}}, 4) -
                      std::exp(-1.0));
    };
    VERIFY_NEAR(std::log2(error(16) / error(32)), 1, 0.02);
  }

  void one_step_has_the_variance_that_theory_gives_data() {
    QTest::addColumn<Method>("method");
    QTest::addColumn<double>("noise");
    QTest::addColumn<bool>("per_step");
    QTest::addColumn<double>("variance");
    // η = 0.02, s = 0.8, n = 2: η²Σ = η²s²/n. The flows have mean(g²) = 1 + s², or 1, in place of
    // s².
    const double unit = 0.02 * 0.02 / 2;
    QTest::newRow("sgd") << Method::sgd << 0.0 << true << 0.64 * unit;
    QTest::newRow("sde") << Method::sde << 0.0 << true << 0.64 * unit;
    QTest::newRow("sgd, noise per step") << Method::sgd << 1e-4 << true << 0.64 * unit + 1e-4;
    QTest::newRow("sde, noise per step") << Method::sde << 1e-4 << true << 0.64 * unit + 1e-4;
    QTest::newRow("sgd, noise in the gradient") << Method::sgd << 0.5 << false << 1.64 * unit;
    QTest::newRow("sde, noise in the gradient") << Method::sde << 0.5 << false << 1.64 * unit;
    QTest::newRow("uniform flow") << Method::flow << 0.0 << true << unit;
    QTest::newRow("flow per sample") << Method::flow_sample << 0.0 << true << 1.64 * unit;
  }
  void one_step_has_the_variance_that_theory_gives() {
    QFETCH(Method, method);
    QFETCH(double, noise);
    QFETCH(bool, per_step);
    QFETCH(double, variance);
    const StepSettings settings{
        0.02,
        {.batch = 2,
         .substeps = 3,
         .noise = noise,
         .noise_scaling = per_step ? NoiseScaling::step : NoiseScaling::gradient}};
    Eigen::ArrayXd ends(20000);
    for (int member = 0; member < ends.size(); ++member)
      ends[member] = after(method, Bowl(0.8), settings, 1, member);
    VERIFY_NEAR(ends.mean(), 0.98, 1e-3);
    // Four standard errors, and the 2η by which the substeps damp their own noise.
    VERIFY_NEAR((ends - ends.mean()).square().mean() / variance, 1, 0.07);
  }

  void the_limits_of_one_parameter_have_their_closed_forms() {
    const StepLimits limits = Linearisation(Bowl(0.5), Vector::Zero(1), 1).limits({.batch = 1});
    VERIFY_NEAR(limits.gd, 2, 1e-15);
    VERIFY_NEAR(limits.sgd_mean_square, 2 / 1.25, 1e-12);  // 2·E[h]/E[h²]
    VERIFY_NEAR(limits.sde_mean_square, 2 / 0.25, 1e-12);
    // |1 − 0.5η|·|1 − 1.5η| = 1
    VERIFY_NEAR(limits.sgd_typical, 2 / 0.75, 0.01 * 2 / 0.75);
    QVERIFY(!limits.approximate);
    QVERIFY(forecast(limits_of(Method::sgd, limits, {}), 2.2) == Forecast::stays_with_bursts);
    QVERIFY(forecast(limits_of(Method::gd, limits, {}), 2.2) == Forecast::leaves);
  }

  void lanczos_agrees_with_the_dense_hessian() {
    const Setup setup = setup_of("burgers", {"network.hidden=[10, 10]", "points.grid=[12, 8]"});
    const Vector dense =
        symmetric_eigenpairs(dense_curvature(setup.objective(), setup.centre())).values;
    const Vector top = top_spectrum(setup.objective(), setup.centre(), 10).values;
    for (Index i = 0; i < 10; ++i) VERIFY_NEAR(top[i], dense[i], 1e-9 * dense[0]);
    VERIFY_NEAR(quick_mode(setup.objective(), setup.centre()).sharpness, dense[0], 1e-3 * dense[0]);
    const std::vector<double> parts =
        sharpness_by_term(setup.objective(), setup.centre(), setup.mode().direction);
    VERIFY_NEAR(parts[0] + parts[1], dense[0], 1e-9 * dense[0]);
  }

  void the_covariance_is_that_of_the_points_gradients() {
    const Setup setup = setup_of(
        "heat", {"network.hidden=[7, 7]", "points.grid=[6, 5]", "training.boundary_batch=3"});
    const Objective& model = setup.objective();
    const StepSettings settings = setup.settings();
    Matrix expected = Matrix::Zero(model.parameter_count(), model.parameter_count());
    for (std::size_t term = 0; term < 2; ++term) {
      Matrix gradients(expected.rows(), model.terms()[term].points);
      for (std::uint32_t point = 0; point < gradients.cols(); ++point) {
        std::array<Selection, 2> batch{{{.skipped = true}, {.skipped = true}}};
        batch[term] = {{&point, 1}};
        Vector gradient;
        model.gradient(setup.centre(), batch, gradient);
        gradients.col(point) = gradient;
      }
      gradients.colwise() -= Vector(gradients.rowwise().mean());
      expected += gradients * gradients.transpose() /
                  static_cast<double>(gradients.cols() * (term == 0 ? 64 : 3));
    }
    VERIFY_NEAR((covariance(model, setup.centre(), settings) - expected).norm() / expected.norm(),
                0, 1e-12);
    VERIFY_NEAR(covariance_size(model, setup.centre(), settings).norm / expected.norm(), 0.01,
                1e-14);
  }

  void a_sampled_covariance_is_labelled_and_near_the_exact_one() {
    const Setup many = setup_of("heat", {"points.grid=[170, 170]"}),
                fewer = setup_of("heat", {"points.grid=[100, 100]"});
    const CovarianceSize estimate =
        covariance_size(many.objective(), many.centre(), many.settings());
    const CovarianceSize exact = covariance_size(fewer.objective(), many.centre(), many.settings());
    QVERIFY(estimate.estimate && !exact.estimate);
    VERIFY_NEAR(estimate.norm / exact.norm, 1, 0.1);
  }

  void the_minimizer_of_one_neuron_and_its_noise_floor_have_the_reference_values() {
    const Setup setup = setup_of("one-neuron", {"training.step_size=0.005"});
    const Minimum minimum = minimize(setup.objective(), setup.centre());
    QVERIFY(minimum.stop == Stop::converged);
    VERIFY_NEAR((minimum.parameters - Eigen::Vector3d(1.8018355, 0.6463798, 1.1194997)).norm(), 0,
                3e-7);
    const NoiseModel& noise = setup.noise();
    StepSettings settings = setup.settings();
    VERIFY_NEAR(noise.loss, 0.31512749, 1e-8);
    VERIFY_NEAR(noise.excess(settings), 0.005 * 0.29352924 / 4, 1e-9);
    QCOMPARE(noise.smallest_batch(settings, noise.loss + 1e-4), 118);  // ⌈32 × 3.669⌉
    QVERIFY(!noise.largest_step_size(settings, 0.3));
    settings.rule.noise = 1e-7;
    settings.step_size = *noise.largest_step_size(settings, 0.316);
    VERIFY_NEAR(noise.floor(settings), 0.316, 1e-15);
  }

  void gd_stays_below_the_limit_of_a_found_minimizer_and_leaves_above_it() {
    const Setup typed(parse_experiment(
        {},
        Overrides{"problem.domain.x=[0, 1]", "problem.equation=u_xx + u*u_x = f",
                  "problem.exact=exp(-x)*sin(3*x)", "points.grid=[100]", "training.methods=gd"}));
    const Minimum minimum = minimize(typed.objective(), typed.centre(), 200);
    QVERIFY(typed.objective().relative_error(minimum.parameters) < 1e-4);
    for (const double ratio : {0.95, 1.05}) {
      Experiment found = starting_from(typed.experiment(), minimum.parameters, "found");
      found.training.step_ratio = ratio;
      const LossRecord losses =
          run_experiment(typed.changed_to(found)).simulation.tracks()[0].losses;
      QCOMPARE(losses.peak > leaving_loss(losses.first, typed.loss_scale()), ratio > 1);
    }
  }

  void splitting_a_neuron_keeps_u_and_sharpens() {
    const Setup low = setup_of("poisson-1d", {});
    QCOMPARE(split_neuron(low.experiment(), low.centre(), 25).training.start.parameters,
             low.experiment().minimizer("high")->parameters);
    const Setup deep = setup_of("heat", {"network.hidden=[4, 3]", "points.grid=[8, 8]"});
    const Vector at = minimize(deep.objective(), deep.centre(), 30).parameters;
    const Setup split(split_neuron(deep.experiment(), at, 25));
    VERIFY_NEAR((split.objective().solution(split.centre()) - deep.objective().solution(at)).norm(),
                0, 1e-10);
    QVERIFY(split.mode().sharpness > 10 * sharpest_mode(deep.objective(), at).sharpness);
  }

  void each_nudge_moves_what_it_says() {
    const Setup visible =
        setup_of("poisson-1d", {"training.nudged=sharpest", "training.nudge=0.2"});
    VERIFY_NEAR((visible.objective().solution(visible.start(0)) - visible.objective().truth())
                    .cwiseAbs()
                    .maxCoeff(),
                0.2, 1e-8);
    QVERIFY(visible.start(0).norm() < visible.centre().norm());
    const Setup idle = setup_of("poisson-1d", {"training.nudged=idle"});
    QCOMPARE(((idle.start(0) - idle.centre()).array() != 0).count(), 27);
    QVERIFY(idle.start(0) != idle.start(1));
  }

  void outcomes_are_named_data() {
    QTest::addColumn<QString>("start");
    QTest::addColumn<QString>("method");
    QTest::addColumn<double>("ratio");
    QTest::addColumn<QString>("outcome");
    QTest::newRow("below the limit") << "low" << "gd" << 0.9 << "converged";
    QTest::newRow("the SDE has no such limit") << "low" << "sde" << 1.1 << "converged";
    QTest::newRow("a two-step cycle") << "low" << "gd" << 1.1 << "oscillating";
    QTest::newRow("to a flatter place") << "high" << "gd" << 1.3 << "catapulted";
    QTest::newRow("far past the limit") << "low" << "gd" << 1000.0 << "diverged";
    QTest::newRow("on its way") << "random" << "gd" << 0.01 << "descending";
  }
  void outcomes_are_named() {
    QFETCH(QString, start);
    QFETCH(QString, method);
    QFETCH(double, ratio);
    QFETCH(QString, outcome);
    const Setup setup = setup_of(
        "poisson-1d",
        {"training.start=" + start.toStdString(), "training.methods=" + method.toStdString(),
         "training.step_ratio=" + QString::number(ratio).toStdString(), "training.steps=1000",
         "training.nudged=sharpest", "training.nudge=0.2"});
    QCOMPARE(name(verdict_of(setup).outcome), outcome.toStdString());
  }

  void a_short_run_is_judged_by_its_end() {
    const Setup setup = setup_of("poisson-1d", {"training.methods=sde", "training.steps=150",
                                                "training.nudged=sharpest", "training.nudge=0.2"});
    QVERIFY(verdict_of(setup).outcome == Outcome::converged);
  }

  void a_run_that_rounding_holds_still_is_frozen() {
    // Every residual is exactly 0 here, on any processor.
    const Overrides still{"problem.exact=0", "network.output_bias=true",
                          "training.start=[0, 0, 0, 0]", "training.nudge=0", "training.methods=gd"};
    for (const bool past : {false, true}) {
      Experiment experiment = load_experiment("one-neuron", still);
      experiment.training.step_ratio = past ? 1.5 : 0.5;
      QCOMPARE(verdict_of(Setup(experiment)).status == Status::frozen, past);
    }
  }

  void changes_made_on_the_way_replay_exactly() {
    Simulation live(
        setup_of("poisson-1d", {"training.steps=60", "training.nudge=0.01", "training.members=2"}));
    live.advance_to(20);
    live.change({.step_size = 0.05});
    live.change({.step_size = 0.07, .kick = 0.002});
    VERIFY_CONTAINS(refusal([&] { live.change({.step_size = -1}); }), "must be above 0");
    live.advance_to(41);
    live.change({.batch = 8});
    live.advance_to(60);
    QCOMPARE(live.setup().training().changes.size(), 2U);
    VERIFY_NEAR(live.setup().time_at(60), 20 * live.setup().step_size() + 40 * 0.07, 1e-14);
    QVERIFY(same_runs(
        {live},
        run_experiment(Setup(parse_experiment({"saved", to_toml(live.setup().experiment())})))));
  }

  void a_run_stopped_and_resumed_on_other_threads_gives_the_same_numbers() {
    const Setup setup = setup_of("tests/samples/experiment-1.toml",
                                 {"training.members=2", "training.polish=5", "training.steps=3000",
                                  "training.record_every=700"});
    set_thread_count(1);
    const RunReport unbroken = run_experiment(setup, {.record = true});
    set_thread_count(3);
    const QTemporaryDir folder;
    const RunOptions options{.record = true,
                             .checkpoint = folder.filePath("run.checkpoint").toStdString()};
    // A stop request may land anywhere, also within a step; wherever it does, the end is the same.
    for (const int milliseconds : {0, 2, 5, 11}) {
      std::stop_source stop;
      std::jthread stopper;
      RunOptions stopped = options;
      stopped.progress = [&](double) {
        if (stopper.joinable()) return;
        stopper = std::jthread([&] {
          std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
          stop.request_stop();
        });
        if (milliseconds == 0) stopper.join();  // so that one is sure to come in time
      };
      const CancelScope scope(stop.get_token());
      const RunReport report = run_experiment(setup, stopped);
      QCOMPARE(report.results.size(), 10U);
      QVERIFY(report.interrupted || (milliseconds > 0 && report.simulation.finished()));
      QVERIFY(milliseconds > 0 || !report.simulation.finished());
    }
    QVERIFY(same_runs(run_experiment(setup, options), unbroken));
  }

  void a_stored_checkpoint_goes_on_data() {
    QTest::addColumn<int>("format");
    QTest::newRow("format 1") << 1;
    QTest::newRow("format 2") << 2;
    QTest::newRow("format 3") << 3;
  }
  void a_stored_checkpoint_goes_on() {
    QFETCH(const int, format);
    Checkpoint checkpoint =
        load_checkpoint("tests/samples/checkpoint-" + std::to_string(format) + ".checkpoint");
    QCOMPARE(checkpoint.rows.size(), 10U);
    const Setup setup(load_experiment("tests/samples/experiment-1.toml"));
    Simulation resumed(setup, std::move(checkpoint.tracks)), unbroken(setup);
    QCOMPARE(resumed.step(), 20);
    resumed.advance_to(40);
    unbroken.advance_to(40);
    // Normals are in single precision, and their last bits differ between processors.
    for (std::size_t i = 0; i < 4; ++i) {
      VERIFY_NEAR(
          (resumed.tracks()[i].state.parameters - unbroken.tracks()[i].state.parameters).norm(), 0,
          1e-5);
      QCOMPARE(resumed.tracks()[i].stretch.count, unbroken.tracks()[i].stretch.count);
    }
  }

  void a_cut_or_altered_checkpoint_is_refused_by_name() {
    const std::string whole = read_file("tests/samples/checkpoint-1.checkpoint", 1U << 20U);
    for (std::size_t at = 0; at < whole.size(); at += at < 64 ? 1 : 97) {
      std::string altered = whole;
      altered[at] = static_cast<char>(altered[at] ^ 1);
      VERIFY_CONTAINS(refusal([&] { return decode_checkpoint(altered, "a.checkpoint"); }),
                      "a.checkpoint: is");
      VERIFY_CONTAINS(
          refusal([&] { return decode_checkpoint(whole.substr(0, at), "a.checkpoint"); }),
          "a.checkpoint: is");
    }
  }

  void the_advised_step_is_safe_and_not_timid() {
    const Setup setup = setup_of("poisson-1d", {"training.start=random", "training.methods=sgd"});
    const double advised = advise(setup).step_size;
    const auto end_losses = [&](double step_size) {
      Training training = setup.training();
      training.step_ratio.reset();
      training.step_size = step_size;
      training.members = 20;
      training.seed = 1;  // not the pilots'
      std::vector<double> ratios;
      const Setup trial = setup.with_training(training);
      for (const RunResult& run : run_experiment(trial).results) {
        const double ratio = run.measurement.loss / trial.objective().loss(trial.start(run.member));
        ratios.push_back(std::isnan(ratio) ? INFINITY : ratio);
      }
      std::ranges::sort(ratios);
      return ratios;
    };
    const std::vector<double> at_advice = end_losses(advised);
    QVERIFY(at_advice[17] < 1);
    QVERIFY(end_losses(5 * advised)[10] > at_advice[10]);
  }

  void advice_for_a_long_run_rests_on_pilots_that_long() {
    const Advice advice = advise(setup_of(
        "one-neuron", {"training.methods=sgd", "training.batch=4", "training.steps=30000"}));

    QVERIFY(advice.pilot_steps < 30000);

    QVERIFY(std::ranges::any_of(advice.pilots, [&](const Pilot& pilot) {
      return pilot.steps == 30000 && pilot.failed == 0 && pilot.step_size > advice.step_size;
    }));
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::TrainingTest)
#include "training_test.moc"
