// The problem editor and the sliders for definitions, driven by keys and clicks.
#include "ui/editors/problem_editor.h"

#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QSignalSpy>
#include <QSlider>
#include <QTemporaryDir>
#include <QTest>

#include "core/experiment/experiment_file.h"
#include "core/experiment/validate.h"
#include "core/files/files.h"
#include "core/lab/problem_draft.h"
#include "core/training/simulation.h"
#include "ui/editors/problem_editor_fields.h"
#include "ui/editors/problem_editor_rows.h"
#include "ui/editors/problem_editor_sliders.h"
#include "ui/editors/region_view.h"

using namespace pinnscope;

class ProblemEditorTest : public QObject {
  Q_OBJECT

  std::unique_ptr<ProblemEditor> editor_;

  // The last one, where there is one to a row.
  [[nodiscard]] FormulaField* field(const QString& name) const {
    return dynamic_cast<FormulaField*>(editor_->findChildren<QLineEdit*>(name).last());
  }

  void type(const QString& name, const QString& text) const {
    field(name)->selectAll();
    QTest::keyClick(field(name), Qt::Key_Delete);
    QTest::keyClicks(field(name), text);
  }

  void press(const QString& name) const {
    editor_->findChildren<QAbstractButton*>(name).last()->click();
  }

  [[nodiscard]] QString message_under(const QString& name) const {
    return field(name)->parentWidget()->findChild<QLabel*>("message")->text();
  }

 private slots:
  void only_the_equation_the_domain_and_the_conditions_are_open_and_a_new_unknown_is_offered() {
    ProblemEditor editor;
    editor.set_experiment(load_experiment("poisson-1d"));
    editor.show();
    const auto part = [&](const char* name) { return editor.findChild<QWidget*>(name); };
    QVERIFY(!part("Activation")->isVisible() && !part("Add an unknown")->isVisible());
    editor.findChild<QAbstractButton*>("Network section")->click();
    QVERIFY(part("Activation")->isVisible());
    auto* equation = qobject_cast<QLineEdit*>(editor.focusWidget());
    QVERIFY(equation != nullptr);
    equation->selectAll();
    QTest::keyClicks(equation, "u_x = v_x");
    auto* offer = editor.findChild<QAbstractButton*>("Add an unknown");
    QVERIFY(offer->isVisible() && offer->text() == "Solve for v too");
    offer->click();
    QCOMPARE(editor.findChild<QLineEdit*>("Unknowns")->text(), "u, v");
  }

  void init() {
    editor_ = std::make_unique<ProblemEditor>();
    editor_->set_experiment(load_experiment("poisson-1d"));
    editor_->show();
  }

  void an_untouched_experiment_comes_back_as_it_was() {
    for (const std::string& name : resource_names("experiments")) {
      const Experiment experiment = load_experiment(name);
      editor_->set_experiment(experiment);
      QVERIFY2(editor_->valid() && !editor_->modified(), name.c_str());
      QVERIFY2(experiment.kind != ModelKind::pinn || editor_->experiment() == experiment,
               name.c_str());
    }
    for (const Experiment& starter : starter_problems()) QVERIFY(validate(starter).empty());
  }

  void scaling_follows_the_problem_until_the_user_decides() {
    const auto scale = [&] { return editor_->experiment().problem.scale; };
    type("Exact solution", "300 + x");
    QCOMPARE(scale(), Scaling::automatic);
    type("Exact solution", "3 + x");
    QCOMPARE(scale(), Scaling::none);
    type("Exact solution", "300 + x");
    press("Scale automatically");
    type("Exact solution", "400 + x");
    QCOMPARE(scale(), Scaling::none);
  }

