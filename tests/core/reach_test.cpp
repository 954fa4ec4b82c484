// What `solve` does about long times, materials and noisy data, against closed forms.
#include <fmt/format.h>

#include <numbers>

#include "core/accuracy/data_fit.h"
#include "core/advice/advice.h"
#include "core/advice/diagnosis.h"
#include "core/analysis/minimize.h"
#include "core/experiment/experiment_file.h"
#include "core/model/points.h"
#include "core/model/solution.h"
#include "core/run/runner.h"
#include "core/solve/fluxes.h"
#include "core/solve/rough_start.h"
#include "core/solve/solve.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

// The time is only a cap: small networks stop by themselves long before.
constexpr double ample = 3000;

Experiment posed(const std::string& problem, const Overrides& overrides = {}) {
  return parse_experiment({"a.toml", "network.hidden = [8]\n[problem]\n" + problem}, overrides);
}

double value_at(const Setup& setup, const std::string& formula, double place) {
  return Solution(*fields_of(setup.objective()), setup.centre())
      .values(formula, Matrix::Constant(1, 1, place))[0];
}

const std::string swinging = R"toml(domain = { t = [0, 20] }
    equation = "u_tt + u = 0"
    exact = "cos(t)"
    boundary = { where = "t_min", condition = ["u = 1", "u_t = 0"] })toml";

const std::string two_materials = R"toml(domain = { x = [0, 1] }
    equation = "div((1 + 9*core)*grad(u)) = 0"
    shapes.core = { low = [0.5], high = [2] }
    exact = "min(20*x/11, 9/11 + 2*x/11)")toml";

// Decay at the rate 1 from an unknown start, measured at 30 times.
Experiment measured_decay(double noise, int seed, double (*truth)(double)) {
  Experiment experiment = posed(R"toml(domain = { t = [0, 2] }
      equation = "u_t = -rate*u"
      infer = { rate = 1e-4 }
      data = { file = { columns = ["t", "u"], values = [0, 0] } })toml",
                                {"network.hidden=[4]"});
  std::vector<double> normals(30);
  RandomStream(seed, 0).fill_normal({}, normals);
  std::vector<double>& values = experiment.problem.data[0].table.values = {};
  for (int i = 0; const double normal : normals) {
    const double t = 2.0 * i++ / 29;
    values.insert(values.end(), {t, truth(t) + noise * normal});
  }
  return experiment;
}

double decay(double t) { return std::exp(-t); }

}  // namespace

class ReachTest : public QObject {
  Q_OBJECT

 private slots:
  void a_marched_solution_is_one_like_any_other() {
    int fronts = 0;
    const SolveReport solution = solve(posed(swinging), ample, {}, [&](const Experiment& so_far) {
      fronts += so_far.problem.windows.back().until < 20 ? 1 : 0;
    });
    QVERIFY2(solution.assessment.trust == Trust::trusted, to_json(solution).c_str());
    QVERIFY(fronts > 0 && solution.experiment.problem.windows.size() > 2 && solution.reached == 20);
    VERIFY_NEAR(solution.relative_error, 0, 1e-5);
    VERIFY_NEAR(std::log(solution.assessment.errors[0].second / solution.relative_error), 0,
                std::log(3));

    const Source saved{"saved.toml", to_toml(solution.experiment)};
    QVERIFY(parse_experiment(saved) == solution.experiment);
    const Setup second(parse_experiment(saved, Overrides{"problem.window=2"}));
    QCOMPARE(fields_of(second.objective())->domain()[0].low,
             solution.experiment.problem.windows[0].until);
    QVERIFY(second.at_minimizer() &&
            solution.estimate->is_about(second.experiment(), second.centre()));
    QCOMPARE(second.objective().relative_error(second.centre()), solution.relative_error);
    for (const double t : {0.0, 7.0, 20.0})
      VERIFY_NEAR(value_at(second, "u_t", t), -std::sin(t), 1e-4);
    QVERIFY(std::isnan(value_at(second, "u", 21)));
  }

