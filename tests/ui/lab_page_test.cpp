// The first screen, and what is one click away from it.
#include "core/lab/lessons/named_controls.h"
#include "tests/support.h"
#include "tests/ui/window_driver.h"
#include "ui/widgets/gallery.h"
#include "ui/window/appearance.h"

using namespace pinnscope;

namespace {

const std::string six_methods = "training.methods=['gd','sgd','sde','momentum','adam','lbfgs']";

void rest(const WindowDriver& driver) {
  QVERIFY(settles(driver.lab()));
  for (int turn = 0; turn < 5; ++turn) QApplication::processEvents();
}

void rest_after_pause(const WindowDriver& driver) {
  driver.lab().pause();
  rest(driver);
}

// The heights of the axes that are on screen.
std::vector<double> plot_heights(const WindowDriver& driver) {
  const FigureView& view = driver.window->figure_view();
  std::vector<double> heights;
  for (const Panel& panel : view.figure().panels) {
    if (const QRectF axes = view.axes_of(QString::fromStdString(panel.id)); !axes.isNull())
      heights.push_back(axes.height());
  }
  return heights;
}

}  // namespace

class LabPageTest : public QObject {
  Q_OBJECT

 private slots:
  void it_opens_with_three_choices_and_three_plots() {
    const WindowDriver driver(quick_example());
    for (const char* name : {"Problem", "Minimizer", "Step size", "Question", "Start with lesson 1",
                             "Sentence", "Glossary"})
      QVERIFY2(driver.find<QWidget>(name).isVisible(), name);
    for (const char* name : {"Nudge", "Kick now", "Batch size"})
      QVERIFY2(!driver.find<QWidget>(name).isVisible(), name);
    QCOMPARE(shown_plots(driver.lab().scene()),
             (std::vector<std::string>{"solution", "loss", "covariance"}));
    const std::vector<double> heights = plot_heights(driver);
    QVERIFY(heights.size() == 3 && heights[0] > 2 * heights[1]);

    QVERIFY(runs_to(driver.lab(), 100));
    QCOMPARE(driver.find<QAbstractButton>("GD's outcome").text(), "oscillating");
    QVERIFY(
        driver.find<QLabel>("Sentence").text().startsWith("GD is oscillating, because η is 1.10"));
    driver.click("SDE's outcome");
    QVERIFY(driver.find<QLabel>("Sentence").text().startsWith("SDE has converged, because"));
    driver.click("Start with lesson 1");
    QCOMPARE(driver.window->lessons().lesson()->name, built_in_lessons().front().name);
  }

  void the_next_launch_has_what_was_opened() {
    WindowDriver driver(quick_example());
    for (const char* name : {"Settings", "More settings", "Network view"}) driver.click(name);
    rest_after_pause(driver);
    QTest::mouseClick(driver.window->figure_view().panel_widget("loss"), Qt::LeftButton, {},
                      {80, 10});
    QVERIFY(driver.window->close());

    driver.launch(quick_example());
    QVERIFY(driver.find<QWidget>("Seed").isVisible() &&
            !driver.find<QWidget>("Start with lesson 1").isVisible());
    QVERIFY(panel_in(driver.figure(), "loss").large &&
            panel_in(driver.figure(), "network").diagram);
  }

  void no_plot_is_squeezed_data() {
    QTest::addColumn<QSize>("size");
    QTest::addColumn<int>("fewest");  // of the first screen's plots
    QTest::newRow("800 × 560") << QSize(800, 560) << 1;
    QTest::newRow("1366 × 768") << QSize(1366, 768) << 3;
  }

  void no_plot_is_squeezed() {
    QFETCH(QSize, size);
    QFETCH(int, fewest);
    const WindowDriver driver(quick_example({six_methods, "training.members=2"}));
    driver.window->resize(size);
    QVERIFY(runs_to(driver.lab(), 20));
    QVERIFY(std::ssize(plot_heights(driver)) >= fewest);
    for (int opened = 0; opened < 2; ++opened, driver.press(Qt::Key_F9)) {
      for (const Arrangement& arrangement : arrangements()) {
        driver.click(QString::fromStdString(arrangement.name) + " view");
        rest(driver);
        const std::vector<double> heights = plot_heights(driver);
        QVERIFY2(std::ranges::min(heights) >= LabPage::least_plot_height,
                 fmt::format("{}: {}", arrangement.name, std::ranges::min(heights)).c_str());
        QCOMPARE(std::ssize(heights) + driver.window->figure_view().left_out(),
                 std::ssize(driver.figure().panels));
        QCOMPARE(driver.window->size(), size);
      }
    }
  }

  void tab_reaches_every_control_from_the_top_down() {
    const WindowDriver driver(quick_example());
    for (const char* name : {"Settings", "More settings"}) driver.click(name);
    rest_after_pause(driver);
    driver.find<QWidget>("Page").setFocus();
    QStringList names;
    do {
      names << QApplication::focusWidget()->accessibleName();
      QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
    } while (QApplication::focusWidget() != &driver.find<QWidget>("Page") && names.size() < 200);

    QVERIFY2(!names.contains(""), qPrintable(names.join(", ")));
    qsizetype last = -1;
    for (const char* name :
         {"Play or pause", "Timeline", "Problem", "Minimizer", "Step size", "Settings",
          "Step size slider", "GD's outcome", "Plot: Loss", "Network view", "Edit problem", "SGD",
          "Batch size", "Nudge", "Seed"}) {
      QVERIFY2(std::exchange(last, names.indexOf(name)) < names.indexOf(name),
               qPrintable(name + (": " + names.join(", "))));
    }
  }