  void a_mistake_is_marked_at_its_character_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("typed");
    QTest::addColumn<int>("position");
    QTest::addColumn<QString>("marked");
    QTest::newRow("unknown name") << "Equation" << "u_xx + kappa*u = f" << 7 << "kappa";
    QTest::newRow("after spaces") << "Equation" << "  u_xx = f ? 2" << 11 << "?";
    QTest::newRow("in the solution") << "Exact solution" << "sin(x) + w" << 9 << "w";
    QTest::newRow("no number") << "Neurons per hidden layer" << "ten" << 0 << "ten";
    QTest::newRow("past a limit") << "Neurons per hidden layer" << "1e9" << 0 << "1e9";
  }

  void a_mistake_is_marked_at_its_character() {
    QFETCH(QString, name);
    QFETCH(QString, typed);
    type(name, typed);
    const auto [first, end] = field(name)->marked();
    QTEST(first, "position");
    QTEST(typed.mid(first, end - first), "marked");
    QVERIFY(!message_under(name).isEmpty());
    QVERIFY(!editor_->findChild<QPushButton*>("Run")->isEnabled());
  }

  void a_column_counts_characters_and_not_bytes() {
    field("Equation")->selectAll();
    field("Equation")->insert("Δu − π×w = f");
    QCOMPARE(field("Equation")->marked(), std::pair(7, 8));
  }

  void a_newcomer_types_a_pde_and_it_trains() {
    type("Equation", "u_t = nu*u_xx");
    QCOMPARE(editor_->experiment().problem.domain.size(), 2U);  // t came with u_t
    QCOMPARE(editor_->findChild<QPushButton*>("Define a name")->text(), "Define nu");
    press("Define a name");
    type("Definition", "0.1");
    type("Exact solution", "");
    QVERIFY(!editor_->valid());
    press("Add a condition");
    press("Add a condition");
    type("Condition", "u = cos(pi*x/2)");

    std::optional<Experiment> applied;
    connect(editor_.get(), &ProblemEditor::applied, this,
            [&](const Experiment& experiment) { applied = experiment; });
    QTest::keyClick(field("Condition"), Qt::Key_Return);
    QVERIFY(applied && !editor_->modified());
    QVERIFY(applied->problem.boundary ==
            std::vector<BoundaryBlock>(
                {{{"x_min", "x_max"}, {"u = 0"}}, {{"t_min"}, {"u = cos(pi*x/2)"}}}));
    QVERIFY(applied->minimizers.empty() && applied->training.start.random());
    QCOMPARE(applied->title, "Your own PDE");

    const Setup setup(*applied);
    Track track = start_track(setup, Method::sgd, 0);
    const double before = measure(setup, track).loss;
    advance_track(setup, track, 500);
    QVERIFY(measure(setup, track).loss < before);
  }

  void a_plate_with_a_hole_is_typed_and_clicked_together() {
    type("Equation", "u_xx + u_yy = 0");
    type("Exact solution", "");
    press("Add a shape");
    type("Place of the shape", "(0.2, 0)");
    type("Size of the shape", "0.4");
    auto* drawing = editor_->findChild<RegionView*>();
    QTRY_VERIFY(drawing->sketch().edges.size() == 5 &&
                drawing->sketch().edges[4].points.maxCoeff() > 0.59);
    QTest::mouseClick(drawing, Qt::LeftButton, {}, drawing->label_of(4).center().toPoint());
    type("Condition", "u = 1; u_n = w");
    QCOMPARE(field("Condition")->marked(), std::pair(13, 14));
    type("Condition", "u = 1");
    press("Add a condition");
    QVERIFY(editor_->valid());
    const Problem problem = editor_->experiment().problem;
    QCOMPARE(problem.region, "domain - hole");
    QVERIFY(problem.boundary ==
            std::vector<BoundaryBlock>(
                {{{"hole"}, {"u = 1"}}, {{"x_min", "x_max", "y_min", "y_max"}, {"u = 0"}}}));
    QTRY_COMPARE(drawing->sketch().held.size(), 2U);

    type("Size of the shape", "3");
    QTRY_COMPARE(message_under("Formula of the region"),
                 "The region is empty: no point of the domain lies in it.");
    QVERIFY(!editor_->valid());
  }

  void data_and_a_coefficient_make_an_inverse_problem() {
    const QTemporaryDir folder;
    write_file(folder.filePath("good.csv").toStdString(), "x,u,q\n0,1,2\n");
    write_file(folder.filePath("bad.csv").toStdString(), "y,u\n0,1\n");
    type("Equation", "u_xx = k*u");
    press("Define a name");
    QTest::keyClick(editor_->findChild<QComboBox*>("Kind of name"), Qt::Key_Down);
    press("Add data");
    auto* table =
        dynamic_cast<TableButton*>(editor_->findChild<QPushButton*>("Table of measurements"));
    table->open(folder.filePath("bad.csv"));
    QVERIFY(message_under("Condition on the data").contains("no column named x"));
    table->open(folder.filePath("good.csv"));
    QVERIFY(editor_->valid());
    QCOMPARE(editor_->experiment().problem.infer.at("k"), 1.0);
    QCOMPARE(editor_->experiment().problem.data.at(0).table.rows(), 1U);
    QVERIFY(message_under("Condition on the data").contains("not used: \"q\""));
    type("Condition on the data", "u_x = q");
    QCOMPARE(editor_->experiment().problem.data.at(0).table,
             (DataTable{{"x", "u", "q"}, {0, 1, 2}}));
  }

  void going_back_to_the_old_equation_brings_back_its_minimizers() {
    type("Equation", "u_xx + u_yy = f");
    QVERIFY(editor_->valid() && editor_->experiment().minimizers.empty());
    type("Equation", "u_xx = f");
    QVERIFY(editor_->experiment() == load_experiment("poisson-1d"));
  }

  void other_points_keep_the_minimizers() {
    QTest::keyClick(editor_->findChild<QComboBox*>("Layout of the points"), Qt::Key_End);
    type("Points inside", "300");
    const Experiment experiment = editor_->experiment();
    QVERIFY(experiment.points.layout == Layout::sobol && experiment.points.interior == 300);
    QCOMPARE(experiment.minimizers.size(), 2U);
  }

  void a_name_cannot_be_defined_twice() {
    for (int i = 0; i < 2; ++i) {
      press("Define a name");
      type("Name", "k");
      type("Definition", "2");
    }
    QCOMPARE(message_under("Name"), "k is defined twice.");
    field("Name")->parentWidget()->findChild<QAbstractButton*>("Remove")->click();
    QVERIFY(editor_->valid());
  }

  void each_number_gets_a_slider() {
    DefineSliders sliders;
    const QSignalSpy changes(&sliders, &DefineSliders::changed);
    sliders.set_define({{"k", "2"}, {"g", "sin(x)"}, {"shift", "0"}});
    QCOMPARE(sliders.findChildren<QSlider*>().size(), 2);
    QVERIFY(changes.isEmpty());
    auto* slider = sliders.findChild<QSlider*>("k");
    QTest::keyClick(slider, Qt::Key_Right);
    QCOMPARE(changes.last(), QVariantList({"k", "2.2"}));
    QTest::keyClick(slider, Qt::Key_End);
    QCOMPARE(changes.last(), QVariantList({"k", "20"}));

    auto* typed = sliders.findChild<QLineEdit*>("Value of shift");
    for (const char* text : {"-1,75e-5", "nonsense"}) {
      typed->selectAll();
      QTest::keyClicks(typed, text);
      QTest::keyClick(typed, Qt::Key_Return);
      QCOMPARE(changes.last(), QVariantList({"shift", "-1.75e-05"}));
    }
    sliders.set_define({});
    QVERIFY(sliders.empty());
  }
};

QTEST_MAIN(ProblemEditorTest)
#include "problem_editor_test.moc"
