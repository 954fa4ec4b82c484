// The estimated error and the verdict of `solve`, against closed forms that they never see.
#include <fmt/format.h>

#include <numbers>

#include "core/experiment/experiment_file.h"
#include "core/judge/collapse.h"
#include "core/model/solution.h"
#include "core/run/runner.h"
#include "core/solve/solve.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

// The time is only a cap: small networks stop by themselves long before.
constexpr double ample = 600;

Experiment posed(const std::string& problem, const Overrides& overrides = {}) {
  return parse_experiment({"a.toml", "network.hidden = [8]\n[problem]\n" + problem}, overrides);
}

// Some way towards the solution, on few points.
Vector roughly_trained(const Setup& setup, int iterations) {
  Training training = setup.training();
  training.methods = {Method::gauss_newton};
  training.steps = iterations;
  Track track = start_track(setup.with_training(training), Method::gauss_newton, 0);
  advance_track(setup.with_training(training), track, iterations);
  return track.state.parameters;
}

ErrorEstimate estimate_at(const Setup& setup, const Vector& parameters) {
  return estimate_error(*fields_of(setup.objective()), parameters, 2e9);
}

QString reasons_of(const Assessment& assessment) {
  QStringList reasons;
  for (const std::string& reason : assessment.reasons) reasons << QString::fromStdString(reason);
  return reasons.join(' ');
}

bool warns(const std::vector<Warning>& warnings, const std::string& code) {
  return std::ranges::count(warnings, code, &Warning::code) > 0;
}

const std::string sine = R"toml(domain = { x = [0, 1] }
    equation = "-u_xx = pi^2*sin(pi*x)"
    boundary = { where = "boundary", condition = "u = 0" }
    exact = "sin(pi*x)"
    )toml";

}  // namespace

class AccuracyTest : public QObject {
  Q_OBJECT

 private slots:
  void the_estimate_is_the_true_error_data() {
    QTest::addColumn<std::string>("problem");
    QTest::addColumn<Overrides>("overrides");
    QTest::newRow("linear") << sine << Overrides{};
    QTest::newRow("unbalanced weights") << sine << Overrides{"problem.equation_weight=1e-4"};
    QTest::newRow("nonlinear transform") << std::string(R"toml(domain = { t = [0, 3] }
                              equation = "u_t = u*(1 - u)"
                              exact = "1/(1 + 4*exp(-t))"
                              boundary = { where = "t_min", condition = "u = 0.2" })toml")
                                         << Overrides{"network.transform=exp(net)"};
    QTest::newRow("a system in physical units") << std::string(R"toml(unknowns = ["q", "i"]
                              domain = { t = [0, 0.004] }
                              equation = ["q_t = i", "i_t = -1e6*q"]
                              exact = { q = "1e-5*cos(1000*t)", i = "-0.01*sin(1000*t)" }
                              scale = "automatic"
                              boundary = { where = "t_min", condition = ["q = 1e-5", "i = 0"] })toml")
                                                << Overrides{};
    QTest::newRow("around a hole") << std::string(R"toml(domain = { x = [-1, 1], y = [-1, 1] }
                              region = "domain - hole"
                              shapes = { hole = { centre = [0, 0], radius = 0.4 } }
                              equation = "laplace(u) = 0"
                              exact = "exp(x)*sin(y)")toml")
                                   << Overrides{};
    QTest::newRow("periodic") << std::string(R"toml(domain = { x = [0, "2*pi"], t = [0, 1] }
                              equation = "u_t + u_x = 0"
                              exact = "sin(x - t)"
                              boundary = [{ where = ["x_min", "x_max"], condition = "periodic" },
                                          { where = "t_min", condition = "u = sin(x)" }])toml")
                              << Overrides{"network.normalize=true"};
  }
  void the_estimate_is_the_true_error() {
    QFETCH(const std::string, problem);
    QFETCH(Overrides, overrides);
    overrides.emplace_back("training.seed=0");
    for (int seed = 0; seed < 3; ++seed) {
      overrides.back() = fmt::format("training.seed={}", seed);
      const Setup setup(posed(problem, overrides));
      const Vector parameters = roughly_trained(setup, 25);
      const ErrorEstimate estimate = estimate_at(setup, parameters);
      const NamedValues errors = setup.objective().relative_errors(parameters);
      for (std::size_t i = 0; i < errors.size(); ++i)
        VERIFY_NEAR(estimate.unknowns[i].error / errors[i].second, 1, 0.15);
      QVERIFY(!estimate.singular);
    }
  }

