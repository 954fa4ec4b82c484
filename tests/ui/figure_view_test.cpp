// The renderer's arithmetic against closed forms, and the view as a user handles it.
#include "ui/plots/figure_view.h"

#include <QLabel>
#include <QSignalSpy>
#include <QTest>
#include <random>

#include "core/lab/drawing/polyline.h"
#include "tests/ui/sample_figures.h"
#include "ui/plots/figure_layout.h"

using namespace pinnscope;
using namespace pinnscope::drawing;

namespace {

Figure diagonal() {
  const Series line{
      .label = "<b>y</b>", .style = Style::of(Method::sgd), .x = {0, 50, 100}, .y = {1, 100, 1e4}};
  Panel first{.id = "first",
              .x = {.label = "step", .link = "step"},
              .y = {.logarithmic = true, .least = 1, .greatest = 1e4},
              .series = {line}};
  Panel second = first;
  second.id = "second";
  return {.panels = {first, second}};
}

void turn_wheel(QWidget* widget, QPointF at, int notches) {
  QWheelEvent event(at, widget->mapToGlobal(at), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase,
                    false);
  QApplication::sendEvent(widget, &event);
}

void move_mouse(QWidget* widget, QPointF to, Qt::MouseButtons buttons) {
  QMouseEvent event(QEvent::MouseMove, to, widget->mapToGlobal(to), Qt::NoButton, buttons, {});
  QApplication::sendEvent(widget, &event);
}

struct PaintCounter : QObject {
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    count += event->type() == QEvent::Paint ? 1 : 0;
    return false;
  }
  int count = 0;
};

}  // namespace

class FigureViewTest : public QObject {
  Q_OBJECT

  std::unique_ptr<FigureView> view_;

 private slots:
  void a_plane_of_space_keeps_its_shape() {
    Figure figure{.panels = {{.x = {.least = 0, .greatest = 2},
                              .y = {.least = 0, .greatest = 1},
                              .series = {{.x = {0, 2}, .y = {0, 1}}},
                              .equal_scales = true}}};
    for (const QSize size : {QSize(1200, 300), QSize(400, 800)}) {
      const QRectF axes = lay_out(figure, fit_ranges(figure.panels), size, Typeset(Theme::light()))
                              .panels[0]
                              .area()
                              .rect;
      QVERIFY(std::abs(axes.width() - 2 * axes.height()) <= 2);
    }
  }

  void init() {
    view_ = std::make_unique<FigureView>();
    view_->resize(800, 400);
    view_->set_figure(diagonal());
    view_->show();
  }

  void ticks_are_round_and_readable_data() {
    QTest::addColumn<double>("low");
    QTest::addColumn<double>("high");
    QTest::addColumn<bool>("logarithmic");
    QTest::addColumn<QString>("labels");
    QTest::addColumn<QString>("label");
    QTest::newRow("linear") << -1.0 << 1.0 << false << "−1.0 −0.5 0 0.5 1.0" << "η";
    QTest::newRow("tiny") << 1e-5 << 3e-5 << false << "1.0 1.5 2.0 2.5 3.0" << "η (×10⁻⁵)";
    QTest::newRow("decades") << 1e-8 << 1e-4 << true << "10⁻⁸ 10⁻⁷ 10⁻⁶ 10⁻⁵ 10⁻⁴" << "η";
    QTest::newRow("many decades") << 1e-30 << 1e10 << true << "10⁻³⁰ 10⁻²⁰ 10⁻¹⁰ 10⁰ 10¹⁰" << "η";
    QTest::newRow("one decade") << 1e-5 << 1e-4 << true << "10⁻⁵ 2×10⁻⁵ 5×10⁻⁵ 10⁻⁴" << "η";
    QTest::newRow("under a decade") << 22.0 << 34.0 << true << "25 30" << "η";
  }

  void ticks_are_round_and_readable() {
    QFETCH(double, low);
    QFETCH(double, high);
    QFETCH(bool, logarithmic);
    const Range range{low, high, logarithmic};
    QTEST(labels_of(ticks_for({}, range, 200, [](const std::string&) { return 40; })).join(' '),
          "labels");
    QTEST(QString::fromStdString(axis_label({.label = "η"}, range)), "label");
  }

  void any_range_gets_distinct_ticks_inside_it() {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test has to repeat
    std::uniform_real_distribution<double> exponent(-1, 1);
    for (int trial = 0; trial < 2000; ++trial) {
      const double low = std::pow(10, 60 * exponent(random));
      const Range range{low, low * (1 + std::pow(10, 11 * exponent(random))), trial % 2 == 0};
      Ticks ticks = ticks_for({}, range, 60 + trial % 500, [](const std::string&) { return 25; });
      QVERIFY2(ticks.major.size() >= 2,
               qPrintable(QString("%1 to %2").arg(range.low).arg(range.high)));
      QVERIFY(range.contains(ticks.major.front()) && range.contains(ticks.major.back()));
      QCOMPARE(labels_of(ticks).removeDuplicates(), 0);
    }
  }

