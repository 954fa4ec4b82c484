// What a problem can state: names, derivatives, shapes, tables and units, against closed forms.
#include <QTemporaryDir>
#include <numbers>

#include "core/experiment/experiment_file.h"
#include "core/experiment/validate.h"
#include "core/files/files.h"
#include "core/model/points.h"
#include "core/model/solution.h"
#include "core/run/checkpoint.h"
#include "core/training/simulation.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;
using std::numbers::pi;

Experiment posed(const std::string& problem, const Overrides& overrides = {},
                 const std::string& folder = "") {
  return parse_experiment({"a.toml", "[problem]\n" + problem, folder}, overrides);
}

std::shared_ptr<const Fields> model_of(const Experiment& experiment) {
  return std::dynamic_pointer_cast<const Fields>(make_pinn(experiment, Precision::f64));
}

const std::string square =
    "domain = { x = [-1, 1], y = [-1, 1] }\nequation = 'laplace(u) = f'\nexact = 'sin(x + 2*y)'\n";
const std::string rod =
    "domain = { x = [0, 1] }\nequation = 'u_xx = 1'\nboundary = [{ where = 'boundary', condition = "
    "'u = 0' }]\n";

std::vector<std::string> warning_codes(const Experiment& experiment) {
  std::vector<std::string> codes;
  for (const Warning& warning : model_of(experiment)->posing_warnings())
    codes.push_back(warning.code);
  return codes;
}

}  // namespace

class ProblemTest : public QObject {
  Q_OBJECT
  QTemporaryDir folder_;

  [[nodiscard]] std::string folder() const { return folder_.path().toStdString(); }
  void save(const std::string& name, const std::string& text) const {
    write_file(folder() + "/" + name, text);
  }

 private slots:
  void each_way_to_write_a_derivative_means_the_same() {
    const auto model =
        model_of(posed(square + "define = { k = '2 + x*y', flux = 'k*grad(u)', u_0 = 3 }"));
    const Vector at = Setup(posed(square)).centre();
    const Matrix points = grid_points(model->domain(), std::vector<std::int64_t>{3, 4});
    const std::vector<Formulas> groups{
        {"u_xx", "diff(u, x, 2)", "(u_x)_x", "d2u/dx2", "d^2u/dx^2", "diff(du/dx, x)", "u_{xx}"},
        {"u_xy", "u_yx", "diff(u, x, y)"},
        {"k*laplace(u) + y*u_x + x*u_y", "div(k*grad(u))", "div(flux)", "(k*u_x)_x + (k*u_y)_y",
         "div(k*u_x, k*u_y)", "k*Δu + k_x*u_x + k_y*u_y"},
        {"u_xxxx + 2*u_xxyy + u_yyyy", "laplace(laplace(u))"},
        {"3*cos(x + 2*y)", "exact(u_0*u_x)", "u_0*exact_x", "exact(u_x + u_y)"}};
    for (const Formulas& group : groups) {
      const Matrix first = Solution(*model, at).values(group[0], points);
      for (const std::string& formula : group)
        QVERIFY2(Solution(*model, at).values(formula, points).isApprox(first, 1e-13),
                 formula.c_str());
    }
  }

  void names_are_the_users_own() {
    const Experiment polar = posed(
        "domain = { T = [0, 1], theta = [0, 6], R = [1, 2], X = [0, 1] }\n"
        "equation = 'dC/dt = C_RR + C_thetatheta + n_x*sum'\ndefine = { n_x = 1, sum = 2 "
        "}\nboundary = 'none'");
    QCOMPARE(reference_columns(polar.problem), (Formulas{"x", "theta", "R", "t", "C"}));
    VERIFY_CONTAINS(QString::fromStdString(model_of(polar)->parts().problem.notices[0]),
                    "C is taken as the unknown");
    QCOMPARE(posed("domain = { t = [0, 1] }\nequation = ['x_t = y', 'y_t = -x']\nboundary = 'none'")
                 .problem.all_unknowns(),
             (Formulas{"x", "y"}));
  }

