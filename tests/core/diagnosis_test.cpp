// Looking ahead, advice and diagnosis, on runs whose fate is known.
#include "core/advice/diagnosis.h"

#include "core/advice/advice.h"
#include "core/advice/symptoms.h"
#include "core/experiment/experiment_file.h"
#include "core/judge/look_ahead.h"
#include "core/numerics/quantile.h"
#include "core/run/quantities.h"
#include "core/run/runner.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

Setup setup_of(const std::string& name, const Overrides& overrides) {
  return Setup(load_experiment(name, overrides));
}

// So fast a wave that a small network does best to let it die out.
Overrides collapsing() {
  return {"problem.equation=u_t + 40*u_x = 0",
          "problem.exact=sin(2*pi*(x - 40*t))",
          "network.hidden=[6]",
          "points.grid=[12, 12]",
          "training.steps=1000",
          "training.decay=1",
          R"(problem.boundary=[{ where = ['x_min', 'x_max'], condition = 'periodic' },
                               { where = 't_min', condition = 'u = exact' }])"};
}

}  // namespace

class DiagnosisTest : public QObject {
  Q_OBJECT

 private slots:
  // On a parabola each step multiplies the loss by (1 − ηλ)².
  void looking_ahead_finds_the_limit_of_a_parabola() {
    const Setup setup = setup_of("parabola", {"training.nudged=all", "training.nudge=0.1"});
    const double limit = 2 / setup.mode().sharpness;
    const Track track = start_track(setup, Method::gd, 0);
    const LookAhead ahead = look_ahead(
        setup, track, {}, std::array{1e-4 * limit, 0.5 * limit, 1.005 * limit, 2 * limit}, 100);
    const std::array expected{Outlook::slow, Outlook::falls, Outlook::rises, Outlook::fails};
    for (std::size_t i = 0; i < expected.size(); ++i) QCOMPARE(ahead.forks[i].outlook, expected[i]);
  }

  void spikes_are_leaps_that_come_back() {
    std::vector<double> levels(600, 1.0);
    for (const std::size_t place : {100U, 101U, 250U, 400U}) levels[place] = 20;
    levels[300] = 3;
    std::fill(levels.begin() + 550, levels.end(), 50);
    QCOMPARE(spikes_in(levels).count, 3);
    QCOMPARE(spikes_in(levels).typical_height, 20);
  }

  void advice_for_adam_spans_four_decades_in_four_runs() {
    const Advice advice = advise(setup_of("heat", {"training.steps=1200", "network.hidden=[10]"}));
    const auto [least, greatest] = std::ranges::minmax(advice.pilots, {}, &Pilot::step_size);
    QVERIFY(greatest.step_size / least.step_size >= 1e4);
    QVERIFY(advice.cost > 2 && advice.cost <= 4);
    const auto loss_at = [](double step_size) {
      return run_experiment(
                 setup_of("heat", {"training.steps=1200", "network.hidden=[10]", "training.seed=1",
                                   "training.step_size=" + std::to_string(step_size)}))
          .results[0]
          .measurement.loss;
    };
    QVERIFY(loss_at(advice.step_size) < loss_at(advice.step_size / 16));
  }

  void no_step_is_advised_where_every_pilot_collapses() {
    const Advice advice = advise(setup_of("heat", collapsing()));
    QVERIFY(std::isnan(advice.step_size));
    VERIFY_CONTAINS(QString::fromStdString(advice.reason), "trivial solution");
  }

