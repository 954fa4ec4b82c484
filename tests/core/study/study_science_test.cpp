// The studies' numbers against closed forms and the values of an independent implementation.
#include <rapidcheck.h>

#include <QTest>
#include <boost/math/quadrature/gauss.hpp>
#include <numbers>

#include "core/analysis/covariance.h"
#include "core/experiment/experiment_file.h"
#include "core/study/statistics.h"
#include "core/study/study.h"
#include "core/study/theory/landscape.h"
#include "core/study/theory/mirror_point.h"
#include "core/study/theory/slice.h"
#include "core/study/trial.h"

#define VERIFY_NEAR(actual, expected, tolerance)                                        \
  do {                                                                                  \
    const double found = (actual), wanted = (expected);                                 \
    QVERIFY2(std::abs(found - wanted) <= (tolerance) * std::abs(wanted),                \
             qPrintable(QString("%1, expected %2").arg(found, 0, 'g', 9).arg(wanted))); \
  } while (false)

namespace pinnscope {
namespace {

StudyResult run(const std::string& name, const std::vector<std::string>& overrides) {
  return load_study(name, overrides).run();
}

double number(const StudyResult& result, const std::string& name, std::size_t row,
              const std::string& column) {
  const Table& table = *result.table(name);
  const auto place = std::ranges::find(table.columns, column) - table.columns.begin();
  return std::get<double>(table.rows.at(row).at(static_cast<std::size_t>(place)));
}

// With η = 1, so that D is the variance.
Slice slice_of(double reach, const std::function<SlicePoint(double)>& at, int substeps = 1) {
  SliceTable table{.reach = reach};
  for (const double offset : evenly_spaced(-reach, reach, 801)) table.points.push_back(at(offset));
  return {table, {.step_size = 1, .rule = {.substeps = substeps}}};
}

}  // namespace

class StudyScienceTest : public QObject {
  Q_OBJECT
 private slots:
  void intervals_match_the_textbook() {
    const Estimate mean = mean_of(std::vector{1.0, 2.0, 3.0, 4.0, 5.0});
    VERIFY_NEAR(mean.high - mean.value, 2.776445 * std::sqrt(0.5), 1e-6);  // t with 4 degrees
    const Estimate median = median_of(evenly_spaced(1, 50, 50));
    QVERIFY(median.value == 25.5 && median.low == 18 && median.high == 33);
    QCOMPARE(median_of(evenly_spaced(1, 6, 6)).low, 1.0);
    const Estimate share = Tally{.hits = 81, .count = 263}.share();  // Newcombe's example
    VERIFY_NEAR(share.low, 0.2553, 2e-4);
    VERIFY_NEAR(share.high, 0.3662, 2e-4);
    const std::vector y{Estimate::normal(1, 0.03),
                        Estimate::normal(std::exp(4), 0.04 * std::exp(4))};
    const Estimate slope = slope_of_log(std::vector{1.0, 3.0}, y);
    VERIFY_NEAR(slope.value, 2, 1e-14);
    VERIFY_NEAR(slope.error, 0.025, 1e-14);
  }

  void verdicts_need_the_whole_interval() {
    QVERIFY((Tally{.hits = 10, .count = 10}.majority()) == Finding::holds);
    QVERIFY((Tally{.hits = 0, .count = 10}.majority()) == Finding::fails);
    QVERIFY((Tally{.hits = 2, .count = 2}.majority()) == Finding::inconclusive);
    QVERIFY(lies_within(Estimate::normal(1.1, 0.05), 0.85, 1.15) == Finding::inconclusive);
    QVERIFY(lies_within({}, 0, 1) == Finding::inconclusive);
    Agreement agreement;
    agreement.compare(Estimate::normal(1, 0.1), 1.2);
    QVERIFY(agreement.verdict(100) == Finding::holds);
    agreement.compare(Estimate::normal(1, 0.1), 1.4);
    QVERIFY(agreement.verdict(100) == Finding::fails);
  }

