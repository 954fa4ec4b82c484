// Tables as other programs save them.
#include "core/tables/table.h"

#include <fmt/ranges.h>
#include <rapidcheck.h>

#include <QProcess>
#include <QTemporaryDir>

#include "core/experiment/experiment_file.h"
#include "core/experiment/problem/interpolant.h"
#include "core/files/files.h"
#include "core/support/text.h"
#include "core/training/setup.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;
using Rows = std::vector<std::array<double, 3>>;

// As (x, t, u), sorted.
Rows rows_of(std::string_view bytes, const TableLayout& layout = {}) {
  const NumberTable table = parse_table(bytes, "a.csv", {{"x", "t"}, {"u"}}, layout);
  Rows rows;
  for (std::size_t at = 0; at < table.values.size(); at += 3)
    rows.push_back({table.values[at], table.values[at + 1], table.values[at + 2]});
  std::ranges::sort(rows);
  return rows;
}

constexpr double gap = std::numeric_limits<double>::quiet_NaN();

DataTable measured(const std::string& text, const std::vector<std::string>& unknowns = {"u"}) {
  NumberTable table = parse_table(
      text, "a.csv", {.coordinates = {"t"}, .values = unknowns, .some_values = true, .gaps = true});
  return {table.header, table.values, true, table.notes};
}

// Writes measurements of u and T over t as some program or person might.
class RandomWriter {
 public:
  std::string text_of(const DataTable& table) {
    std::vector<std::size_t> order{0, 1, 2};
    std::string text = one_of({"", "", "\xEF\xBB\xBF"});
    if (headed_) {
      std::ranges::rotate(order, order.begin() + pick(3));
      text += one_of({"", "", "Run of 3 May" + end_, line({"Bench", "B2"}) + line({"Run", "7"}),
                      "# u against t" + end_});
      std::vector<std::string> names;
      names.reserve(order.size());
      for (const std::size_t i : order)
        names.push_back(table.columns[i] + one_of({"", "", " [m]"}));
      text += one_of({"", "", "# ", "% "}) + line(framed(names, "id", "note"));
      if (pick(4) == 0) text += line(framed({"s", "K", "1/s"}, "-", "-"));
    }
    for (std::size_t row = 0; row < table.rows(); ++row) {
      std::vector<std::string> cells;
      cells.reserve(order.size());
      for (const std::size_t i : order) cells.push_back(cell(table.values[3 * row + i]));
      text +=
          line(framed(cells, one_of({"A", "7", "S 1"}), one_of({"", "ok", "a, b; c", "3", "\""})));
      if (pick(10) == 0) text += end_;
    }
    return text + one_of({"", "", "End of data", line({"Total", "12", "13"})});
  }

