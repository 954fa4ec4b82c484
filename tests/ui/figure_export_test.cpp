// Exported files, read back by Qt's decoders and by Python.
#include "ui/export/figure_export.h"

#include <QBuffer>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QImageReader>
#include <QLabel>
#include <QListWidget>
#include <QPainter>
#include <QProcess>
#include <QPushButton>
#include <QRegularExpression>
#include <QSvgRenderer>
#include <QTemporaryDir>
#include <QTest>
#include <QXmlStreamReader>

#include "core/files/files.h"
#include "core/support/error.h"
#include "tests/ui/sample_figures.h"
#include "ui/export/data_export.h"
#include "ui/export/export_dialog.h"
#include "ui/export/gif_writer.h"
#include "ui/export/report.h"
#include "ui/session/recipe.h"

using namespace pinnscope;

namespace {

const std::string recipe = "title = \"<ü> & ]]>\"\r\n\n[problem]\n";

QByteArray exported(const Figure& figure, ImageFormat format, const ExportOptions& options = {}) {
  return QByteArray::fromStdString(figure_bytes(figure, format, options));
}

QString refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

qsizetype pages_in(const QByteArray& pdf) { return pdf.count("/Type /Page\n"); }

Figure ramp(double end) {
  return {
      .panels = {
          {.id = "ramp",
           .series = {
               {.label = "GD", .style = Style::of(Method::gd), .x = {0, end}, .y = {0, end}}}}}};
}

}  // namespace

class FigureExportTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  [[nodiscard]] std::string path(const QString& name) const {
    return folder_.filePath(name).toStdString();
  }

 private slots:
  void a_png_has_the_size_and_resolution_asked_for() {
    const QImage image = QImage::fromData(
        exported(ramp(1), ImageFormat::png, {.width = 2 * 2.54, .height = 3 * 2.54, .dpi = 150}));
    QCOMPARE(image.size(), QSize(300, 450));
    QCOMPARE(image.dotsPerMeterX(), 5906);
  }

  void text_is_at_least_eight_points_in_every_preset() {
    for (const ExportPreset& preset : export_presets()) {
      QXmlStreamReader svg(exported(samples::live(), ImageFormat::svg, preset.options));
      double points_per_unit = 0;
      double scale = 0;
      int texts = 0;
      while (!svg.atEnd()) {
        if (svg.readNext() != QXmlStreamReader::StartElement) continue;
        const auto numbers = [&](const char* name) {
          return svg.attributes()
              .value(name)
              .toString()
              .remove(QRegularExpression("matrix|[()]|mm"))
              .split(QRegularExpression("[ ,]"));
        };
        if (svg.name() == u"svg") {
          const double millimetres = numbers("width")[0].toDouble();
          QVERIFY(std::abs(millimetres - 10 * preset.options.width) < 0.01);
          points_per_unit = millimetres / 25.4 * 72 / numbers("viewBox")[2].toDouble();
        } else if (svg.attributes().hasAttribute("transform")) {
          scale =
              std::hypot(numbers("transform")[0].toDouble(), numbers("transform")[1].toDouble());
        } else if (svg.name() == u"text") {
          ++texts;
          QVERIFY(numbers("font-size")[0].toDouble() * scale * points_per_unit > 7.999);
        }
      }
      QVERIFY(texts > 40);
    }
  }

  void an_svg_keeps_its_curves_inside_the_axes() {
    Figure figure = ramp(100);
    figure.panels[0].series[0] = samples::with_spread(figure.panels[0].series[0], 2);
    figure.panels[0].series[0].label.clear();
    figure.panels[0].x = figure.panels[0].y = {.least = 40, .greatest = 60};
    QImage image(400, 400, QImage::Format_RGB32);
    QPainter painter(&image);
    QSvgRenderer(exported(figure, ImageFormat::svg, {.width = 8, .height = 8})).render(&painter);
    const auto tinted = [&](int x, int y) {
      return image.pixelColor(x, y).blue() > image.pixelColor(x, y).red() + 12;
    };
    QVERIFY(tinted(200, 100));
    for (int along = 0; along < 400; ++along) {
      QVERIFY(!tinted(along, 2) && !tinted(along, 397) && !tinted(2, along) && !tinted(397, along));
    }
  }

  void curves_are_vectors() {
    const Figure figure{.panels = {samples::noisy_panel("loss", 0)}};
    const QByteArray svg = exported(figure, ImageFormat::svg);
    QVERIFY(svg.contains("<polyline") && !svg.contains("<image"));
    const QByteArray pdf = exported(figure, ImageFormat::pdf);
    QVERIFY(pdf.contains("/Type /Font") && !pdf.contains("/Subtype /Image"));
    QCOMPARE(pages_in(pdf), 1);
  }

  void users_text_stays_text_in_an_svg() {
    QXmlStreamReader svg(exported(samples::hostile(), ImageFormat::svg, {.recipe = recipe}));
    QStringList texts;
    while (!svg.atEnd()) {
      if (svg.readNext() == QXmlStreamReader::StartElement && svg.name() == u"text")
        texts.append(svg.readElementText());
    }
    QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
    QVERIFY(texts.contains("<b>$x$</b> & \"]]></svg> \\ ü"));
  }

  void pictures_carry_their_recipe_exactly() {
    std::string longest(most_recipe_bytes, 'a');
    for (const ImageFormat format : {ImageFormat::png, ImageFormat::svg}) {
      for (const std::string& text : {recipe, longest}) {
        QVERIFY(read_recipe(figure_bytes(ramp(1), format, {.dpi = 50, .recipe = text}), "f") ==
                text);
      }
    }
    longest += 'a';
    QVERIFY(refusal([&] {
              (void)figure_image(ramp(1), {.recipe = longest});
            }).contains("at most 5000000"));
  }

  void pillow_opens_a_picture_with_the_longest_recipe() {
    const QTemporaryDir folder;
    const QString path = folder.filePath("long.png");
    save_figure(ramp(1), path.toStdString(),
                {.dpi = 50, .recipe = std::string(most_recipe_bytes, 'a')});
    QCOMPARE(QProcess::execute(
                 "/usr/bin/python3",
                 {"-c", "import sys, PIL.Image; PIL.Image.open(sys.argv[1]).load()", path}),
             0);
  }

  void a_floor_and_a_curve_off_the_plot_are_marked() {
    const Panel panel{.y = {.logarithmic = true, .greatest = 10, .floor = 1e-16},
                      .series = {{.x = {0, 1, 2}, .y = {0, 1, 3e11}}}};
    const QString svg = exported({.panels = {panel}}, ImageFormat::svg, {});
    QVERIFY(svg.contains("≤10⁻¹⁶"));
    QVERIFY(svg.contains("off the plot, up to 3×10¹¹"));
  }

  void an_estimate_is_marked_in_the_data() {
    const Panel panel{.id = "a",
                      .series = {{.x = {1}, .y = {2}, .low = {1}, .high = {3}, .estimate = true}}};
    QCOMPARE(figure_csv({.panels = {panel}}),
             "panel,series,label,x,y,low,high,value,estimate\na,1,,1,2,1,3,,1\n");
  }

  void pictures_of_every_format_still_open() {
    for (const char* name : {"tests/samples/figure-1.png", "tests/samples/figure-1.svg",
                             "tests/samples/figure-2.png"}) {
      QVERIFY(read_recipe(read_file(name, 1U << 20U), name).find("u_xx = f") != std::string::npos);
    }
  }

  void a_picture_without_a_usable_recipe_is_refused_by_name_data() {
    QTest::addColumn<QByteArray>("bytes");
    QTest::addColumn<QString>("cause");
    const auto svg = [](const QByteArray& stored) {
      return QByteArray("<svg><recipe xmlns=\"urn:pinnscope\">" + stored + "</recipe></svg>");
    };
    QTest::newRow("empty") << QByteArray() << "neither";
    QTest::newRow("foreign") << exported(ramp(1), ImageFormat::png, {.dpi = 50}) << "no experiment";
    QTest::newRow("cut off")
        << exported(ramp(1), ImageFormat::png, {.dpi = 50, .recipe = recipe}).left(70) << "damaged";
    // Found by fuzzing.
    QTest::newRow("a last chunk of 2 GB")
        << exported(ramp(1), ImageFormat::png, {.dpi = 50, .recipe = recipe}).chopped(12) +
               QByteArray("\x7F\xFF\xFF\xFFtEXtabcd")
        << "damaged";
    QTest::newRow("not base64") << svg("1:#") << "damaged";
    QTest::newRow("newer") << svg("3:YQ==") << "format 3";
  }

  void a_picture_without_a_usable_recipe_is_refused_by_name() {
    QFETCH(QByteArray, bytes);
    QFETCH(QString, cause);
    const QString message = refusal([&] { (void)read_recipe(bytes.toStdString(), "é.png"); });
    QVERIFY2(message.startsWith("é.png") && message.contains(cause), qPrintable(message));
  }

  void bad_options_leave_the_old_file_whole() {
    const std::string file = path("old figure é.PNG");
    write_file(file, "old");
    const auto refusal_of = [&](const ExportOptions& options) {
      return refusal([&] { save_figure(ramp(1), file, options); });
    };
    QVERIFY(refusal_of({.font_size = 6}).contains("from 8"));
    QVERIFY(refusal_of({.width = qQNaN()}).contains("width"));
    QVERIFY(refusal_of({.width = 200, .height = 200, .dpi = 1200}).contains("pixels"));
    QVERIFY(refusal_of({.panels = {"loss"}}).contains("only ramp"));
    QVERIFY(refusal([&] { save_figure(ramp(1), path("a.jpg")); }).contains(".png, .svg or .pdf"));
    QVERIFY(refusal([&] { save_figure(ramp(1), path("missing/a.svg")); }).contains("missing"));
    QCOMPARE(read_file(file, 10), "old");
  }

  void a_gif_has_every_frame_on_the_same_axes() {
    std::vector<Figure> frames{ramp(1), ramp(2), ramp(4)};
    hold_axes(frames);
    QCOMPARE(frames[0].panels[0].x.greatest.value(), 4.0);
    GifWriter writer;
    for (const Figure& frame : frames) writer.add(frame, 0.25);
    QByteArray bytes = QByteArray::fromStdString(writer.finish());
    QBuffer buffer(&bytes);
    QImageReader reader(&buffer);
    QCOMPARE(reader.imageCount(), 3);
    QImage last;
    for (int i = 0; i < 3; ++i) last = reader.read();
    QCOMPARE(reader.nextImageDelay(), 250);
    const QImage expected = figure_image(frames[2], GifWriter::default_options());
    QCOMPARE(last.size(), expected.size());
    QCOMPARE(last.width(), 900);
    // Apart from the palette's steps, and the rounding of the height that later frames are held to.
    int differing = 0;
    for (int y = 0; y < last.height(); ++y) {
      for (int x = 0; x < last.width(); ++x)
        differing += std::abs(qGray(last.pixel(x, y)) - qGray(expected.pixel(x, y))) > 40 ? 1 : 0;
    }
    QCOMPARE(differing, 0);
  }

  void the_csv_has_every_digit_and_no_formulas() {
    Figure figure = ramp(0.1 + 0.2);
    figure.panels[0].series[0].label = "=1,2";
    QCOMPARE(QString::fromStdString(figure_csv(figure)),
             "panel,series,label,x,y,low,high,value\n"
             "ramp,1,\"'=1,2\",0,0,,,\n"
             "ramp,1,\"'=1,2\",0.30000000000000004,0.30000000000000004,,,\n");
  }

  void the_script_draws_the_data_again() {
    const QString python = "/usr/bin/python3";
    if (QProcess::execute(python, {"-c", "import matplotlib"}) != 0)
      QSKIP("matplotlib is not installed");
    Figure figure = samples::hostile();
    figure.panels.push_back(samples::live().panels[0]);
    figure.panels.push_back(samples::live().panels[5]);
    const auto script = save_figure_data(figure, path("it's \"data\".csv")).path;
    QCOMPARE(QProcess::execute(python, {"-W", "ignore", QString::fromStdString(script.string()),
                                        folder_.filePath("again.svg")}),
             0);
    const std::string svg = read_file(path("again.svg"), 1U << 26U);
    QVERIFY(svg.find("stroke: #009e73") != std::string::npos);  // the SDE's curve
  }

  void an_export_replaces_only_a_script_that_nobody_has_edited() {
    const auto text = [&](const char* name) { return read_file(path(name), 1U << 20U); };
    save_figure_data(ramp(1), path("a.csv"));
    QVERIFY(save_figure_data(ramp(2), path("a.csv")).note.empty());
    QCOMPARE(text("a_plot.py"), figure_script(ramp(2), "a.csv"));

    const std::string edited = text("a_plot.py") + "# mine\n";
    write_file(path("a_plot.py"), edited);
    for (const double top : {3, 4}) {
      QVERIFY(save_figure_data(ramp(top), path("a.csv")).note.ends_with("a_plot_2.py"));
      QCOMPARE(text("a_plot.py"), edited);
      QCOMPARE(text("a_plot_2.py"), figure_script(ramp(top), "a.csv"));
      QCOMPARE(text("a.csv"), figure_csv(ramp(top)));
    }

    write_file(path("b_plot.py"), "print('from elsewhere')");
    QCOMPARE(save_figure_data(ramp(1), path("b.csv")).path, path("b_plot_2.py"));
    QCOMPARE(text("b_plot.py"), "print('from elsewhere')");
  }

  void a_report_runs_over_pages() {
    ReportTable table{.heading = "Claims", .columns = {"claim", "verdict"}};
    table.rows.assign(100, {"a row", "holds"});
    // At 14 pt a row, an A4 page holds about fifty; the figures take a third page.
    QCOMPARE(pages_in(QByteArray::fromStdString(report_bytes({.tables = {table}}))), 2);
    QCOMPARE(pages_in(QByteArray::fromStdString(
                 report_bytes({.title = "T", .tables = {table}, .figures = {ramp(1), ramp(2)}}))),
             3);
  }

  void the_dialog_saves_what_was_chosen() {
    ExportDialog dialog(samples::live(), {.recipe = recipe}, "run");
    dialog.show();
    QTest::keyClick(dialog.findChild<QComboBox*>("Preset"), Qt::Key_Up);
    dialog.findChild<QComboBox*>("Units")->setCurrentIndex(1);
    QCOMPARE(dialog.findChild<QDoubleSpinBox*>("Width")->value(), 3.35);
    QCOMPARE(dialog.options().width, 8.5);
    dialog.findChild<QDoubleSpinBox*>("Width")->setValue(4);
    QCOMPARE(dialog.findChild<QComboBox*>("Preset")->currentText(), "Custom");

    auto* panels = dialog.findChild<QListWidget*>("Panels");
    for (int row = 0; row < panels->count(); ++row) panels->item(row)->setCheckState(Qt::Unchecked);
    QVERIFY(!dialog.findChild<QPushButton*>("Save")->isEnabled());
    panels->item(4)->setCheckState(Qt::Checked);
    QVERIFY(dialog.options().panels == std::vector<std::string>{"exact"});
    dialog.findChild<QPushButton*>("Copy")->click();
    QCOMPARE(QGuiApplication::clipboard()->image().width(), 1200);

    QVERIFY(!dialog.save_as(folder_.filePath("missing/run.png")));
    QVERIFY(dialog.isVisible() && dialog.findChild<QLabel*>("Status")->text().contains("missing"));
    QVERIFY(dialog.save_as(folder_.filePath("run.png")));
    QCOMPARE(read_recipe(read_file(path("run.png"), 1U << 26U), "run.png"), recipe);
  }
};

QTEST_MAIN(FigureExportTest)
#include "figure_export_test.moc"
