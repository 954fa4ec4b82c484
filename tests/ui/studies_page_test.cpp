// The Studies page as a user works it: set up, run, watch, cancel, and click a cell.
#include "ui/studies/studies_page.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QTableView>
#include <QTemporaryDir>
#include <QTest>

#include <QMessageBox>
#include <QTimer>
#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/lab/drawing/ranges.h"
#include "core/study/study.h"
#include "tests/support.h"
#include "ui/plots/figure_view.h"
#include "ui/session/recipe.h"
#include "ui/studies/study_export.h"

using namespace pinnscope;

namespace {

using Overrides = std::vector<std::string>;

constexpr int patience = 120'000;

const Overrides small_map{"study.rows=2",    "study.least_batch=8", "study.greatest_batch=32",
                          "study.columns=3", "training.members=2",  "training.steps=100"};

}  // namespace

class StudiesPageTest : public QObject {
  Q_OBJECT

  std::unique_ptr<StudiesPage> page_;

  template <class Widget>
  [[nodiscard]] Widget& find(const QString& name) const {
    auto* found = page_->findChild<Widget*>(name);
    if (found == nullptr) throw std::out_of_range("nothing is called " + name.toStdString());
    return *found;
  }

  [[nodiscard]] QString status() const { return find<QLabel>("Study status").text(); }
  [[nodiscard]] const Figure& figure() const { return page_->figure_view()->figure(); }

  void open(const std::string& name, const Overrides& overrides) const {
    page_->open_study(load_source("studies", name), overrides);
  }

  void type(const QString& field, const QString& text) const {
    auto& edit = find<QLineEdit>(field);
    edit.selectAll();
    QTest::keyClicks(&edit, text);
  }

  void press_run() const { QTest::mouseClick(&find<QPushButton>("Run the study"), Qt::LeftButton); }

  [[nodiscard]] bool ends() const {
    return QTest::qWaitFor([this] { return !page_->running(); }, patience);
  }

 private slots:
  void init() {
    page_ = std::make_unique<StudiesPage>();
    page_->resize(1000, 700);
    page_->show();
  }

  void cleanup() { page_.reset(); }

  void every_built_in_study_shows_its_settings() {
    auto& menu = find<QComboBox>("Study");
    QCOMPARE(menu.count(), std::ssize(study_names()));
    for (int index = 0; const std::string& name : study_names()) {
      menu.setCurrentIndex(index++);
      QCOMPARE(page_->command(), "pinnscope-cli study " + name);
      QCOMPARE(status(), "");
      QVERIFY(find<QComboBox>("Experiment").count() > 1);
    }
  }

  void it_shows_what_the_command_line_computes_and_a_cell_opens() {
    open("stability-map", small_map);
    type("Columns", "5");  // not entered, as when the next thing is a click on Run
    press_run();
    QVERIFY(ends());
    QVERIFY2(status().startsWith("Finished"), qPrintable(status()));
    Overrides typed = small_map;
    typed.emplace_back("study.columns=5");
    const StudyResult expected = load_study("stability-map", typed).run();
    QVERIFY(figure().panels[0] == expected.figures[0].panels[0]);
    QCOMPARE(find<QTableView>("Claims").model()->rowCount(), std::ssize(expected.claims));

    QVERIFY2(status().contains("claims by linear stability theory"), qPrintable(status()));
    QVERIFY(
        find<QTableView>("Claims").model()->index(0, 1).data().toString().startsWith("By linear"));

    std::optional<Experiment> chosen;
    connect(page_.get(), &StudiesPage::experiment_chosen, this,
            [&](const Experiment& experiment) { chosen = experiment; });
    const FigureView& view = *page_->figure_view();
    QTest::mouseClick(view.panel_widget("map"), Qt::LeftButton, {},
                      view.position_of("map", 0.068, 9).toPoint());
    QVERIFY(chosen.has_value());
    QCOMPARE(chosen->training.rule.batch, 8);
    // The fourth of five columns from 0.35 to 1.35 times GD's limit.
    QVERIFY(std::abs(chosen->training.step_size - 1.1 * 0.06421861) < 1e-7);
  }

  void the_figure_fills_in_and_cancel_keeps_it() {
    open("critical-step", {"training.members=5000"});
    press_run();
    QTRY_VERIFY_WITH_TIMEOUT(has_data(figure().panels[0]) && status().contains("left"), patience);
    QVERIFY(find<QProgressBar>("Study progress").isVisible());
    press_run();
    QVERIFY(ends());
    QVERIFY2(status().startsWith("Cancelled"), qPrintable(status()));
    QVERIFY(has_data(figure().panels[0]));
    QVERIFY(figure().caption.find("Unfinished") != std::string::npos);
    QCOMPARE(find<QTableView>("Claims").model()->rowCount(), 0);

    // Looking at another study loses nothing.
    find<QComboBox>("Study").setCurrentIndex(1);
    QVERIFY(!has_data(figure().panels[0]));
    find<QComboBox>("Study").setCurrentIndex(0);
    QVERIFY(has_data(figure().panels[0]));
  }

  void a_wrong_setting_is_named_and_nothing_runs() {
    open("stability-map", small_map);
    type("Rows", "0");
    press_run();
    QVERIFY(!page_->running());
    QVERIFY2(status().contains("study.rows is 0"), qPrintable(status()));
    QCOMPARE(find<QLineEdit>("Rows").text(), "0");
    find<QPushButton>("Defaults").click();
    QCOMPARE(find<QLineEdit>("Rows").text(), "8");
  }

