// Training at the edge of stability, and the central flow that models it.
#include <QTemporaryDir>

#include "core/analysis/curvature_measures.h"
#include "core/dynamics/central_flow.h"
#include "core/dynamics/method_kind.h"
#include "core/experiment/experiment_file.h"
#include "core/run/runner.h"
#include "core/study/study.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

Setup ripple(const Overrides& overrides) { return Setup(load_experiment("ripple", overrides)); }

// L = ½xᵀYx + ½|Y − C|², with θ = (x₁, x₂, Y₁₁, Y₂₂, Y₁₂). At x = 0 the sharp part of the Hessian
// is Y, which descent pulls towards C. The central flow ends at the nearest Y ⪯ 2/η, with X = 2(C −
// 2/η)₊.
class TwoModes final : public Objective {
 public:
  explicit TwoModes(const Eigen::Vector3d& target) : target_(target) {}
  [[nodiscard]] Index parameter_count() const override { return 5; }
  [[nodiscard]] std::span<const Term> terms() const override { return {&term_, 1}; }
  double gradient(const Vector& at, Batch /*batch*/, Vector& gradient) const override {
    const double x = at[0], y = at[1];
    const Eigen::Vector3d miss = at.tail(3) - target_;
    gradient.resize(5);
    gradient << at[2] * x + at[4] * y, at[3] * y + at[4] * x, x * x / 2 + miss[0],
        y * y / 2 + miss[1], x * y + 2 * miss[2];
    return (at[2] * x * x + at[3] * y * y + miss.squaredNorm() + miss[2] * miss[2]) / 2 +
           at[4] * x * y;
  }
  // A central difference is exact for a gradient of degree two.
  [[nodiscard]] Vector curvature_product(const Vector& at, const Vector& direction,
                                         Curvature /*curvature*/, Batch /*batch*/) const override {
    Vector ahead, behind;
    gradient(at + direction, {}, ahead);
    gradient(at - direction, {}, behind);
    return (ahead - behind) / 2;
  }
  [[nodiscard]] Vector residuals(const Vector& at, std::size_t /*term*/) const override {
    Vector ignored;
    return Vector::Constant(1, std::sqrt(gradient(at, {}, ignored)));
  }
  [[nodiscard]] Matrix jacobian(const Vector& /*at*/, std::size_t /*term*/,
                                std::span<const std::uint32_t> /*points*/) const override {
    return {};
  }
  [[nodiscard]] Vector residual_slopes(const Vector& /*at*/, std::size_t /*term*/,
                                       const Vector& /*direction*/) const override {
    return {};
  }
  [[nodiscard]] Vector pull_back(const Vector& /*at*/, std::size_t /*term*/,
                                 const Vector& /*seeds*/) const override {
    return {};
  }
  [[nodiscard]] Vector solution(const Vector& at) const override { return at; }
  [[nodiscard]] const Vector& truth() const override { return none_; }
  [[nodiscard]] double point_cost(std::size_t /*term*/) const override { return 1; }

 private:
  Eigen::Vector3d target_;
  Term term_{"all", 1, 1};
  Vector none_;
};

}  // namespace

class EdgeTest : public QObject {
  Q_OBJECT

 private slots:
  void the_central_flow_holds_several_modes_at_the_edge_data() {
    QTest::addColumn<double>("coupling");
    QTest::addColumn<int>("modes");
    QTest::newRow("two modes") << 0.5 << 2;
    QTest::newRow("two near the edge, one of which oscillates") << 1.6 << 1;
  }
  void the_central_flow_holds_several_modes_at_the_edge() {
    QFETCH(const double, coupling);
    QFETCH(const int, modes);
    const TwoModes objective({22, 21, coupling});
    const StepSettings settings{.step_size = 0.1};
    State state{Vector(5)};
    state.parameters << 0, 0, 10, 15, 0;
    const auto stepper = make_stepper(Method::central, objective, settings);
    while (state.step < 300) QVERIFY(!has_diverged(stepper->advance(state, {0, 0})));

    // The eigenvalues of C − 2/η, where they are positive.
    const double radius = std::hypot(0.5, coupling);
    const Eigen::Vector2d excess(1.5 + radius, std::max(1.5 - radius, 0.0));
    const Oscillation oscillation =
        kind_of(Method::central).oscillation(objective, state, settings);
    QCOMPARE(oscillation.modes, modes);
    VERIFY_NEAR(oscillation.size, std::sqrt(2 * excess.sum()), 1e-3);
    VERIFY_NEAR(oscillation.mean_loss, excess.squaredNorm() / 2 + 2 * excess.sum() / 0.1, 0.05);
  }

  void the_central_flow_predicts_the_mean_loss_of_gd() {
    const Setup setup = ripple({"training.methods=['gd', 'central']", "training.steps=1600"});
    const RunReport run = run_experiment(setup);
    const Track &gd = run.simulation.tracks()[0], &flow = run.simulation.tracks()[1];
    const double mean = Eigen::Map<const Vector>(gd.losses.recent.data(), 200).mean();
    VERIFY_NEAR(kind_of(Method::central).recent_prediction(flow.state, 200), mean, 0.1 * mean);
    VERIFY_NEAR(sharpest_mode(setup.objective(), flow.state.parameters).sharpness, 2 / 0.01, 0.1);
    for (const RunResult& result : run.results) QCOMPARE(name(result.judgement.outcome), "edge");
  }

