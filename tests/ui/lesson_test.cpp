// The lessons: what they say about their runs, their files, and their column in the window.
#include <QDropEvent>
#include <QMimeData>
#include <QProcess>
#include <QScrollArea>
#include <QScrollBar>

#include "core/files/files.h"
#include "core/lab/lessons/lesson_check.h"
#include "core/lab/lessons/lesson_text.h"
#include "core/lab/lessons/run_numbers.h"
#include "core/support/parallel.h"
#include "tests/support.h"
#include "tests/ui/window_driver.h"
#include "ui/lessons/lesson_panel.h"
#include "ui/lessons/lesson_player.h"
#include "ui/widgets/controls.h"
#include "ui/window/appearance.h"

using namespace pinnscope;
using testing::refusal;

namespace {

constexpr const char* sample_path = "tests/samples/lesson-1.toml";

QString sample() { return QString::fromStdString(read_file(sample_path, 1U << 20U)); }

Lesson parsed(const QString& text) { return parse_lesson({"mine.toml", text.toStdString(), {}}); }

QString saved(const QTemporaryDir& folder, const QString& name, const QString& text) {
  QString path = folder.filePath(name);
  write_file(path.toStdString(), text.toStdString());
  return path;
}

// Empty while it is hidden.
QString text_in(const WindowDriver& driver, const QString& name) {
  const auto& label = driver.find<QLabel>(name);
  return label.isVisible() ? label.text() : QString();
}

[[nodiscard]] bool runs_step(const WindowDriver& driver) {
  if (!settles(driver.lab())) return false;
  driver.lab().set_speed(unlimited_speed);
  driver.click("Run this step");
  return settles(driver.lab());
}

}  // namespace

class LessonTest : public QObject {
  Q_OBJECT

 private slots:
  // The models are so small that more threads would mostly wait for each other.
  void initTestCase() { set_thread_count(1); }

  void the_check_finds_what_is_not_so() {
    const QTemporaryDir folder;
    const auto check = [&](const QString& text) {
      QProcess program;
      program.start(qEnvironmentVariable("PINNSCOPE_BIN") + "/pinnscope",
                    {saved(folder, "leçon 1.toml", text), "--check"});
      program.waitForFinished(patience);
      return std::pair(program.exitCode(), QString(program.readAllStandardOutput()));
    };
    QCOMPARE(check(sample()).first, 0);
    const auto [status, output] = check(sample().replace("step_ratio = 1.2", "step_ratio = 0.8"));
    QCOMPARE(status, 1);
    VERIFY_CONTAINS(output, "FALSE  step 1, seed 0: Expected: It grows. Found: It shrinks.");
    QCOMPARE(check(sample().replace("gd_loss", "gd_los")).first, 2);
  }

  void the_quantities_are_those_of_the_parabola() {
    Lab lab;
    lab.load(load_experiment("parabola"));
    QVERIFY(runs_to(lab, 20));
    // L = 2s², so λ = 4, and at 0.9 times the limit each step multiplies s by −0.8.
    const Quantities run(lab.scene(), lab.settings());
    VERIFY_NEAR(run.value("gd_first_loss"), 2 * 0.2 * 0.2, 1e-6);
    VERIFY_NEAR(run.value("GD_loss / gd_first_loss"), std::pow(0.8, 40), 1e-12);
    QVERIFY(run.holds("gd_crossings = 20 and 0.89 < ratio <= 0.9 AND gd_left == 0"));
    QVERIFY(!run.holds("ratio < 0.9") && !run.holds("1 < 2 and 2 < 1"));
    QVERIFY(!run.holds("sgd_loss >= 0") && !run.holds("0 * sgd_loss = 0"));
    QCOMPARE(run.filled_in("$λ_{max} = {sharpness}$, {1 - step_size*4}, {sde_loss}"),
             "$λ_{max} = 4$, −0.8, …");
  }

  void formulas_are_typeset_and_markup_stays_text() {
    QCOMPARE(to_qt(lesson_line("**so** $u_{xx}-tanh(s^2)=1e-5$ for $5")).remove(QChar(0x2060)),
             "<b>so</b> <i>u</i><sub>xx</sub>−tanh(<i>s</i><sup>2</sup>)=1e-5 for $5");
    const QString rich = to_qt(lesson_paragraphs("<img src=x>\n\n$<a href='y'> & b$"));
    QVERIFY2(!rich.contains("<img") && !rich.contains("<a ") && rich.contains("&amp;"),
             qPrintable(rich));
  }