  // ∮ x·n = d·|region| holds only if the points are spread evenly and the normals point out.
  void boundaries_obey_the_divergence_theorem_data() {
    QTest::addColumn<QString>("shapes");
    QTest::addColumn<QString>("region");
    QTest::addColumn<double>("volume");
    QTest::addColumn<double>("surface");
    QTest::newRow("hole") << "{ a = { center = [0.2, 0], radius = 0.5 } }" << "domain - a"
                          << 4 - pi / 4 << 8 + pi;
    QTest::newRow("ellipse") << "{ a = { centre = [0.2, 0], radius = [0.6, 0.3] } }" << "a"
                             << 0.18 * pi << 2.90653;
    QTest::newRow("ledge") << "{ a = { low = [-1, 0], high = [0, 1] } }" << "domain - a" << 3.0
                           << 8.0;
    QTest::newRow("triangle") << "{ a = { polygon = [[-1, -1], [1, -1], [-1, 1], [-1, -1]] } }"
                              << "a" << 2.0 << 4 + std::sqrt(8.0);
    QTest::newRow("formula") << "{ a = { inside = 'x^2 + y^2 < 0.25 and (y > 0 or y > 1)' } }"
                             << "a" << pi / 8 << 1 + pi / 2;
    QTest::newRow("union") << "{ a = { low = [0, 0], high = [0.5, 0.5] }, b = { low = [0.25, 0], "
                              "high = [2, 0.5] }, c = { low = [-2, -2], high = [0.75, 2] } }"
                           << "(a + b) & c" << 0.375 << 2.5;
    QTest::newRow("ball") << "{ a = { centre = [0, 0, 0.1], radius = 0.8 } }" << "a"
                          << 4 * pi / 3 * 0.512 << 4 * pi * 0.64;
  }
  void boundaries_obey_the_divergence_theorem() {
    QFETCH(QString, shapes);
    QFETCH(QString, region);
    QFETCH(double, volume);
    QFETCH(double, surface);
    const bool solid = shapes.contains("0, 0, 0.1");
    const double dimensions = solid ? 3 : 2;
    for (const char* layout :
         {"points.layout=sobol", solid ? "points.grid=[41, 41, 41]" : "points.grid=[301, 301]"}) {
      Overrides overrides{"problem.shapes=" + shapes.toStdString(),
                          "problem.region=" + region.toStdString(), "points.boundary=4000",
                          "points.test=64000", layout};
      if (solid) overrides.emplace_back("problem.domain.z=[-1, 1]");
      const Experiment experiment = posed(square, overrides);
      const auto model = model_of(experiment);
      const PointSet& edge = model->points_of(1);
      const auto count = static_cast<double>(edge.count());
      VERIFY_NEAR(
          edge.coordinates.cwiseProduct(edge.normals).sum() / count * surface / dimensions / volume,
          1, 0.02);
      VERIFY_NEAR(edge.normals.colwise().mean().norm(), 0, 0.02);
      VERIFY_NEAR(static_cast<double>(model->test_points().rows()) / 64000 *
                      std::pow(2, dimensions) / volume,
                  1, 0.08);
      if (experiment.points.layout == Layout::sobol) {
        QCOMPARE(model->terms()[0].points, 1000);
        QCOMPARE(edge.count(), 4000);
      } else {
        VERIFY_NEAR(count * (solid ? 0.05 * 0.05 : 2.0 / 300) / surface, 1, 0.03);
      }
      QVERIFY(parse_experiment({"", to_toml(experiment)}) == experiment);
    }
  }