  void below_the_edge_nothing_oscillates() {
    const Setup setup = ripple(
        {"training.methods=['gd', 'central']", "training.step_size=1e-4", "training.steps=100"});
    const RunReport run = run_experiment(setup);
    const Oscillation oscillation =
        kind_of(Method::central)
            .oscillation(setup.objective(), run.simulation.tracks()[1].state, setup.settings());
    QCOMPARE(oscillation.modes, 0);
    VERIFY_NEAR(oscillation.mean_loss, run.results[0].measurement.loss,
                1e-3 * oscillation.mean_loss);
    QVERIFY(run.results[0].judgement.outcome != Outcome::edge);
  }

  void losing_track_is_said() {
    const auto warned = [](const Overrides& overrides) {
      return std::ranges::count(run_experiment(ripple(overrides)).warnings(), "lost-track",
                                &Warning::code) > 0;
    };
    QVERIFY(!warned(
        {"training.methods=['gd', 'central']", "training.steps=300", "training.step_size=0.002"}));
    // So far past the limit at the start, GD blows up at once.
    QVERIFY(warned(
        {"training.methods=['gd', 'central']", "training.steps=20", "training.step_ratio=30"}));
  }

  // With batches of one, the mean is over the points, each with its own gradient and Hessian.
  void batch_sharpness_is_the_mean_over_batches() {
    const Setup setup = ripple({"training.batch=1"});
    const Objective& objective = setup.objective();
    double mean = 0;
    for (std::uint32_t point = 0; point < objective.terms()[0].points; ++point) {
      const std::array<Selection, 2> batch{{{.points = {&point, 1}}, {}}};
      Vector gradient, ahead, behind;
      objective.gradient(setup.centre(), batch, gradient);
      gradient.normalize();
      objective.gradient(setup.centre() + 1e-5 * gradient, batch, ahead);
      objective.gradient(setup.centre() - 1e-5 * gradient, batch, behind);
      mean +=
          gradient.dot(ahead - behind) / 2e-5 / static_cast<double>(objective.terms()[0].points);
    }
    VERIFY_NEAR(batch_sharpness(objective, setup.centre(), setup.training().rule), mean,
                0.03 * mean);
    // The rows of a run have few batches each, but other ones, so their mean is right too.
    double of_rows = 0;
    for (int row = 0; row < 1000; ++row)
      of_rows += batch_sharpness(objective, setup.centre(), setup.training().rule, 0.01, 16, row);
    VERIFY_NEAR(of_rows / 1000, mean, 0.03 * mean);
  }

  void the_spectral_density_is_that_of_the_dense_hessian() {
    const Setup setup = ripple({});
    const Vector values =
        symmetric_eigenpairs(dense_curvature(setup.objective(), setup.centre())).values;
    const auto density_of = [&](std::optional<std::size_t> term) {
      return spectral_density(setup.objective(), setup.centre(), {.term = term, .probes = 200});
    };
    const SpectralDensity whole = density_of({});
    VERIFY_NEAR(whole.nodes.back(), values[0], 1e-8 * values[0]);
    VERIFY_NEAR(whole.share_above(-INFINITY), 1, 1e-10);
    // A probe's count of k eigenvalues has a variance of at most 2k.
    const auto count = static_cast<double>((values.array() > values[0] / 50).count());
    VERIFY_NEAR(whole.share_above(values[0] / 50) * static_cast<double>(values.size()), count,
                4 * std::sqrt(2 * count / 200));
    VERIFY_NEAR(density_of(0).mean() + density_of(1).mean(), whole.mean(), 1e-9 * values[0]);
  }

  void measured_columns_are_right_and_survive_a_checkpoint() {
    const Overrides names{"Sharpness", "terms", "held_out_loss"};
    const QTemporaryDir folder;
    const auto run = [&](int steps, const std::string& file, const Overrides& measures) {
      return run_experiment(
          ripple({"training.record_every=10", "training.steps=" + std::to_string(steps)}),
          {.record = true,
           .checkpoint = folder.filePath(file.c_str()).toStdString(),
           .measures = measures});
    };
    const RunReport whole = run(50, "whole", names);
    static_cast<void>(run(25, "broken", names));
    VERIFY_CONTAINS(refusal([&] { return run(50, "broken", {"terms"}); }), "same --measure");
    const RunReport resumed = run(50, "broken", names);
    QCOMPARE(resumed.resumed_at, 25);
    QCOMPARE(to_csv(resumed), to_csv(whole));

    const std::vector<double>& last = whole.rows.back().columns;
    const double sharpness = sharpest_mode(whole.simulation.setup().objective(),
                                           whole.simulation.tracks()[0].state.parameters)
                                 .sharpness;
    const double loss = whole.results[0].measurement.loss;
    VERIFY_NEAR(last[0], sharpness, 1e-3 * sharpness);
    VERIFY_NEAR(last[1] + last[3], loss, 1e-12 * loss);
    VERIFY_NEAR(last[5], loss, 0.1 * loss);
    QVERIFY(last[5] != loss);
    VERIFY_CONTAINS(refusal([&] { return run(1, "other", {"sharpnes"}); }), "cannot be measured");
  }