  void the_start_is_dragged_in_the_landscape_and_on_the_parabola() {
    const WindowDriver driver(quick_example({"training.methods=gd"}));
    driver.click("Landscape view");
    rest_after_pause(driver);
    const FigureView& view = driver.window->figure_view();
    const auto drag = [&](const char* id, double x, double y) {
      const Series start = series_in(panel_in(driver.figure(), id), "start");
      WindowDriver::drag(*view.panel_widget(id),
                         view.position_of(id, start.x[0], start.y[0]).toPoint(),
                         view.position_of(id, x, y).toPoint());
      rest(driver);
      return driver.lab().experiment().training.offset;
    };
    const std::optional<double> edge = panel_in(driver.figure(), "landscape").x.greatest;
    std::vector<double> offset = drag("landscape", 0.1, 0.05);
    VERIFY_NEAR(offset.at(0), 0.1, 0.003);
    VERIFY_NEAR(offset.at(1), 0.05, 0.003);
    QVERIFY(panel_in(driver.figure(), "landscape").x.greatest == edge);

    offset = drag("profile", -0.05, 0.3);
    VERIFY_NEAR(offset.at(0), -0.05, 0.003);
    QCOMPARE(offset.at(1), 0.0);
    QTest::keyClick(view.panel_widget("landscape"), Qt::Key_Up);
    rest(driver);
    QVERIFY(driver.lab().experiment().training.offset.at(1) > 0);
  }

  void a_lesson_borrows_any_control_and_gives_it_back() {
    const WindowDriver driver(quick_example());
    LabPage& page = driver.window->lab_page();
    driver.press(Qt::Key_F9);
    rest_after_pause(driver);
    const QWidget& batch = driver.find<QWidget>("Batch size");
    const QWidget* home = batch.parentWidget();
    for (const NamedControl& control : named_controls()) {
      page.set_lesson_layout({.shown = true, .controls = {control.name}});
      QApplication::processEvents();
      QVERIFY2(page.findChild<QWidget*>(control.widget)->isVisible(), control.widget);
      QCOMPARE(driver.find<QWidget>("Batch size").isVisible(), control.name == "batch");
    }
    page.set_lesson_layout({});
    rest(driver);
    QCOMPARE(batch.parentWidget(), home);
    QVERIFY(home->rect().contains(batch.geometry()));
    QVERIFY(driver.find<QWidget>("Batch size").isVisible());
  }

  void hidden_colours_give_nothing_away() {
    const WindowDriver driver(quick_example());
    auto& slider = driver.find<StepSlider>("Step size slider");
    const auto colours_differ = [&] {
      const QImage picture = slider.grab().toImage();
      const auto at = [&](double step_size) {
        return picture.pixel(slider.point_of(step_size).toPoint() - QPoint(0, 3));
      };
      return at(2e-6) != at(0.8);
    };
    QVERIFY(colours_differ());
    driver.window->lab_page().set_lesson_layout({.shown = true, .colours_hidden = true});
    QApplication::processEvents();
    QVERIFY(!colours_differ());
  }

  void the_gallery_has_every_built_in_and_opens_it() {
    const WindowDriver driver(quick_example());
    driver.press(Qt::Key_Space);
    const auto choose = [&](const char* shelf, const char* key) {
      driver.find<QComboBox>("Problem").showPopup();
      driver.click("Show " + QString(shelf).toLower());
      auto& cards = driver.find<Gallery>(shelf);
      cards.select(key);
      QTest::keyClick(&cards, Qt::Key_Return);
      return cards.count();
    };
    QCOMPARE(choose("Problems", "one-neuron"), std::ssize(resource_names("experiments")));
    QTRY_COMPARE_WITH_TIMEOUT(driver.lab().source(), "one-neuron", patience);
    QCOMPARE(choose("Lessons", "3-sharpness"), std::ssize(resource_names("lessons")));
    QCOMPARE(driver.window->lessons().lesson()->name, "3-sharpness");
    QCOMPARE(choose("Studies", "error-bands"), std::ssize(resource_names("studies")));
    QCOMPARE(driver.window->page(), MainWindow::Page::studies);
  }

  void help_has_the_manual_and_a_glossary() {
    const WindowDriver driver(quick_example());
    driver.find<QAction>("Glossary").trigger();
    const auto* text = driver.find<QDialog>("Manual").findChild<QTextBrowser*>();
    QVERIFY(text->toPlainText().contains("the Hessian's largest eigenvalue"));
    driver.find<QAction>("Manual").trigger();
    QVERIFY(text->toPlainText().startsWith("The window"));
  }
};

QTEST_MAIN(LabPageTest)
#include "lab_page_test.moc"