  void the_correction_is_the_error_as_a_function() {
    const Setup setup(posed(sine));
    const Fields& fields = *fields_of(setup.objective());
    const Vector parameters = roughly_trained(setup, 8);
    const ErrorEstimate estimate = estimate_at(setup, parameters);
    const Matrix x = Vector::LinSpaced(41, 0, 1);
    for (const std::string formula : {"u", "u_x"}) {
      const Vector miss =
          fields.exact_of(formula, x) - Solution(fields, parameters).values(formula, x);
      VERIFY_NEAR((correction_of(*estimate.correction, formula, x) - miss).norm() / miss.norm(), 0,
                  1e-3);
    }
    QVERIFY(estimate.is_about(setup.experiment(), parameters));
    QVERIFY(!estimate.is_about(setup.experiment(), setup.centre()));
  }

  // Over half of the domain, −u″ = r with u = 0 at both ends answers most to a half wave: 4/π².
  void the_stability_is_the_inverse_of_the_least_eigenvalue() {
    const Setup setup(posed(sine));
    VERIFY_NEAR(estimate_at(setup, roughly_trained(setup, 8)).stability,
                4 / (std::numbers::pi * std::numbers::pi), 0.01);
  }

  void what_is_missing_is_named_data() {
    QTest::addColumn<std::string>("problem");
    QTest::addColumn<QString>("cause");
    QTest::newRow("hole") << std::string(R"toml(domain = { x = [-1, 1], y = [-1, 1] }
        region = "domain - bore"
        shapes = { bore = { centre = [0, 0], radius = 0.5 } }
        equation = "laplace(u) = 0"
        boundary = { where = ["x_min", "x_max", "y_min", "y_max"], condition = "u = x" })toml")
                          << "no condition on bore";
    QTest::newRow("beam") << std::string(R"toml(domain = { x = [0, 5] }
        equation = "2e6*u_xxxx = 2000"
        boundary = { where = "boundary", condition = "u = 0" })toml")
                          << "needs 4 conditions along x, but has 2";
    QTest::newRow("equation") << std::string(R"toml(unknowns = ["u", "v"]
        domain = { t = [0, 1] }
        equation = "u_t = v"
        boundary = { where = "t_min", condition = ["u = 1", "v = 1"] })toml")
                              << "fewer equations than unknowns";
    QTest::newRow("data") << std::string(R"toml(domain = { t = [0, 1] }
        equation = "u_t = -rate*u"
        infer = { rate = 2 }
        boundary = { where = "t_min", condition = "u = 1" })toml")
                          << "Nothing fixes rate";
    QTest::newRow("a product") << std::string(R"toml(domain = { t = [0, 1] }
        equation = "u_t = a*b"
        infer = { a = 2, b = 1 }
        data = { file = { columns = ["t", "u"], values = [0, 1, 0.5, 2.5, 1, 4] } })toml")
                               << "do not fix a and b";
    QTest::newRow("resonance") << std::string(R"toml(domain = { x = [0, 1] }
        equation = "u_xx + pi^2*u = pi^2"
        boundary = { where = "boundary", condition = "u = 1" })toml")
                               << "u can change";
  }
  void what_is_missing_is_named() {
    QFETCH(const std::string, problem);
    QFETCH(const QString, cause);
    const Setup setup(posed(problem, {"problem.scale=automatic"}));
    const Assessment assessment =
        assess(*fields_of(setup.objective()), estimate_at(setup, roughly_trained(setup, 40)));
    VERIFY_CONTAINS(reasons_of(assessment), cause);
    QVERIFY(assessment.trust == Trust::doubtful && warns(assessment.warnings, "undetermined"));
    QVERIFY(assessment.errors[0].second >= 1);
  }

