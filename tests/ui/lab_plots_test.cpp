// The network, the residual, the error and the whole paths, against closed forms.
#include "core/lab/drawing/swings.h"
#include "core/lab/plots/lab_figure.h"
#include "core/lab/plots/plot_list.h"
#include "tests/session/lab_support.h"
#include "tests/support.h"
#include "ui/plots/theme.h"

using namespace pinnscope;

namespace {

Figure figure_at(Lab& lab, const Experiment& experiment, const LabView& view,
                 std::int64_t step = 0) {
  lab.set_view(view);
  lab.load(experiment);
  if (!runs_to(lab, step)) throw std::runtime_error("the run did not settle");
  return lab_figure(lab.scene());
}

Experiment built_in(const char* name, const std::vector<std::string>& overrides) {
  return load_experiment(name, overrides);
}

std::vector<double> weights_out(const Diagram& diagram) {
  std::vector<double> values;
  for (const Diagram::Weight& weight : diagram.weights) {
    if (weight.to + 1 == diagram.neurons.size() && weight.value != 0)
      values.push_back(weight.value);
  }
  std::ranges::sort(values);
  return values;
}

}  // namespace

class LabPlotsTest : public QObject {
  Q_OBJECT

 private slots:
  void the_two_minimizers_are_different_networks_with_one_output() {
    Lab lab;
    const LabView view{.plots = {"network"}, .sharpest_direction = true};
    const Diagram flat =
        *figure_at(lab, quick_example({"training.nudge=0"}), view).panels[0].diagram;
    const Diagram sharp =
        *figure_at(lab, quick_example({"training.nudge=0", "training.start=high"}), view)
             .panels[0]
             .diagram;
    QCOMPARE(weights_out(flat), std::vector{1.0});
    QCOMPARE(weights_out(sharp), (std::vector{-25.0, -25.0, 51.0}));
    QCOMPARE(std::ranges::count_if(flat.neurons, &Diagram::Neuron::idle), 9);

    const std::vector<double>& curve = flat.neurons.at(1).values;
    for (std::size_t at = 0; at < curve.size(); ++at) {
      const double x = -1 + 2.0 * static_cast<double>(at) / static_cast<double>(curve.size() - 1);
      VERIFY_NEAR(curve[at], std::tanh(2 * x + 1), 1e-12);
      VERIFY_NEAR(sharp.neurons.back().values[at], flat.neurons.back().values[at], 1e-12);
    }
    // The large weights out magnify any change of the weights in, so those are what is sharp.
    for (const Diagram::Weight& weight : sharp.weights) {
      if (weight.from == 0 && weight.value != 0) QVERIFY(weight.highlight > 0.1);
      if (weight.from > 0) QVERIFY(weight.highlight < 0.1);
    }
  }

  void a_wide_layer_is_summarized_and_says_so() {
    Lab lab;
    const Experiment wide =
        built_in("heat", {"network.hidden=[30, 4]", "training.steps=1", "training.polish=0"});
    const Panel panel = figure_at(lab, wide, {.axes = {"x", "t"}, .plots = {"network"}}).panels[0];
    QCOMPARE(panel.diagram->columns, (std::vector<std::string>{"in", "6 of 30", "4 tanh", "out"}));
    QVERIFY(panel.title.ends_with("strongest neurons") && panel.diagram->neurons.back().rows > 1);
  }

  void the_residual_is_the_equation_at_its_points_and_the_batch_is_the_next_steps() {
    // u = 2φ, where φ is exact, misses u_xx = f by φ_xx.
    const Experiment doubled =
        quick_example({"training.nudge=0", "training.methods=sgd", "training.batch=5",
                       "training.step_size=0.01", "minimizers.low.neurons=[{a=2,w=[2],b=1}]"});
    Lab lab;
    const Panel panel = figure_at(lab, doubled, {.plots = {"residual"}}).panels[0];
    const Series& curve = series_in(panel, "SGD");
    QCOMPARE(curve.x.size(), 100U);
    for (std::size_t at = 0; at < curve.x.size(); ++at) {
      const double phi = std::tanh(2 * curve.x[at] + 1);
      VERIFY_NEAR(curve.y[at], -8 * phi * (1 - phi * phi), 1e-10);
    }

    std::vector<std::uint32_t> points;
    for (const double x : series_in(panel, "SGD's next batch of 5").x)
      points.push_back(static_cast<std::uint32_t>(std::lround((x + 1) * 49.5)));
    const Setup setup = lab.scene().moment().setup;
    Vector gradient(setup.centre().size());
    setup.objective().gradient(setup.centre(), std::array{Selection{.points = points}, Selection{}},
                               gradient);
    QVERIFY(runs_to(lab, 1));
    QVERIFY((lab.scene().moment().tracks[0].state.parameters - setup.centre() + 0.01 * gradient)
                .norm() < 1e-12);
  }