  void a_blow_up_does_not_flatten_the_rest() {
    const std::vector<Ranges> ranges = fit_ranges(samples::hostile().panels);
    // The band's ends are 0 and 6; 1e300, infinity and NaN count for nothing.
    QVERIFY(ranges[0].y.low < 0 && ranges[0].y.low > -0.5);
    QVERIFY(ranges[0].y.high > 6 && ranges[0].y.high < 6.5);
    for (const Ranges& panel : ranges) {
      for (const Range& range : {panel.x, panel.y, panel.colour}) {
        QVERIFY(range.low < range.high && std::isfinite(range.high - range.low));
        QVERIFY(!range.logarithmic || range.low > 0);
      }
    }
  }

  void clipping_cuts_at_the_frame_and_at_gaps() {
    const auto pieces =
        clipped({{-10, 0}, {10, 10}, {qQNaN(), 0}, {2, 2}, {2, 1e9}}, {0, 0, 20, 20});
    QCOMPARE(pieces.size(), 2U);
    QCOMPARE(pieces[0], (Points{{0, 5}, {10, 10}}));
    QCOMPARE(pieces[1], (Points{{2, 2}, {2, 20}}));
    QCOMPARE(confined({{0, 10}, {10, 30}}, {0, 0, 20, 20}), (Points{{0, 10}, {5, 20}, {10, 20}}));
  }