  void sampled_steps_rise_to_the_last() {
    QVERIFY(rc::check([] {
      const auto last = *rc::gen::inRange<std::int64_t>(1, 1'000'000'000'000);
      const auto count = *rc::gen::inRange<std::size_t>(2, 300);
      const auto steps = sampled_steps(last, count);
      RC_ASSERT(steps.front() == 1 && steps.back() == last && steps.size() <= count);
      RC_ASSERT(std::ranges::adjacent_find(steps, std::greater_equal{}) == steps.end());
    }));
  }

  // With L′ = x and D = 1 + x², the exact density is (2/π)/(1 + x²)² and WKB's is Cauchy's.
  void slice_densities_match_their_closed_forms() {
    const Slice slice = slice_of(5, [](double x) { return SlicePoint{x, 1 + x * x}; });
    const auto exact = [](double x) { return std::atan(x) + x / (1 + x * x); };
    VERIFY_NEAR(slice.mass(slice.exact_density(), 0, 1), exact(1) / (2 * exact(5)), 1e-4);
    VERIFY_NEAR(slice.mass(slice.wkb_density(), 0, 1), std::atan(1) / (2 * std::atan(5)), 1e-4);
  }

  void exit_times_match_their_closed_forms() {
    // Brownian motion with a drift μ leaves ±r after (r/μ)·tanh(μr/D).
    const Slice drifting = slice_of(1, [](double) { return SlicePoint{-0.7, 2}; }, 50);
    const double time = std::tanh(0.35) / 0.7;
    VERIFY_NEAR(drifting.mean_exit_time(), time, 1e-5);
    // Ornstein–Uhlenbeck with L′ = x and D = 1.
    const double integral = boost::math::quadrature::gauss<double, 30>::integrate(
        [](double x) { return std::exp(x * x) * std::erf(x); }, 0.0, 2.0);
    VERIFY_NEAR(slice_of(2, [](double x) { return SlicePoint{x, 1}; }).mean_exit_time(),
                std::sqrt(std::numbers::pi) * integral, 1e-4);

    // Without the bridge, substeps this long would add a quarter to the time.
    std::vector<double> times;
    for (int member = 0; member < 20'000; ++member) {
      Slice::Walker walker(drifting, {0, member});
      while (walker.advance_inside()) {
      }
      times.push_back(walker.exit_time());
    }
    VERIFY_NEAR(mean_of(times).value, time, 0.02);  // 3.5 standard errors
  }

  void the_landscape_agrees_with_finite_differences() {
    const Setup setup(load_experiment("one-neuron"));
    const Objective& objective = setup.precise_objective();
    const StepSettings settings{.rule = {.regularization = 1e-8}};
    const Landscape landscape(objective, settings);
    const Vector& at = setup.centre();
    const Vector step = 1e-5 * Eigen::Vector3d(1, -2, 0.5);
    const Vector change = (landscape.gradient(at + step) - landscape.gradient(at - step)) / 2;
    QVERIFY(change.isApprox(landscape.hessian(at) * step, 1e-7));
    QVERIFY(change.isApprox(landscape.hessian_product(at, step), 1e-7));
    VERIFY_NEAR(landscape.gradient(at).dot(step),
                (landscape.value(at + step) - landscape.value(at - step)) / 2, 1e-7);

    const SlicePoint point = point_on_slice(objective, settings, at, 1);
    VERIFY_NEAR(point.slope, landscape.gradient(at)[1], 1e-12);
    VERIFY_NEAR(point.variance, covariance(objective, at, settings)(1, 1), 1e-12);

    const auto error = [&](std::int64_t steps) {
      return (landscape.flow(at, 0.08, steps) - landscape.flow(at, 0.08, 1000)).norm();
    };
    VERIFY_NEAR(std::log2(error(32) / error(64)), 4, 0.05);
  }

