// Runs pinnscope-cli as a script would.
#include <QDir>
#include <QTemporaryDir>

#include "tests/cli/program.h"

using namespace pinnscope::testing;

class CommandTest : public QObject {
  Q_OBJECT
  QTemporaryDir folder_;

 private slots:
  // The values come from an independent implementation, each with its tolerance.
  void results_agree_with_the_reference_values_data() {
    QTest::addColumn<QJsonObject>("reference");
    const QJsonArray references =
        QJsonDocument::fromJson(content_of("tests/samples/reference_values.json")).array();
    QVERIFY(!references.empty());
    for (const auto& each : references)
      QTest::newRow(qPrintable(each.toObject()["name"].toString())) << each.toObject();
  }
  void results_agree_with_the_reference_values() {
    QFETCH(const QJsonObject, reference);
    QStringList arguments{reference["command"].toString(), reference["experiment"].toString(),
                          "--json"};
    for (const QVariant& setting : reference["set"].toArray().toVariantList())
      arguments << "--set" << setting.toString();
    const Ending ending = cli(arguments);
    QCOMPARE(ending.status, 0);
    for (const QString& path : reference["expect"].toObject().keys()) {
      const QJsonValue wanted = reference["expect"][path];
      if (wanted[0].isDouble()) {
        VERIFY_NEAR(ending[path].toDouble(NAN), wanted[0].toDouble(), wanted[1].toDouble());
      } else {
        QCOMPARE(ending[path], wanted[0]);
      }
    }
  }

  void tables_are_the_default() {
    VERIFY_CONTAINS(cli({"list"}).output, "allen-cahn-2d");
    VERIFY_CONTAINS(cli({"analyze", "poisson-1d"}).output, "31.14362066");
    VERIFY_CONTAINS(
        cli({"run", "poisson-1d", "--set", "training.steps=50", "--set", "training.members=2"})
            .output,
        "2 converged");
    VERIFY_CONTAINS(cli({"run", "--help"}).output, "--checkpoint");
  }

  void the_csv_has_the_first_and_last_step_of_each_run() {
    const QString path = folder_.filePath("résumé 1.csv");
    const Ending ending = cli({"run", "one-neuron", "--json", "--csv", path, "--set",
                               "training.steps=25", "--set", "training.record_every=10"});
    const QList<QByteArray> lines = content_of(path).trimmed().split('\n');
    QCOMPARE(lines.size(), 1 + 3 * 4);
    QCOMPARE(lines[0], "step,time,method,member,loss,covariance_norm,relative_error");
    QVERIFY(lines[1].startsWith("0,0,gd,0,") && lines.last().startsWith("25,0.25,sde,0,"));
    QVERIFY(lines.last().split(',')[4].toDouble() == ending["runs.2.loss"].toDouble());
  }

  void bad_input_exits_with_2_and_prints_no_result_data() {
    QTest::addColumn<QStringList>("arguments");
    QTest::addColumn<QString>("message");
    QTest::newRow("missing file") << QStringList{"run", "none.toml"} << "none.toml: cannot be read";
    QTest::newRow("not TOML") << QStringList{"analyze", "LICENSE"}
                              << "LICENSE:1: this is not valid TOML";
    QTest::newRow("zero step") << QStringList{"run", "poisson-1d", "--set", "training.step_size=0"}
                               << "must be above 0";
    QTest::newRow("unwritable") << QStringList{"run", "deep-helmholtz", "--csv", "no/such/a.csv"}
                                << "no/such/a.csv: cannot be written";
    QTest::newRow("unknown flag") << QStringList{"run", "poisson-1d", "--fast"} << "--fast";
    QTest::newRow("no threads") << QStringList{"run", "poisson-1d", "--threads", "0"}
                                << "--threads";
    QTest::newRow("foreign checkpoint")
        << QStringList{"run", "poisson-1d", "--checkpoint", "tests/samples/checkpoint-1.checkpoint"}
        << "checkpoint of another experiment";
  }
  void bad_input_exits_with_2_and_prints_no_result() {
    QFETCH(QStringList, arguments);
    QFETCH(QString, message);
    const Ending ending = cli(arguments);
    QCOMPARE(ending.status, 2);
    QVERIFY(ending.output.isEmpty());
    VERIFY_CONTAINS(ending.errors, message);
  }