  void a_stored_march_keeps_its_values() {
    const Setup setup(load_experiment("tests/samples/experiment-2-windows.toml"));
    QVERIFY(setup.experiment().problem.windows.size() > 1);
    for (const double t : {0.0, 2.5, 6.0}) VERIFY_NEAR(value_at(setup, "u", t), std::cos(t), 1e-4);
    for (const auto& [change, words] :
         {std::pair("problem.window=99", "problem.window is 99"),
          {"problem.windows.1.from=0.1", "begin where the window before"},
          {"problem.windows.0.parameters=[1]", "has 1 values"},
          {"problem.scale=none", "needs an initial-value problem"}}) {
      VERIFY_CONTAINS(refusal([&] {
                        static_cast<void>(with_overrides(setup.experiment(), Overrides{change}));
                      }),
                      words);
    }
  }

  void a_march_that_is_stopped_claims_nothing_beyond() {
    const std::stop_source stop;
    const CancelScope scope(stop.get_token());
    const SolveReport solution =
        solve(posed(swinging), ample, {}, [&](const Experiment&) { stop.request_stop(); });
    const CancelScope shield({});
    QVERIFY(solution.assessment.trust == Trust::failed && solution.reached < 20);
    QVERIFY(std::isnan(solution.relative_error));
    const Setup setup(solution.experiment);
    VERIFY_NEAR(value_at(setup, "u", solution.reached), std::cos(solution.reached), 1e-4);
    QVERIFY(std::isnan(value_at(setup, "u", 1.01 * solution.reached)));
  }