  void a_fault_is_found_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<Overrides>("overrides");
    QTest::addColumn<QString>("code");
    QTest::addColumn<bool>("curable");
    const auto row = [](const char* code, const char* name, const Overrides& overrides,
                        bool curable = true) {
      QTest::newRow(code) << name << overrides << code << curable;
    };
    row("edge", "ripple", {});
    row("step-too-small", "ripple", {"training.step_size=1e-5", "training.steps=500"});
    row("step-too-large", "ripple", {"training.step_size=10", "training.steps=500"});
    row("trivial-solution", "heat", collapsing(), false);
    row("overfitted-points", "ripple",
        {"points.grid=[8]", "training.steps=0", "training.polish=300"});
    row("noise-floor", "heat",
        {"network.hidden=[10]", "training.steps=2000", "training.decay=1",
         "training.step_size=0.05", "training.batch=4"});
    row("spikes", "ripple",
        {"training.methods=adam", "training.batch=all", "training.step_size=0.02",
         "training.steps=5000"});
    row("unbalanced-terms", "ripple",
        {"problem.boundary.0.weight=1000", "training.step_ratio=0.5", "training.steps=2000"});
  }
  void a_fault_is_found() {
    QFETCH(const QString, name);
    QFETCH(const Overrides, overrides);
    QFETCH(const QString, code);
    QFETCH(const bool, curable);
    const Setup setup = setup_of(name.toStdString(), overrides);
    const Diagnosis diagnosis = diagnose(setup);
    const auto finding =
        std::ranges::find(diagnosis.findings, code.toStdString(), &Diagnosis::Finding::code);
    QVERIFY2(!diagnosis.healthy && finding != diagnosis.findings.end(), to_json(diagnosis).c_str());
    QVERIFY2(finding->remedies.empty() != curable, to_json(diagnosis).c_str());
    if (!curable) return;

    // What the remedy reports is what its overrides give.
    const Remedy& remedy = finding->remedies.front();
    Experiment cured = with_overrides(setup.experiment(), remedy.set);
    cured.training.members = diagnosis.runs;
    const RunReport report = run_experiment(Setup(cured));

    std::vector<double> losses;
    for (const Track& track : report.simulation.tracks())
      losses.push_back(track.diverged ? INFINITY : held_out_loss(setup, track.state.parameters));
    std::ranges::sort(losses);
    QCOMPARE(remedy.held_out_loss, losses[losses.size() / 2]);
    QVERIFY(remedy.error < diagnosis.error && remedy.cost <= 2.1);

    // And its estimated error is the true one, which it has not seen.
    std::vector<double> errors;
    errors.reserve(report.results.size());
    for (const RunResult& result : report.results)
      errors.push_back(result.measurement.relative_error);
    VERIFY_NEAR(remedy.error / median(errors), 1, 0.2);
    QVERIFY(!QString::fromStdString(describe(remedy)).contains(" 1 times"));
  }

  void scaling_is_judged_without_units() {
    const Diagnosis diagnosis = diagnose(setup_of(
        "ripple", {"problem.domain.x=[0, 1000]", "problem.equation=u_xx = 0", "problem.scale=none",
                   "problem.exact=1 - x/1000", "training.methods=adam", "training.steps=1000"}));
    QVERIFY2(diagnosis.findings.at(0).code == "scale", to_json(diagnosis).c_str());
    QVERIFY(diagnosis.findings[0].remedies.at(0).gain > 10);
    QVERIFY(diagnosis.solved && diagnosis.solved->trust == Trust::trusted);
    VERIFY_CONTAINS(QString::fromStdString(diagnosis.summary), "`solve` does the job");
    VERIFY_CONTAINS(QString::fromStdString(to_json(diagnosis)), "training.schedule=cosine");
  }

  // The loss is small, while u stays near 0 and should reach 1.
  void a_small_loss_is_not_taken_for_health() {
    const Diagnosis diagnosis = diagnose(Setup(parse_experiment({"a.toml", R"toml(
        problem.domain = { t = [0, 1] }
        problem.equation = "u_t = 12*u*(1 - u)"
        problem.boundary = { where = "t_min", condition = "u = 1e-3" }
        network.hidden = [4]
        points.grid = [40]
        training = { methods = "lbfgs", steps = 30 })toml"})));
    QVERIFY2(diagnosis.loss < 1e-3 && diagnosis.error > 0.5 && !diagnosis.healthy,
             to_json(diagnosis).c_str());
  }

  void a_trial_that_changes_nothing_says_so() {
    VERIFY_CONTAINS(
        QString::fromStdString(describe({.description = "x", .error = 0.1, .gain = 1.02})),
        "about the same");
  }

  void a_healthy_run_is_called_healthy() {
    for (const char* name : {"heat", "poisson-1d"}) {
      const Diagnosis diagnosis = diagnose(setup_of(name, {}));
      QVERIFY2(diagnosis.healthy && diagnosis.findings.empty(), to_json(diagnosis).c_str());
    }
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::DiagnosisTest)
#include "diagnosis_test.moc"