  void blocks_take_parts_of_parts_and_listed_points() {
    const auto model = model_of(posed(square + R"(boundary = [
      { where = "boundary", only = "-0.5 <= x < 0.5 and n_y > 0", condition = "u = exact" },
      { at = [[0, "1/2"], [1, 1]], condition = ["u = exact", "u_x = exact_x"] }])",
                                      {"points.grid=[5, 5]"}));
    QCOMPARE(model->points_of(1).coordinates, (Matrix{{-0.5, 1}, {0, 1}}));
    QCOMPARE(model->points_of(2).coordinates, (Matrix{{0, 0.5}, {1, 1}}));
    VERIFY_NEAR(model->term_losses(Vector::Zero(model->parameter_count()))[2], 1,
                1e-15);  // sin² + cos²
  }

  void a_fourth_order_problem_gets_its_slopes_by_default() {
    const auto model =
        model_of(posed("domain = { x = [0, 1] }\nequation = 'u_xxxx = f'\nexact = 'x^4 + x'"));
    QCOMPARE(model->term_losses(Vector::Zero(model->parameter_count())),
             (std::vector<double>{24 * 24, (0 + 4) / 2.0, (1 + 25) / 2.0}));
  }

  void tables_give_data_fields_and_points() {
    save("data.csv", "\xEF\xBB\xBFV (m/s);x;u\r\n1;0,5;\r\n;0,25;3\r\n");
    save("flux.csv", "x,q\n0.5,2\n1,\n");
    save("k.csv", "# x conductivity\n1 5\n0 1\n0.5 2\n");
    save("points.csv", "0.25\n0.75\n");
    const Experiment experiment = posed(R"(
      domain = { x = [0, 1] }
      equation = ["u_x = k + 10*k_x", "v_x = u"]
      unknowns = ["u", "v"]
      fields = { k = "k.csv" }
      data = [{ file = "data.csv", weight = 2 }, { file = "flux.csv", condition = "u_x = q" }]
      [points]
      file = "points.csv")",
                                        {}, folder());
    const auto model = model_of(experiment);
    const Vector zero = Vector::Zero(model->parameter_count());
    QCOMPARE(model->residuals(zero, 0), Vector(Eigen::Vector4d(-21.5, 0, -63.5, 0)));
    QCOMPARE(model->term_losses(zero)[1], 2 * (1 + 9) / 2.0);
    QCOMPARE(model->term_losses(zero)[2], 4.0);  // a row with no value is no point
    QVERIFY(parse_experiment({"", to_toml(experiment)}) == experiment);
    QVERIFY(with_overrides(posed(rod), overrides_between(posed(rod), experiment)) == experiment);
    QVERIFY(with_overrides(experiment, overrides_between(experiment, posed(rod))) == posed(rod));
  }

  void a_field_reproduces_a_plane_on_a_grid_and_among_scattered_samples() {
    for (const Matrix& samples : {Matrix{{0, 1, 3, 0, 1, 3}, {0, 0, 0, 2, 2, 2}},
                                  Matrix{{0, 1, 3, 0.5, 2}, {0, 2, 1, 1.5, 0.2}}}) {
      const Interpolant field(
          samples, (1 + 2 * samples.row(0).array() - 3 * samples.row(1).array()).transpose());
      const Eigen::Vector2d point(1.7, 0.6);
      VERIFY_NEAR(field.at(point), 1 + 2 * 1.7 - 3 * 0.6, 1e-12);
      VERIFY_NEAR(field.at(point, 0), 2, 1e-12);
      VERIFY_NEAR(field.at(point, 1), -3, 1e-12);
    }
  }

  void a_coefficient_is_found_from_data() {
    save("decay.csv", fmt::format("t,u\n0,1\n0.5,{}\n1,{}\n", std::exp(-1.0), std::exp(-2.0)));
    const Setup setup(
        posed("domain = { t = [0, 1] }\nequation = 'u_t = -rate*u'\ninfer = { rate = 0.5 }\ndata = "
              "{ file = 'decay.csv' }",
              {"points.grid=[40]", "problem.scale=automatic"}, folder()));
    QCOMPARE(setup.objective().inferred(setup.centre()), (NamedValues{{"rate", 0.5}}));
    Track track = start_track(setup, Method::lbfgs, 0);
    advance_track(setup, track, 1000);
    VERIFY_NEAR(setup.objective().inferred(track.state.parameters)[0].second, 2, 1e-3);
  }

  // L, T and the unknown's scale and zero are 1, 1, 1, 0 in one system of units, and not in the
  // other.
  void a_change_of_units_changes_no_step_data() {
    QTest::addColumn<QString>("problem");
    const QString heat =
        "domain = { x = [0, '2*L'], t = [0, '60*T'] }\nequation = 'u_t = 0.01*L^2/T*u_xx + "
        "3*S/T*sin(x/L)'\n";
    QTest::newRow("rod") << heat + R"x(boundary = [{ where = "x_min", condition = "u = Z + 400*S" },
        { where = "x_max", condition = "-7*L*u_n = 20*(u - Z - 290*S)" }, { where = "t_min", condition = "u = Z + S*(400 - 30*x/L)" }])x";
    QTest::newRow("hard constraint")
        << heat + "[network]\ntransform = 'Z + 300*S + t*x*(2*L - x)*net'";
    QTest::newRow("inverse") << R"x(domain = { t = [0, "5*T"] }
        equation = "u_t = -rate/T*(u - Z - 20*S)"
        infer = { rate = 0.3 }
        boundary = [{ at = [0], condition = "u = Z + 90*S" }, { at = ["2*T"], condition = "u = Z + 50*S" }])x";
    QTest::newRow("flow past a post") << R"x(domain = { x = [0, "4*L"], y = [0, "2*L"] }
        unknowns = ["u", "v", "p"]
        equation = ["(u - Z)*u_x + v*u_y + p_x = 0.1*S*L*laplace(u)", "(u - Z)*v_x + v*v_y + p_y = 0.1*S*L*laplace(v)", "u_x + v_y = 0"]
        shapes = { post = { centre = ["L", "L"], radius = "0.3*L" } }
        region = "domain - post"
        boundary = [{ where = "x_min", condition = ["u = Z + S*y*(2*L - y)/L^2", "v = 0"] },
                    { where = ["post", "y_min", "y_max"], condition = ["u = Z", "v = 0"] }, { where = "x_max", condition = "p = 0" }])x";
  }
  void a_change_of_units_changes_no_step() {
    QFETCH(QString, problem);
    const auto solved = [&](const std::string& units) {
      const Setup setup(
          posed(problem.toStdString(),
                {"problem.define=" + units, "problem.scale=automatic", "points.interior=200",
                 "network.hidden=[8, 8]", "training.step_size=0.003"}));
      Track track = start_track(setup, Method::adam, 0);
      const double before = setup.objective().loss(track.state.parameters);
      advance_track(setup, track, 200);
      const Fields& model = *fields_of(setup.objective());
      return std::pair(
          Solution(model, track.state.parameters).values("(u - Z)/S", model.test_points()),
          model.loss(track.state.parameters) / before);
    };
    const auto [plain, progress] = solved("{ L = 1, T = 1, S = 1, Z = 0 }");
    const Vector other = solved("{ L = 1e-3, T = 3600, S = 1.8, Z = -459.67 }").first;
    QVERIFY(progress < 0.5);
    VERIFY_NEAR((other - plain).cwiseAbs().maxCoeff() / (plain.maxCoeff() - plain.minCoeff()), 0,
                1e-6);
  }

  void adaptive_points_follow_the_residual() {
    // At θ = 0, |r| = x, so the density is 1 + 2x and its mean is 7/12.
    for (const auto& [adaptive, mean] :
         {std::pair("points.adaptive=true", 7.0 / 12), std::pair("points.adaptive=false", 0.5)}) {
      const auto model = model_of(posed(rod, {"problem.equation=u_xx = x", "points.grid=[20000]",
                                              "points.resample=10", adaptive}));
      const auto fresh = model->resampled({0, 0}, 10, Vector::Zero(model->parameter_count()));
      QCOMPARE(fresh->terms()[0].points, 20000);
      VERIFY_NEAR(fields_of(*fresh)->points_of(0).coordinates.mean(), mean, 0.008);
    }
  }

  void a_resampled_run_resumes_exactly() {
    for (const char* method : {"adam", "sde", "lbfgs"}) {
      const Setup setup(posed(rod, {"points.grid=[20]", "points.resample=7", "points.adaptive=true",
                                    std::string("training.methods=") + method}));
      Simulation whole(setup), part(setup),
          fixed(Setup(with_overrides(setup.experiment(),
                                     Overrides{"points.resample=never", "points.adaptive=false"})));
      whole.advance_to(30);
      fixed.advance_to(30);
      part.advance_to(10);
      const Checkpoint saved =
          decode_checkpoint(encode_checkpoint({setup.experiment(), part.tracks()}), "saved");
      Simulation resumed(Setup(saved.experiment), saved.tracks);
      resumed.advance_to(30);
      QVERIFY2(resumed.tracks()[0].state.parameters == whole.tracks()[0].state.parameters, method);
      QVERIFY(fixed.tracks()[0].state.parameters != whole.tracks()[0].state.parameters);
    }
  }

  void warnings_name_the_plain_cases_and_no_others_data() {
    QTest::addColumn<QString>("change");
    QTest::addColumn<QString>("code");
    const std::vector<std::pair<const char*, const char*>> rows{
        {"problem.domain.x=[0, 1000]", "scale"},
        {"problem.domain.x=[0, 0.01]", "scale"},
        {"problem.domain.x=[100, 101]", "scale"},
        {"problem.boundary.0.condition=u = 300", "scale"},
        {"problem.boundary.0.condition=u = 0.001", ""},
        {"problem.equation=u_xx + u_x/x = 1", "dropped-points"},
        {"problem.equation=(1 + 9*step(x - 0.5))*u_xx = 1", "jump"},
        {"problem.equation=((1 + abs(x - 0.5))*u_x)_x = step(x - 0.5)", ""},
        {"problem.equation=(1 + (x - 0.5)*step(x - 0.5))*u_xx = 1", ""},
        {"problem.boundary=[{ at = [2], condition = 'u = 1' }]", "outside-domain"},
        {"problem.boundary=none", "missing-condition"},
        {"problem.boundary=[{ where = 'boundary', only = 'x < 0.5', condition = 'u = 0' }, { where "
         "= 'boundary', only = 'x > 0.5', condition = 'u = 1' }]",
         ""}};
    for (const auto& [change, code] : rows) QTest::newRow(change) << change << code;
  }
  void warnings_name_the_plain_cases_and_no_others() {
    QFETCH(QString, change);
    QFETCH(QString, code);
    QCOMPARE(warning_codes(posed(rod, {change.toStdString(), "problem.scale=none"})),
             code.isEmpty() ? Formulas{} : Formulas{code.toStdString()});
  }

  void bad_input_names_its_place_and_cause_data() {
    QTest::addColumn<QString>("lines");
    QTest::addColumn<QString>("message");
    const std::vector<std::pair<std::string, const char*>> rows{
        {"equation_weight = [1, 2]",
         "a.toml:5: problem.equation_weight lists 2 weights for 1 equations"},
        {"unknowns = ['u', 'x']", "a name that formulas already use, x"},
        {"infer = { nu = 1 }", "problem.infer.nu is in no equation"},
        {"shapes.a.polygon = [[0, 0], [1, 1], [1, 0], [0, 1]]",
         "a.toml:5: problem.shapes.a.polygon crosses itself"},
        {"shapes.a = { centre = [0, 0, 0], radius = 1 }", "has 3 numbers"},
        {"shapes.a = { centre = [0, 0], low = [0, 0] }", "must have one of"},
        {"shapes.a.inside = 'x + y'", "must compare two sides"},
        {"region = 'domain - hole'", "uses hole, but can use only domain"},
        {"region = 'domain/2'", "may only join"},
        {"shapes.a = { centre = [0, 0], radius = 5 }\nregion = 'domain - a'",
         "a.toml:6: problem.region is empty"},
        {"shapes.a = { centre = [0, 0], radius = 0.5 }\nregion = 'a'\nboundary = { where = "
         "'x_min', condition = 'u = 0' }",
         "has x_min, but no part of the region's boundary"},
        {"boundary = { where = 'x_min', only = 'x > 0', condition = 'u = 0' }",
         "only holds at none"},
        {"boundary = { at = [0, 0], condition = 'u_n = 0' }", "listed points do not have"},
        {"boundary = { where = 'x_min', condition = ['u = 0', 'laplace(u_xxx) = 0'] }",
         "condition[1] needs a fifth derivative"},
        {"boundary = { where = 'x_min', condition = 'grad(u) = 0' }", "outside div"},
        {"boundary = { where = 'x_min', condition = 'div(u) = 0' }", "must give div a vector"},
        {"boundary = { where = 'x_min', condition = 'u = sum(n, n, 1, 5000)' }",
         "limit of 1000 terms"},
        {"data = { file = 'typo.csv' }", "has no column named u"},
        {"typical = { u = [1, 2] }\nscale = 'none'", "no effect without scale"},
        {"[network]\ntransform = 'x*u'", "the coordinates and net"},
        {"[points]\nadaptive = true", "until resample says"}};
    for (const auto& [lines, message] : rows)
      QTest::newRow(lines.c_str()) << QString::fromStdString(lines) << message;
  }
  void bad_input_names_its_place_and_cause() {
    QFETCH(QString, lines);
    QFETCH(QString, message);
    save("typo.csv", "x,y,w\n0,0,2\n");
    VERIFY_CONTAINS(refusal([&] { model_of(posed(square + lines.toStdString(), {}, folder())); }),
                    message);
  }

  void unknowns_are_all_used_and_within_their_limit() {
    VERIFY_CONTAINS(refusal([] { posed(rod + "unknowns = ['u', 'p']"); }),
                    "has p, which no equation uses");
    Experiment many = posed(rod);
    for (int i = 0; i < 33; ++i) many.problem.unknowns.push_back(fmt::format("u{}", i));
    VERIFY_CONTAINS(refusal([&] { Setup{many}; }), "33 names, past the limit of 32");
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::ProblemTest)
#include "problem_test.moc"
