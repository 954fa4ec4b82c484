// Homework, from the lecturer's file through the student's window to the marks.
#include <QFileDialog>
#include <QInputDialog>
#include <QProcess>
#include <QTableView>
#include <QTextBrowser>

#include "core/files/files.h"
#include "core/lab/lessons/marks.h"
#include "core/support/parallel.h"
#include "tests/support.h"
#include "tests/ui/window_driver.h"

using namespace pinnscope;
using testing::content_of;
using testing::refusal;

namespace {

constexpr const char* lesson_path = "tests/samples/lesson-2.toml";

QString sample() { return content_of("tests/samples/answers-1.json"); }

void save(const QTemporaryDir& folder, const QString& name, const QString& text) {
  QDir(folder.path()).mkpath(QFileInfo(name).path());
  write_file(folder.filePath(name).toStdString(), text.toStdString());
}

Marks marked(const QTemporaryDir& folder) {
  return mark_folder(folder.path().toStdString(),
                     {.only = parse_lesson(load_source("lessons", lesson_path))});
}

QString cell(const Marks& marks, std::size_t row, const std::string& column) {
  const std::vector<std::string>& columns = marks.students.columns;
  const auto place = static_cast<std::size_t>(std::ranges::find(columns, column) - columns.begin());
  return QString::fromStdString(display(marks.students.rows.at(row).at(place)));
}

// One exercise, which a step size of 0.25 solves. `more` goes into its step.
QString exercise(const QString& goal = "gd_loss < 1e-6", const QString& more = {}) {
  return "format = 2\n[lesson]\ntitle = 'Homework 1'\nexperiment = 'parabola'\n"
         "[[step]]\ntitle = 'Exercise'\ntext = 'Reach the bottom.'\n"
         "set = { training.step_size = 1, problem.define.k = 1 }\ngoal = '" +
         goal + "'\n" + more;
}

// Triggers the command, and fills in the dialogs that it opens.
void command(const WindowDriver& driver, const QString& name, const QString& path,
             const QString& student = {}) {
  QTimer typist;
  QObject::connect(&typist, &QTimer::timeout, [&] {
    QWidget* modal = QApplication::activeModalWidget();
    if (auto* question = qobject_cast<QInputDialog*>(modal)) {
      question->setTextValue(student);
      question->accept();
    } else if (auto* files = qobject_cast<QFileDialog*>(modal)) {
      files->findChild<QLineEdit*>("fileNameEdit")->setText(path);
      static_cast<QDialog*>(files)->accept();
    }
  });
  typist.start(10);
  driver.find<QAction>(name).trigger();
}

QString review_after_run(const WindowDriver& driver) {
  if (!settles(driver.lab())) return {};
  driver.lab().set_speed(unlimited_speed);
  driver.click("Run this step");
  return settles(driver.lab()) ? driver.find<QLabel>("Lesson review").text() : QString();
}

}  // namespace

class HomeworkTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { set_thread_count(1); }

  void it_goes_from_the_lecturers_file_to_the_marks() {
    const QTemporaryDir handed_in;
    save(handed_in, "a/answers.json", sample());
    save(handed_in, "essay.docx", "PK");
    {
      const WindowDriver student(quick_example());
      student.window->files().open(lesson_path);
      QVERIFY(settles(student.lab()));
      VERIFY_CONTAINS(student.find<QLabel>("Lesson text").text(), "<img");
      student.click("Prediction 2");
      VERIFY_CONTAINS(review_after_run(student), "Work out");
      // Knowing the answer changes nothing.
      student.click("Set up again");
      student.click("Prediction 1");
      VERIFY_CONTAINS(review_after_run(student), "As you saw before");

      student.click("Next step");
      const QString first = review_after_run(student);
      QVERIFY2(first.contains("past the limit") && !first.contains("best one"), qPrintable(first));
      student.type("Step size", "0.01");
      const QString second = review_after_run(student);
      QVERIFY2(!second.contains("past the limit") && second.contains("best one"),
               qPrintable(second));
      // 0.08 · 0.96⁴⁰
      VERIFY_CONTAINS(second, "needs gd_loss &lt; 1e-6, but gd_loss is 0.01563");
      student.type("Step size", "0.3");
      VERIFY_CONTAINS(review_after_run(student), "Solved.");
      command(student, "Save my answers", handed_in.filePath("b.json"), "=SUM(1,2) \"B\"");
    }

    const QString csv = handed_in.filePath("marks.csv");
    const auto grade = [&](QStringList arguments) {
      QProcess program;
      program.start(qEnvironmentVariable("PINNSCOPE_BIN") + "/pinnscope",
                    arguments << "--grade" << handed_in.path() << "--export" << csv);
      program.waitForFinished(patience);
      return std::pair(program.exitCode(), QString(program.readAllStandardError()));
    };
    QCOMPARE(grade({}).first, 2);
    VERIFY_CONTAINS(grade({}).second, "put that lesson's file into the folder");
    const auto [status, warnings] = grade({lesson_path});
    QCOMPARE(status, 0);
    VERIFY_CONTAINS(warnings, "skipped essay.docx: is not a whole answer file");
    const QStringList rows = QString(content_of(csv)).trimmed().split('\n');
    QCOMPARE(rows.size(), 3);
    QCOMPARE(rows[0],
             "student,file,solved,exercises,predicted,right,questions,Past the limit,Exercise,"
             "Exercise (settings),notes");
    QVERIFY2(rows[1].startsWith("\"'=SUM(1,2) \"\"B\"\"\",b.json,1,1,1,0,1,It shrinks.,1,"),
             qPrintable(rows[1]));
    QVERIFY2(rows[2].startsWith("Student A,a/answers.json,1,1,1,1,1,It grows.,1,"),
             qPrintable(rows[2]));
    VERIFY_CONTAINS(
        QString(content_of(handed_in.filePath("marks_predictions.csv"))).replace(QChar(0xa0), ' '),
        "What does the loss do at η = 0.6?,It grows.,1,1,0.5\n");

    for (const char* file : {"lesson-2.toml", "lesson-2.svg"})
      QVERIFY(QFile::copy(QString("tests/samples/") + file, handed_in.filePath(file)));
    const WindowDriver lecturer(quick_example());
    command(lecturer, "Mark a class", handed_in.path());
    QCOMPARE(lecturer.find<QTableView>("Students").model()->rowCount(), 2);
    VERIFY_CONTAINS(lecturer.find<QTextBrowser>("Predictions").toPlainText(), "1 of 2, 50%");
    QCOMPARE(lecturer.find<QTextBrowser>("Notes").toPlainText().count("skipped"), 1);
  }

  void an_exercise_counts_only_if_its_run_meets_the_goal_data() {
    QTest::addColumn<QString>("settings");
    QTest::addColumn<QString>("note");
    QTest::newRow("misses") << "training.step_size=0.01" << "calls it solved, but the goal needs";
    QTest::newRow("easier problem") << "problem.equation_weight=0.1" << "not those of a run";
    QTest::newRow("endless") << "training.steps=1000000000000" << "not those of a run";
    QTest::newRow("dragged") << "training.changes=[{step=3,step_size=0.25}]"
                             << "not those of a run";
    QTest::newRow("invalid") << "training.step_size=-1" << "must be above 0";
  }

  void an_exercise_counts_only_if_its_run_meets_the_goal() {
    QFETCH(QString, settings);
    QFETCH(QString, note);
    const QTemporaryDir folder;
    save(folder, "a.json", sample().replace("training.step_size=0.25", settings));
    const Marks marks = marked(folder);
    QCOMPARE(cell(marks, 0, "Exercise"), "0");
    VERIFY_CONTAINS(cell(marks, 0, "notes"), note);
  }

  void the_loss_may_change_only_where_the_lesson_says_data() {
    QTest::addColumn<QString>("step");
    QTest::addColumn<QString>("settings");
    QTest::addColumn<bool>("counts");
    const QString lighter = "problem.equation_weight=0.5";
    QTest::newRow("no solution, same loss") << "" << "training.seed=3" << true;
    QTest::newRow("no solution, another weight") << "" << lighter << false;
    QTest::newRow("no solution, other points") << "" << "points.seed=1" << false;
    QTest::newRow("the solution's key")
        << "solution = { problem.equation_weight = 0.4 }" << lighter << true;
    QTest::newRow("not the solution's key") << "solution = { points.seed = 1 }" << lighter << false;
    QTest::newRow("a constant") << "" << "problem.define.k=2" << false;
    QTest::newRow("an offered constant")
        << "controls = ['constants']" << "problem.define.k=2" << true;
    QTest::newRow("more than is offered")
        << "controls = ['constants', 'problem']" << lighter << false;
  }

  void the_loss_may_change_only_where_the_lesson_says() {
    QFETCH(QString, step);
    QFETCH(QString, settings);
    QFETCH(bool, counts);
    const QTemporaryDir folder;
    save(folder, "hw.toml", exercise("gd_loss < 1e-6", step));
    save(folder, "a.json", sample().replace("=0.25", "=0.25\", \"" + settings));
    const Marks marks = mark_folder(folder.path().toStdString());
    QCOMPARE(cell(marks, 0, "solved"), counts ? "1" : "0");
    QCOMPARE(cell(marks, 0, "notes").contains("not those of a run"), !counts);
  }

  void a_students_copy_never_replaces_the_lecturers_lesson() {
    const QTemporaryDir folder;
    const auto mark = [&](const MarkingOptions& options = {}) {
      return mark_folder(std::filesystem::relative(folder.path().toStdString()), options);
    };
    save(folder, "a.json", sample());
    save(folder, "B/hw.toml", exercise("step_size > 1"));
    VERIFY_CONTAINS(refusal(mark), "not into a subfolder");

    save(folder, "hw.toml", exercise());
    save(folder, "copy.toml", exercise() + "# the same");
    QCOMPARE(cell(mark(), 0, "solved"), "1");
    VERIFY_CONTAINS(QString::fromStdString(mark().notes.at(0)), "B/hw.toml differs");

    save(folder, "copy.toml", exercise("step_size > 1"));
    VERIFY_CONTAINS(refusal(mark), "copy.toml and hw.toml are both");
    const Lesson own = parse_lesson({"own.toml", exercise().toStdString()});
    QCOMPARE(cell(mark({.preferred = own}), 0, "solved"), "1");

    const QString title = QString::fromStdString(built_in_lessons().front().title);
    save(folder, "a.json", sample().replace("Homework 1", title));
    save(folder, "copy.toml", exercise().replace("Homework 1", title));
    VERIFY_CONTAINS(refusal(mark), "copy.toml and 1-parabola are both");
  }

  void stray_spaces_cost_no_mark() {
    const QTemporaryDir folder;
    save(folder, "a.json",
         sample()
             .replace("Homework 1", " Homework\\u00a0 1")
             .replace("Exercise", "Exercise ")
             .replace("the limit", "the\\n limit")
             .replace("It grows.", "It  grows. ")
             .replace("training.step_size=0.25", " training.step_size = 0.25\\t\", \" "));
    const Marks marks = marked(folder);
    QCOMPARE(cell(marks, 0, "solved") + cell(marks, 0, "right") + cell(marks, 0, "notes"), "11");
  }

  void edited_predictions_outlive_the_next_marking() {
    const QTemporaryDir folder;
    const auto mark = [&] {
      return save_marks(marked(folder), folder.filePath("marks.csv").toStdString()).path.filename();
    };
    save(folder, "a.json", sample());
    QCOMPARE(mark(), "marks_predictions.csv");
    save(folder, "late.json", sample().replace("Student A", "Student B"));
    QCOMPARE(mark(), "marks_predictions.csv");
    const QString edited = content_of(folder.filePath("marks_predictions.csv")) + "ask again\n";
    save(folder, "marks_predictions.csv", edited);
    QCOMPARE(mark(), "marks_predictions_2.csv");
    QCOMPARE(QString(content_of(folder.filePath("marks_predictions.csv"))), edited);
    QVERIFY(marked(folder).notes.empty());
  }

  void a_bad_file_is_named_and_skipped() {
    const QTemporaryDir folder;
    const std::map<QString, std::pair<QString, QString>> bad{
        {"cut.json", {sample().left(100), "not a whole answer file"}},
        {"empty.json", {"", "not a whole answer file"}},
        {"list.json", {"[1]", "not an answer file"}},
        {"nameless.json", {sample().replace("Student A", " "), "no student's name"}},
        {"newer.json", {sample().replace("\"format\": 1", "\"format\": 2"), "has format 2"}},
        {"type.json", {sample().replace("\"It grows.\"", "1"), "\"prediction\" must be text"}}};
    for (const auto& [name, file] : bad) save(folder, name, file.first);
    VERIFY_CONTAINS(refusal([&] { marked(folder); }), "has no answer file that can be marked");

    save(folder, "windows.JSON", QChar(0xFEFF) + sample().replace('\n', "\r\n"));
    const Marks marks = marked(folder);
    QCOMPARE(marks.students.rows.size(), 1U);
    QCOMPARE(cell(marks, 0, "solved"), "1");
    QCOMPARE(marks.notes.size(), bad.size());
    for (auto note = marks.notes.begin(); const auto& [name, file] : bad) {
      VERIFY_CONTAINS(QString::fromStdString(*note), name);
      VERIFY_CONTAINS(QString::fromStdString(*note++), file.second);
    }
  }

  void two_files_of_one_student_share_a_row() {
    const QTemporaryDir folder;
    const Answers whole = decode_answers(sample().toStdString(), "sample");
    QCOMPARE(QString::fromStdString(encode_answers(whole)), sample());
    save(folder, "page.json",
         QString::fromStdString(encode_answers({"student  a", {whole.list[0]}})));
    save(folder, "window.json",
         QString::fromStdString(encode_answers({"Student A", {whole.list[1]}})));
    const Marks marks = marked(folder);
    QCOMPARE(marks.students.rows.size(), 1U);
    QCOMPARE(cell(marks, 0, "solved") + cell(marks, 0, "right"), "11");
  }

  void answers_outlive_the_window_and_travel_in_a_session() {
    const QTemporaryDir elsewhere;
    const QString session = elsewhere.filePath("work.pinnscope");
    Answers made;
    {
      const WindowDriver first(quick_example());
      first.window->files().open(lesson_path);
      QVERIFY(settles(first.lab()));
      first.click("Prediction 2");
      first.click("Next step");
      first.click("Show a solution");
      QVERIFY(settles(first.lab()));
      made = first.window->lessons().answers();
      QCOMPARE(made.to("Homework 1", "Past the limit").prediction, "It shrinks.");
      QVERIFY(made.to("Homework 1", "Exercise").saw_solution &&
              !made.to("Homework 1", "Exercise").solved);
      command(first, "Save session", session);
      QVERIFY(MainWindow().lessons().answers() == made);
    }
    const WindowDriver second(quick_example());
    QVERIFY(second.window->lessons().answers().list.empty());
    second.window->files().open(session);
    QVERIFY(second.window->lessons().answers() == made);

    second.window->files().open("tests/samples/answers-1.json");
    QVERIFY(second.window->lessons().answers().to("Homework 1", "Exercise").solved);
    save(elsewhere, "other.json", sample().replace("Student A", "Student B"));
    second.window->files().open(elsewhere.filePath("other.json"));
    VERIFY_CONTAINS(second.message(), "are by Student B");
  }
};

QTEST_MAIN(HomeworkTest)
#include "homework_test.moc"
