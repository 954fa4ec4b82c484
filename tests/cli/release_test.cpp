// What release 1 printed for a spread of experiments. Every field has to stay, with its value.
#include <QRegularExpression>

#include "tests/cli/program.h"

using namespace pinnscope::testing;

namespace {

// Words and advice may get better, so only their presence and type are held.
bool may_improve(const QString& command, const QString& path) {
  static const QRegularExpression wording(R"(outcome$|^claims\.|^notices\.|^iterations$)");
  return command == "advise" || path.contains(wording);
}

// Release 1 took the noisy limits and the floor from a wrong model where the residuals are not 0.
bool was_wrong(const QJsonObject& result, const QString& path) {
  return result["step_limit.approximate"].toBool() &&
         (path.startsWith("step_limit.s") || path.startsWith("noise_floor."));
}

double tolerance_of(const QStringList& arguments, const QString& path) {
  if (path.contains("typical") || path.contains("predicted_limit")) return 0.01;  // Monte Carlo
  // Normals are drawn in single precision, whose last bits differ between processors.
  if (arguments[0] == "run") return arguments.contains("training.precision=f32") ? 1e-3 : 1e-5;
  return 1e-6;
}

}  // namespace

class ReleaseTest : public QObject {
  Q_OBJECT

 private slots:
  void results_are_those_of_release_1_data() {
    QTest::addColumn<QStringList>("arguments");
    QTest::addColumn<QJsonObject>("result");
    const QJsonArray cases =
        QJsonDocument::fromJson(content_of("tests/samples/results-1.json")).array();
    QVERIFY(!cases.empty());
    for (const QJsonValue each : cases) {
      const QStringList arguments = each["arguments"].toVariant().toStringList();
      QTest::newRow(qPrintable(arguments.join(' '))) << arguments << each["result"].toObject();
    }
  }
  void results_are_those_of_release_1() {
    QFETCH(const QStringList, arguments);
    QFETCH(const QJsonObject, result);
    const Ending ending = cli(arguments);
    QCOMPARE(ending.status, 0);
    for (const QString& path : result.keys()) {
      const QJsonValue then = result[path], now = ending[path];
      QVERIFY2(!now.isUndefined(), qPrintable(path + " is gone"));
      if (was_wrong(result, path)) continue;
      QVERIFY2(now.type() == then.type(), qPrintable(path + " has another type"));
      if (may_improve(arguments[0], path)) continue;
      if (!then.isDouble()) {
        QCOMPARE(now, then);
        continue;
      }
      // What is zero but for rounding has no digits to keep.
      const double rounding = path.startsWith("eigenvalues") ? 1e-9 * result["sharpness"].toDouble()
                              : path == "gradient_norm"      ? 1e-6
                                                             : 1e-12;
      const double allowed = tolerance_of(arguments, path) * std::abs(then.toDouble()) + rounding;
      QVERIFY2(std::abs(now.toDouble() - then.toDouble()) <= allowed,
               qPrintable(QString("%1 is %2, but was %3")
                              .arg(path)
                              .arg(now.toDouble(), 0, 'g', 12)
                              .arg(then.toDouble(), 0, 'g', 12)));
    }
  }
};

QTEST_APPLESS_MAIN(ReleaseTest)
#include "release_test.moc"
