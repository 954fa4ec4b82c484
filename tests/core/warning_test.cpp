// Warnings speak in the plain cases and are otherwise silent, and hints never mislead.
#include "core/advice/advice.h"
#include "core/analysis/minimize.h"
#include "core/experiment/experiment_file.h"
#include "core/run/runner.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

// Each condition is "where: formula".
Experiment posed(const QString& equation, const QStringList& conditions,
                 const QStringList& more = {}) {
  QStringList blocks;
  for (const QString& condition : conditions) {
    blocks << QString("{ where = ['%1'], condition = '%2' }")
                  .arg(condition.section(':', 0, 0).replace(" ", "', '"),
                       condition.section(':', 1));
  }
  Overrides overrides{"problem.equation=" + equation.toStdString(),
                      "problem.boundary=[" + blocks.join(", ").toStdString() + "]"};
  for (const QString& setting : more) overrides.push_back(setting.toStdString());
  return parse_experiment(
      {"a.toml",
       "[problem]\ndomain = { x = [0, 1], t = [0, 1] }\n[points]\ngrid = [9, 9]\ntest = 100"},
      overrides);
}

QString codes_of(std::span<const Warning> warnings) {
  QStringList codes;
  for (const Warning& warning : warnings) codes << QString::fromStdString(warning.code);
  return codes.join(' ');
}

}  // namespace

class WarningTest : public QObject {
  Q_OBJECT

 private slots:
  void a_problem_gets_just_its_warnings_data() {
    QTest::addColumn<QString>("equation");
    QTest::addColumn<QStringList>("conditions");
    QTest::addColumn<QStringList>("more");
    QTest::addColumn<QString>("codes");
    const auto row = [](const char* title, const char* equation, const QStringList& conditions,
                        const char* codes, const QStringList& more = {}) {
      QTest::newRow(title) << equation << conditions << more << codes;
    };
    const QString ends = "x_min x_max: u = 0", start = "t_min: u = sin(pi*x)";
    row("heat", "u_t = u_xx", {ends, start}, "");
    row("backwards in time", "u_t = -u_xx", {ends, "t_max: u = x"}, "");
    row("periodic", "u_t = u_xx", {"x_min x_max: periodic", start}, "");
    row("both on one end", "u_t = u_xx", {"x_min: u = 0", "x_min: u_x = 1", start}, "");
    row("no ends", "u_t = u_xx", {start}, "missing-condition");
    row("no start", "u_t = u_xx", {"x_min x_max: u = 1"}, "missing-condition");
    row("no velocity", "u_tt = u_xx", {ends, start}, "missing-condition");
    row("a string", "u_tt = u_xx", {ends, start, "t_min: u_t = 0"}, "");
    row("two values", "u_t = u_xx", {ends, start, "t_min: 2*u = x"}, "conflicting-conditions");
    row("two slopes", "u_t = u_xx", {"x_min: u_n = 1", "x_min: u_x = 1", start},
        "conflicting-conditions");
    row("one slope twice", "u_t = u_xx", {"x_min: u_n = -1", "x_min: u_x = 1", start}, "");
    row("a corner", "u_t = u_xx", {ends, "t_min: u = 1"}, "");
    row("zero solves it", "u_t = u_xx + pi^2*u", {"x_min x_max: u = exact", "t_min: u_t = 0"},
        "trivial-solution", {"problem.exact=sin(pi*x)"});
    row("zero is meant", "u_t = u_xx", {}, "", {"problem.exact=0"});
    row("a wrong exact", "u_t = u_xx", {}, "exact-mismatch", {"problem.exact=x*t"});
    row("a root", "u_t = u_xx - sqrt(u)", {ends, start}, "not-finite");
    row("a power", "u_t = laplace(u^2.2)", {ends, start}, "not-finite");
    row("a safe root", "u_t = u_xx - sqrt(1 + u^2)", {ends, start}, "");
    row("millimetres", "u_t = u_xx", {ends, start}, "outside-domain",
        {"problem.reference={ columns = ['x', 't', 'u'], values = [500, 0, 1] }"});
    row("a strong regularizer", "u_t = u_xx", {ends, start}, "regularizer",
        {"training.regularization=1e-4"});
    row("a faint one", "u_t = u_xx", {ends, start}, "", {"training.regularization=1e-30"});
  }
  void a_problem_gets_just_its_warnings() {
    QFETCH(const QString, equation);
    QFETCH(const QStringList, conditions);
    QFETCH(const QStringList, more);
    QFETCH(const QString, codes);
    QCOMPARE(codes_of(Setup(posed(equation, conditions, more)).warnings()), codes);
  }

