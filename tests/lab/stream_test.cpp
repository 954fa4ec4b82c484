// The loss and the gradient noise as curves, whatever the size of the network.
#include "core/analysis/covariance.h"
#include "core/experiment/experiment_file.h"
#include "core/lab/edits.h"
#include "core/lab/inspect.h"
#include "core/lab/plots/lab_figure.h"
#include "core/lab/plots/plot_list.h"
#include "core/run/runner.h"
#include "tests/support.h"

using namespace pinnscope;
using Overrides = std::vector<std::string>;

namespace {

Figure figure_of(const Experiment& experiment, const std::vector<std::string>& plots) {
  LiveRun run{Setup(experiment)};
  while (!run.at(experiment.training.steps)) run.move_towards(experiment.training.steps);
  Scene scene{.view = {.plots = plots}};
  run.take_recording().apply_to(scene.history);
  scene.now = inspect(run.moment(), scene.view, true);
  return lab_figure(scene);
}

const Series& labelled(const Panel& panel, const std::string& label) {
  const auto found = std::ranges::find_if(
      panel.series, [&](const Series& series) { return series.label.starts_with(label); });
  if (found == panel.series.end()) throw std::out_of_range("no series " + label);
  return *found;
}

}  // namespace

class StreamTest : public QObject {
  Q_OBJECT

 private slots:
  void a_thousand_steps_give_curves_data() {
    QTest::addColumn<std::string>("name");
    for (const std::string& name : built_in_names()) QTest::newRow(name.c_str()) << name;
  }
  void a_thousand_steps_give_curves() {
    QFETCH(const std::string, name);
    const Setup setup(load_experiment(name));
    const Schedule schedule(setup);
    int losses = 0, norms = 0;
    for (std::int64_t step = 0, next = 0; (next = schedule.next_after(step, {})) <= 1000;
         step = next) {
      const Extras extras = schedule.extras_at(next, step);
      losses += extras.loss || extras.loss_stream ? 1 : 0;
      norms += (schedule.streams() ? extras.covariance_stream : false) || extras.covariance ? 1 : 0;
    }
    QCOMPARE_GE(losses, 200);
    QCOMPARE_GE(norms, 100);
  }

  void the_exact_values_lie_in_the_bands_of_the_streams() {
    int marks = 0, inside = 0;
    for (const char* name : {"burgers", "heat", "convection"}) {
      const Figure figure =
          figure_of(load_experiment(name, Overrides{"training.steps=1500", "training.polish=0"}),
                    {"loss", "covariance"});
      for (const Panel& panel : figure.panels) {
        const Series& stream = labelled(panel, "Adam");
        QVERIFY(stream.shape == Series::Shape::line &&
                stream.x.size() >= (panel.id == "loss" ? 200 : 100));
        if (!stream.estimate) continue;
        const Series& exact = labelled(panel, "Adam, ");
        for (std::size_t i = 1; i < exact.x.size(); ++i, ++marks) {
          const auto at =
              std::min(static_cast<std::size_t>(std::ranges::lower_bound(stream.x, exact.x[i]) -
                                                stream.x.begin()),
                       stream.x.size() - 1);
          inside += stream.low[at] <= exact.y[i] && exact.y[i] <= stream.high[at] ? 1 : 0;
        }
      }
    }
    qInfo("%d of %d", inside, marks);
    QVERIFY(marks > 20 && inside > 0.8 * marks);
  }

  void the_quick_norm_has_no_bias_in_its_square() {
    const Setup setup(load_experiment("heat"));
    const StepSettings settings = setup.settings();
    const double exact =
        settings.step_size * covariance(setup.objective(), setup.centre(), settings).norm();
    double sum = 0;
    for (int step = 0; step < 400; ++step)
      sum += std::pow(
          quick_covariance_norm(setup.objective(), setup.centre(), settings, {1, 0}, step), 2);
    VERIFY_NEAR(std::sqrt(sum / 400), exact, 0.05 * exact);
  }

  void a_polish_is_a_curve_of_its_own() {
    const Experiment experiment = load_experiment(
        "rod", Overrides{"training.methods=adam", "training.steps=100", "training.polish=100",
                         "training.polish_method=ssbroyden"});
    const Figure figure = figure_of(experiment, {"loss", "solution"});
    const Series& polish = labelled(figure.panels[0], "SSBroyden polish");
    QVERIFY(polish.x.front() == 100 && polish.x.back() > 150 &&
            polish.style == Style::of(Method::ssbroyden));
    QVERIFY(labelled(figure.panels[0], "Adam").y.back() > 10 * polish.y.back());
    QVERIFY(!labelled(figure.panels[1], "SSBroyden after Adam").y.empty());
  }

  void a_wave_is_framed_by_all_times_and_opens_where_it_can_be_seen() {
    const Panel panel =
        figure_of(load_experiment("wave", Overrides{"training.steps=1"}), {"solution"}).panels[0];
    QVERIFY(*panel.y.greatest > 1 && *panel.y.least < -0.5);
    QVERIFY(std::ranges::max(labelled(panel, "exact").y, {},
                             [](double y) { return std::abs(y); }) != 0);
    QVERIFY(panel.title.find("t = 0.5") == std::string::npos);
  }

  void what_a_checkpoint_has_measured_is_plotted() {
    const Setup setup(
        load_experiment("ripple", Overrides{"training.steps=40", "training.record_every=1"}));
    const RunReport report =
        run_experiment(setup, {.record = true, .measures = {"sharpness", "gradient_norm"}});
    Scene scene{.view = showing({}, {"sharpness", "measured-gradient_norm"})};
    scene.history = history_of(setup, report.rows, report.columns);
    scene.now = inspect(LiveRun(setup, report.simulation.tracks(), 40).moment(), scene.view, true);
    const Figure figure = lab_figure(scene);
    for (std::size_t i = 0; i < 2; ++i)
      QCOMPARE(labelled(figure.panels.at(i), "GD").y.back(), report.rows.back().columns[i]);
  }
};

QTEST_GUILESS_MAIN(StreamTest)
#include "stream_test.moc"
