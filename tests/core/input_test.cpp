// Formulas, experiment files and CSV: what they mean, and what a mistake in them is told.
#include <fmt/format.h>
#include <rapidcheck.h>

#include <QTemporaryDir>
#include <numbers>

#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/formula/parser.h"
#include "core/formula/tape.h"
#include "core/support/text.h"
#include "core/tables/table.h"
#include "core/training/setup.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

constexpr std::string_view minimal =
    "[problem]\ndomain = { x = [0, 1] }\nequation = \"u_xx = f\"\nexact = \"x^3\"\n";

Experiment parsed(std::string_view text, const Overrides& overrides = {}) {
  return parse_experiment({"a.toml", std::string(text)}, overrides);
}

// A formula in x, or its slope, through the parser and the tape.
double value_at(const std::string& text, double x, bool slope = false) {
  formula::Graph graph;
  const formula::Scope scope{[&](const std::string& name) {
                               return name == "pi" ? graph.number(std::numbers::pi)
                                                   : graph.input(0);
                             },
                             {}};
  formula::Node node = formula::parse_formula(text, graph, scope);
  if (slope) node = graph.partial(node, 0);
  const formula::Tape tape = formula::compile(graph, {&node, 1}, 1);
  std::vector<double> rows(static_cast<std::size_t>(tape.rows), x);
  formula::run_scalar(tape, rows);
  return rows[static_cast<std::size_t>(tape.outputs[0])];
}

// Smooth and bounded, so that a difference quotient is a fair judge.
std::string random_formula(int depth) {
  if (depth == 0) return *rc::gen::element<std::string>("x", "x", "0.7", "2");
  const std::string a = random_formula(depth - 1), b = random_formula(depth - 1);
  const auto shape = *rc::gen::element<std::string>(
      "({} + {})", "({} - {})", "({} * {})", "({} / (2 + sin({})))", "tanh({}) * cos({})",
      "exp(-({})^2) + atan({})", "log(1 + ({})^2) * erf({})", "sqrt(2 + sin({}))^cos({})",
      "sinh(sin({})) - cosh(sin({}))", "tan(sin({})) * -{}");
  return fmt::format(fmt::runtime(shape), a, b);
}

}  // namespace

