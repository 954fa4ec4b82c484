// What a file gets where it says nothing: scaling, conditions and operators; and what stored files
// keep.
#include <QRegularExpression>
#include <QTemporaryDir>

#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/model/fields.h"
#include "core/reports/array_export.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

Experiment posed(const QString& problem, const Overrides& overrides = {}) {
  return parse_experiment({"a.toml", "[problem]\n" + problem.toStdString()}, overrides);
}

QStringList conditions_of(const Experiment& experiment) {
  const Setup setup(experiment);
  QStringList names;
  for (const Term& term : setup.objective().terms().subspan(1))
    names << QString::fromStdString(term.name);
  return names;
}

bool warns(const Experiment& experiment, const std::string& code) {
  return std::ranges::count(Setup(experiment).warnings(), code, &Warning::code) > 0;
}

double start_loss(const Experiment& experiment) {
  const Setup setup(experiment);
  return setup.objective().loss(setup.centre());
}

const QString line = "domain.x = [0, 1]\nequation = 'u_xx = 0'\n";
const QString hot = line + "exact = '100 - 50*x'\n";
const QString heat = "domain = { x = [0, 1], t = [0, 1] }\nequation = 'u_t = u_xx'\n";
const QString wave = "domain = { x = [0, 1], t = [0, 1] }\nequation = 'u_tt = u_xx'\n";

QString ends(const QString& condition) {
  return "boundary = { where = 'boundary', condition = '" + condition + "' }\n";
}
QString transform(const QString& formula) { return "[network]\ntransform = '" + formula + "'\n"; }

// u = x at nx × nt nodes, from the origin to (1, last).
QString measured(int nx, int nt, double last) {
  QString values;
  for (int i = 0; i < nx * nt; ++i) {
    const int node = i / nx;
    values +=
        QString("%1, %2, %1, ").arg(i % nx / (nx - 1.0)).arg(last * node / std::max(1, nt - 1));
  }
  return "data.file = { columns = ['x', 't', 'u'], values = [" + values + "] }\n";
}

}  // namespace

class DefaultsTest : public QObject {
  Q_OBJECT

 private slots:
  void physical_units_are_scaled_data() {
    QTest::addColumn<QString>("problem");
    QTest::addColumn<bool>("scaled");
    QTest::newRow("near 1") << line + "exact = '1 + x'" << false;
    QTest::newRow("long") << "domain.x = [0, 1000]\nequation = 'u_xx = 0'\nexact = '1'" << true;
    QTest::newRow("a hot end") << line + ends("2*u = 600*x") << true;
    QTest::newRow("a large factor") << line + ends("1000*u = 600*x") << false;
    QTest::newRow("hot data") << line + "data.file = { columns = ['x', 'u'], values = [0.5, 300] }"
                              << true;
    QTest::newRow("conditions from exact") << hot << true;
    QTest::newRow("a small exact") << line + "exact = '1e-3*x'" << true;
    QTest::newRow("exact only measures") << hot + ends("u = 0") << false;
    QTest::newRow("typical") << line + ends("u = 0") + "typical.u = 5" << true;
    QTest::newRow("it says none") << hot + "scale = 'none'" << false;
    QTest::newRow("given weights")
        << hot + "[network]\nhidden = 1\n[training]\nstart = [1, 1, 1, 1]" << false;
  }
  void physical_units_are_scaled() {
    QFETCH(const QString, problem);
    QFETCH(const bool, scaled);
    const Experiment experiment = posed(problem);
    const std::string scale = scaled ? "automatic" : "none";
    QCOMPARE(start_loss(experiment), start_loss(posed(problem, {"problem.scale=" + scale})));
    QCOMPARE(std::ranges::any_of(Setup(experiment).notices(),
                                 [](const std::string& notice) {
                                   return notice.starts_with("The problem is scaled automatically");
                                 }),
             scaled);
    QVERIFY(to_toml(experiment).find("scale = \"" + scale) != std::string::npos);
  }