  void the_stationary_law_solves_its_equations() {
    const Matrix hessian{{3, 1}, {1, 2}}, diffusion{{2, -0.5}, {-0.5, 1}};
    const StationaryLaw law(hessian, diffusion);
    const auto covariance = [&](double step_size) -> Matrix {
      return law.directions() * law.covariance(step_size) * law.directions().transpose();
    };
    QVERIFY((hessian * covariance(0) + covariance(0) * hessian).isApprox(diffusion, 1e-13));
    const Matrix map = Matrix::Identity(2, 2) - 0.3 * hessian;
    QVERIFY((map * covariance(0.3) * map + 0.3 * diffusion).isApprox(covariance(0.3), 1e-13));
    VERIFY_NEAR(law.excess_loss(), diffusion.trace() / 4, 1e-13);
    QVERIFY(std::isnan(law.excess_loss(0.6)));
  }

  // For β₁ + 2β₂ = 2, a small start gives the least ℓ₁ norm and a large one the least ℓ₂ norm.
  void the_mirror_point_moves_from_sparse_to_short() {
    const Matrix samples{{1}, {2}};
    const auto from = [&](double scale) {
      return mirror_point(samples, Vector::Constant(1, 2), Vector::Constant(4, scale));
    };
    QVERIFY(from(1e-6).isApprox(Eigen::Vector2d(0, 1), 1e-5));
    QVERIFY(from(30).isApprox(Eigen::Vector2d(0.4, 0.8), 1e-6));
    const Vector middle = from(0.5);
    VERIFY_NEAR(std::asinh(middle[1] / 0.5), 2 * std::asinh(middle[0] / 0.5), 1e-10);
  }

  void critical_steps_lie_at_the_predicted_limits_data() {
    QTest::addColumn<int>("batch");
    for (const int batch : {8, 32, 128}) QTest::addRow("batch %d", batch) << batch;
  }

  // The part of the default grid around the limits.
  void critical_steps_lie_at_the_predicted_limits() {
    QFETCH(int, batch);
    const StudyResult result = run(
        "critical-step", {"training.steps=3000", "training.members=9", "study.least_ratio=0.985",
                          "study.greatest_ratio=1.1667", "study.step_count=7",
                          "training.batch=" + std::to_string(batch),
                          batch == 32 ? "training.methods=['gd', 'sgd']" : "training.methods=sgd"});
    VERIFY_NEAR(result.value("critical_step.sgd"), result.value("step_limit.sgd_typical"), 0.06);
    if (batch != 32) return;
    VERIFY_NEAR(result.value("critical_step.gd"), 0.06421861, 0.02);
    QVERIFY(result.claims.at(0).verdict == Finding::fails);  // SGD outlasts GD
  }

  void the_sharp_regime_has_the_reference_error() {
    const StudyResult result = run("sharp-regime", {"training.members=6"});
    VERIFY_NEAR(result.value("step_size"), 1.754665e-5 + 1e-6, 1e-6);
    VERIFY_NEAR(result.value("median_error.gd"), 2.4e-3, 0.1);
    QVERIFY(result.value("median_error.sgd") < result.value("median_error.gd") / 10);
  }

  void an_ensembles_error_is_that_of_its_mean_solution() {
    const std::vector<std::string> overrides{"training.members=3", "training.steps=20",
                                             "training.nudge=0.01"};
    const StudyResult result = run("error-bands", overrides);
    const Setup setup(load_experiment("poisson-1d", overrides));
    const Vector& truth = setup.objective().truth();
    Vector mean = Vector::Zero(truth.size());
    for (int member = 0; member < 3; ++member) {
      Trial trial(setup, Method::sgd, {.step_size = 0.005}, member);
      trial.advance_to(20);
      mean += setup.objective().solution(trial.parameters()) / 3;
    }
    VERIFY_NEAR(result.value("error_of_mean.sgd"), (mean - truth).norm() / truth.norm(), 1e-10);
  }