  void thinning_keeps_a_burst_of_one_step() {
    Points line;
    line.reserve(10'000);
    for (int step = 0; step < 10'000; ++step)
      line.push_back({step / 100.0, step == 4321 ? -50.0 : 0.0});
    const Points kept = straightened(thinned(line, 1), 0.2);
    QVERIFY(kept.size() < 10 && kept.front() == line.front() && kept.back() == line.back());
    QCOMPARE(std::ranges::count(kept, line[4321]), 1);
  }

  void labels_of_close_markers_do_not_collide() {
    const std::vector<double> sizes{20, 40, 20};
    // Side by side they take 80, centred on the lines, unless an edge pushes them.
    QVERIFY(spread_out(std::vector{99.0, 100.0, 101.0}, sizes, 0, 300) ==
            std::vector({70.0, 100.0, 130.0}));
    QVERIFY(spread_out(std::vector{99.0, 100.0, 101.0}, sizes, 0, 110) ==
            std::vector({40.0, 70.0, 100.0}));
    QVERIFY(spread_out(std::vector{20.0, 100.0, 200.0}, sizes, 0, 300) ==
            std::vector({20.0, 100.0, 200.0}));
  }

  void legends_wrap_above_aligned_axes() {
    Figure figure = samples::live();
    for (int i = 0; i < 6; ++i) {
      figure.panels[0].series.push_back({.label = "a long label " + std::to_string(i),
                                         .style = Style::category(i),
                                         .x = {1},
                                         .y = {1}});
    }
    figure.panels[0].series.push_back({.label = "nothing is drawn of this one"});
    const FigureLayout layout =
        lay_out(figure, fit_ranges(figure.panels), {900, 700}, Typeset(Theme::light()));
    QCOMPARE(layout.legend.entries.size(), 3U);  // the methods, once for all panels
    const PanelLayout& first = layout.panels[0];
    QCOMPARE(first.legend.entries.size(), 6U);
    QVERIFY(first.legend.size.width() <= first.cell.width());
    QVERIFY(first.legend.size.height() < first.area().rect.top());
    QCOMPARE(layout.panels[2].margins.top(), first.margins.top());
    QCOMPARE(layout.panels[3].margins.left(), first.margins.left());
    QVERIFY(layout.panels[5].cell.bottom() < 700);
  }

  void methods_differ_without_colour() {
    const Theme theme = Theme::print();
    for (int one = 0; one < std::ssize(method_names); ++one) {
      for (int other = 0; other < one; ++other) {
        const Style first = Style::of(static_cast<Method>(one)),
                    second = Style::of(static_cast<Method>(other));
        QVERIFY(theme.pen(first).dashPattern() != theme.pen(second).dashPattern() &&
                symbol_of(first) != symbol_of(second));
      }
    }
  }

  void a_curve_is_drawn_where_its_values_lie() {
    Figure figure = diagonal();
    figure.panels[0].series[0].style = Style::of(Method::gd);
    view_->set_figure(figure);
    const QImage image = view_->panel_widget("first")->grab().toImage();
    const auto blueness = [&](double x, double y) {
      const QColor colour =
          image.pixelColor((view_->position_of("first", x, y) - QPointF(0.5, 0.5)).toPoint());
      return colour.blue() - colour.red();
    };
    QVERIFY(blueness(25, 10) > 80);  // a straight line on this axis is y = 10^(x/25)
    QVERIFY(blueness(25, 50) < 10);
  }

  void zoom_is_linked_kept_and_reset() {
    QWidget* first = view_->panel_widget("first");
    turn_wheel(first, view_->position_of("first", 50, 100), 1);
    view_->set_figure(diagonal());
    const Figure shown = view_->shown_figure();
    QCOMPARE(shown.panels[1].x.least.value(), 10.0);
    QCOMPARE(shown.panels[1].x.greatest.value(), 90.0);
    QCOMPARE(shown.panels[0].y.greatest.value(), std::pow(10, 3.6));
    QCOMPARE(shown.panels[1].y.greatest.value(), 1e4);
    QTest::mouseDClick(first, Qt::LeftButton);
    QVERIFY(!view_->zoomed());
  }

  void zoom_stops_at_what_can_be_drawn() {
    for (const int notches : {40, -40}) {
      for (int i = 0; i < 100; ++i) turn_wheel(view_->panel_widget("first"), {200, 200}, notches);
      const Axis y = view_->shown_figure().panels[0].y;
      QVERIFY(*y.least > 0 && *y.least < *y.greatest && std::isfinite(*y.greatest / *y.least));
      QVERIFY(!view_->grab().isNull());
    }
  }

  void a_drag_pans_and_a_click_reports() {
    QWidget* first = view_->panel_widget("first");
    const QSignalSpy clicks(view_.get(), &FigureView::panel_clicked);
    const QPoint from = view_->position_of("first", 50, 100).toPoint();
    QTest::mouseClick(first, Qt::LeftButton, {}, from);
    QCOMPARE(clicks.size(), 1);
    QVERIFY(std::abs(clicks[0][1].toDouble() - 50) < 0.5);  // a pixel is 0.3 steps and 3% of y
    QVERIFY(std::abs(clicks[0][2].toDouble() - 100) < 3);

    const QPoint to = view_->position_of("first", 70, 100).toPoint();
    QTest::mousePress(first, Qt::LeftButton, {}, from);
    move_mouse(first, to, Qt::LeftButton);
    QTest::mouseRelease(first, Qt::LeftButton, {}, to);
    QVERIFY(std::abs(view_->shown_figure().panels[0].x.least.value() + 20) < 0.5);
    QCOMPARE(clicks.size(), 1);
  }

  void keys_do_what_the_mouse_does() {
    QWidget* second = view_->panel_widget("second");
    QTest::keyClick(second, Qt::Key_Plus);
    QTest::keyClick(second, Qt::Key_Right, Qt::ControlModifier);
    QCOMPARE(view_->shown_figure().panels[1].x.least.value(), 18.0);
    QTest::keyClick(second, Qt::Key_0);
    QVERIFY(!view_->zoomed());
    QTest::keyClick(second, Qt::Key_Return);
    QCOMPARE(second->width(), view_->width());
    QCOMPARE(view_->shown_figure().panels.size(), 1U);
    QTest::keyClick(second, Qt::Key_Escape);
    QVERIFY(view_->panel_widget("first")->isVisible());
    QVERIFY(second->accessibleName().startsWith("Plot"));
  }

  void the_readout_gives_the_nearest_recorded_value_as_text() {
    move_mouse(view_->panel_widget("first"), view_->position_of("first", 60, 10), Qt::NoButton);
    const auto* readout = view_->findChild<QLabel*>("readout");
    QVERIFY(readout->isVisible());
    QCOMPARE(readout->text(), "step: 50\n<b>y</b>: 100");
    QCOMPARE(readout->textFormat(), Qt::PlainText);
  }

  void only_panels_that_changed_are_drawn_again() {
    QVERIFY(QTest::qWaitForWindowExposed(view_.get()));
    QApplication::processEvents();
    PaintCounter first;
    PaintCounter second;
    view_->panel_widget("first")->installEventFilter(&first);
    view_->panel_widget("second")->installEventFilter(&second);
    Figure figure = diagonal();
    figure.panels[1].series[0].y[1] = 7;
    view_->set_figure(figure);
    QTRY_COMPARE(second.count, 1);
    QCOMPARE(first.count, 0);
  }

  void hostile_figures_draw_at_any_size() {
    view_->set_figure(samples::hostile());
    for (const Theme& theme : {Theme::light(), Theme::dark().presenting()}) {
      view_->set_theme(theme);
      for (const QSize size : {QSize(1, 1), QSize(90, 700), QSize(900, 600)}) {
        view_->resize(size);
        QCOMPARE(view_->grab().toImage().pixelColor(0, 0), theme.paper);
      }
    }
  }
};

QTEST_MAIN(FigureViewTest)
#include "figure_view_test.moc"
