// Training at the edge of stability, and the central flow that models it.
#include "core/dynamics/central_flow.h"
#include "core/dynamics/method_kind.h"
#include "core/experiment/experiment_file.h"
#include "core/run/explained_run.h"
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
    const Oscillation oscillation = predicted_oscillation(objective, state, settings);
    QCOMPARE(oscillation.modes, modes);
    VERIFY_NEAR(oscillation.size, std::sqrt(2 * excess.sum()), 1e-3);
    VERIFY_NEAR(oscillation.mean_loss, excess.squaredNorm() / 2 + 2 * excess.sum() / 0.1, 0.05);
  }

  void the_central_flow_predicts_the_mean_loss_of_gd() {
    const Setup setup = ripple({"training.methods=['gd', 'central']", "training.steps=1200"});
    Attempts saving;
    const ExplainedRun run = run_and_explain(setup, {}, saving);
    const Track &gd = run.simulation.tracks()[0], &flow = run.simulation.tracks()[1];
    const double mean = Eigen::Map<const Vector>(gd.losses.recent.data(), 200).mean();
    VERIFY_NEAR(recent_predicted_loss(flow.state, 200), mean, 0.1 * mean);
    VERIFY_NEAR(sharpest_mode(setup.objective(), flow.state.parameters).sharpness, 2 / 0.01, 0.1);
    for (const RunResult& result : run.results) QCOMPARE(name(result.verdict.outcome), "edge");
  }

  void below_the_edge_nothing_oscillates() {
    const Setup setup = ripple(
        {"training.methods=['gd', 'central']", "training.step_size=1e-4", "training.steps=100"});
    const RunReport run = run_experiment(setup);
    const Oscillation oscillation = predicted_oscillation(
        setup.objective(), run.simulation.tracks()[1].state, setup.settings());
    QCOMPARE(oscillation.modes, 0);
    VERIFY_NEAR(oscillation.mean_loss, run.results[0].measurement.loss,
                1e-3 * oscillation.mean_loss);
    QCOMPARE(name(run.results[0].verdict.outcome), "descending");
  }

  void every_method_describes_itself_truly() {
    const Setup setup = ripple({"training.batch=8"});
    for (std::size_t index = 0; index < method_names().size(); ++index) {
      const auto method = static_cast<Method>(index);
      const MethodKind& kind = kind_of(method);
      QVERIFY(!kind.label.empty() && kind.help.ends_with('.'));
      const auto after_steps = [&](double step_size, int member) {
        State state{setup.centre()};
        const auto stepper =
            make_stepper(method, setup.objective(), {step_size, setup.training().rule});
        while (state.step < 3) stepper->advance(state, {0, member});
        return state;
      };
      const State state = after_steps(1e-3, 0);
      QCOMPARE(after_steps(2e-3, 0).parameters != state.parameters, kind.has_step_size);
      QCOMPARE(after_steps(1e-3, 1).parameters != state.parameters,
               is_stochastic(method, setup.training().rule));
      QVERIFY(kind.checks_memory || std::ssize(state.memory) == kind.memory_vectors);

      State wrong{Vector::Zero(3)};
      QVERIFY_THROWS_EXCEPTION(std::invalid_argument,
                               make_stepper(method, setup.objective(), {})->advance(wrong, {0, 0}));
    }
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::EdgeTest)
#include "edge_test.moc"