  void the_sharpness_map_spans_both_minimizers() {
    const StudyResult result = run("sharpness-map", {"study.rows=3", "study.columns=2",
                                                     "training.members=1", "training.steps=1"});
    VERIFY_NEAR(number(result, "edges", 0, "sharpness"), 31.14362066, 1e-8);
    VERIFY_NEAR(number(result, "edges", 1, "sharpness"), std::sqrt(31.14362066 * 113981.8935),
                1e-5);
    VERIFY_NEAR(number(result, "edges", 2, "sharpness"), 113981.8935, 1e-8);
  }

  void the_weak_order_is_one() {
    const StudyResult result = run("weak-order", {"training.members=1500"});
    VERIFY_NEAR(result.value("slope"), 1, 0.15);
    QVERIFY(result.value("integration_error_share") < 0.1);
    QVERIFY(result.claims.at(1).verdict == Finding::holds);  // the second order is closer
  }

  void the_long_run_loss_is_the_predicted_one() {
    const StudyResult result =
        run("invariant-measure", {"training.step_size=0.005", "training.members=48"});
    VERIFY_NEAR(result.value("least_loss"), 0.31512749, 1e-7);
    VERIFY_NEAR(result.value("excess_loss.predicted"), 3.669e-4, 2e-4);
    VERIFY_NEAR(result.value("excess_loss.linearised_sgd"), 3.887e-4, 2e-4);
    VERIFY_NEAR(result.value("excess_loss.sgd"), 3.669e-4, 0.12);
    VERIFY_NEAR(result.value("excess_loss.sde"), 3.669e-4, 0.12);
    QVERIFY(result.value("slice.worst_deviation") < 4);  // standard errors, the worst of 21

    const StudyResult pair = run("error-estimate", {"study.step_sizes=0.02", "study.batches=32"});
    VERIFY_NEAR(number(pair, "pairs", 0, "linearised_sgd"), 1.902e-3, 3e-4);
    VERIFY_NEAR(number(pair, "pairs", 0, "excess"), 1.97e-3, 0.06);  // itself known to 2%
  }

  void escapes_take_the_exact_time() {
    const StudyResult result = run("escape-time", {"training.members=250"});
    for (std::size_t row = 0; const double time : {29.8, 10.9, 3.07, 0.809}) {
      VERIFY_NEAR(number(result, "escape_times", row++, "exact"), time, 5e-3);
    }
    VERIFY_NEAR(result.value("barrier"), 0.0324, 2e-3);
    VERIFY_NEAR(result.value("slope"), 0.0324, 0.1);
    QVERIFY(result.claims.at(0).verdict == Finding::holds);
  }

  // Dynkin's formula makes the estimated bounds hold, but only if the generator is right.
  void the_paths_stay_under_their_bounds() {
    const StudyResult result = run("exit-time", {"training.members=100"});
    for (const Claim& claim : result.claims)
      QVERIFY2(claim.verdict == Finding::holds, claim.measured.c_str());
    VERIFY_NEAR(result.value("high_moment.start"), std::pow(1.4 * 2.2175923, 20), 1e-4);
    QVERIFY(result.value("high_moment.end") < result.value("high_moment.end_without_regularizer"));
  }

  void small_steps_have_the_moments_of_gradient_flow() {
    const StudyResult result = run("moments", {"training.members=2", "study.step_count=2"});
    VERIFY_NEAR(number(result, "moments", 0, "ratio"), 1, 1e-3);
  }

  void the_flow_ends_where_its_effective_start_predicts() {
    const StudyResult result = run("implicit-bias", {"training.members=2"});
    QVERIFY(result.value("prediction_error") < 0.03);
    QVERIFY(result.value("prediction_errors.flow-sample") < 0.03);
    QVERIFY(number(result, "methods", 2, "error_without_shrinking") > 0.05);
    QVERIFY(result.value("l1_norm.sgd") < result.value("l1_norm.gd"));
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::StudyScienceTest)
#include "study_science_test.moc"
