// The step limits with momentum and away from a minimizer, and the interval of an estimate.
#include "core/analysis/covariance.h"
#include "core/analysis/random_steps.h"
#include "core/experiment/experiment_file.h"
#include "core/run/runner.h"
#include "tests/support.h"

namespace pinnscope {

using namespace testing;

class LimitsTest : public QObject {
  Q_OBJECT

 private slots:
  // One mode whose batch curvature is a ± s: 1/η = a/(2(1 + μ)) + s²/(2a(1 − μ)).
  void one_mode_has_its_closed_form() {
    const double a = 3, s = 2;
    const RandomSteps steps(Vector::Constant(1, a), {{Eigen::RowVector2d(s, -s), 1}});
    for (const double mu : {0.0, 0.5, 0.9, 0.99}) {
      VERIFY_NEAR(1 / steps.mean_square_limit(mu), a / (2 * (1 + mu)) + s * s / (2 * a * (1 - mu)),
                  1e-8);
    }
  }

  void momentum_stays_below_its_typical_limit_and_is_thrown_off_above_data() {
    QTest::addColumn<int>("batch");
    QTest::addColumn<double>("mean_square");  // from an independent implementation
    QTest::newRow("batch 4") << 4 << 0.00980322;
    QTest::newRow("batch 32") << 32 << 0.05120522;
  }
  void momentum_stays_below_its_typical_limit_and_is_thrown_off_above() {
    QFETCH(const int, batch);
    QFETCH(const double, mean_square);
    const Setup setup(load_experiment("poisson-1d"));
    Training training{.start = {"low"},
                      .methods = {Method::momentum},
                      .rule = {.batch = batch},
                      .steps = 20000,
                      .members = 11};
    const MethodLimits limits = setup.limits(Method::momentum, training.rule);
    VERIFY_NEAR(limits.mean_square, mean_square, 1e-8);
    for (const double ratio : {0.9, 1.1}) {
      training.step_size = ratio * limits.typical;
      const auto stayed =
          std::ranges::count_if(run_experiment(setup.with_training(training)).results,
                                [](const RunResult& run) { return run.measurement.loss < 1e-10; });
      QCOMPARE(stayed > 5, ratio < 1);
    }
  }

  void noise_never_raises_a_mean_square_limit() {
    for (int seed = 0; seed < 20; ++seed) {
      const Setup setup(load_experiment(
          "poisson-1d", Overrides{"problem.exact=100*sin(3*x) - 50*x", "points.grid=[50]",
                                  "training.start=random", "training.step_size=0.001",
                                  "training.seed=" + std::to_string(seed)}));
      for (const Method method : {Method::sgd, Method::momentum}) {
        const MethodLimits few = setup.limits(method, {.batch = 64}),
                           many = setup.limits(method, {.batch = 1000});
        QVERIFY(few.mean_square < many.mean_square && many.mean_square < many.full_batch &&
                few.approximate);
      }
    }
  }

  // With one parameter that matters, each point's own Hessian gives the limit directly.
  void away_from_a_minimizer_a_batch_has_its_whole_hessian() {
    const Setup setup(load_experiment(
        "one-neuron", Overrides{"training.start=[0.4, 2.5, 30]", "points.grid=[40]"}));
    const Objective& objective = setup.objective();
    const Eigenpairs pairs = top_spectrum(objective, setup.centre(), 3);
    const Index rank = (pairs.values.array() > 0.05 * pairs.values[0]).count();
    const Matrix basis = pairs.vectors.leftCols(rank);
    std::vector<Matrix> hessians;
    for (std::uint32_t point = 0; point < 40; ++point) {
      const std::array<Selection, 2> batch{{{.points = {&point, 1}}, {}}};
      const LinearMap map = [&](const Vector& v) {
        return objective.curvature_product(setup.centre(), v, Curvature::hessian, batch);
      };
      hessians.emplace_back(basis.transpose() * matrix_of(map, 3) * basis);
    }
    const double limit = setup.limits({.batch = 1}).sgd_mean_square;
    for (const double ratio : {0.99, 1.01}) {
      Matrix moment = Matrix::Identity(rank, rank);
      for (int step = 0; step < 2000; ++step) {
        Matrix next = Matrix::Zero(rank, rank);
        for (const Matrix& hessian : hessians) {
          const Matrix factor = Matrix::Identity(rank, rank) - ratio * limit * hessian;
          next += factor * moment * factor / 40;
        }
        moment = next;
      }
      QCOMPARE(moment.norm() > 1, ratio > 1);
    }
  }

  void equal_batches_have_no_bursts() {
    const Setup setup(load_experiment("parabola"));
    const StepLimits limits = setup.limits({.batch = 4});
    QVERIFY(limits.sgd_mean_square == limits.gd && limits.sgd_typical == limits.gd);
  }

  void an_estimated_covariance_norm_lies_within_its_interval() {
    int covered = 0;
    for (int seed = 0; seed < 5; ++seed) {
      const Setup setup(
          load_experiment("heat", Overrides{"network.hidden=[20, 20]", "points.interior=30000",
                                            "training.seed=" + std::to_string(seed)}));
      const StepSettings settings = setup.settings();
      const auto [norm, trace, estimate, low, high] =
          covariance_size(setup.objective(), setup.centre(), settings);
      const double exact =
          settings.step_size * covariance(setup.objective(), setup.centre(), settings).norm();
      QVERIFY(estimate && low < norm && high < 1.3 * norm);
      covered += low <= exact && exact <= high ? 1 : 0;
    }
    QVERIFY(covered >= 4);
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::LimitsTest)
#include "limits_test.moc"