class InputTest : public QObject {
  Q_OBJECT
 private slots:
  void formulas_follow_the_usual_rules_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<double>("expected");  // at x = 3
    const std::vector<std::pair<const char*, double>> rows{{"-x^2", -9},
                                                           {"2^x^2", 512},
                                                           {"2**-x", 0.125},
                                                           {"(-x)^3", -27},
                                                           {"(-2)^x", -8},
                                                           {"12/x/2", 2},
                                                           {"1 - x - 1", -3},
                                                           {"step(x - 3) + step(-x)", 1},
                                                           {"min(x, 2)*max(x, 5)", 10},
                                                           {"abs(1 - x)", 2},
                                                           {"1.5e1 + .5", 15.5},
                                                           {"2 × x − 1", 5},
                                                           {"x² + x⁻¹·3", 10},
                                                           {"COS(π*x)", -1},
                                                           {"√(x*12)", 6},
                                                           {"sum(n*x^n, n, 1, 3)", 102},
                                                           {"sum(sum(m*n, m, 1, n), n, 1, 2)", 7},
                                                           {"\tx +\u00A01 ", 4}};
    for (const auto& [text, expected] : rows) QTest::newRow(text) << QString(text) << expected;
  }
  void formulas_follow_the_usual_rules() {
    QFETCH(QString, text);
    QFETCH(double, expected);
    VERIFY_NEAR(value_at(text.toStdString(), 3), expected, 1e-14);
  }

  void symbolic_slopes_match_differences() {
    QVERIFY(rc::check([] {
      const std::string text = random_formula(3);
      const double x = *rc::gen::inRange(-100, 100) / 100.0, step = 1e-6;
      const double difference = (value_at(text, x + step) - value_at(text, x - step)) / (2 * step);
      RC_ASSERT(std::abs(value_at(text, x, true) - difference) < 1e-6 * (1 + std::abs(difference)));
    }));
    VERIFY_NEAR(value_at("min(x^2, 4*x) + max(x, 1) + abs(-x)", 3, true), 8, 0);
  }

  void a_pasted_equation_is_the_typed_one() {
    const auto loss = [](const std::string& equation) {
      const Setup setup(load_experiment(
          "helmholtz-2d", Overrides{"training.start=random", "problem.equation=" + equation}));
      return setup.objective().loss(setup.centre());
    };
    const double typed = loss("u_xx + u_yy - pi*u^2 = 1");
    for (const char* pasted : {"Δu − π × u² = 1", "∇²u - pi*u**2 == 1", "laplace(u) - π*u*u - 1",
                               "u_{xx} + u_{yy} - pi*u^2 = 1"}) {
      VERIFY_NEAR(loss(pasted), typed, 1e-14 * typed);
    }
  }

  void a_mistake_is_told_with_its_place_and_cause_data() {
    QTest::addColumn<QString>("override");
    QTest::addColumn<QString>("message");
    const std::string deep = "problem.equation=u=" + std::string(5000, '(');
    const std::string lengthy = "problem.equation=u=" + std::string(20000, '1');
    const std::vector<std::pair<std::string, const char*>> rows{
        {"training.step_size=0", "--set: training.step_size is 0, but must be above 0"},
        {"training.step_size=-1", "must be above 0"},
        {"training.step_size=nan", "must be a finite number"},
        {"training.step_size=true", "must be a number"},
        {"training.step_size=0,5", "must be a number, such as 0.05"},
        {"training.stepsize=1", "did you mean \"step_size\"?"},
        {"training.methods=sdg", "did you mean \"sgd\"?"},
        {"training.batch=0", "at least 1, or \"all\""},
        {"training.steps=1.5", "a whole number"},
        {"training.start=[1, 2]", "has 2 values, but the network has 31 parameters"},
        {"training.start=low", "names no minimizer"},
        {"training.members=2000000", "past the limit of 1000000"},
        {"network.hidden=[9000, 9000]", "past the limit of 20000000"},
        {"points.grid=[1e9]", "past the limit"},
        {"points.grid=[10, 10]", "one for each of the 1 coordinates"},
        {"format=3", "reads formats from 1 up to 2"},
        {"problem.domain.x=[1, 0]", "the lower bound must come first"},
        {"problem.domain.sin=[0, 1]", "a name that formulas already use"},
        {"problem.equation=u_zz = 1", "uses u_zz, but the domain has only x (at character 1)"},
        {"problem.equation=u_xxxxx = 1", "up to fourth order"},
        {"problem.equation=u = 2x", "write 2*x (at character 6)"},
        {"problem.equation=u'' = 1", "write derivatives as u_x and u_xx"},
        {"problem.equation=u = np.sin(x)", "leave out the module, and write sin"},
        {"problem.equation=u = 0,5", "write 0.5"},
        {"problem.equation=u = sinn(x)", "did you mean"},
        {"problem.equation=u = (x", "lacks a closing )"},
        {"problem.equation=x = 1", "does not involve u"},
        {"problem.equation=u_n = 1", "only in a boundary condition"},
        {"problem.equation=u = f^2", "linear in f"},
        {"problem.equation=u_xx = sqrt(x - 0.5)", "problem.equation is not finite at x = 0"},

        {"problem.exact=log(x)", "problem.exact is not finite at x = 0"},
        {"problem.exact=u", "coordinates alone"},
        {"problem.define={ a = 'b', b = 'a + 1' }", "depends on itself"},
        {"problem.boundary=[{ where = 'x_mid', condition = 'u' }]",
         "the faces are x_min and x_max"},
        {"problem.boundary=[{ where = 'x_min', condition = 'periodic' }]", "both faces"},
        {deep, "nested more than"},
        {lengthy, "longer than the limit"},
        {"nothing", "must have the form key=value"}};
    for (const auto& [text, message] : rows) {
      QTest::newRow(text.substr(0, 60).c_str()) << QString::fromStdString(text) << QString(message);
    }
  }
  void a_mistake_is_told_with_its_place_and_cause() {
    QFETCH(QString, override);
    QFETCH(QString, message);
    VERIFY_CONTAINS(refusal([&] { return Setup(parsed(minimal, {override.toStdString()})); }),
                    message);
  }

  void all_mistakes_of_a_file_come_at_once_with_their_lines() {
    const QString message = refusal(
        [] { return parsed(std::string(minimal) + "[training]\nstep_size = -0.05\nsed = 1\n"); });
    VERIFY_CONTAINS(message, "a.toml:6: training.step_size is -0.05, but must be above 0");
    VERIFY_CONTAINS(message, "a.toml:7: training.sed is not a known key; did you mean \"seed\"?");
    VERIFY_CONTAINS(refusal([] { return parsed("\n[training]\nstep_size = 0,5\n"); }),
                    "a.toml:3: this is not valid TOML");
    VERIFY_CONTAINS(refusal([] { return load_experiment("poison-1d"); }),
                    "did you mean \"poisson-1d\"?");
    VERIFY_CONTAINS(refusal([] { return load_experiment("no/such.toml"); }),
                    "no/such.toml: cannot be read");
  }

  // Found by fuzzing.
  void letters_beyond_ascii_may_stand_anywhere() {
    QCOMPARE(parsed(minimal, {"title=é π"}).title, "é π");
    QCOMPARE(parsed("title = \"\"\"a \\\n  π\"\"\"\n" + std::string(minimal)).title, "a π");
    VERIFY_CONTAINS(refusal([] { return parsed("[problem.define]\nε = 0.1"); }), "needs quotes");
    VERIFY_CONTAINS(refusal([] { return parsed("format\u00A0= 1"); }), "no-break spaces");
  }

  void a_huge_key_or_chain_of_definitions_is_refused() {
    std::string key = "a";
    for (int i = 0; i < 100'000; ++i) key += ".a";
    VERIFY_CONTAINS(refusal([&] { return parsed(key + " = 1"); }), "more than 16 parts");
    VERIFY_CONTAINS(refusal([] { return parsed(std::string(500'001, '=')); }), "500000 keys");
    std::string chain = std::string(minimal) + "[problem.define]\n";
    for (int i = 100; i < 900; ++i) chain += fmt::format("a{} = \"a{}*a{}\"\n", i, i + 1, i + 1);
    VERIFY_CONTAINS(refusal([&] { return parsed(chain + "a900 = \"x\""); }),
                    "a chain of more than");
  }

  void a_file_as_people_save_it_reads_as_the_clean_one() {
    const Experiment clean = parsed(std::string(minimal) +
                                    "[training]\nmethods = [\"sgd\"]\nsteps = 1000\nnudge = 1.0\n");
    QVERIFY(clean == parsed("\xEF\xBB\xBF[Problem]\r\ndomain\t=\t{ X = [0.0, 1.0] }  \r\nEquation "
                            "= \"u_xx = f\"\r\nexact = 'x^3'\r\n"
                            "[TRAINING]\r\nmethods = \" SGD\"\r\nsteps = 1e3\r\nnudge = 1"));
  }

  void an_override_replaces_the_key_that_it_contradicts() {
    QVERIFY(
        !load_experiment("poisson-1d", Overrides{"training.step_size=0.01"}).training.step_ratio);
    QCOMPARE(
        load_experiment("one-neuron", Overrides{"training.step_ratio=0.5"}).training.step_ratio,
        0.5);
    QVERIFY(load_experiment("poisson-1d", Overrides{"points.interior=50"}).points.layout ==
            Layout::random);
    QVERIFY(
        load_experiment("poisson-1d", Overrides{"network.hidden=[4, 4]", "training.start=random"})
            .minimizers.empty());
  }

  void every_built_in_experiment_survives_saving() {
    const Experiment base = load_experiment("poisson-1d");
    for (const std::string& name : resource_names("experiments")) {
      const Experiment experiment = load_experiment(name);
      QVERIFY2(parsed(to_toml(experiment)) == experiment, name.c_str());
      if (experiment.kind != base.kind) continue;
      QVERIFY2(load_experiment("poisson-1d", overrides_between(base, experiment)) == experiment,
               name.c_str());
    }
  }

  void any_settings_survive_saving() {
    QVERIFY(rc::check([] {
      Experiment experiment = load_experiment("poisson-1d");
      const auto positive = [] {
        return std::ldexp(*rc::gen::inRange(1, 1 << 30) / 3.0, *rc::gen::inRange(-300, 300));
      };
      experiment.title = *rc::gen::container<std::string>(rc::gen::inRange<char>(1, 127));
      experiment.minimizers[1].parameters[*rc::gen::inRange<std::size_t>(0, 30)] = -positive();
      experiment.training.step_ratio = positive();
      experiment.training.seed = *rc::gen::arbitrary<std::int64_t>();
      experiment.training.changes = {{3, positive(), batch_all, {}}, {3, {}, 7, positive()}};
      RC_ASSERT(parsed(to_toml(experiment)) == experiment);
    }));
  }

  void the_stored_experiment_of_format_1_opens_whole() {
    const Experiment experiment = load_experiment("tests/samples/experiment-1.toml");
    QCOMPARE(experiment.problem.domain[0].high, "2*pi");
    QCOMPARE(experiment.problem.boundary.size(), 2U);
    QCOMPARE(experiment.problem.reference.values, (std::vector<double>{0, 0, 0, 1, 0.5, -0.84}));
    QCOMPARE(experiment.minimizers[0].parameters,
             (std::vector<double>{1, -4, 0, 0, 0.5, 0, 2, 0, 0}));
    QCOMPARE(experiment.training.rule.boundary_batch, 8);
    QCOMPARE(experiment.training.changes[1].kick, 0.002);
    QVERIFY(parsed(to_toml(experiment)) == experiment);
  }

  void a_csv_reads_the_same_however_it_was_saved() {
    for (const char* text :
         {"x,u\n0.5,-1\n2,3e0\n", "\xEF\xBB\xBFx;u\r\n0,5;-1\r\n\r\n2;3\r\n;\r\n",
          "Run of May\n\nx\tu\n0.5\t−1\n2\t3", "# x u\n 0.5  -1\n 2 3\n",
          "\"x\", \"u\",\r\"0.5\", -1,\r2, +3,\r"}) {
      const NumberTable table = parse_table(text, "a.csv");
      QCOMPARE(table.header, (std::vector<std::string>{"x", "u"}));
      QCOMPARE(table.values, (std::vector<double>{0.5, -1, 2, 3}));
    }
    VERIFY_CONTAINS(refusal([] { return parse_table("x,u\n1,2\n3,n/a\n", "a.csv"); }),
                    "a.csv:3: column 2 is \"n/a\"");
    VERIFY_CONTAINS(refusal([] { return parse_table("x,u\nn/a,2\n3,4\n", "a.csv"); }),
                    "a.csv:2: column 1 is \"n/a\"");
    VERIFY_CONTAINS(refusal([] { return parse_table("1,2\n0,5,3\n", "a.csv"); }),
                    "a.csv:2: this row has 3 values");
    VERIFY_CONTAINS(refusal([] { return parse_table("x,u\n1,2\n#N/A,4\n", "a.csv"); }),
                    "a.csv:3: column 1 is \"#N/A\"");
  }

  void a_reference_is_read_from_beside_its_file_by_column_name() {
    const QTemporaryDir temporary;
    const std::filesystem::path folder = temporary.filePath("résumé 1").toStdString();
    std::filesystem::create_directory(folder);
    write_file(folder / "u.csv", "U;note;x;by\nK;;m\n3;checked;0,25\n4;;0,75;me\n");
    write_file(folder / "a.toml",
               "[problem]\ndomain = { x = [0, 1] }\nequation = 'u_xx'\nreference = 'u.csv'\n"
               "boundary = [{ where = 'x_min', condition = 'u = 1' }]");
    const Setup setup(load_experiment((folder / "a.toml").string()));
    Vector constant = Vector::Zero(31);
    constant[30] = 3;
    VERIFY_NEAR(setup.objective().relative_error(constant), 1.0 / 5, 1e-15);
  }

  void text_stays_text() {
    QCOMPARE(csv_text("=1+1"), "'=1+1");
    QCOMPARE(csv_text("a, \"b\""), R"("a, ""b""")");
    QCOMPARE(shell_word("it's $(x)"), R"('it'\''s $(x)')");
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::InputTest)
#include "input_test.moc"