  void a_residual_map_has_a_cell_for_each_node_of_a_grid() {
    Lab lab;
    const Panel panel =
        figure_at(lab, built_in("helmholtz-2d", {"points.grid=[7, 5]", "training.start=random"}),
                  {.plots = {"residual"}})
            .panels[0];
    QCOMPARE(QSize(panel.map->columns, panel.map->rows), QSize(7, 5));
    double mean_square = 0;
    for (const double value : panel.map->values) mean_square += value * value / 35;
    VERIFY_NEAR(mean_square, lab.scene().history.samples()[0].at(0, reading::first_term).middle,
                1e-10);
  }

  // L = 2s², and at 0.9 times the limit each step multiplies s by −0.8.
  void the_error_falls_as_the_parabola_says() {
    Lab lab;
    const Figure figure = figure_at(lab, built_in("parabola", {"training.nudge=1e-5"}),
                                    {.plots = {"error-history"}}, 6);
    const std::vector<double>& errors = series_in(figure.panels[0], "GD").y;
    VERIFY_NEAR(errors.at(6) / errors[0], std::pow(0.8, 6), 1e-4);
  }

  void a_dragged_start_shows_the_path_that_the_run_then_takes() {
    Lab lab;
    figure_at(lab, quick_example(), arranged({}, arrangements()[2]));
    lab.aim_start({0.1, -0.05});
    QVERIFY(settles(lab));
    const std::vector<Path> aimed = lab.scene().paths;
    QCOMPARE(aimed.size(), 3U);
    VERIFY_NEAR(series_in(lab_figure(lab.scene()).panels[0], "start").y.at(0), -0.05, 1e-12);
    QVERIFY(lab.experiment().training.offset.empty());

    lab.move_start({0.1, -0.05});
    QVERIFY(runs_to(lab, 300));
    QVERIFY(lab.scene().geometry->binding && !lab.scene().aiming);
    for (std::size_t method = 0; method < 3; ++method) {
      QCOMPARE(aimed[method].along.size(), 301U);
      for (const Sample& sample : lab.scene().history.samples())
        QVERIFY(sample.at(method, reading::along).middle ==
                aimed[method].along.at(static_cast<std::size_t>(sample.step)));
    }
    lab.choose_start({.name = "high"});
    QVERIFY(settles(lab) && lab.experiment().training.offset.empty());
  }

  void the_whole_path_follows_the_step_size_while_paused() {
    Lab lab;
    figure_at(lab, load_experiment("parabola"), arranged({}, arrangements()[2]));
    lab.set_step_size(0.125);
    QVERIFY(settles(lab));
    QCOMPARE(lab.step(), 0);
    const std::vector<double>& along = lab.scene().paths.at(0).along;
    VERIFY_NEAR(along.at(4) / along[0], std::pow(0.5, 4), 1e-9);
  }

  void a_choice_of_plots_holds_in_another_dimension_and_in_a_session() {
    Lab lab;
    figure_at(lab, load_experiment("helmholtz-2d"), arranged({}, arrangements()[0]));
    lab.set_view(with_large_plot(lab.scene(), "error-map"));
    lab.set_view(with_plot(lab.scene(), "loss", false));
    QCOMPARE(shown_plots(lab.scene()),
             (std::vector<std::string>{"error-map", "covariance", "predicted"}));
    const LabView view = lab.scene().view;
    QVERIFY(decode_session(encode_session(lab.session()), "saved").view == view);

    const Figure figure = figure_at(lab, quick_example(), view);
    QVERIFY(panel_in(figure, "error").large && !panel_in(figure, "solution").large);
  }

  void a_pinned_solution_differs_from_the_one_a_step_earlier() {
    Lab lab;
    figure_at(lab, quick_example({"training.methods=gd"}), {}, 5);
    lab.pin();
    QVERIFY(runs_to(lab, 8));
    const Panel panel = panel_in(lab_figure(lab.scene()), "solution");
    const auto pen = [&](const std::string& label) {
      return Theme::light().pen(series_in(panel, label).style);
    };
    QVERIFY(pen(lab.scene().pins[0].label).style() != Qt::SolidLine &&
            pen("").style() == Qt::SolidLine);
  }

  void a_dense_swing_is_a_band_with_its_mean_until_one_zooms_in() {
    Series series;
    for (int step = 0; step < 200; ++step) {
      series.x.push_back(step);
      series.y.push_back(step < 100 ? 0.01 * step : step % 2 == 0 ? 22 : 34);
    }
    const Series band =
        *drawing::with_swings_as_bands(series, {{0, 0, 300, 100}, {.x = {0, 200}}}, 4);
    QVERIFY(band.y[50] == 0.5 && band.low[50] == band.high[50]);
    for (const std::size_t at : {120U, 121U, 199U})
      QVERIFY(band.y[at] == 28 && band.low[at] == 22 && band.high[at] == 34);
    QVERIFY(!drawing::with_swings_as_bands(series, {{0, 0, 300, 100}, {.x = {150, 180}}}, 4));
  }
};

QTEST_MAIN(LabPlotsTest)
#include "lab_plots_test.moc"
