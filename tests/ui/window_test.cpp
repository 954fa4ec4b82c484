// The real window, driven by mouse and keyboard, and the program around it.
#include <QClipboard>
#include <QDoubleSpinBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QImageReader>
#include <QMessageBox>
#include <QMimeData>
#include <QProcess>
#include <QPushButton>
#include <QScrollBar>
#include <QSlider>
#include <QToolButton>

#include "tests/support.h"
#include "tests/ui/window_driver.h"
#include "ui/editors/problem_editor.h"
#include "ui/export/export_dialog.h"
#include "ui/session/recipe.h"
#include "ui/studies/studies_page.h"
#include "ui/window/appearance.h"

using namespace pinnscope;

namespace {

using pinnscope::testing::content_of;

// Answers the dialog that `open` brings up.
template <class Dialog>
void answering(const std::function<void()>& open, const std::function<void(Dialog&)>& answer) {
  QTimer timer;
  QObject::connect(&timer, &QTimer::timeout, [&] {
    if (auto* dialog = qobject_cast<Dialog*>(QApplication::activeModalWidget())) answer(*dialog);
  });
  timer.start(10);
  open();
}

// Chooses the command, and gives its file dialog a path in the driver's folder.
QString with_file(const WindowDriver& driver, const QString& command, const QString& name) {
  QString path = driver.folder.filePath(name);
  answering<QFileDialog>([&] { driver.find<QAction>(command).trigger(); },
                         [&](QFileDialog& dialog) {
                           dialog.findChild<QLineEdit*>("fileNameEdit")->setText(path);
                           static_cast<QDialog&>(dialog).accept();
                         });
  driver.window->activateWindow();
  return path;
}

struct Ending {
  int status = 0;
  QString errors;
};

// With a display that does not exist.
Ending run_program(const QString& program, const QStringList& arguments) {
  QProcess process;
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("QT_QPA_PLATFORM", "none");
  process.setProcessEnvironment(environment);
  process.start(qEnvironmentVariable("PINNSCOPE_BIN") + '/' + program, arguments);
  process.waitForFinished(patience);
  return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
          process.readAllStandardError()};
}

QString window_program() { return qEnvironmentVariable("PINNSCOPE_BIN") + "/pinnscope"; }

QString sentences_in(const WindowDriver& driver) {
  return driver.find<QWidget>("Predictions and outcomes").accessibleDescription();
}

}  // namespace

class WindowTest : public QObject {
  Q_OBJECT

 private slots:
  void it_opens_running_and_fits_a_small_screen() {
    const WindowDriver driver(quick_example());
    QTRY_VERIFY_WITH_TIMEOUT(driver.lab().step() > 3, patience);
    QCOMPARE(driver.window->size(), QSize(1280, 720));
    const QSize least = driver.window->minimumSizeHint();
    QVERIFY2(least.width() <= 800 && least.height() <= 560, qPrintable(QDebug::toString(least)));
    QVERIFY(sentences_in(driver).contains("GD should leave"));
    driver.window->appearance().set_presenting(true);
    QTRY_VERIFY(driver.window->minimumSizeHint().width() <= 1024);
    QVERIFY(driver.find<QComboBox>("Problem").isVisible() &&
            !driver.find<QWidget>("Network view").isVisible());
    driver.press(Qt::Key_Escape);
    QVERIFY(driver.find<QWidget>("Network view").isVisible());

    driver.window->resize(800, 560);
    for (const auto page : {MainWindow::Page::lessons, MainWindow::Page::lab}) {
      driver.window->show_page(page);
      QApplication::processEvents();
      QCOMPARE(driver.window->size(), QSize(800, 560));
    }
  }

  void every_control_has_a_name_and_a_tooltip() {
    const WindowDriver driver(quick_example());
    int controls = 0;
    for (const QWidget* widget : driver.window->lab_page().findChildren<QWidget*>()) {
      const bool control = widget->inherits("QAbstractButton") || widget->inherits("QLineEdit") ||
                           widget->inherits("QComboBox") || widget->inherits("QAbstractSlider");
      if (!control || widget->inherits("QScrollBar") || widget->parent()->inherits("QTabBar"))
        continue;
      ++controls;
      QVERIFY2(!widget->accessibleName().isEmpty(), widget->metaObject()->className());
      QVERIFY2(!widget->toolTip().isEmpty(), qPrintable(widget->accessibleName()));
      QVERIFY((widget->focusPolicy() & Qt::TabFocus) != 0);
    }
    QVERIFY(controls > 30);
  }