  void no_built_in_experiment_has_a_warning() {
    for (const std::string& name : resource_names("experiments"))
      QCOMPARE(codes_of(Setup(load_experiment(name)).warnings()), "");
  }

  void a_root_that_a_run_walks_into_is_named() {
    const Setup setup(
        posed("u_t = -sqrt(u)", {"t_min: u = -1"},
              {"network.hidden=[1]", "training.start=[0, 0, 0, 0, 1]", "training.step_size=0.05"}));
    QVERIFY(setup.warnings().empty());
    const RunReport run = run_experiment(setup);
    QCOMPARE(codes_of(run.warnings()), "not-finite");
    VERIFY_CONTAINS(QString::fromStdString(run.warnings()[0].message),
                    "problem.equation takes sqrt of -");
    for (const RunResult& result : run.results) QVERIFY(result.judgement.warning.has_value());
    QVERIFY(minimize(setup.objective(), setup.centre()).stop == Stop::stuck);
  }

  void a_regularizer_voids_the_forecast() {
    QVERIFY(Setup(load_experiment("poisson-1d")).limits_bind());
    QVERIFY(!Setup(load_experiment("poisson-1d", Overrides{"training.regularization=1e-8"}))
                 .limits_bind());
  }

  void advice_needs_no_finite_loss_at_zero() {
    const Setup setup(load_experiment(
        "one-neuron", Overrides{"problem.equation=u_xx + sin(u)/u = f", "problem.exact=2 + sin(x)",
                                "training.start=[1, 2, 1]", "training.steps=100"}));
    QVERIFY(advise(setup).step_size > 0);
  }

  void sobol_test_points_are_not_the_training_points() {
    const Setup setup(
        posed("u = exact", {},
              {"problem.exact=sin(40*x*t)", "points.layout=sobol", "points.interior=8",
               "points.boundary=3", "points.test=8", "points.seed=1", "network.hidden=[30]"}));
    const Minimum fit = minimize(setup.objective(), setup.centre());
    QVERIFY(fit.loss < 1e-6 && setup.objective().relative_error(fit.parameters) > 0.1);
    VERIFY_CONTAINS(QString::fromStdString(setup.notices().front()), "Sobol points take no seed");
  }

  void a_hint_has_the_same_meaning_or_is_not_given_data() {
    QTest::addColumn<QString>("setting");
    QTest::addColumn<QString>("hint");
    for (const auto& [setting, hint] : std::initializer_list<std::pair<const char*, const char*>>{
             {"problem.equation=uxx = 1", "u_xx"},
             {"problem.equation=nu*u_x", ""},
             {"problem.equation=asinh(u)", ""},
             {"problem.equation=erfi(u)", ""},
             {"problem.equation=sinc(u)", ""},
             {"problem.equation=sqtr(u)", "sqrt"},
             {"problem.equation=heaviside(u)", "step"},
             {"training.lr=1", "step_size"},
             {"training.epochs=1", "steps"},
             {"training.optimizer=adam", "methods"},
             {"training.batch_size=1", "batch"},
             {"training.stepsize=1", "step_size"},
             {"training.methods=adamw", ""},
             {"training.methods=L-BFGS", "lbfgs"},
             {"network.activation=sinh", ""}}) {
      QTest::newRow(setting) << setting << hint;
    }
  }
  void a_hint_has_the_same_meaning_or_is_not_given() {
    QFETCH(const QString, setting);
    QFETCH(const QString, hint);
    const QString message = refusal([&] { return posed("u_t", {"t_min: u = 1"}, {setting}); });
    QVERIFY(!message.isEmpty());
    QCOMPARE(message.section("did you mean \"", 1).section('"', 0, 0), hint);
  }

  void what_was_pasted_along_is_named() {
    VERIFY_CONTAINS(refusal([] { return parse_experiment({"a", "```toml\n[problem]\n```"}); }),
                    "code fence");
    VERIFY_CONTAINS(
        refusal([] { return parse_experiment({"a", "[problem]\nequation\u00A0= 'u'"}); }),
        "no-break space");
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::WarningTest)
#include "warning_test.moc"