  void weights_keep_their_scaling() {
    const QTemporaryDir folder;
    const std::string path = folder.filePath("w.npy").toStdString(),
                      start = "training.start=" + path;
    for (const Overrides& overrides : {Overrides{"problem.scale=none"}, Overrides{}}) {
      const Setup setup(posed(hot, overrides));
      write_file(path, weights_npy(setup.centre(), setup.experiment().problem.scale));
      QCOMPARE(start_loss(posed(hot, {start})), start_loss(setup.experiment()));
    }
    VERIFY_CONTAINS(refusal([&] { posed(hot, {start, "problem.scale=none"}); }), "trained under");
  }

  void format_1_keeps_its_meaning_when_it_is_saved_again() {
    const Experiment old = posed(
        "domain = { r = [1, 200], theta = [0, 3] }\nequation = 'laplace(u) = 0'\nexact = 'r'\n" +
            transform("exp(net)"),
        {"format=1"});
    QCOMPARE(
        start_loss(old),
        start_loss(posed("domain = { x = [1, 200], y = [0, 3] }\nequation = 'u_xx + u_yy = 0'\n"
                         "scale = 'none'\nboundary = 'none'\n" +
                         transform("exp(net)"))));
    QVERIFY(warns(old, "not-cartesian"));
    QVERIFY(parse_experiment({"again", to_toml(old)}) == old);
    QVERIFY(load_experiment("tests/samples/experiment-2.toml") == old);
  }

  void the_operator_that_a_refusal_spells_out_is_right_data() {
    QTest::addColumn<QString>("domain");
    QTest::addColumn<QString>("operation");
    QTest::addColumn<QString>("function");  // x² + z² or x² + y², whose Laplacian is 4
    QTest::newRow("polar") << "r = [1, 2], theta = [0, 3]" << "laplace(u)"
                           << "r^2*(1 + cos(2*theta))";
    QTest::newRow("cylindrical") << "s = [1, 2], phi = [0, 3], z = [0, 1]" << "div(grad(u))"
                                 << "(s*cos(phi))^2 + z^2";
    QTest::newRow("spherical") << "r = [1, 2], phi = [0, 1], theta = [1, 2]" << "Δu"
                               << "(r*sin(theta)*cos(phi))^2 + (r*cos(theta))^2";
    QTest::newRow("theta goes round")
        << "rho = [1, 2], theta = [0, 6], phi = [1, 2]" << "laplace(u)"
        << "(rho*sin(phi)*cos(theta))^2 + (rho*cos(phi))^2";
    QTest::newRow("radians") << "r = [1, 2], a = [0, 'pi']" << "laplace(u)" << "r^2*(1 + cos(2*a))";
  }
  void the_operator_that_a_refusal_spells_out_is_right() {
    QFETCH(const QString, domain);
    QFETCH(const QString, operation);
    QFETCH(const QString, function);
    const QString problem = "domain = { " + domain + " }\nexact = '" + function +
                            "'\ndefine.k = 1\nequation = '%1 = %2'";
    const QString message = refusal([&] { posed(problem.arg(operation, "4")); });
    const QString spelt = QRegularExpression(R"(\) is (.*); write)").match(message).captured(1);
    QVERIFY2(!spelt.isEmpty(), qPrintable(message));
    QVERIFY(!warns(posed(problem.arg(spelt, "4")), "exact-mismatch"));
    QVERIFY(warns(posed(problem.arg(spelt, "5")), "exact-mismatch"));
  }

  void an_unknown_or_a_constant_is_no_angle() {
    QVERIFY(!warns(posed("domain.x = [0, 1]\ndefine.psi = 2\nequation = 'laplace(phi) = psi'\n"
                         "exact = 'x^2'"),
                   "not-cartesian"));
  }