  // Each adds about 1 to u, and is far too narrow for any point to fall on it.
  void a_narrow_feature_is_found_data() {
    QTest::addColumn<Overrides>("overrides");
    QTest::addColumn<QString>("place");
    const auto source = [](const char* name, const std::string& formula, const char* place) {
      QTest::newRow(name) << Overrides{"problem.equation=-u_xx = pi^2*sin(pi*x) + " + formula}
                          << place;
    };
    source("Gaussian", "2e7*exp(-((x - 0.3123)/1e-7)^2)", "x = 0.3123");
    source("pulse", "4e7*(step(x - 0.7123) - step(x - 0.7123001))", "x = 0.7123");
    source("Lorentzian", "1e-7/((x - 0.4321)^2 + 1e-14)", "x = 0.4321");
    QTest::newRow("table")
        << Overrides{"problem.equation=-u_xx = pi^2*sin(pi*x) + q",
                     "problem.fields.q={ columns = ['x', 'q'], values = [0, 0, 0.6123, 0, "
                     "0.6123001, 4e7, 0.6123002, 0, 1, 0] }"}
        << "x = 0.6123";
  }
  void a_narrow_feature_is_found() {
    QFETCH(const Overrides, overrides);
    QFETCH(const QString, place);
    const Vector smooth = roughly_trained(Setup(posed(sine)), 40);
    const Setup setup(posed(sine, overrides));
    const Assessment assessment = assess(*fields_of(setup.objective()), estimate_at(setup, smooth));
    QVERIFY(assessment.trust != Trust::trusted);
    VERIFY_CONTAINS(reasons_of(assessment), "narrow");
    VERIFY_CONTAINS(reasons_of(assessment), place);
  }