  void it_reaches_data() {
    QTest::addColumn<QString>("problem");
    QTest::addColumn<double>("error");
    QTest::newRow("growth from a seed") << R"toml(domain = { t = [0, 16] }
        equation = "u_t = u*(1 - u)"
        exact = "1/(1 + 9999*exp(-t))")toml"
                                        << 1e-5;
    QTest::newRow("a dose between the points") << R"toml(domain = { t = [0, 3] }
        equation = "u_t = -u + 1000*(step(t - 1) - step(t - 1.001))"
        exact = "1000*(exp(min(max(t, 1), 1.001) - t) - exp(1 - t))")toml"
                                               << 1e-5;
    QTest::newRow("two materials") << QString::fromStdString(two_materials) << 1e-5;
    QTest::newRow("a boundary layer") << R"toml(domain = { x = [0, 1] }
        equation = "u_x + 1e-3*u_xx = 0"
        exact = "exp(-1000*x)")toml" << 1e-4;
    QTest::newRow("a point load") << R"toml(domain = { x = [0, 1] }
        equation = "-u_xx = exp(-((x - 0.3)/1e-4)^2)/(1e-4*sqrt(pi))"
        exact = "min(0.7*x, 0.3*(1 - x))")toml"
                                  << 1e-3;
  }
  void it_reaches() {
    QFETCH(const QString, problem);
    QFETCH(const double, error);
    const SolveReport solution = solve(posed(problem.toStdString()), ample);
    QVERIFY2(solution.assessment.trust == Trust::trusted && solution.relative_error < error,
             to_json(solution).c_str());
  }

  void a_rough_start_is_found_data() {
    QTest::addColumn<QString>("equation");
    QTest::addColumn<QString>("start");
    QTest::addColumn<QString>("ends");
    QTest::addColumn<QString>("found");
    const auto row = [](const char* name, const char* equation, const char* start, const char* ends,
                        const char* found) {
      QTest::newRow(name) << equation << start << ends << found;
    };
    const char* heat = "2*u_t = u_xx";
    row("smooth", heat, "sin(pi*x)", "u = 0", "");
    row("insulated", heat, "cos(pi*x)", "u_x = 0", "");
    row("cold ends", heat, "1", "u = 0", "jump at 0 with 0.5; jump at 1 with 0.5; ");
    row("one cooled end", heat, "x^2", "u_n = -u", "kink at 1 with 0.5; ");
    row("a tent", heat, "min(3*x, 1 - x)", "u = 0", "kink at 0.25 with 0.5; ");
    row("a step", "u_t = (1 + u)*u_xx", "2*step(x - 0.5)", "u_x = 0", "jump at 0.5 with 3; ");
    row("a ring", heat, "x*(1 - x)", "periodic", "kink at 0 with 0.5; ");
    row("no diffusion", "u_t + u_x = 0", "x", "periodic", "");
  }
  void a_rough_start_is_found() {
    QFETCH(const QString, equation);
    QFETCH(const QString, start);
    QFETCH(const QString, ends);
    CompiledProblem problem = compile_problem(posed(QString(R"toml(scale = "none"
        domain = { x = [0, 1], t = [0, 1] }
        equation = "%1"
        boundary = [{ where = "t_min", condition = "u = %2" },
                    { where = ["x_min", "x_max"], condition = "%3" }])toml")
                                                        .arg(equation, start, ends)
                                                        .toStdString()));
    QString found;
    for (const RoughPlace& each : rough_places(problem)) {
      found += QString("%1 at %2 with %3; ")
                   .arg(each.jumps ? "jump" : "kink")
                   .arg(each.place)
                   .arg(each.diffusivity);
    }
    QTEST(found, "found");
  }

  // The far end is out of the cold's reach.
  void a_hot_rod_with_a_cold_end_is_solved() {
    const SolveReport solution = solve(posed(R"toml(domain = { x = [0, 2], t = [5, 35] }
        equation = "u_t = 1e-3*u_xx"
        exact = "20 + 80*erf(x/sqrt(4e-3*(t - 5) + 1e-18))"
        boundary = [{ where = ["t_min", "x_max"], condition = "u = 100" },
                    { where = "x_min", condition = "u = 20" }])toml",
                                             {"network.hidden=[3]"}),
                                       ample);
    QVERIFY2(solution.assessment.trust == Trust::trusted && solution.relative_error < 1e-5,
             to_json(solution).c_str());
  }

  void a_jump_is_never_trained_as_it_stands() {
    const Setup setup(posed(two_materials));
    VERIFY_CONTAINS(refusal([&] { static_cast<void>(run_experiment(setup)); }), "use solve");
    VERIFY_CONTAINS(refusal([&] { static_cast<void>(advise(setup)); }), "use solve");
    VERIFY_CONTAINS(refusal([&] { static_cast<void>(diagnose(setup)); }), "use solve");
    const SolveReport unclear =
        solve(posed(two_materials, {"problem.equation=(1 + 9*core)*u_xx = 0"}), ample);
    QVERIFY(unclear.assessment.trust != Trust::trusted);
  }

  void a_shapes_name_is_its_indicator() {
    const Experiment experiment = posed(R"toml(domain = { x = [0, 1], y = [0, 1] }
        equation = "laplace(u) = oval + box + arrow + back + blob"
        boundary = { where = "boundary", condition = "u = 0" }
        shapes.oval = { centre = [0.5, 0.5], radius = [0.4, 0.2] }
        shapes.box = { low = [0.1, 0.2], high = [0.6, 0.5] }
        shapes.arrow = { polygon = [[0, 0], [1, 0.5], [0, 1], [0.4, 0.5]] }
        shapes.back = { polygon = [[0.4, 0.5], [0, 1], [1, 0.5], [0, 0]] }
        shapes.blob = { inside = "y < x^2" })toml");
    CompiledProblem problem = compile_problem(experiment);
    const PointSet points =
        place_points(problem, {}, {.layout = Layout::sobol, .interior = 20000}, {0, 0});
    for (const auto& [name, area] : {std::pair("oval", 0.08 * std::numbers::pi),
                                     {"box", 0.15},
                                     {"arrow", 0.3},
                                     {"back", 0.3},
                                     {"blob", 1.0 / 3}}) {
      const Vector inside = evaluate(problem, compile_formula(name, experiment, problem), points);
      QVERIFY((inside.array() * (1 - inside.array())).isZero(0));
      VERIFY_NEAR(inside.mean(), area, 3e-3);
    }
  }

  void a_formula_that_is_written_out_reads_back() {
    const Experiment experiment = posed(swinging);
    CompiledProblem problem = compile_problem(experiment);
    for (const char* text : {"-(t - 2)/(3*t)^2 - (1 - t)", "t^-1.5*-u_tt", "max(t, -2)/(t/u)",
                             "2 - -atan2(u_t, 1e-30*t)"}) {
      const Node node = compile_formula(text, experiment, problem);
      QVERIFY2(compile_formula(formula_text(experiment.problem, problem, node), experiment,
                               problem) == node,
               text);
    }
  }

  void the_first_guess_of_a_stiff_system_is_bounded() {
    const Setup setup(posed(R"toml(domain = { t = [0, 40] }
        equation = ["A_t = -0.04*A + 1e4*B*C", "B_t = 0.04*A - 1e4*B*C - 3e7*B^2", "C_t = 3e7*B^2"]
        boundary = { where = "t_min", condition = ["A = 1", "B = 0", "C = 0"] })toml"));
    QVERIFY(fields_of(setup.objective())->parts().problem.output_sizes.maxCoeff() < 10);
  }

  // The reference is the least-squares fit of a·exp(−rate·t) itself.
  void a_fit_is_the_least_squares_one_whatever_the_guess() {
    const Experiment experiment = measured_decay(0.02, 0, decay);
    const Matrix table =
        Matrix::Map(experiment.problem.data[0].table.values.data(), 2, 30).transpose();
    Eigen::Vector2d best(1, 1);
    Matrix slopes(30, 2);
    Vector misses;
    for (int round = 0; round < 20; ++round) {
      slopes.col(0) = (-best[1] * table.col(0)).array().exp();
      slopes.col(1) = -best[0] * table.col(0).cwiseProduct(slopes.col(0));
      misses = table.col(1) - best[0] * slopes.col(0);
      best += solve_symmetric(slopes.transpose() * slopes, slopes.transpose() * misses);
    }
    const double error =
        std::sqrt(misses.squaredNorm() / 28 *
                  solve_symmetric(slopes.transpose() * slopes, Eigen::Vector2d(0, 1))[1]);
    for (const char* guess : {"problem.infer.rate=1e-4", "problem.infer.rate=300"}) {
      const SolveReport solution = solve(with_overrides(experiment, Overrides{guess}), ample);
      VERIFY_NEAR(solution.inferred[0].second, best[1], 0.05 * error);
      VERIFY_NEAR(solution.standard_errors[0].second / error, 1, 0.05);
      QCOMPARE(std::ranges::count(solution.warnings, "misfit", &Warning::code), 0);
    }
  }

  // Of 200 fits, 136 are expected within one standard error, and 190 within two.
  void standard_errors_cover_the_truth() {
    Experiment experiment = solve(measured_decay(0.02, 0, decay), ample).experiment;
    experiment.points.file = {};
    experiment.points.interior = 40;
    const Vector start = Setup(experiment).centre();
    int near = 0, fairly_near = 0, misfits = 0;
    for (int seed = 1; seed <= 200; ++seed) {
      experiment.problem.data[0].table = measured_decay(0.02, seed, decay).problem.data[0].table;
      const auto model = make_pinn(experiment, Precision::f64);
      const Vector fitted = minimize(*model, start, 30).parameters;
      const double distance = std::abs(model->inferred(fitted)[0].second - 1) /
                              standard_errors(*model, fitted)[0].second;
      near += distance < 1 ? 1 : 0;
      fairly_near += distance < 2 ? 1 : 0;
      misfits += misfit_of(*model, fitted) ? 1 : 0;
    }
    VERIFY_NEAR(near, 136, 20);
    VERIFY_NEAR(fairly_near, 190, 9);
    QVERIFY(misfits <= 2);
  }

  void a_wrong_model_is_a_misfit() {
    const SolveReport solution =
        solve(measured_decay(0.002, 0, [](double t) { return 1 / (1 + 3 * t); }), ample);
    QCOMPARE(std::ranges::count(solution.warnings, "misfit", &Warning::code), 1);
    QVERIFY(solution.assessment.trust == Trust::doubtful);
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::ReachTest)
#include "reach_test.moc"