  void a_found_minimizer_is_the_start_of_the_written_file() {
    const QString path = folder_.filePath("found.toml");
    QCOMPARE(cli({"minimize", "one-neuron", "--out", path}).status, 0);
    const Ending ending = cli({"analyze", path, "--json"});
    VERIFY_NEAR(ending["sharpness"].toDouble(), 25.599615, 1e-5);
    QVERIFY(ending["at_minimizer"].toBool());
  }

  void numpy_reads_the_exports_and_its_own_weights_come_back() {
    const QString weights = folder_.filePath("weights.npy"),
                  solution = folder_.filePath("solution.npy");
    QCOMPARE(cli({"run", "heat", "--set", "training.steps=20", "--weights", weights, "--solution",
                  solution})
                 .status,
             0);
    const Ending python =
        execute("/usr/bin/python3",
                {"-c",
                 "import sys, numpy as np\n"
                 "w, s = np.load(sys.argv[1]), np.load(sys.argv[2])\n"
                 "assert s.shape == (100, 100, 4)\n"
                 "h = np.tanh(s[..., :2] @ w[:40].reshape(20, 2).T + w[40:60])\n"
                 "u = np.tanh(h @ w[60:460].reshape(20, 20).T + w[460:480]) @ w[480:500] + w[500]\n"
                 "assert np.allclose(u, s[..., 2], atol=1e-13)\n"
                 "np.save(sys.argv[1], w.astype(np.float32))\n"
                 "print(np.linalg.norm(u - s[..., 3]) / np.linalg.norm(s[..., 3]))",
                 weights, solution});
    QVERIFY2(python.status == 0, qPrintable(python.errors));
    const Ending again = cli({"run", "heat", "--json", "--set", "training.steps=0", "--set",
                              "training.start=" + weights});
    VERIFY_NEAR(again["runs.0.relative_error"].toDouble(), python.output.trimmed().toDouble(),
                1e-5);
  }

  void an_interrupted_run_keeps_what_it_computed() {
    const QString csv = folder_.filePath("cut.csv"),
                  checkpoint = folder_.filePath("cut.checkpoint");
    QProcess process;
    process.start(program(), {"run", "one-neuron", "--json", "--csv", csv, "--checkpoint",
                              checkpoint, "--set", "training.steps=1e10"});
    QByteArray errors;
    QTRY_VERIFY_WITH_TIMEOUT(errors.append(process.readAllStandardError()).contains("training"),
                             60'000);
    process.terminate();
    const Ending ending = wait_for(process);
    QCOMPARE(ending.status, 1);
    QVERIFY(ending["interrupted"].toBool() && ending["runs.0.steps"].toDouble() > 0);
    QVERIFY(content_of(csv).count('\n') > 3 &&
            content_of(checkpoint).startsWith("pinnscope checkpoint"));
  }

  void a_failed_write_is_reported_and_leaves_the_old_file() {
    const QTemporaryDir own;
    const QString path = own.filePath("kept.csv");
    QCOMPARE(cli({"run", "one-neuron", "--csv", path, "--set", "training.steps=1"}).status, 0);
    const QByteArray before = content_of(path);
    // A limit on file size fails a write midway, as a full disk does.
    const Ending cut = execute(
        "sh", {"-c", R"(ulimit -f 2; "$0" run one-neuron --set training.steps=100 --csv "$1")",
               program(), path});
    QCOMPARE(cut.status, 1);
    VERIFY_CONTAINS(cut.errors, "kept.csv: writing failed");
    QCOMPARE(content_of(path), before);
    QCOMPARE(QDir(own.path()).entryList(QDir::Files | QDir::Hidden), QStringList{"kept.csv"});
    QCOMPARE(execute("sh", {"-c", R"("$0" list > /dev/full)", program()}).status, 1);
  }
};

QTEST_GUILESS_MAIN(CommandTest)
#include "command_test.moc"
