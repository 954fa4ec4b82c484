// The parts of the window that follow a run from a random start.
#include <QDialog>
#include <QPushButton>

#include "core/lab/plots/lab_figure.h"
#include "core/run/runner.h"
#include "tests/support.h"
#include "tests/ui/window_driver.h"
#include "ui/session/lab_tasks.h"

namespace pinnscope {

using testing::Overrides;

class FollowingTest : public QObject {
  Q_OBJECT

 private slots:
  void the_lanes_are_of_the_running_methods_at_the_step_on_show() {
    const Experiment experiment =
        load_experiment("ripple", Overrides{"training.methods=['gd', 'adam', 'lbfgs']",
                                            "training.batch=8", "training.steps=200"});
    Lab lab;
    lab.load(experiment);
    QVERIFY(QTest::qWaitFor([&] { return lab.ready(); }, patience) && runs_to(lab, 200));
    for (const std::int64_t step : {200, 50}) {
      lab.go_to(step);
      QVERIFY(settles(lab));
      const std::vector<Lane>& lanes = lab.scene().lanes.value;
      QCOMPARE(lanes.size(), 2U);
      const Moment& moment = lab.scene().moment();
      const double limit =
          2 / sharpest_mode(moment.setup.objective(), moment.tracks[0].state.parameters).sharpness;
      VERIFY_NEAR(lanes[0].limit, limit, 1e-3 * limit);
      QVERIFY(lanes[1].method == Method::adam && lanes[1].ahead.from_step == step);
      QVERIFY(lanes[1].ahead.forks.front().outlook != Outlook::fails &&
              lanes[1].ahead.forks.back().outlook != Outlook::falls);
    }
    // Looking ahead has not changed the run.
    QVERIFY(runs_to(lab, 200));
    QVERIFY(lab.scene().moment().tracks[1].state.parameters ==
            run_experiment(Setup(experiment)).simulation.tracks()[1].state.parameters);
  }

  void the_central_flow_is_drawn_over_gd() {
    Lab lab;
    lab.load(load_experiment(
        "ripple", Overrides{"training.methods=['gd', 'central']", "training.steps=1200"}));
    lab.set_view({.plots = {"loss", "oscillation"}});
    QVERIFY(QTest::qWaitFor([&] { return lab.ready(); }, patience) && runs_to(lab, 1200));
    const Figure figure = lab_figure(lab.scene());
    const Panel &loss = panel_in(figure, "loss"), &oscillation = panel_in(figure, "oscillation");
    const double mean = series_in(loss, "GD").y.back(),
                 size = series_in(oscillation, "GD").y.back();
    VERIFY_NEAR(series_in(loss, "GD's mean, predicted").y.back(), mean, 0.1 * mean);
    VERIFY_NEAR(series_in(oscillation, "Central flow").y.back(), size, 0.2 * size);
  }

  void a_large_network_has_a_landscape_and_adams_threshold() {
    Lab lab;
    lab.load(load_experiment("ripple", Overrides{"network.hidden=[50, 50]", "training.methods=adam",
                                                 "training.steps=20", "training.step_size=0.001"}));
    lab.set_view({.plots = {"landscape", "profile", "spectrum", "density"}});
    QVERIFY(QTest::qWaitFor([&] { return lab.ready(); }, patience) && runs_to(lab, 20));
    const Figure figure = lab_figure(lab.scene());
    QVERIFY(panel_in(figure, "landscape").map.has_value());
    const Panel& spectrum = panel_in(figure, "spectrum");
    QCOMPARE(spectrum.markers.at(0).position, 38 / 0.001);
    const Series& profile = panel_in(figure, "profile").series.at(0);
    const double curvature =
        (profile.y[14] - 2 * profile.y[15] + profile.y[16]) / std::pow(profile.x[16], 2);
    VERIFY_NEAR(curvature, spectrum.series.at(0).y[0], 0.05 * curvature);
    QCOMPARE(panel_in(figure, "density").series.size(), 3U);
  }

  void a_remedy_is_applied_with_one_click() {
    const WindowDriver driver(
        load_experiment("ripple", Overrides{"training.step_size=1e-5", "training.steps=500"}));
    driver.window->tasks().diagnose();
    QTRY_VERIFY_WITH_TIMEOUT(driver.window->findChild<QDialog*>("Diagnosis") != nullptr, patience);
    for (QPushButton* button :
         driver.window->findChild<QDialog*>("Diagnosis")->findChildren<QPushButton*>()) {
      if (button->text() != "Apply") continue;
      button->click();
      break;
    }
    QTRY_VERIFY_WITH_TIMEOUT(driver.lab().settings().step_size > 1e-4, patience);
  }
};

}  // namespace pinnscope

QTEST_MAIN(pinnscope::FollowingTest)
#include "following_test.moc"