  void the_form_never_shows_a_files_syntax() {
    auto& menu = find<QComboBox>("Study");
    for (int index = 0; index < menu.count(); ++index) {
      menu.setCurrentIndex(index);
      for (const QLineEdit* field : page_->findChildren<QLineEdit*>())
        QVERIFY2(!field->text().contains(QRegularExpression("[\"\\[{]|true|false")),
                 qPrintable(field->text()));
    }
    open("critical-step", {});
    find<QCheckBox>("Methods: Momentum").click();
    find<QCheckBox>("Methods: GD").click();
    auto& start = find<QComboBox>("Start");
    start.setCurrentText("high");
    emit start.activated(start.currentIndex());
    QCOMPARE(page_->command(),
             "pinnscope-cli study critical-step --set 'training.methods=[\"sgd\", \"momentum\"]'"
             " --set training.start=high");
    open("weak-order", {});
    type("Step sizes", "0.02 0.01; 0.005");
    QTest::keyClick(&find<QLineEdit>("Step sizes"), Qt::Key_Return);
    QCOMPARE(find<QLineEdit>("Step sizes").text(), "0.005, 0.01, 0.02");
  }

  void a_sweep_gets_its_keys_from_the_form() {
    page_->open_study({"mine.toml",
                       "[study]\nkind = 'sweep'\nexperiment = 'one-neuron'\n"
                       "vary = { 'training.batch' = [4, 8] }\n[training]\nsteps = 5\nmembers = 1",
                       {}});
    QCOMPARE(find<QLineEdit>("Values 1").text(), "4, 8");
    find<QCheckBox>("Measure: sharpness").click();
    type("Varied key 2", "network.activation");
    type("Values 2", "tanh, sin");
    press_run();
    QVERIFY(ends());
    const Study run(Source{.text = page_->recipe()});
    const std::string vary =
        std::ranges::find(run.settings(), "study.vary", &StudySetting::key)->value;
    QCOMPARE(QString::fromStdString(vary).remove('"').remove('\''),
             "network.activation = tanh, sin; training.batch = 4, 8");
    const Panel& map = figure().panels.at(0);
    QVERIFY(map.id == "end-sharpness-gd" && map.map && map.map->values.size() == 4);
    QCOMPARE(map.x.categories, (std::vector<std::string>{"tanh", "sin"}));
    QVERIFY(figure().panels.back().id.starts_with("end-relative_error") &&
            figure().panels.back().map->scale.logarithmic);
    QCOMPARE(find<QLineEdit>("Values 1").text(), "tanh, sin");
  }

  void a_finished_folder_opens_without_training_again() {
    const QTemporaryDir folder;
    const std::filesystem::path kept = folder.filePath("kept").toStdString();
    const StudyResult result = load_study("stability-map", small_map).run();
    result.store(result, kept);
    const auto opened = std::get<StudyToOpen>(open_named((kept / "summary.json").string()));
    std::size_t done_at_first = 0;
    const StudyResult again =
        Study(opened.source)
            .run({.partial = [&](const StudyResult& so_far) { done_at_first += so_far.units_done; },
                  .stored = opened.stored});
    QCOMPARE(done_at_first, result.units);
    QCOMPARE(to_json(again), to_json(result));
    export_study(opened, kept / "figure.csv");
    VERIFY_CONTAINS(testing::content_of(folder.filePath("kept/figure.csv")), "panel,series,label");
    Overrides other = small_map;
    other.emplace_back("training.seed=5");
    const StudyResult second = load_study("stability-map", other).run();
    QVERIFY_THROWS_EXCEPTION(InputError, second.store(second, kept));
  }

  void closing_asks_about_a_result_that_is_not_saved() {
    page_->open_study(load_source("studies", "stability-map"), small_map);
    QVERIFY(page_->may_close());
    press_run();
    QVERIFY(ends());
    for (const auto answer : {QMessageBox::Cancel, QMessageBox::Discard}) {
      QTimer::singleShot(0, [answer] {
        qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->button(answer)->click();
      });
      QCOMPARE(page_->may_close(), answer == QMessageBox::Discard);
    }
  }

  void the_live_labs_experiment_can_be_studied() {
    page_->set_lab_experiment(load_experiment("poisson-1d", Overrides{"training.batch=7"}));
    auto& experiments = find<QComboBox>("Experiment");
    experiments.setCurrentIndex(experiments.findText("the live lab's"));
    emit experiments.activated(experiments.currentIndex());
    QCOMPARE(find<QLineEdit>("Batch size").text(), "7");
  }

  void an_exported_picture_carries_its_study() {
    const QTemporaryDir folder;
    const std::string file = folder.filePath("map.svg").toStdString();
    export_study({load_source("studies", "stability-map"), small_map}, file);
    const Study reopened(
        Source{.name = file, .text = read_recipe(read_file(file, 1U << 24U), file)});
    QCOMPARE(to_json(reopened.run()), to_json(load_study("stability-map", small_map).run()));
    QVERIFY_THROWS_EXCEPTION(InputError, export_study({load_source("studies", "paper")}, file));
  }
};

QTEST_MAIN(StudiesPageTest)
#include "studies_page_test.moc"
