// No command loses a file or a result.
#include <QRegularExpression>
#include <QTemporaryDir>

#include "tests/cli/program.h"

using namespace pinnscope::testing;

class OutputTest : public QObject {
  Q_OBJECT

  // Runs a script in an empty folder, where `cli` is the program.
  static Ending shell(const QString& script) {
    const QTemporaryDir folder;
    return execute(
        "bash",
        {"-c",
         R"(samples=$PWD/tests/samples; cd "$1"; program=$2; cli() { "$program" "$@"; }; )" +
             script,
         "-", folder.path(), program()});
  }

 private slots:
  void a_script_ends_as_it_should_data() {
    QTest::addColumn<QString>("script");
    QTest::addColumn<QString>("pattern");
    const auto row = [](const char* title, const QString& script, const char* pattern) {
      QTest::newRow(title) << script << pattern;
    };
    const QString study =
        "cli study critical-step --set training.steps=50 --set training.members=2 ";
    row("a log is added to", "echo earlier >log; cli run parabola --csv /dev/stdout >>log; cat log",
        "^earlier\nstep,time.*OUTCOME");
    row("a new log gets both", "cli run parabola --csv /dev/stdout >log; cat log",
        "^step,time.*OUTCOME");
    row("so does another descriptor",
        "echo earlier >log; cli run parabola --csv /dev/fd/3 3>>log >/dev/null; cat log",
        "^earlier\nstep,time");
    row("a table is not overwritten",
        "echo '0 1' >u.csv; ln u.csv same.csv; cli run parabola --set problem.reference=u.csv "
        "--csv same.csv; echo $?; cat u.csv",
        "^2\n0 1\n$");
    row("nor by a study",
        "echo '0 1' >sweep.csv; " + study +
            "--set problem.reference=sweep.csv --out .; echo $?; cat sweep.csv",
        "^2\n0 1\n$");
    row("nor is the experiment, under any name",
        "cp $samples/experiment-1.toml e.toml; ln -s e.toml link; for out in e.toml ./link "
        "$PWD/e.toml; do "
        "for how in 'solve --out' 'minimize --out' 'run --csv' 'run --checkpoint'; do cli $how "
        "$out e.toml; printf $?; done; done; "
        "cmp e.toml $samples/experiment-1.toml && echo ' same'",
        "^2{12} same\n$");
    const QString slope =
        "printf '[problem]\\ndomain.x = [0, 1]\\nequation = \"u_xx = 0\"\\nexact = \"x\"\\n"
        "[network]\\nhidden = [3]\\n' >e.toml; ";
    row("a trusted solution is written",
        slope +
            "cli solve e.toml --solution u.npy | head -1; /usr/bin/python3 -c \"import numpy; "
            "a = numpy.load('u.npy'); print(abs(a[:, 0] - a[:, 1]).max() < 1e-4)\"",
        "^The solution is trusted.*\nTrue\n$");
    row("and a failure is written too, but ends with 1",
        slope +
            "cli solve e.toml --set 'problem.equation=u_xx^2 + 1 = 0' --seconds 3 --out "
            "f.toml >said; echo $?; head -1 said; ls f.toml",
        "^1\nSolving failed.*\nf.toml\n$");
    row("nor a study's own file",
        "cp $samples/study-1.toml summary.json; cli study summary.json --out .; echo $?; "
        "cmp summary.json $samples/study-1.toml && echo same",
        "^2\nsame\n$");
    row("an unscaled run goes on unscaled",
        "printf '[problem]\\ndomain.x = [0, 50]\\nequation = \"u_xx = 0\"\\nexact = \"x\"\\n' "
        ">e.toml; "
        "go() { cli run e.toml --set training.methods=adam --set training.steps=\"$@\" >/dev/null; "
        "}; "
        "go 10 --set format=1 --checkpoint c; go 20 --checkpoint c --weights a.npy; "
        "go 20 --set problem.scale=none --weights b.npy; cmp a.npy b.npy && echo same",
        "^same\n$");
    row("one failed output spares the rest",
        "cli run parabola --csv /dev/full --weights w.npy; echo $?; ls", "OUTCOME.*\n1\nw.npy");
    row("a dangling link stays one",
        "ln -s real.csv link.csv; cli run parabola --csv link.csv >/dev/null; readlink link.csv; "
        "cat real.csv",
        "^real.csv\nstep,time");
    row("a stray file hides no built-in",
        "echo notes >poisson-1d; " + study + "&& cli analyze poisson-1d", "31.14362066");
    row("an experiment of that name is still read",
        "cp $samples/experiment-1.toml heat; cli analyze heat", "parameters +9\n");
    row("a store that is cut short keeps its units",
        study + "--out a >/dev/null; cp -r a b; truncate -s -700 b/units*; " + study +
            "--out b 2>&1 >/dev/null; diff a/sweep.csv b/sweep.csv && echo same",
        "Its 1[0-9][0-9] whole units were kept.*same");
    row("a running experiment holds its checkpoint",
        "\"$program\" run parabola --set training.steps=1e11 --checkpoint c >/dev/null & until [ "
        "-e c ]; do sleep 0.01; done; "
        "cli run one-neuron --checkpoint c 2>&1; kill $!; wait",
        "checkpoint of another experiment");
    row("long work shows progress and stops",
        "\"$program\" analyze heat --set 'network.hidden=[128, 128, 128, 128, 128]' --set "
        "points.interior=50000 2>log & "
        "until grep -q 'so far' log; do sleep 0.05; done; kill -INT $!; wait $!; echo $?; cat log",
        "^1\n.*interrupted");
    row("threads keep to the allowed cores",
        "taskset -c 0 \"$program\" run parabola --set training.steps=1e11 --checkpoint c "
        ">/dev/null & until [ -e c ]; do sleep 0.01; done; "
        "a=$(ls /proc/$!/task | wc -l); kill $!; wait; "
        "\"$program\" run parabola --set training.steps=1e11 --checkpoint d --threads 1 >/dev/null "
        "& until [ -e d ]; do sleep 0.01; done; "
        "echo $((a - $(ls /proc/$!/task | wc -l))); kill $!; wait",
        "^0\n");
  }
  void a_script_ends_as_it_should() {
    QFETCH(const QString, script);
    QFETCH(const QString, pattern);
    const Ending ending = shell(script);
    QVERIFY2(
        QString(ending.output)
            .contains(QRegularExpression(pattern, QRegularExpression::DotMatchesEverythingOption)),
        qPrintable(ending.output + ending.errors));
  }

  void every_command_lists_its_warnings() {
    for (const QString command : {"analyze", "run", "advise", "minimize --out found.toml"}) {
      const Ending ending = shell("cli " + command + " parabola --json --set problem.exact=2");
      QCOMPARE(ending["warnings.0.code"].toString(), "exact-mismatch");
    }
  }
};

QTEST_APPLESS_MAIN(OutputTest)
#include "output_test.moc"