  void a_narrow_feature_counts_by_its_weight() {
    const std::string plate = R"toml(domain = { x = [0, 1], y = [0, 1] }
        equation = "laplace(u) = strength/(pi*1e-10)*exp(-((x - 0.31)^2 + (y - 0.62)^2)/1e-10)"
        define = { strength = 0 }
        boundary = { where = "boundary", condition = "u = x*y" })toml";
    const Vector smooth = roughly_trained(Setup(posed(plate)), 60);
    const auto trust_with = [&](const std::string& strength) {
      const Setup setup(posed(plate, {"problem.define.strength=" + strength}));
      return assess(*fields_of(setup.objective()), estimate_at(setup, smooth)).trust;
    };
    QVERIFY(trust_with("1") != Trust::trusted);
    QVERIFY(trust_with("1e-5") == Trust::trusted);
  }

  void a_right_answer_is_trusted_with_or_without_its_truth() {
    const SolveReport known = solve(posed(sine), ample),
                      unknown = solve(posed(sine, {"problem.exact=''"}), ample);
    QVERIFY2(known.assessment.trust == Trust::trusted, to_json(known).c_str());
    VERIFY_NEAR(known.assessment.errors[0].second / known.relative_error, 1, 0.3);
    QCOMPARE(unknown.assessment.errors, known.assessment.errors);
    QCOMPARE(unknown.assessment.reasons, known.assessment.reasons);
  }

  // u = 0 has a tiny loss here, and the truth rises to 1.
  void growth_from_a_seed_that_was_missed_fails() {
    const Setup setup(posed(R"toml(domain = { t = [0, 20] }
        equation = "u_t = u*(1 - u)"
        boundary = { where = "t_min", condition = "u = 1e-4" })toml"));
    const Vector zero = 1e-6 * setup.centre();
    QVERIFY(setup.objective().loss(zero) < 1e-7);
    QVERIFY(assess(*fields_of(setup.objective()), estimate_at(setup, zero)).trust == Trust::failed);
  }

  void a_free_constant_is_left_out_of_the_errors() {
    const SolveReport solution = solve(posed(R"toml(domain = { x = [0, 1] }
        equation = "u_xx = 2"
        exact = "100 + x^2"
        boundary = { where = "boundary", condition = "u_x = 2*x" })toml"),
                                       ample);
    QVERIFY2(solution.assessment.trust == Trust::trusted, to_json(solution).c_str());
    QVERIFY(warns(solution.warnings, "free-constant") && !warns(solution.warnings, "undetermined"));
    VERIFY_NEAR(solution.relative_error, 0, 1e-6);
  }

  void an_unknown_that_is_zero_spoils_no_verdict() {
    const SolveReport solution = solve(posed(R"toml(unknowns = ["u", "v"]
        domain = { t = [0, 1] }
        equation = ["u_t = v - u", "v_t = -u*v"]
        boundary = { where = "t_min", condition = ["u = 1", "v = 0"] })toml"),
                                       ample);
    QVERIFY2(solution.assessment.trust == Trust::trusted, to_json(solution).c_str());
    VERIFY_CONTAINS(reasons_of(solution.assessment), "v cannot be told from 0");
  }

  // The slope of a line through n even points with noise σ has the standard error σ·√(12/n).
  void noise_in_the_data_is_part_of_the_error() {
    constexpr int count = 6000;
    constexpr double noise = 0.3;
    Experiment experiment = posed(R"toml(domain = { t = [0, 1] }
        equation = "u_t = a"
        infer = { a = 1 }
        data = { file = { columns = ["t", "u"], values = [0, 0] } })toml",
                                  {"network.hidden=[3]"});
    std::vector<double> normals(count);
    RandomStream(1, 0).fill_normal({}, normals);
    std::vector<double>& values = experiment.problem.data[0].table.values = {};
    for (int i = 0; const double normal : normals) {
      const double t = (i++ + 0.5) / count;
      values.insert(values.end(), {t, 2 * t + noise * normal});
    }
    // Three neurons cannot draw a straight line, so the data's weight must not fall too far.
    for (const int seed : {0, 1, 2}) {
      experiment.training.seed = seed;
      const SolveReport solution = solve(experiment, ample);
      const double standard = noise * std::sqrt(12.0 / count);
      VERIFY_NEAR(solution.inferred[0].second, 2, 3 * standard);
      const ErrorEstimate::Part& slope = solution.estimate->coefficients[0];
      VERIFY_NEAR(std::log(slope.error * slope.size / standard), 0, std::log(2));
      QVERIFY(!reasons_of(solution.assessment).contains("rows"));  // all of them were fitted
    }
  }

  // The transforms fix the functions, whatever the network does.
  void a_collapse_is_told_from_a_zero_crossing_in_any_unknown() {
    const auto collapse_with = [](const std::string& v) {
      const Setup setup(
          posed(R"toml(unknowns = ["u", "v"]
          domain = { x = [0, 1], t = [0, 1] }
          equation = ["u_t = 0", "v_t = 1"]
          boundary = { where = "t_min", condition = ["u = x", "v = sin(pi*x)"] })toml",
                {"network.transform={ u = 'x + 1e-9*net', v = '" + v + " + 1e-9*net' }"}));
      return collapse_of(setup, setup.centre(), setup.objective().loss(setup.centre()));
    };
    QVERIFY(!collapse_with("sin(pi*x)*cos(pi*t/1.6)"));
    VERIFY_CONTAINS(QString::fromStdString(collapse_with("sin(pi*x)*exp(-9*t)").value_or("")),
                    "v varies");
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::AccuracyTest)
#include "accuracy_test.moc"
