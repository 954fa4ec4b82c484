// Tables as other programs save them.
#include "core/support/table.h"

#include <QProcess>
#include <QTemporaryDir>

#include "core/experiment/experiment_file.h"
#include "core/support/files.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;
using Rows = std::vector<std::array<double, 3>>;

// As (x, t, u), sorted.
Rows rows_of(std::string_view bytes) {
  const NumberTable table = parse_table(bytes, "a.csv", {{"x", "t"}, {"u"}});
  Rows rows;
  for (std::size_t at = 0; at < table.values.size(); at += 3)
    rows.push_back({table.values[at], table.values[at + 1], table.values[at + 2]});
  std::ranges::sort(rows);
  return rows;
}

}  // namespace

class TableTest : public QObject {
  Q_OBJECT
  QTemporaryDir folder_;

  // The bytes that this line of Python saves to `f`.
  std::string saved_by_numpy(const QString& line) {
    const QString path = folder_.filePath("table");
    QProcess::execute("/usr/bin/python3",
                      {"-c",
                       "import sys, numpy as np\nx = np.array([0.5, 2]); t = np.array([0, 1, 3])\n"
                       "X, T = np.meshgrid(x, t, indexing='ij'); U = 10*X + T\nrows = np.stack([X, "
                       "T, U], -1).reshape(-1, 3)\n"
                       "with open(sys.argv[1], 'wb') as f: " +
                           line,
                       path});
    return content_of(path).toStdString();
  }

 private slots:
  void text_reads_the_same_however_it_was_saved_data() {
    QTest::addColumn<QString>("text");
    QTest::newRow("no header") << "0.5 0 1\n0.5 2 3";
    QTest::newRow("a header with another separator") << "# t,x,u\n0 0.5 1\n2 0.5 3";
    QTest::newRow("a labelled header") << "# columns: t, u, x\n0 1 0.5\n2 3 0.5";
    QTest::newRow("percent comments") << "% Nodes: 2\n% x t u v\n0.5 0 1 9\n% more\n0.5 2 3 9";
    QTest::newRow("units") << "T [s];X (mm);u (m/s)\n0;0,5;1\n2;0,5;3";
    QTest::newRow("units between spaces")
        << "% X     t     u (kg / s) @ Re=100\n0.5  0  1\n0.5  2  3";
    QTest::newRow("a column for each time") << "% X   u (1) @ t=0   u (1) @ t=2\n0.5 1 3";
    QTest::newRow("times and a parameter") << "% x   u @ t=0, k=1   u @ t=2, k=1\n0.5 1 3";
    QTest::newRow("an index") << ",u,x,t\n0,1,0.5,0\n1,3,0.5,2";
    QTest::newRow("numbered") << "0,1,2\n0.5,0,1\n0.5,2,3";
    QTest::newRow("numbered, with an index") << ",0,1,2\n0,0.5,0,1\n1,0.5,2,3";
    QTest::newRow("quoted separators")
        << "x,t,u,note\n0.5,0,1,\"a; b, \"\"c\"\"\"\n0.5,2,3,\"d;\ne\"";
    QTest::newRow("the exact case first") << "x,T,t,u\n0.5,300,0,1\n0.5,300,2,3";
  }
  void text_reads_the_same_however_it_was_saved() {
    QFETCH(const QString, text);
    QCOMPARE(rows_of(text.toStdString()), (Rows{{0.5, 0, 1}, {0.5, 2, 3}}));
  }

  void arrays_read_the_same_however_they_were_saved() {
    const Rows wanted{{0.5, 0, 5}, {0.5, 1, 6}, {0.5, 3, 8}, {2, 0, 20}, {2, 1, 21}, {2, 3, 23}};
    for (const char* line :
         {"np.save(f, rows)", "np.save(f, np.asfortranarray(rows, 'f4'))",
          "np.savez(f, x=x, t=t, u=U)",
          "np.savez_compressed(f, U=U.T, x=x[:, None], t=t, note='text')",
          "np.savez(f, x=X, t=T, u=U)", "np.savez(f, x=X.ravel(), t=T.ravel(), u=U.ravel())"}) {
      QVERIFY2(rows_of(saved_by_numpy(line)) == wanted, line);
    }
    // A square grid is never transposed.
    QCOMPARE(rows_of(saved_by_numpy("np.savez(f, x=x, t=t[:2], u=U[:, :2])"))[1], wanted[1]);
    VERIFY_CONTAINS(
        refusal([&] { return rows_of(saved_by_numpy("np.savez(f, x=x, t=t, usol=U)")); }),
        "but has x, t and usol");
    VERIFY_CONTAINS(
        refusal([&] { return rows_of(saved_by_numpy("np.savez(f, x=x, t=t, u=U[:, :2])")); }),
        "u is (2, 2)");
    VERIFY_CONTAINS(refusal([&] {
                      return rows_of(saved_by_numpy("np.savez(f, x=x, t=t, u=U)").substr(0, 300));
                    }),
                    "cut off");
  }

  void a_refusal_shows_the_header() {
    VERIFY_CONTAINS(refusal([] { return rows_of("# pos,time,temp\n1 2 3"); }),
                    R"(header is "pos", "time", "temp")");
    VERIFY_CONTAINS(refusal([] { return rows_of("x,t,u,u\n1,2,3,4"); }), "several columns named u");
    VERIFY_CONTAINS(refusal([] { return rows_of("# t x\n1 2 3"); }),
                    "2 names in its header, t and x");
    VERIFY_CONTAINS(refusal([] { return rows_of("1 2 3 4"); }), "4 columns and no header");
  }

  void measurements_may_have_a_column_of_remarks() {
    const std::string path = folder_.filePath("data.csv").toStdString();
    write_file(path, "t,remarks,x\n0,checked,1\n1,,2");
    QCOMPARE(load_experiment("lorenz", Overrides{"problem.data={ file = '" + path + "' }"})
                 .problem.data[0]
                 .table,
             (DataTable{{"t", "x"}, {0, 1, 1, 2}}));
  }

  void a_diagonal_network_finds_its_target() {
    const std::string path = folder_.filePath("data.csv").toStdString();
    for (const char* text :
         {"a,b,y\n1,2,3\n4,5,6", "y,a,b\n3,1,2\n6,4,5", ",a,b,c\n0,1,2,3\n1,4,5,6"}) {
      write_file(path, text);
      QCOMPARE(
          load_experiment("diagonal-linear", Overrides{"model.data=" + path}).diagonal.data.values,
          (std::vector<double>{1, 2, 3, 4, 5, 6}));
    }
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::TableTest)
#include "table_test.moc"