  void an_author_has_lists_fractions_and_pictures() {
    QCOMPARE(plain_line("$frac(2(1 + μ), λ)$, $frac(a - b, 2c)s$ and $frac(1, frac(x, y))$"),
             "(2(1 + μ))/λ, ((a − b)/(2c))s and 1/(x/y)");
    QCOMPARE(to_qt(lesson_paragraphs("$η < frac(2, λ)$")).count("<td"), 3);
    QCOMPARE(to_qt(lesson_paragraphs("Two:\n- one\nmore\n- <b>two")).count("<li>"), 2);
    QVERIFY(!to_qt(lesson_paragraphs("It is 3\n- 2, so\n1. That is all")).contains("<li>"));

    const Lesson lesson = parse_lesson(load_source("lessons", "tests/samples/lesson-2.toml"));
    QCOMPARE(lesson.pictures.at("lesson-2.svg").format, "svg");
    QString moved = testing::content_of("tests/samples/lesson-2.toml");
    VERIFY_CONTAINS(refusal([&] { parsed(moved); }), "has a bad picture: lesson-2.svg");
    const Lesson old = parsed(sample().replace("The sharpness", "![as typed](none.png)\n\nThe"));
    VERIFY_CONTAINS(to_qt(lesson_paragraphs(old.steps[0].text)), "![as typed](none.png)");
  }

  void an_earlier_lesson_is_not_scaled_by_default() {
    QString text = testing::content_of("tests/samples/lesson-3.toml");
    QCOMPARE(parsed(text).steps[0].session.experiment.problem.scale, Scaling::automatic);
    text.replace("format = 3", "format = 2");
    QCOMPARE(parsed(text).steps[0].session.experiment.problem.scale, Scaling::none);
  }

  void a_file_reads_the_same_however_it_was_saved() {
    const Lesson plain = parsed(sample());
    const Lesson other = parsed(QChar(0xFEFF) + sample()
                                                    .replace('\n', "\r\n")
                                                    .replace("plots", "Plots")
                                                    .replace("\"parabola\"", "\" Parabola \"")
                                                    .replace("= 10", "= 10.0"));
    QCOMPARE(other.steps.size(), 2U);
    for (std::size_t step = 0; step < 2; ++step) {
      QCOMPARE(other.steps[step].text, plain.steps[step].text);
      QCOMPARE(other.steps[step].plots, plain.steps[step].plots);
      QCOMPARE(other.steps[step].session.speed, plain.steps[step].session.speed);
      QVERIFY(other.steps[step].session.experiment == plain.steps[step].session.experiment);
    }
  }

  void an_experiment_file_is_found_beside_the_lesson() {
    const QTemporaryDir folder;
    const Experiment own = load_experiment("parabola", std::vector<std::string>{"title=Mine"});
    saved(folder, "own.toml", QString::fromStdString(to_toml(own)));
    const QString path =
        saved(folder, "lesson.toml", sample().replace("\"parabola\"", "\"own.toml\""));
    const Lesson lesson = parse_lesson(load_source("lessons", path.toStdString()));
    QCOMPARE(lesson.steps[0].session.experiment.title, "Mine");
  }

  void a_mistake_is_named_with_its_line_data() {
    QTest::addColumn<QString>("right");
    QTest::addColumn<QString>("wrong");
    QTest::addColumn<QString>("cause");
    QTest::newRow("newer") << "format = 1" << "format = 4" << "format is 4";
    QTest::newRow("key") << "speed" << "sped" << "did you mean \"speed\"";
    QTest::newRow("experiment") << "\"parabola\"" << "\"parabol\"" << "did you mean \"parabola\"";
    QTest::newRow("setting") << "step_ratio = 1.2" << "step_ratio = -1"
                             << "training.step_ratio is -1";
    QTest::newRow("plot") << "\"profile\"" << "\"profil\"" << "did you mean \"profile\"";
    QTest::newRow("quantity") << "gd_loss > gd_first_loss" << "gd_los > 1"
                              << "did you mean \"gd_loss\"";
    QTest::newRow("no comparison")
        << "gd_loss > gd_first_loss" << "gd_loss" << "needs a comparison";
    QTest::newRow("gap") << "{gd_loss}" << "{gd_loss +}" << "ends too soon";
  }

  void a_mistake_is_named_with_its_line() {
    QFETCH(QString, right);
    QFETCH(QString, wrong);
    QFETCH(QString, cause);
    QString text = sample();
    const qsizetype at = text.indexOf(right);
    const QString message = refusal([&] { parsed(text.replace(at, right.size(), wrong)); });
    VERIFY_CONTAINS(message, QString("mine.toml:%1:").arg(text.left(at).count('\n') + 1));
    VERIFY_CONTAINS(message, cause);
  }