  void the_keys_pause_step_and_reset() {
    const WindowDriver driver(quick_example());
    Lab& lab = driver.lab();
    driver.press(Qt::Key_Space);
    QVERIFY(settles(lab));
    const std::int64_t paused_at = lab.step();
    for (const Qt::Key key : {Qt::Key_Period, Qt::Key_Period, Qt::Key_Period}) driver.press(key);
    QVERIFY(settles(lab));
    QCOMPARE(lab.step(), paused_at + 3);
    driver.press(Qt::Key_Comma);
    QVERIFY(settles(lab));
    QCOMPARE(lab.step(), paused_at + 2);
    driver.press(Qt::Key_K);
    driver.press(Qt::Key_BracketRight);
    QVERIFY(settles(lab));
    QVERIFY(lab.experiment().training.changes.at(0).kick && lab.controls().speed > usual_speed);
    driver.press(Qt::Key_R);
    QVERIFY(settles(lab));
    QVERIFY(lab.step() == 0 && lab.experiment().training.changes.empty());
  }

  void a_problem_keeps_the_ratio_and_a_minimizer_the_step_size() {
    const WindowDriver driver(quick_example());
    driver.press(Qt::Key_Space);
    driver.pick("Problem", "helmholtz-2d");
    QVERIFY(runs_to(driver.lab(), 2));
    QCOMPARE(driver.find<QLineEdit>("Step ratio").text(), "1.1");
    const double step_size = driver.lab().settings().step_size;
    const QRect plots = driver.window->figure_view().geometry();
    driver.pick("Minimizer", "high");
    QVERIFY(runs_to(driver.lab(), 200));
    QCOMPARE(driver.lab().settings().step_size, step_size);
    VERIFY_CONTAINS(driver.message(), "the limit has moved");
    VERIFY_CONTAINS(driver.find<QLabel>("Sentence").text(), "because η is 4144 × its limit");
    QCOMPARE(driver.window->figure_view().geometry(), plots);
    driver.click("Accept");
    QVERIFY(runs_to(driver.lab(), 2));
    // 0.9 times the limit in docs/science.md, 6.071699e-5.
    QCOMPARE(driver.find<QLineEdit>("Step size").text(), "5.465e-5");
    QCOMPARE(driver.find<QComboBox>("Minimizer").currentText(), "high, sharpness 32940");
    QCOMPARE(driver.find<QSlider>("Sharpness").value(),
             driver.find<QSlider>("Sharpness").maximum());
    QVERIFY(panel_in(driver.figure(), "predicted").map &&
            panel_in(driver.figure(), "predicted").large);
  }

  void a_drag_snaps_to_each_limit_and_can_make_the_run_diverge() {
    // With one neuron nudged, a run can come to rest where that one saturates, at a sharpness of 2.
    const WindowDriver driver(
        quick_example({"training.methods=['gd','sgd']", "training.nudged=all"}));
    Lab& lab = driver.lab();
    QVERIFY(runs_to(lab, 20));
    const StepLimits limits = lab.scene().geometry->limits;
    driver.click("All lanes");
    for (const double limit : {limits.sgd_mean_square, limits.gd, limits.sgd_typical}) {
      driver.drag_step_size(limit, 3);
      QVERIFY(lab.settings().step_size == limit);
    }
    QTest::keyClick(&driver.find<StepSlider>("Step size slider"), Qt::Key_PageDown);
    QVERIFY(lab.settings().step_size == limits.gd);

    driver.drag_step_size(15 * limits.gd);
    QVERIFY(runs_to(lab, 3000));
    QVERIFY2(sentences_in(driver).count("Result: diverged") == 2, qPrintable(sentences_in(driver)));
    QVERIFY(series_in(panel_in(driver.figure(), "loss"), "GD").y.size() > 20);
    // With nothing left running, the slider starts again.
    driver.drag_step_size(0.5 * limits.gd);
    QVERIFY(runs_to(lab, 100));
    QCOMPARE(lab.step(), 100);
    QVERIFY(!sentences_in(driver).contains("diverged"));
  }

  void a_field_takes_a_number_as_typed_and_refuses_the_rest() {
    const WindowDriver driver(quick_example());
    QVERIFY(runs_to(driver.lab(), 10));
    driver.type("Step size", " 1,75e-5");
    QCOMPARE(driver.lab().settings().step_size, 1.75e-5);
    for (const char* mistake : {"0", "-1", "nan", "<b>fast"}) {
      driver.type("Step size", mistake);
      QVERIFY2(driver.message().contains(mistake), qPrintable(driver.message()));
      QCOMPARE(driver.find<QLineEdit>("Step size").text(), "1.75e-5");
    }
    driver.window->files().open(driver.folder.filePath("missing.toml"));
    QVERIFY(driver.message().contains("missing.toml"));
    QVERIFY(runs_to(driver.lab(), 20));
    QCOMPARE(driver.lab().step(), 20);
  }