  static int pick(int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); }

 private:
  static std::string one_of(const std::vector<std::string>& texts) {
    return texts[static_cast<std::size_t>(pick(static_cast<int>(texts.size())))];
  }

  [[nodiscard]] std::vector<std::string> framed(std::vector<std::string> cells,
                                                const std::string& label,
                                                const std::string& remark) const {
    if (labels_) cells.insert(cells.begin(), label);
    if (remarks_) cells.push_back(remark);
    return cells;
  }

  [[nodiscard]] std::string cell(double value) const {
    if (std::isnan(value)) return one_of({"", "", "nan", "NA"});
    std::string text = fmt::format(fmt::runtime(form_), value);
    const auto point = std::min(text.find('.'), text.size());
    if (comma_) std::ranges::replace(text, '.', ',');
    if (grouped_ && std::abs(value) >= 1000 && point > 3)
      text.insert(point - 3, comma_ ? "." : ",");
    return text;
  }

  [[nodiscard]] std::string line(std::vector<std::string> cells) const {
    for (std::string& each : cells) {
      if (each.find(separator_[0]) != std::string::npos) each = fmt::format("\"{}\"", each);
    }
    return fmt::format("{}{}", fmt::join(cells, separator_), end_);
  }

  std::string separator_ = one_of({",", ", ", ";", "\t", " ", "   ", "|"});
  std::string end_ = one_of({"\n", "\r\n", "\r"}), form_ = one_of({"{}", "{}", "{:.3f}", "{:.8e}"});
  bool comma_ = pick(3) == 0, headed_ = pick(4) > 0;
  bool grouped_ = pick(3) == 0 && (!comma_ || separator_ == ";" || separator_ == "\t");
  bool labels_ = headed_ && pick(3) == 0, remarks_ = headed_ && pick(3) == 0;
};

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

  // A problem whose lines may name the file a.csv, which has this content.
  Experiment posed(const std::string& content, const std::string& lines) {
    write_file(folder_.filePath("a.csv").toStdString(), content);
    return parse_experiment({"a.toml", "[problem]\n" + lines, folder_.path().toStdString()});
  }
  Experiment plate(const std::string& content, const std::string& lines) {
    return posed(content,
                 "domain = { x = [0, 1], y = [0, 1] }\nequation = 'laplace(u) = 1'\n"
                 "boundary = [{ where = 'boundary', condition = 'u = 0' }]\n" +
                     lines);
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
    QTest::newRow("R's row names") << "\"x\" \"t\" \"u\"\n\"1\" 0.5 0 1\n\"2\" 0.5 2 3";
    QTest::newRow("Fortran's exponents")
        << " 5.0D-01  0.0D+00  1.0D+00\n 5.0D-01  2.0D+00  3.0D+00";
    QTest::newRow("a title with the names") << "u x t\nx,t,u\n0.5,0,1\n0.5,2,3";
    QTest::newRow("Markdown") << "| x | t | u |\n|---|---|---|\n| 0.5 | 0 | 1 |\n| 0.5 | 2 | 3 |";
    QTest::newRow("a comma in a name") << "u(x,t),x,t\n1,0.5,0\n3,0.5,2";
    QTest::newRow("quoted decimal commas") << "x,t,u\n\"0,5\",0,1\n\"0,5\",2,3";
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
         {"np.save(f, rows)", "np.save(f, rows.astype('>f8'))", "np.savez(f, rows)",
          "np.savez(f, x=x.astype('>f4'), t=t.astype('u1'), u=np.asfortranarray(U, '>i2'))",
          "np.save(f, np.asfortranarray(rows, 'f4'))", "np.savez(f, x=x, t=t, u=U)",
          "np.savez_compressed(f, U=U.T, x=x[:, None], t=t, note='text')",
          "np.savez(f, x=X, t=T, u=U)", "np.savez(f, x=X.ravel(), t=T.ravel(), u=U.ravel())"}) {
      QVERIFY2(rows_of(saved_by_numpy(line)) == wanted, line);
    }
    const std::string renamed = saved_by_numpy("np.savez(f, X=rows[:, :2], usol=rows.T)");
    VERIFY_CONTAINS(refusal([&] { return rows_of(renamed); }), "no column named t");
    QCOMPARE(
        rows_of(renamed, {.columns = {{"x", {"X[:, 0]"}}, {"t", {"X[:, 1]"}}, {"u", {"usol[2]"}}}}),
        wanted);
    VERIFY_CONTAINS(
        refusal([&] { return rows_of(saved_by_numpy("np.savez(f, x=x, t=t, u=U[:, :2])")); }),
        "u is (2, 2)");
    VERIFY_CONTAINS(refusal([&] {
                      return rows_of(saved_by_numpy("np.savez(f, x=x, t=t, u=U)").substr(0, 300));
                    }),
                    "cut off");
  }

  void a_square_grid_needs_its_order() {
    const std::string square = saved_by_numpy("np.savez(f, x=x, t=t[:2], u=U[:, :2].T)");
    VERIFY_CONTAINS(refusal([&] { return rows_of(square); }),
                    "at x = 0.5, t = 1, u is 20 if it is indexed [x, t], and 6 if [t, x]");
    QCOMPARE(rows_of(square, {.order = {"t", "x"}}),
             (Rows{{0.5, 0, 5}, {0.5, 1, 6}, {2, 0, 20}, {2, 1, 21}}));
    QCOMPARE(rows_of(saved_by_numpy("np.savez(f, x=x, t=t[:2], u=np.eye(2))")),
             (Rows{{0.5, 0, 1}, {0.5, 1, 0}, {2, 0, 0}, {2, 1, 1}}));
  }

  // The arrays have headers but no values, so only their declared sizes can be what is refused.
  void an_array_is_refused_by_its_declared_size() {
    const auto declared = [&](const char* shape) {
      return saved_by_numpy(QString("import zipfile; z = zipfile.ZipFile(f, 'w'); "
                                    "[(lambda e: (np.lib.format.write_array_header_1_0(e, "
                                    "dict(descr='<f8', fortran_order=False, shape=%1)), e.close()))"
                                    "(z.open(n + '.npy', 'w')) for n in 'xtu']; z.close()")
                                .arg(shape));
    };
    VERIFY_CONTAINS(refusal([&] { return rows_of(declared("(2000000,)")); }), "limit of 1,000,000");
    VERIFY_CONTAINS(refusal([&] { return rows_of(declared("(2**40, 2**40)")); }), "the limit");
    VERIFY_CONTAINS(refusal([&] { return rows_of(declared("(5,)")); }), "cut off");
  }

  void the_temperature_and_the_time_stay_apart() {
    QCOMPARE(measured(saved_by_numpy("np.savez(f, t=t[:2], u=x)"), {"u", "T"}),
             (DataTable{{"t", "u"}, {0, 0.5, 1, 2}}));
    VERIFY_CONTAINS(refusal([] { return measured("time,T,u\n0,300,1"); }), "no column named t");
  }

  void no_row_is_lost_or_changed_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("note");
    QTest::newRow("an empty cell") << "t,u\n0,1200\n1,\n2,0.5" << "";
    QTest::newRow("labels and remarks")
        << "sample,t,u,note\nA,0,1200,\nB,1,NA,ok\nC,2,0.5," << R"(not used: "sample", "note")";
    QTest::newRow("a logger's head")
        << "Bench,B2\nRun,7\nt,u\n0,1200\n1,\n2,0.5" << R"(left out: "Bench,B2", "Run,7")";
    QTest::newRow("units and a total")
        << "t;u\ns;1/s\n0;1.200\n1;\n2;0,5\nTotal;1.200,5" << R"("s;1/s", "Total;1.200,5")";
    QTest::newRow("thousands") << "t\tu\n0\t1,200\n1\t\n2\t0.5" << "";
    QTest::newRow("a row in a comment") << "t,u\n0,1200\n#0.5,7\n1,\n2,0.5" << "#0.5,7";
    QTest::newRow("no header") << "0,1200\n1,\n2,0.5" << "taken as t and u";
  }
  void no_row_is_lost_or_changed() {
    QFETCH(const QString, text);
    QFETCH(const QString, note);
    const DataTable table = measured(text.toStdString());
    QCOMPARE(table, (DataTable{{"t", "u"}, {0, 1200, 1, gap, 2, 0.5}}));
    QCOMPARE(table.notes.size(), note.isEmpty() ? 0U : 1U);
    VERIFY_CONTAINS(QString::fromStdString(listed(table.notes)), note);
  }

  void what_is_ambiguous_is_refused_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("message");
    QTest::newRow("thousands or decimals")
        << "t\tu\n0\t950\n1\t1,200"
        << R"(row 2 is (1, 1200) from line 3 if a comma parts thousands, with { path = "a.csv", decimal = "." }, but (1, 1.2))";
    QTest::newRow("ditto marks")
        << "t,u,note\n0,16,hot\n1,8,\"\n3,2,\"\n4,1,cold"
        << "row 3 is (3, 2) from line 4 if a lone quote is a plain mark, but (4, 1) from line 5";
    QTest::newRow("ditto marks around a short row")
        << "t u note\n0 16 \"\n1\n3 2 \"\n4 1 cold" << "a.csv:3: this row has 1 values";
    QTest::newRow("pandas' numbers")
        << "0,1\n0.0,16.0\n1.0,8.0" << "a.csv:1: this line may be a row, or the header";
    QTest::newRow("a hole between spaces")
        << "t u T\n0 1 2\n1  3" << "a.csv:3: this row has 2 values";
    QTest::newRow("a mean with a label") << "id,t,u\nA,0,1\nB,2,3\nMean,1,2" << "lines = [2, 3]";
    QTest::newRow("a row above the header")
        << "0,16\nt,u\n1,8" << "a.csv:1: this row is above the header";
    QTest::newRow("two decimal marks")
        << "t;u\n0;0.5\n1;0.7\n2;0,9" << "a.csv:4: column 2 is \"0,9\"";
    QTest::newRow("no value at all") << "t,u\n0,\n1," << "no value for u";
  }
  void what_is_ambiguous_is_refused() {
    QFETCH(const QString, text);
    QFETCH(const QString, message);
    VERIFY_CONTAINS(refusal([&] { return measured(text.toStdString()); }), message);
  }

  void random_tables_in_random_dialects_read_the_same_or_are_refused() {
    int read = 0, refused = 0;
    QVERIFY(rc::check([&] {
      for (int repeat = 0; repeat < 20; ++repeat) {
        DataTable table{{"t", "u", "T"}};
        const bool whole = RandomWriter::pick(3) == 0;
        for (int cell = 0, cells = 3 * (2 + RandomWriter::pick(6)); cell < cells; ++cell) {
          // Eighths have three decimals, which look most like thousands.
          const double value = (RandomWriter::pick(RandomWriter::pick(2) == 0 ? 40 : 40000) - 8) /
                               (whole ? 1.0 : 8.0);
          table.values.push_back(cell > 2 && cell % 3 > 0 && RandomWriter::pick(6) == 0 ? gap
                                                                                        : value);
        }
        const std::string text = RandomWriter().text_of(table);
        RC_LOG() << text << "\n\n";
        try {
          const DataTable found = measured(text, {"u", "T"});
          RC_ASSERT(found == table);
          ++read;
        } catch (const InputError&) {
          ++refused;
        }
      }
    }));
    // Refusing everything would pass the above.
    QVERIFY2(read > 2 * refused, qPrintable(QString("%1 read, %2 refused").arg(read).arg(refused)));
  }

  void a_sweep_needs_one_of_its_values() {
    const char* sweep = R"(% X,"u @ t=0, k=1","u @ t=2, k=1","u @ t=0, k=2","u @ t=2, k=2")"
                        "\n0.5,7,8,1,3";
    VERIFY_CONTAINS(refusal([&] { return rows_of(sweep); }), "for both k=1 and k=2");
    QCOMPARE(rows_of(sweep, {.columns = {{"u", {"u @ k=2"}}}}), (Rows{{0.5, 0, 1}, {0.5, 2, 3}}));
  }

  void the_experiment_says_what_is_ambiguous_wherever_it_names_a_table() {
    const std::string text = "a\tb\tc\n0\t1\t1,200\n1\t0\t2\nnot\t1\trow";
    const auto file = [](const char* columns) {
      return fmt::format(
          "{{ path = 'a.csv', decimal = '.', separator = \"\\t\", lines = [2, 3], columns = {} }}",
          columns);
    };
    const Experiment experiment = posed(
        text, fmt::format("domain = {{ x = [0, 1] }}\nequation = 'u_xx = k'\nreference = "
                          "{}\nfields = {{ k = {} }}\n"
                          "data = [{{ file = {} }}]\nboundary = [{{ condition = 'u = g', file = {} "
                          "}}]\n[points]\nfile = {}",
                          file("{ x = 'b', u = 'c' }"), file("{ x = 2, k = 3 }"),
                          file("['', 'x', 'u']"), file("{ x = 'b', g = 3 }"), file("{ x = 'b' }")));
    const Problem& problem = experiment.problem;
    for (const DataTable& table : {problem.reference, problem.fields.at("k"), problem.data[0].table,
                                   problem.boundary[0].points})
      QCOMPARE(table.values, (std::vector<double>{1, 1200, 0, 2}));
    QCOMPARE(experiment.points.file, (DataTable{{"x"}, {1, 0}}));
    VERIFY_CONTAINS(refusal([&] {
                      return plate("x,y,u\n0,0,1",
                                   "reference = { path = 'a.csv', columns = { w = 3 } }");
                    }),
                    "can have only x, y and u");
  }

  void unused_columns_get_a_note_and_are_not_stored() {
    const Experiment experiment = plate("id,x,y,q,H\xF6he\n1,0,0,2,oops",
                                        "data = [{ file = 'a.csv', condition = 'u_x = q' }]");
    QCOMPARE(experiment.problem.data[0].table, (DataTable{{"x", "y", "q"}, {0, 0, 2}}));
    QCOMPARE(Setup(with_overrides(experiment, Overrides{"training.steps=1"})).notices().front(),
             "a.csv has columns that are not used: \"id\", \"H\uFFFDhe\".");
  }

  void a_reference_skips_what_is_not_a_number() {
    const Setup setup(plate("x,y,u\n0,0,3\n0.5,0.5,NaN\n1,1,4", "reference = 'a.csv'"));
    QCOMPARE(setup.objective().truth(), Vector(Eigen::Vector2d(3, 4)));
    VERIFY_CONTAINS(QString::fromStdString(listed(setup.notices())), "1 of its 3 rows");
  }

  void a_file_that_misses_the_domain_is_refused_but_a_stored_table_opens_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("lines");
    QTest::addColumn<QString>("message");
    const char *millimetres = "x,y,u\n0,0,1\n500,0,2\n1000,0,3",
               *field = "fields = { k = 'a.csv' }";
    for (const char* lines :
         {"reference = 'a.csv'", "data = [{ file = 'a.csv' }]", "[points]\nfile = 'a.csv'"})
      QTest::newRow(lines) << millimetres << lines << "2 of its 3 rows outside the domain";
    QTest::newRow("half a field") << "x,k\n0,1\n0.5,2" << field << "does not cover";
    QTest::newRow("a field in millimetres") << "x,k\n0,1\n1000,2" << field << "mostly outside";
    QString diagonal = "x,y,k";
    for (int i = 0; i <= 50; ++i) diagonal += QString("\n%1,%1,1").arg(i / 50.0);
    QTest::newRow("a field along a line") << diagonal << field << "no row near";
    QTest::newRow("a field with a lost coordinate")
        << "x,y,time,k\n0,0,0,1\n1,1,0,1\n0,0,1,2\n1,1,1,2" << field << "4 rows at only 2 points";
  }
  void a_file_that_misses_the_domain_is_refused_but_a_stored_table_opens() {
    QFETCH(const QString, text);
    QFETCH(const QString, lines);
    QFETCH(const QString, message);
    const Experiment experiment = plate(text.toStdString(), lines.toStdString());
    VERIFY_CONTAINS(refusal([&] { Setup{experiment}; }), message);
    const Setup stored(parse_experiment({"", to_toml(experiment)}));
    QCOMPARE(std::ranges::count(stored.warnings(), "outside-domain", &Warning::code), 1);
  }

  void a_field_at_cell_centres_covers_the_domain() {
    const Setup setup(plate("x,k\n0.125,1\n0.375,2\n0.625,3\n0.875,4", "fields = { k = 'a.csv' }"));
    QCOMPARE(std::ranges::count(setup.warnings(), "outside-domain", &Warning::code), 0);
  }

  void a_grid_with_a_row_missing_keeps_its_slope() {
    Matrix samples(2, 5 * 101 - 1);
    for (Index i = 0; i < samples.cols(); ++i) {
      const Index node = i < 250 ? i : i + 1, line = node / 101;
      samples.col(i) << static_cast<double>(line) / 4, static_cast<double>(node % 101) / 100;
    }
    const Interpolant field(samples, (1 + 9 * samples.row(0).array()).transpose());
    for (const double x : {0.01, 0.26, 0.5, 0.9}) {
      VERIFY_NEAR(field.at(Eigen::Vector2d(x, 0.48)), 1 + 9 * x, 1e-9);
      VERIFY_NEAR(field.at(Eigen::Vector2d(x, 0.48), 0), 9, 1e-9);
    }
  }

  void a_refusal_shows_the_header() {
    VERIFY_CONTAINS(refusal([] { return rows_of("# pos,time,temp\n1 2 3"); }),
                    R"(header is "pos", "time", "temp")");
    VERIFY_CONTAINS(refusal([] { return rows_of("x,t,u,u\n1,2,3,4"); }), "several columns named u");
    VERIFY_CONTAINS(refusal([] { return rows_of("# t x\n1 2 3"); }), R"(header is "t", "x")");
    VERIFY_CONTAINS(refusal([] { return rows_of("1 2 3 4"); }), "4 columns and no header");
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
