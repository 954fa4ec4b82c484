// `study` and `merge` as a user runs them: killed, resumed, and sharded under GNU parallel.
#include <QDir>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTest>
#include <nlohmann/json.hpp>

#include "tests/support.h"

namespace {

using pinnscope::testing::content_of;

struct Finished {
  int status;
  QByteArray output, errors;
};

QString program() { return qEnvironmentVariable("PINNSCOPE_BIN") + "/pinnscope-cli"; }

// About a second and a half on one thread, so that it can be caught in the middle.
QStringList sweep(const QStringList& more) {
  return QStringList{"study", "critical-step", "--set", "training.members=12"} + more;
}

}  // namespace

class StudyCommandTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  Finished run(const QStringList& arguments, const QString& executable = program()) {
    QProcess process;
    process.setWorkingDirectory(folder_.path());
    process.start(executable, arguments);
    process.waitForFinished(-1);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardOutput(), process.readAllStandardError()};
  }

  void compare_with_unbroken(const QString& directory) {
    const QDir unbroken(folder_.filePath("unbroken"));
    const QStringList names = unbroken.entryList(QDir::Files);
    QVERIFY(names.contains("summary.json") && names.contains("sweep.csv"));
    for (const QString& name : names) {
      QCOMPARE(content_of(folder_.filePath(directory + "/" + name)),
               content_of(unbroken.filePath(name)));
    }
  }

  // Starts the sweep, and returns once it has stored some units after its two heading lines.
  void start_and_wait(QProcess& process, const QString& directory) {
    process.setWorkingDirectory(folder_.path());
    process.start(program(), sweep({"--out", directory, "--threads", "1"}));
    QTRY_VERIFY_WITH_TIMEOUT(
        content_of(folder_.filePath(directory + "/units-1-of-1.txt")).count('\n') > 2, 120'000);
  }

 private slots:
  void initTestCase() {
    const Finished finished = run(sweep({"--out", "unbroken", "--json"}));
    QCOMPARE(finished.status, 0);
    QCOMPARE(finished.output, content_of(folder_.filePath("unbroken/summary.json")));
    const auto json = nlohmann::json::parse(finished.output.toStdString());
    QVERIFY(json["summary"]["critical_step"]["gd"] > 0.0642);
    QVERIFY(json["tables"]["sweep"].size() == 100 && json["claims"].size() == 3);
  }

  void a_killed_study_resumes_to_the_same_files() {
    QProcess process;
    start_and_wait(process, "killed");
    process.kill();
    process.waitForFinished();
    QVERIFY(!QFile::exists(folder_.filePath("killed/summary.json")));
    QCOMPARE(run(sweep({"--out", "killed", "--threads", "3"})).status, 0);
    compare_with_unbroken("killed");
  }

  void an_interrupted_study_reports_what_it_has_and_fails() {
#ifdef Q_OS_WIN
    QSKIP("A console program cannot be asked to terminate here.");
#endif
    QProcess process;
    start_and_wait(process, "interrupted");
    process.terminate();
    process.waitForFinished();
    QCOMPARE(process.exitCode(), 1);
    QVERIFY(process.readAllStandardError().contains("the same command goes on from there"));
    QVERIFY(process.readAllStandardOutput().contains("critical_step.gd"));
  }

  void shards_under_gnu_parallel_merge_to_the_same_files() {
    const QString parallel = QStandardPaths::findExecutable("parallel");
    if (parallel.isEmpty()) QSKIP("GNU parallel is not installed.");
    const Finished shards = run(
        QStringList{"-q", program()} +
            sweep({"--threads", "1", "--shard", "{}/3", "--out", "shard {}", ":::", "1", "2", "3"}),
        parallel);
    QVERIFY2(shards.status == 0, shards.errors);
    const Finished short_of_one = run({"merge", "shard 1", "shard 3", "--out", "merged"});
    QCOMPARE(short_of_one.status, 2);
    QVERIFY2(short_of_one.errors.contains("shard 2/3 is missing"), short_of_one.errors);
    QCOMPARE(run({"merge", "shard 3", "shard 1", "shard 2", "--out", "merged"}).status, 0);
    compare_with_unbroken("merged");
  }

  void the_readable_report_has_verdicts_and_settings() {
    const Finished report = run(sweep({"--out", "unbroken"}));
    QVERIFY2(report.output.contains("does not hold"), report.output);
    QVERIFY(run({"study", "stability-map", "--settings"}).output.contains("study.columns"));
  }

  void bad_input_exits_with_two_data() {
    QTest::addColumn<QStringList>("arguments");
    QTest::addColumn<QString>("message");
    QTest::newRow("name") << QStringList{"study", "critical-stp"} << "did you mean";
    QTest::newRow("shard") << sweep({"--shard", "0/2", "--out", "x"}) << "must be K/N";
    QTest::newRow("no directory") << sweep({"--shard", "1/2"}) << "needs --out";
    QTest::newRow("a file") << sweep({"--out", "unbroken/sweep.csv"})
                            << "cannot be made a directory";
    QTest::newRow("key") << sweep({"--set", "study.step_count=0"}) << "study.step_count is 0";
    QTest::newRow("no shard") << QStringList{"merge", ".", "--out", "x"} << "holds no shard";
  }

  void bad_input_exits_with_two() {
    QFETCH(QStringList, arguments);
    QFETCH(QString, message);
    const Finished finished = run(arguments);
    QCOMPARE(finished.status, 2);
    QVERIFY2(finished.errors.contains(message.toUtf8()), finished.errors);
    QVERIFY(finished.output.isEmpty());
  }
};

QTEST_GUILESS_MAIN(StudyCommandTest)
#include "study_command_test.moc"