  void a_dropped_picture_gives_the_same_curves() {
    const WindowDriver driver(quick_example());
    Lab& lab = driver.lab();
    lab.set_speed(300);
    QTRY_VERIFY_WITH_TIMEOUT(lab.step() > 30, patience);
    driver.drag_step_size(0.05);
    lab.set_speed(3000);
    QTRY_VERIFY_WITH_TIMEOUT(lab.step() > 600, patience);
    driver.press(Qt::Key_S);
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the run goes on meanwhile
    const Figure exported = driver.figure();

    const WindowDriver other(quick_example({"training.seed=5"}));
    QMimeData dropped;
    dropped.setUrls({QUrl::fromLocalFile(driver.folder.filePath("pinnscope-001.png"))});
    QDragEnterEvent enter({}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QDropEvent drop({}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QApplication::sendEvent(other.window.get(), &enter);
    QApplication::sendEvent(other.window.get(), &drop);
    QTRY_VERIFY_WITH_TIMEOUT(other.lab().experiment().training.seed == 0, patience);
    QVERIFY(settles(other.lab()));
    QVERIFY(!other.lab().experiment().training.changes.empty());
    for (const char* id : {"loss", "covariance", "solution"}) {
      for (const char* method : {"GD", "SGD", "SDE"}) {
        QVERIFY2(series_in(panel_in(other.figure(), id), method) ==
                     series_in(panel_in(exported, id), method),
                 id);
      }
    }
  }

  void figures_go_to_files_and_the_clipboard() {
    const WindowDriver driver(quick_example());
    QVERIFY(runs_to(driver.lab(), 3));
    driver.find<QAction>("Copy figure").trigger();
    QVERIFY(QApplication::clipboard()->image().width() > 1000);
    driver.find<QAction>("Export this plot").trigger();
    auto* dialog = driver.window->findChild<ExportDialog*>();
    QCOMPARE(dialog->options().panels, std::vector<std::string>{"solution"});
    QVERIFY(dialog->save_as(driver.folder.filePath("loss.pdf")));
    QVERIFY(content_of(driver.folder.filePath("loss.pdf")).startsWith("%PDF"));
    dialog->close();

    QVERIFY(content_of(with_file(driver, "Export data", "run.csv")).contains("covariance"));
  }

  void an_animation_has_the_chosen_steps_at_the_chosen_speed() {
    const WindowDriver driver(quick_example());
    QVERIFY(runs_to(driver.lab(), 30));
    driver.find<QAction>("Export animation").trigger();
    auto* dialog = driver.window->findChild<ExportDialog*>();
    driver.find<QDoubleSpinBox>("From step").setValue(10);
    driver.find<QDoubleSpinBox>("To step").setValue(13);
    driver.find<QDoubleSpinBox>("Animation speed").setValue(4);
    const QString path = driver.folder.filePath("run.gif");
    QVERIFY(dialog->save_as(path));
    QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(path), patience);
    QImageReader animation(path);
    QCOMPARE(animation.imageCount(), 4);
    const QImage frame = animation.read();
    QCOMPARE(animation.nextImageDelay(), 250);
    // The slider's lanes are green at the left and red at the right.
    const QRgb left = frame.pixel(70, frame.height() - 35),
               right = frame.pixel(860, frame.height() - 35);
    QVERIFY(qGreen(left) > qRed(left) + 20 && qRed(right) > qGreen(right) + 20);
  }

  void without_a_display_it_says_what_to_do() {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.remove("DISPLAY");
    environment.insert("QT_QPA_PLATFORM", "xcb");
    QProcess program;
    program.setProcessEnvironment(environment);
    program.start(qEnvironmentVariable("PINNSCOPE_BIN") + "/pinnscope", {"--threads", "1"});
    QVERIFY(program.waitForFinished(patience));
    QCOMPARE(program.exitStatus(), QProcess::NormalExit);
    QCOMPARE(program.exitCode(), 1);
    VERIFY_CONTAINS(program.readAllStandardError(), "no window can be opened");
  }

  void a_slide_states_its_step_size() {
    const QTemporaryDir folder;
    const QString path = folder.filePath("slide.svg");
    const QStringList arguments{"parabola", "--preset", "slide", "--export", path};
    QCOMPARE(run_program("pinnscope", arguments).status, 0);
    VERIFY_CONTAINS(QString(content_of(path)).remove(QRegularExpression("\\s*<[^>]*>\\n*")),
                    "η = 0.45 (0.90 ×GD's limit), step 20");
    VERIFY_CONTAINS(content_of(path), ">unstable<");
    QCOMPARE(run_program("pinnscope", arguments + QStringList{"--no-slider"}).status, 0);
    QVERIFY(!content_of(path).contains(">unstable<"));
    VERIFY_CONTAINS(
        run_program("pinnscope", {"parabola", "--to", "21", "--export", path + ".gif"}).errors,
        "the run has the steps 0 to 20");
  }

  void the_export_dialog_and_the_command_line_put_their_content_into_the_built_site() {
    const WindowDriver driver(load_experiment("parabola"));
    QVERIFY(settles(driver.lab()));
    const auto from_dialog = [&] {
      driver.find<QAction>("Export web page").trigger();
      const QString path = driver.folder.filePath("dialog.html");
      const bool saved = driver.window->findChildren<ExportDialog*>().back()->save_as(path);
      return saved ? content_of(path) : QByteArray();
    };
    const auto from_command = [&](const QString& name) {
      const QString path = driver.folder.filePath("command.html");
      return run_program("pinnscope", {name, "--export", path}).status == 0 ? content_of(path)
                                                                            : "failed";
    };
    const QString site = driver.folder.filePath("site.html");
    qputenv("PINNSCOPE_SITE", site.toUtf8());
    VERIFY_CONTAINS(run_program("pinnscope", {"parabola", "--export", site + ".html"}).errors,
                    "./scripts/web --build");
    write_file(site.toStdString(), R"(<script id="content" type="application/json"></script>)");
    QVERIFY(from_dialog().contains("A parabola") &&
            from_command("parabola").contains("A parabola"));
    driver.window->files().open("tests/samples/lesson-2.toml");
    QVERIFY(settles(driver.lab()));
    QVERIFY(from_dialog() == from_command("tests/samples/lesson-2.toml"));
  }

  void weights_go_out_and_come_back() {
    const WindowDriver driver(quick_example());
    QVERIFY(runs_to(driver.lab(), 7));
    const Vector trained = driver.lab().scene().moment().tracks.front().state.parameters;
    with_file(driver, "Export weights", "weights.npy");
    with_file(driver, "Import weights", "weights.npy");
    QVERIFY(settles(driver.lab()));
    QVERIFY(driver.lab().scene().moment().setup.centre() == trained);
  }

  void the_command_line_goes_on_from_the_windows_checkpoint() {
    const WindowDriver driver(quick_example({"training.steps=200"}));
    Lab& lab = driver.lab();
    QVERIFY(runs_to(lab, 50));
    driver.type("Step size", "0.05");
    QVERIFY(runs_to(lab, 80));
    const QString checkpoint = with_file(driver, "Save checkpoint", "run é.checkpoint");
    const QString experiment = with_file(driver, "Save experiment", "run é.toml");
    const Ending ending =
        run_program("pinnscope-cli", {"run", experiment, "--checkpoint", checkpoint});
    QVERIFY2(ending.status == 0, qPrintable(ending.errors));

    QVERIFY(runs_to(lab, 200));
    const Vector unbroken = lab.scene().moment().tracks.at(1).state.parameters;
    with_file(driver, "Open", "run é.checkpoint");
    QVERIFY(settles(lab));
    QCOMPARE(lab.step(), 200);
    QVERIFY(lab.scene().moment().tracks.at(1).state.parameters == unbroken);
  }

  void the_copied_command_gives_the_experiment_on_screen() {
    const WindowDriver driver(quick_example());
    QVERIFY(runs_to(driver.lab(), 10));
    driver.type("Batch size", "8");
    QVERIFY(settles(driver.lab()));
    driver.find<QAction>("Copy as command").trigger();
    const QString picture = driver.folder.filePath("copied.svg");
    const QString command = qEnvironmentVariable("PINNSCOPE_BIN") + '/' +
                            QApplication::clipboard()->text() + " --export " + picture;
    QCOMPARE(QProcess::execute("sh", {"-c", command}), 0);
    QVERIFY(std::get<Session>(open_anything(picture.toStdString())).experiment ==
            driver.lab().experiment());
  }

  void unsaved_work_is_not_lost_without_a_question() {
    const WindowDriver driver(quick_example());
    QVERIFY(runs_to(driver.lab(), 5));
    driver.press(Qt::Key_P);
    answering<QMessageBox>([&] { QVERIFY(!driver.window->close()); },
                           [](QMessageBox& box) { box.button(QMessageBox::Cancel)->click(); });
    const QString session = with_file(driver, "Save session", "talk.pinnscope");
    QCOMPARE(QSettings().value("recent").toStringList(), QStringList{session});
    QVERIFY(driver.window->close());
  }

  void a_typed_problem_runs_and_is_offered_a_minimizer() {
    const WindowDriver driver(quick_example({"training.steps=50", "training.methods=gd"}));
    driver.click("Edit problem");
    auto* editor = driver.window->findChild<ProblemEditor*>();
    auto* equation = editor->findChild<QLineEdit*>("Equation");
    equation->selectAll();
    QTest::keyClicks(equation, "u_xx - u = f");
    QTest::keyClick(equation, Qt::Key_Return);
    QTRY_VERIFY_WITH_TIMEOUT(!editor->isVisible(), patience);
    QCOMPARE(driver.lab().experiment().problem.equations[0], "u_xx - u = f");
    driver.click("Accept");
    QTRY_VERIFY_WITH_TIMEOUT(sentences_in(driver).contains("GD should stay: η is 0.95"), patience);
  }

  void a_cell_of_a_study_opens_in_the_lab() {
    const WindowDriver driver(quick_example());
    driver.press(Qt::Key_3, Qt::ControlModifier);
    QVERIFY(driver.window->studies().isVisible());
    emit driver.window->studies().experiment_chosen(quick_example({"training.batch=4"}));
    QTRY_COMPARE_WITH_TIMEOUT(driver.lab().settings().rule.batch, 4, patience);
    QVERIFY(driver.window->lab_page().isVisible() && driver.lab().playing());
  }

  void bad_arguments_end_with_the_cause_data() {
    QTest::addColumn<QStringList>("arguments");
    QTest::addColumn<QString>("cause");
    QTest::newRow("no such file") << QStringList{"nowhere.toml"} << "nowhere.toml";
    QTest::newRow("zero step") << QStringList{"--set", "training.step_size=0"} << "step_size";
    QTest::newRow("unknown key") << QStringList{"poisson-1d", "--set", "training.stepz=1"}
                                 << "steps";
    QTest::newRow("no folder") << QStringList{"poisson-1d", "--export", "no/such/a.png"}
                               << "no/such";
    QTest::newRow("no format") << QStringList{"poisson-1d", "--export", "a.bmp"} << ".png";
  }

  void bad_arguments_end_with_the_cause() {
    QFETCH(QStringList, arguments);
    QFETCH(QString, cause);
    const Ending ending = run_program("pinnscope", arguments);
    QCOMPARE(ending.status, 2);
    QVERIFY2(ending.errors.contains(cause), qPrintable(ending.errors));
  }

  void a_decimal_comma_in_the_locale_changes_no_export() {
    const QTemporaryDir folder;
    const QString script =
        "set -e; cd \"$1\"; localedef -i de_DE -f ISO-8859-1 ./de_DE; export LOCPATH=$PWD\n"
        "LC_ALL=de_DE locale decimal_point | grep -q ,\n"
        "for kind in csv svg; do\n"
        "  for name in C de_DE; do\n"
        "    LC_ALL=$name \"$0\" one-neuron --set training.steps=20 --export $name.$kind\n"
        "  done\n"
        "  cmp C.$kind de_DE.$kind\n"
        "done";
    QCOMPARE(QProcess::execute("sh", {"-c", script, window_program(), folder.path()}), 0);
  }

  void a_failed_export_is_reported_and_leaves_the_old_file() {
    const QTemporaryDir folder;
    // A limit on file size fails a write midway, as a full disk does.
    const QString script =
        "cd \"$1\"; printf old > a.png; ulimit -f 2\n"
        "\"$0\" one-neuron --set training.steps=5 --export a.png";
    QCOMPARE(QProcess::execute("sh", {"-c", script, window_program(), folder.path()}), 1);
    QCOMPARE(content_of(folder.filePath("a.png")), "old");
  }

  void thousands_of_random_actions_leave_a_working_window() {
    WindowDriver driver(quick_example({"training.steps=300"}));
    Monkey monkey(driver, 1);
    int restarts = 0;
    connect(&driver.lab(), &Lab::started, this, [&] { ++restarts; });
    for (int action = 0; action < 3000; ++action) {
      monkey.act();
      if (action % 25 == 0) QTest::qWait(40);
      // On a busy machine each restart would otherwise be overtaken by the next.
      if (action % 50 == 0) QTRY_VERIFY_WITH_TIMEOUT(!driver.lab().preparing(), patience);
    }
    QVERIFY(restarts > 20);
    driver.window->files().open_session({.experiment = quick_example()});
    QVERIFY(runs_to(driver.lab(), 50));
    QCOMPARE(series_in(panel_in(driver.figure(), "loss"), "SGD").x.back(), 50.0);
  }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