  void the_kick_that_a_step_asks_for_does_not_unmark_its_answer() {
    Lab lab;
    LessonPlayer player(lab);
    player.open(built_in_lessons().at(6));
    player.go_to(2);
    player.predict(1);
    player.run();
    QTRY_VERIFY_WITH_TIMEOUT(player.review().has_value(), patience);
    lab.set_speed(unlimited_speed);
    lab.kick(small_kick);
    QVERIFY(settles(lab));
    QVERIFY(lab.scene().moment().tracks.front().losses.peak > 1);
    QCOMPARE(player.review()->happened, player.prediction());
  }

  void a_student_predicts_runs_and_solves_the_exercise() {
    const WindowDriver driver(quick_example());
    driver.press(Qt::Key_2, Qt::ControlModifier);
    driver.click("Lesson 1");
    QVERIFY(settles(driver.lab()));
    QCOMPARE(driver.lab().step(), 0);
    QCOMPARE(driver.figure().panels.size(), 2U);
    VERIFY_CONTAINS(text_in(driver, "Lesson text"), "here it is 4.");
    const auto& badges = driver.find<QWidget>("Predictions and outcomes");
    QVERIFY(!badges.accessibleDescription().contains("should"));
    driver.click("Prediction 3");
    QVERIFY(runs_step(driver));
    VERIFY_CONTAINS(text_in(driver, "Lesson review"), "What happened: It slides down one side.");
    VERIFY_CONTAINS(badges.accessibleDescription(), "should stay");

    // The same prediction is right for the student's own step size, typed with no Enter.
    driver.find<QLineEdit>("Step size").setFocus();
    driver.find<QLineEdit>("Step size").selectAll();
    QTest::keyClicks(&driver.find<QLineEdit>("Step size"), "0.6");
    driver.click("Run this step");
    QVERIFY(settles(driver.lab()));
    QCOMPARE(driver.lab().step(), 20);
    VERIFY_CONTAINS(text_in(driver, "Lesson review"), "You predicted it.");
    VERIFY_CONTAINS(text_in(driver, "Lesson review"), "You changed this step.");

    for (int step = 0; step < 3; ++step) driver.press(Qt::Key_N);
    QVERIFY(runs_step(driver));
    VERIFY_CONTAINS(text_in(driver, "Lesson review"), "Not yet.");
    driver.type("Step size", "0.1");
    QVERIFY(settles(driver.lab()));
    QCOMPARE(driver.lab().step(), 1);
    QVERIFY(runs_to(driver.lab(), 101));
    VERIFY_CONTAINS(text_in(driver, "Lesson review"), "This run was changed on the way.");
    QVERIFY(runs_step(driver));
    VERIFY_CONTAINS(text_in(driver, "Lesson review"), "Solved.");
    driver.click("Next step");
    VERIFY_CONTAINS(text_in(driver, "Lesson heading"), "What a PINN is");
  }

  void a_lesson_needs_nothing_but_the_keyboard() {
    const WindowDriver driver(quick_example());
    const auto key = [](Qt::Key pressed) { QTest::keyClick(QApplication::focusWidget(), pressed); };
    const auto tab_to = [&](const QString& name) {
      for (int presses = 0; presses < 100 && QApplication::focusWidget()->objectName() != name;
           ++presses)
        key(Qt::Key_Tab);
      return QApplication::focusWidget()->objectName() == name;
    };
    const auto choose = [&](const QString& name) {
      const bool reached = tab_to(name);
      if (reached) key(Qt::Key_Space);
      return reached && settles(driver.lab());
    };
    driver.press(Qt::Key_2, Qt::ControlModifier);
    QVERIFY(choose("Lesson 1"));
    for (const char* prediction : {"Prediction 3", "Prediction 1", "Prediction 3"}) {
      QVERIFY(choose(prediction));
      driver.lab().set_speed(unlimited_speed);
      QVERIFY(choose("Run this step"));
      VERIFY_CONTAINS(text_in(driver, "Lesson review"), "It ");
      QVERIFY(choose("Next step"));
    }
    QVERIFY(tab_to("Step size"));
    QTest::keyClicks(QApplication::focusWidget(), "0.1");

    key(Qt::Key_Return);

    QVERIFY(choose("Run this step"));
    VERIFY_CONTAINS(text_in(driver, "Lesson review"), "Solved.");
    QVERIFY(choose("All lessons"));
    VERIFY_CONTAINS(driver.find<QWidget>("Lesson 1").accessibleDescription(),
                    "3 of 3 predicted, 1 of 1 solved");
  }