  void a_sweep_runs_every_combination() {
    const Overrides settings{
        "study.vary={ 'network.hidden' = [[3], [4, 4]], 'problem.boundary.0.weight' = [1, 3] }",
        "study.samples=2", "training.members=3", "training.steps=40"};
    const Study study = load_study("sweep", settings);
    const StudyResult result = study.run();
    QCOMPARE(result.table("ends")->rows.size(), 4U);
    std::vector<double> losses;
    for (const RunResult& run :
         run_experiment(ripple({"network.hidden=[4, 4]", "problem.boundary.0.weight=1",
                                "training.members=3", "training.steps=40"}))
             .results)
      losses.push_back(run.measurement.loss);
    std::ranges::sort(losses);
    QCOMPARE(result.value("loss.3"), losses[1]);
    QCOMPARE(to_json(Study({"saved", study.to_toml()}).run()), to_json(result));
    VERIFY_CONTAINS(refusal([] {
                      return load_study(
                          "sweep", Overrides{"study.vary={ 'training.step_size' = [0.1, -1] }"});
                    }),
                    "training.step_size is -1");
  }

  void an_override_reaches_into_the_default_blocks() {
    const Setup plain(load_experiment("wave")),
        weighted(load_experiment("wave", Overrides{"problem.boundary.1.weight=3"}));
    const std::vector<double> before = plain.objective().term_losses(plain.centre()),
                              after = weighted.objective().term_losses(plain.centre());
    QCOMPARE(after.size(), 3U);
    QCOMPARE(after[1], before[1]);
    QCOMPARE(after[2], 3 * before[2]);
  }

  void the_study_judges_only_runs_that_reach_the_edge() {
    const auto claims = [](const std::string& step_size) {
      return load_study("edge-of-stability",
                        Overrides{"training.members=3", "training.steps=1000", "study.windows=4",
                                  "training.step_size=" + step_size})
          .run()
          .claims;
    };
    QCOMPARE(claims("0.01")[0].verdict, Finding::holds);
    const std::vector<Claim> timid = claims("1e-4");
    QVERIFY(timid[0].verdict == Finding::inconclusive &&
            timid[1].verdict == Finding::inconclusive && timid[2].verdict == Finding::fails);
  }

  // Under a constant gradient both moments are exact, so a step is η·g/(|g| + ε) whatever β₁ and β₂
  // are.
  void adam_has_its_keys_and_the_cosine_spans_the_run() {
    const Setup setup =
        ripple({"training.methods=adam", "training.batch=all", "training.step_size=1e-9",
                "training.beta1=0.5", "training.beta2=0.7", "training.epsilon=0.1",
                "training.schedule=cosine", "training.steps=10"});
    QCOMPARE(stability_threshold(Method::adam, setup.training().rule), 6);
    Vector gradient;
    setup.objective().gradient(setup.centre(), {}, gradient);
    // The cosines at 0, 0.1π, … 0.9π add up to 1.
    const Vector expected =
        -1e-9 * (0.999 * 5.5 + 0.01) * gradient.array() / (gradient.array().abs() + 0.1);
    const Vector moved =
        run_experiment(setup).simulation.tracks()[0].state.parameters - setup.centre();
    VERIFY_NEAR((moved - expected).norm(), 0, 1e-5 * expected.norm());
  }

  void every_method_describes_itself_truly() {
    const Setup setup = ripple({"training.batch=8"});
    for (std::size_t index = 0; index < method_names.size(); ++index) {
      const auto method = static_cast<Method>(index);
      const MethodKind& kind = kind_of(method);
      QVERIFY(!label(method).empty() && kind.help.ends_with('.'));
      const auto after_steps = [&](double step_size, int member) {
        State state{setup.centre()};
        const auto stepper =
            make_stepper(method, setup.objective(), {step_size, setup.training().rule});
        while (state.step < 3) stepper->advance(state, {0, member});
        return state;
      };
      const State state = after_steps(1e-3, 0);
      QCOMPARE(after_steps(2e-3, 0).parameters != state.parameters, has_step_size(method));
      QCOMPARE(after_steps(1e-3, 1).parameters != state.parameters,
               is_stochastic(method, setup.training().rule));
      QVERIFY(kind.checks_memory || std::ssize(state.memory) == traits_of(method).memory_vectors);

      State wrong{Vector::Zero(3)};
      QVERIFY_THROWS_EXCEPTION(std::invalid_argument,
                               make_stepper(method, setup.objective(), {})->advance(wrong, {0, 0}));
    }
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::EdgeTest)
#include "edge_test.moc"