  void only_needless_conditions_are_left_out_data() {
    QTest::addColumn<QString>("problem");
    QTest::addColumn<QStringList>("conditions");
    const auto row = [](const char* title, const QString& problem, const QStringList& conditions) {
      QTest::newRow(title) << problem << conditions;
    };
    const QString x = "exact = 'x'\n", all = "u = exact on the boundary";
    row("nothing is pinned", line + x + transform("exp(net)"), {all});
    row("one end", line + x + transform("x*net"), {"u = exact on x_max"});
    row("both ends", line + x + transform("x + sin(pi*x)*net"), {});
    row("a wrong value", line + x + transform("x*(1 - x)*net"), {"u = exact on x_max"});
    row("not the velocity", wave + x + transform("x + t*x*(1 - x)*net"),
        {"u_t = exact_t on t_min"});
    row("the velocity", wave + x + transform("x + t^2*net"), {"u = exact on x_min, x_max"});
    row("a disk",
        "domain = { x = [-1, 1], y = [-1, 1] }\nregion = 'disk'\nshapes.disk = { centre = [0, 0], "
        "radius = 0.9 }\nequation = 'laplace(u) = 0'\n" +
            x + transform("x + (0.81 - x^2 - y^2)*net"),
        {});
    row("one unknown",
        "domain.t = [0, 1]\nunknowns = ['u', 'v']\nequation = ['u_t = v', 'v_t = 0']\n"
        "exact = { u = 't', v = '1' }\n[network]\ntransform.u = 't*net'",
        {"v = exact(v) on t_min"});
    const QString table = "data.file = { columns = ['x', 'u'], values = [%1] }";
    row("one point", line + x + table.arg("0.5, 0.5"), {all, "data"});
    row("enough points", line + x + table.arg("0.2, 0.2, 0.5, 0.5, 0.7, 0.7"), {"data"});
    row("data at the start", heat + x + measured(11, 1, 0), {"u = exact on x_min, x_max", "data"});
  }
  void only_needless_conditions_are_left_out() {
    QFETCH(const QString, problem);
    QFETCH(const QStringList, conditions);
    QCOMPARE(conditions_of(posed(problem)), conditions);
  }

  void only_what_stands_for_a_condition_silences_the_warning() {
    for (const auto& [problem, missing] :
         std::vector<std::pair<QString, bool>>{{line + transform("exp(net)"), true},
                                               {line + transform("x*(1 - x)*net"), false},
                                               {wave + transform("x + t*x*(1 - x)*net"), true},
                                               {wave + transform("x + t^2*x*(1 - x)*net"), false},
                                               {heat + measured(11, 1, 0), true},
                                               {heat + measured(5, 5, 1), false}})
      QVERIFY2(warns(posed(problem), "missing-condition") == missing, qPrintable(problem));
  }

  void a_thin_plate_gets_the_points_of_a_cube_data() {
    QTest::addColumn<QString>("problem");
    const QString plate = "domain = { x = [0, 1], y = [0, 1], z = [0, 'h'] }\n",
                  strip = "domain = { x = [0, 1], y = [0, 'h'] }\n";
    QTest::newRow("implicit") << plate + "shapes.a.inside = '(x - 0.5)^2 + (y - 0.5)^2 < 0.04'";
    QTest::newRow("box") << plate + "shapes.a = { low = [0.4, 0.4, -1], high = [0.6, 0.6, 2] }";
    QTest::newRow("disk") << strip + "shapes.a = { centre = [3, 0], radius = 2.5 }";
    QTest::newRow("polygon") << strip + "shapes.a.polygon = [[0.5, -1], [2, 0], [0.5, 2]]";
  }
  void a_thin_plate_gets_the_points_of_a_cube() {
    QFETCH(const QString, problem);
    const auto points = [&](const std::string& thickness) {
      const Setup setup(posed(problem + "\nregion = 'domain - a'\nequation = 'laplace(u) = 0'\n"
                                        "boundary = { where = 'a', condition = 'u = 1' }",
                              {"problem.define.h=" + thickness}));
      return static_cast<double>(setup.objective().terms()[1].points);
    };
    const double of_cube = points("1");
    // A curved outline is a little longer in the cube, and lines find their points by chance.
    for (const char* thickness : {"1e-5", "1e-12"})
      VERIFY_NEAR(points(thickness), of_cube, 0.2 * of_cube);
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::DefaultsTest)
#include "defaults_test.moc"