  void a_step_brings_its_controls_and_hides_the_colours() {
    const WindowDriver driver(quick_example());
    driver.window->files().open("tests/samples/lesson-2.toml");
    QVERIFY(settles(driver.lab()));
    QVERIFY(driver.find<QWidget>("Nudge size").isVisible());
    auto& slider = driver.find<StepSlider>("Step size slider");
    const auto red_over_green = [&] {
      const QRgb pixel =
          slider.grab().toImage().pixel(slider.point_of(3).toPoint() - QPoint(0, 10));
      return qRed(pixel) - qGreen(pixel);
    };
    QVERIFY(red_over_green() <= 0);
    driver.click("Prediction 1");
    QVERIFY(red_over_green() > 20);

    // No exercise needs a control that its step does not show.
    const std::map<std::string, std::string> controls{{"training.batch", "batch"},
                                                      {"training.nudge", "nudge-size"},
                                                      {"training.momentum", "momentum"},
                                                      {"training.start", "sharpen"},
                                                      {"minimizers", "sharpen"}};
    for (const Lesson& lesson : built_in_lessons()) {
      const LessonStep& step = lesson.steps.back();
      for (const std::string& change : overrides_between(step.session.experiment, *step.solution)) {
        const auto needed = controls.find(change.substr(0, change.find('=')));
        QVERIFY2(needed == controls.end() ? change.starts_with("training.step_")
                                          : std::ranges::count(step.controls, needed->second) > 0,
                 (lesson.name + ": " + change).c_str());
      }
    }
  }

  void a_clicker_runs_each_step_and_the_text_has_the_size_of_the_plots() {
    const WindowDriver driver(quick_example());
    driver.window->resize(1366, 768);
    driver.window->files().open_lesson(built_in_lessons().front());
    const LessonPlayer& player = driver.window->lessons();
    driver.window->appearance().set_presenting(true);
    QVERIFY(settles(driver.lab()));
    for (std::size_t position = 0; position < 2; ++position) {
      QCOMPARE(player.position(), position);
      for (int page = 0; page < 5 && !driver.lab().playing(); ++page)
        driver.press(Qt::Key_PageDown);
      driver.press(Qt::Key_PageDown);  // hurries it
      QTRY_VERIFY_WITH_TIMEOUT(player.review().has_value(), patience);
      for (int page = 0; page < 5 && player.position() == position; ++page)
        driver.press(Qt::Key_PageDown);
      QVERIFY(settles(driver.lab()));
    }
    driver.press(Qt::Key_PageUp);
    QCOMPARE(player.position(), 1U);

    QCOMPARE(driver.find<QScrollArea>("Lesson step").font().pixelSize(),
             driver.window->figure_view().theme().font_size);
  }

  void an_exercise_keeps_its_limit_and_its_solution_until_the_first_try() {
    const WindowDriver driver(quick_example());
    driver.window->files().open_lesson(built_in_lessons().at(1));
    driver.window->lessons().go_to(3);
    QVERIFY(settles(driver.lab()));
    const auto gives_away = [&] {
      return std::array{driver.find<QWidget>("Show a solution").isVisible(),
                        !driver.find<QLineEdit>("Step ratio").text().isEmpty(),
                        !marks_of(driver.lab().scene()).limits.empty(),
                        driver.figure().caption.find("limit") != std::string::npos};
    };
    QCOMPARE(std::ranges::count(gives_away(), true), 0);
    QVERIFY(runs_step(driver) && settles(driver.lab()));
    QCOMPARE(std::ranges::count(gives_away(), true), 4);
  }

  void a_dropped_lesson_opens_and_a_bad_one_loses_nothing() {
    const WindowDriver driver(quick_example());
    const auto drop = [&](const QString& text) {
      QMimeData dropped;
      dropped.setUrls({QUrl::fromLocalFile(saved(driver.folder, "mine.toml", text))});
      QDragEnterEvent enter({}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
      QDropEvent event({}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
      QApplication::sendEvent(driver.window.get(), &enter);
      QApplication::sendEvent(driver.window.get(), &event);
    };
    drop(sample());
    QTRY_VERIFY(text_in(driver, "Lesson heading").contains("step 1 of 2"));
    driver.press(Qt::Key_N);
    drop(sample().replace("goal", "gaol"));
    QTRY_VERIFY(driver.message().contains("gaol"));
    driver.click("Show a solution");
    QVERIFY(settles(driver.lab()));
    VERIFY_CONTAINS(text_in(driver, "Lesson review"), "This solves it.");
  }
};

QTEST_MAIN(LessonTest)
#include "lesson_test.moc"
