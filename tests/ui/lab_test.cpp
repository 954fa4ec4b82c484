// The lab as the lessons and --export see it: its controller, figure, sentences and files.
#include <QSignalSpy>
#include <cmath>

#include "core/files/files.h"
#include "core/lab/choices.h"
#include "core/lab/drawing/step_scale.h"
#include "core/lab/equation_text.h"
#include "core/lab/lab_files.h"
#include "core/lab/monitor_log.h"
#include "core/lab/plots/lab_figure.h"
#include "core/lab/plots/plot_list.h"
#include "core/lab/sentences.h"
#include "tests/session/lab_support.h"
#include "ui/session/lab_tasks.h"
#include "ui/session/recipe.h"

using namespace pinnscope;

namespace {

bool near(double value, double expected, double tolerance) {
  return std::abs(value - expected) <= tolerance * std::abs(expected);
}

Sentence sentence_of(const Lab& lab, std::size_t method) {
  return sentences(lab.scene(), lab.settings()).at(method);
}

double loss_now(const Lab& lab, const std::string& method) {
  return series_in(panel_in(lab_figure(lab.scene()), "loss"), method).y.back();
}

}  // namespace

class LabTest : public QObject {
  Q_OBJECT

 private slots:
  void the_opening_example_cycles_across_the_threshold() {
    Lab lab;
    lab.load(opening_example());
    QVERIFY(runs_to(lab, 300));
    QCOMPARE(lab.step(), 300);
    // The reference values of docs/science.md.
    QVERIFY(near(lab.scene().geometry->limits.gd, 0.06421861, 1e-6));
    const Figure figure = lab_figure(lab.scene());
    const Panel& sharpness = panel_in(figure, "sharpness");
    const std::vector<double>& gd = series_in(sharpness, "GD").y;
    const auto [low, high] = std::minmax(gd.back(), gd[gd.size() - 2]);
    QVERIFY(near(series_in(sharpness, "2/η").y.back(), 28.3, 0.01));
    QVERIFY(near(low, 22, 0.05) && near(high, 34, 0.05));

    QCOMPARE(sentence_of(lab, 0).forecast, Forecast::leaves);
    QCOMPARE(sentence_of(lab, 0).outcome, Outcome::oscillating);
    QCOMPARE(sentence_of(lab, 2).forecast, Forecast::stays);
    QVERIFY(loss_now(lab, "SDE") < 1e-4);
    const Series& exact = series_in(panel_in(figure, "solution"), "exact");
    QCOMPARE(exact.y.front(), std::tanh(-1.0));
  }

  void the_speed_changes_no_curve() {
    Lab paced;
    Lab unlimited;
    for (Lab* lab : {&paced, &unlimited}) lab->load(quick_example({"training.steps=700"}));
    paced.set_speed(900);
    QVERIFY(runs_to(unlimited, 700) && settles(paced));
    QVERIFY(lab_figure(paced.scene()) == lab_figure(unlimited.scene()));
  }

  void dragging_past_a_limit_kicks_a_converged_run_data() {
    QTest::addColumn<bool>("auto_kick");
    QTest::newRow("on") << true;
    QTest::newRow("off") << false;
  }

  void dragging_past_a_limit_kicks_a_converged_run() {
    QFETCH(bool, auto_kick);
    Lab lab;
    lab.set_controls({.auto_kick = auto_kick});
    lab.load(quick_example({"training.step_ratio=0.5", "training.methods=gd", "training.nudge=0"}));
    QVERIFY(runs_to(lab, 100));
    lab.set_step_size(0.9 * lab.scene().geometry->limits.gd);
    lab.set_step_size(1.1 * lab.scene().geometry->limits.gd);
    QVERIFY(runs_to(lab, 140));
    const std::vector<Change>& changes = lab.experiment().training.changes;
    QCOMPARE(changes.back().step, 100);
    QCOMPARE(changes.back().kick.has_value(), auto_kick);
    QCOMPARE(loss_now(lab, "GD") > 1e-3, auto_kick);
    // The first names the step size that the run began with.
    const Marker mark = panel_in(lab_figure(lab.scene()), "loss").markers.at(1);
    QCOMPARE(mark.position, 100.0);
    QCOMPARE(mark.label.ends_with("kick"), auto_kick);
  }

  void another_minimizer_keeps_the_step_size_unless_that_is_unlocked() {
    Lab lab;
    QVERIFY(lab.controls().step_size_locked);
    lab.set_controls({.step_size_locked = false});
    lab.load(quick_example());
    QVERIFY(runs_to(lab, 5));
    lab.set_step_size(0.7 * lab.scene().geometry->limits.gd);
    lab.choose_start({.name = "high"});
    QVERIFY(settles(lab));
    const double step_size = lab.settings().step_size;
    QVERIFY(lab.scene().geometry->sharpness > 1e5);
    QVERIFY(near(step_size / lab.scene().geometry->limits.gd, 0.7, 1e-12));

    lab.set_controls({.step_size_locked = true});
    lab.choose_start({.name = "low"});
    QVERIFY(settles(lab));
    QCOMPARE(lab.settings().step_size, step_size);
  }

  void splitting_raises_the_sharpness_and_keeps_the_solution() {
    Lab lab;
    lab.load(quick_example({"training.nudge=0"}));
    lab.pause();
    double sharpness = 0;
    for (const double amount : {0.0, 0.5, 4.0, 25.0}) {
      lab.set_split(amount);
      QVERIFY(settles(lab));
      QVERIFY(std::exchange(sharpness, lab.scene().geometry->sharpness) < sharpness);
      QVERIFY(std::abs(split_of(lab.experiment())->amount - amount) < 1e-9);
      const Figure figure = lab_figure(lab.scene());
      QVERIFY(std::ranges::max(series_in(panel_in(figure, "error"), "GD").y) < 1e-12);
    }
    QCOMPARE(lab.experiment().training.start.name, "high");
  }

  void a_blow_up_can_be_taken_back() {
    Lab lab;
    lab.load(quick_example({"training.step_ratio=0.9", "training.methods=gd"}));
    QVERIFY(runs_to(lab, 50));
    const double limit = lab.scene().geometry->limits.gd;
    lab.set_step_size(50 * limit);
    QVERIFY(runs_to(lab, 3000));
    QCOMPARE(sentence_of(lab, 0).outcome, Outcome::diverged);
    const Panel loss = panel_in(lab_figure(lab.scene()), "loss");
    QVERIFY(series_in(loss, "GD").y.size() > 50 && loss.y.greatest < 1e10);

    lab.go_to(45);
    QVERIFY(settles(lab));
    QVERIFY(lab.scene().scrubbed);
    QCOMPARE(lab.settings().step_size, 0.9 * limit);
    lab.set_step_size(0.5 * limit);
    QVERIFY(runs_to(lab, 300));
    QCOMPARE(lab.experiment().training.changes.size(), 1U);
    QVERIFY(loss_now(lab, "GD") < 1e-4);
  }

  void bad_input_leaves_the_run_alone() {
    Lab lab;
    const QSignalSpy failures(&lab, &Lab::failed);
    lab.load(quick_example());
    QVERIFY(runs_to(lab, 40));
    const Figure before = lab_figure(lab.scene());
    const std::vector<std::pair<std::function<void()>, const char*>> mistakes{
        {[&] { lab.set_step_size(0); }, "step size is 0"},
        {[&] { lab.set_step_size(not_measured); }, "step size"},
        {[&] { lab.choose_start({.name = "lwo"}); }, "lwo"},
        {[&] { lab.edit([](Experiment& e) { e.training.members = 5000; }); }, "at most 1,000"},
        {[&] { lab.edit([](Experiment& e) { e.problem.equations = {"u_xx = log(x)"}; }); },
         "finite"}};
    for (qsizetype count = 0; const auto& [make, cause] : mistakes) {
      make();
      QVERIFY(settles(lab));
      QCOMPARE(failures.size(), ++count);
      QVERIFY2(failures.back().front().toString().contains(cause), cause);
      QVERIFY(lab.experiment() == quick_example() && lab_figure(lab.scene()) == before);
    }
  }

  // It stays open, so that it can be solved.
  void a_coefficient_that_jumps_is_shown_but_not_trained() {
    Lab lab;
    const QSignalSpy failures(&lab, &Lab::failed);
    lab.load(parse_experiment({"a.toml", R"toml([problem]
        domain = { x = [0, 1] }
        equation = "div((1 + 9*step(x - 0.5))*grad(u)) = 1"
        boundary = { where = "boundary", condition = "u = 0" })toml"}));
    QVERIFY(runs_to(lab, 40));
    QCOMPARE(lab.step(), 0);
    // The slider's look ahead is refused too.
    QVERIFY(!failures.empty());
    for (const QVariantList& failure : failures)
      QVERIFY(failure.front().toString().contains("use solve"));
  }

  void a_drag_is_one_step_to_undo() {
    Lab lab;
    lab.load(quick_example());
    QVERIFY(runs_to(lab, 5));
    const double first = lab.settings().step_size;
    QVERIFY(!lab.can_undo());
    for (const double step_size : {0.05, 0.04, 0.03}) lab.set_step_size(step_size);
    lab.edit([](Experiment& experiment) { experiment.training.seed = 9; });
    QVERIFY(settles(lab));
    lab.undo();
    QVERIFY(settles(lab));
    QCOMPARE(lab.experiment().training.seed, 0);
    QCOMPARE(lab.settings().step_size, 0.03);
    lab.undo();
    QVERIFY(settles(lab));
    QCOMPARE(lab.settings().step_size, first);
    QVERIFY(!lab.can_undo());
    lab.redo();
    lab.redo();
    QVERIFY(settles(lab));
    QCOMPARE(lab.experiment().training.seed, 9);
  }

  void undoing_a_drag_goes_back_to_its_moment() {
    Lab lab;
    lab.load(quick_example());
    QVERIFY(runs_to(lab, 70));
    const Figure before = lab_figure(lab.scene());
    for (const double step_size : {0.05, 0.04}) lab.set_step_size(step_size);
    QVERIFY(runs_to(lab, 120));
    const Figure after = lab_figure(lab.scene());

    lab.undo();
    QVERIFY(settles(lab));
    QCOMPARE(lab.step(), 70);
    QVERIFY(lab_figure(lab.scene()) == before);
    lab.redo();
    QVERIFY(settles(lab));
    QVERIFY(lab_figure(lab.scene()) == after);

    // Also when another run has come in between.
    lab.choose_start({.name = "high"});
    QVERIFY(settles(lab));
    lab.undo();
    lab.undo();
    QVERIFY(settles(lab));
    QVERIFY(lab_figure(lab.scene()) == before);
  }

  void an_ensemble_is_counted_and_banded() {
    Lab lab;
    lab.load(
        quick_example({"training.members=12", "training.methods=sgd", "training.step_ratio=0.5"}));
    QVERIFY(runs_to(lab, 60));
    QVERIFY2(sentence_of(lab, 0).result.starts_with("12 "), sentence_of(lab, 0).result.c_str());
    const Series loss = series_in(panel_in(lab_figure(lab.scene()), "loss"), "SGD");
    QVERIFY(loss.low.back() < loss.y.back() && loss.y.back() < loss.high.back());
  }

  void the_landscape_is_the_bowl_that_the_spectrum_says() {
    Lab lab;
    lab.load(quick_example({"training.nudge=1e-4", "training.step_ratio=0.5"}));
    lab.set_view(
        {.plots = {"loss", "covariance", "sharpness", "profile", "landscape", "spectrum"}});
    QVERIFY(runs_to(lab, 3));
    const Figure figure = lab_figure(lab.scene());
    const std::vector<double>& values = series_in(panel_in(figure, "spectrum"), "GD").y;
    QVERIFY(near(values[0], lab.scene().geometry->sharpness, 1e-3));
    // The outermost contour is a ring of λ₁x² + λ₂y², up to the grid's error.
    const Series& contours = panel_in(figure, "landscape").series.front();
    const auto height = [&](std::size_t at) {
      return values[0] * std::pow(contours.x[at], 2) + values[1] * std::pow(contours.y[at], 2);
    };
    for (std::size_t at = contours.x.size() - 30; at < contours.x.size(); at += 3) {
      QVERIFY(near(height(at), height(contours.x.size() - 2), 0.01));
    }
    QVERIFY(!series_in(panel_in(figure, "landscape"), "SGD's next step, 2σ").x.empty());
  }

  void gd_hops_on_the_profile_of_a_parabola() {
    Lab lab;
    lab.load(load_experiment("parabola"));
    lab.set_view(
        {.plots = {"loss", "covariance", "sharpness", "profile", "landscape", "spectrum"}});
    QVERIFY(runs_to(lab, 5));
    // L = 2s², and at 0.9 times the limit each step multiplies s by −0.8.
    const Panel profile = panel_in(lab_figure(lab.scene()), "profile");
    for (const char* label : {"L", "½λs²", "GD"}) {
      const Series& series = series_in(profile, label);
      for (std::size_t at = 0; at < series.x.size(); ++at) {
        QVERIFY2(std::abs(series.y[at] - 2 * series.x[at] * series.x[at]) < 1e-9, label);
      }
    }
    const std::vector<double>& hops = series_in(profile, "GD").x;
    QVERIFY(near(hops.at(5), std::pow(-0.8, 5) * hops[0], 1e-9));
  }

  void the_terms_add_up() {
    Lab lab;
    lab.load(quick_example());
    lab.set_view({.plots = {"loss", "covariance", "sharpness", "term-loss", "term-sharpness"}});
    QVERIFY(runs_to(lab, 10));
    const Figure figure = lab_figure(lab.scene());
    const auto sum = [&](const char* id) {
      double total = 0;
      for (const Series& series : panel_in(figure, id).series) total += series.y.back();
      return total;
    };
    QCOMPARE(sum("term-loss"), loss_now(lab, "GD"));
    QVERIFY(
        near(sum("term-sharpness"), series_in(panel_in(figure, "sharpness"), "GD").y.back(), 1e-3));
  }

  void the_noise_floor_is_drawn_where_the_theory_puts_it() {
    Lab lab;
    lab.load(load_experiment("one-neuron"));
    QVERIFY(runs_to(lab, 5));
    // L(θ*) and the SDE's excess at η = 0.01, from docs/science.md.
    const Marker floor = panel_in(lab_figure(lab.scene()), "loss").markers.at(0);
    QVERIFY(near(floor.position, 0.31512749 + 7.338e-4, 1e-6));
  }

  void solving_gives_a_verdict_and_draws_the_estimated_error() {
    Lab lab;
    LabTasks tasks(lab);
    std::optional<Notice> verdict;
    connect(&tasks, &LabTasks::noticed, [&](const Notice& notice) { verdict = notice; });
    lab.load(parse_experiment({"typed",
                               "problem = { domain.x = [0, 1], equation = 'u_xx = 2', boundary = "
                               "[{ where = 'boundary', condition = 'u = x' }] }\n"
                               "network.hidden = [4]\n"}));
    QVERIFY(runs_to(lab, 1));
    tasks.solve();
    QTRY_VERIFY_WITH_TIMEOUT(verdict && lab.settled(), patience);
    QVERIFY(verdict->kind == Notice::Kind::note);
    const Panel error = panel_in(lab_figure(lab.scene()), "error");
    QCOMPARE(error.title, "Estimated error");
    QVERIFY(std::ranges::max(series_in(error, "estimate").y) < 1e-3);
  }

  void a_march_shows_its_front_and_leaves_each_window_to_explore() {
    Lab lab;
    LabTasks tasks(lab);
    lab.load(parse_experiment({"typed",
                               "problem = { domain = { t = [0, 20] }, equation = 'u_tt + u = 0', "
                               "exact = 'cos(t)' }\nnetwork.hidden = [8]\n"}));
    QVERIFY(runs_to(lab, 1));
    tasks.solve();
    QTRY_VERIFY_WITH_TIMEOUT(!tasks.busy() && lab.settled(), patience);
    QVERIFY(!lab.scene().view.front && lab.experiment().problem.windows.size() > 2);
    const Entries starts = start_entries(lab.experiment(), {});
    QCOMPARE(starts.chosen, "window 1");
    lab.choose_start({starts.all[1].key});
    QTRY_VERIFY_WITH_TIMEOUT(lab.settled() && lab.scene().geometry, patience);
    QVERIFY(lab.experiment().problem.window == 2 && lab.scene().geometry->binding);
    const Series curve = series_in(panel_in(lab_figure(lab.scene()), "solution"), "GD");
    QCOMPARE(curve.x.back(), 20);
    QVERIFY(std::abs(curve.y.back() - std::cos(20)) < 1e-4);

    Experiment so_far = lab.experiment();
    so_far.problem.windows.resize(2);
    const Panel front =
        solution_panels(lab.scene().moment(), {.front = std::make_shared<Setup>(so_far)})[0];
    QVERIFY(front.title.starts_with("Solved up to t = "));
    QVERIFY(std::isfinite(front.series[0].y.front()) && std::isnan(front.series[0].y.back()));
  }

  void a_monitors_log_opens_as_a_figure() {
    const Figure log = std::get<Figure>(open_named("tests/samples/monitor-1.json"));
    QVERIFY(log.caption.starts_with("The run is at its edge"));
    QCOMPARE(series_in(panel_in(log, "sharpness"), "preconditioned").x.back(), 1000);
    QCOMPARE(panel_in(log, "term-sharpness").series.size(), 2U);
    QVERIFY_THROWS_EXCEPTION(
        InputError, static_cast<void>(monitor_figure(R"({"monitor": "", "history": {}})", "a")));
  }

  void a_typed_problem_has_a_limit_that_gd_obeys() {
    Lab lab;
    LabTasks tasks(lab);
    const char* typed =
        "problem = { domain = { x = [0, 1] }, equation = 'u_xx + u_x - u^2 = f', "
        "exact = 'sin(2*x)' }\n"
        "points.grid = [60]\n"
        "network.hidden = [6]\n";
    lab.load(parse_experiment({"typed", typed, {}}));
    QVERIFY(runs_to(lab, 1));
    tasks.find_minimizer();
    QTRY_VERIFY_WITH_TIMEOUT(!tasks.busy(), patience);
    lab.edit([](Experiment& experiment) { experiment.training.methods = {Method::gd}; });
    QVERIFY(runs_to(lab, 300));
    QVERIFY(lab.scene().geometry->binding && lab.modified());
    const double nudged = lab.scene().history.samples().front().at(0, reading::loss).middle;
    QCOMPARE(sentence_of(lab, 0).forecast, Forecast::stays);
    QVERIFY(loss_now(lab, "GD") < nudged / 100);

    lab.set_step_size(1.05 * lab.scene().geometry->limits.gd);
    QVERIFY(runs_to(lab, 500));
    QCOMPARE(sentence_of(lab, 0).forecast, Forecast::leaves);
    const Series loss = series_in(panel_in(lab_figure(lab.scene()), "loss"), "GD");
    QVERIFY(std::ranges::max(loss.y) >
            leaving_loss(nudged, lab.scene().moment().setup.loss_scale()));
  }

  void a_session_comes_back_whole_and_goes_on_as_if_unbroken() {
    Lab saved;
    saved.load(quick_example({"training.steps=900"}), "poisson-1d");
    QVERIFY(runs_to(saved, 60));
    saved.pin();
    saved.set_step_size(0.05);
    QVERIFY(runs_to(saved, 521));

    Lab opened;
    opened.open(decode_session(encode_session(saved.session()), "saved"));
    QVERIFY(settles(opened));
    QVERIFY(lab_figure(opened.scene()) == lab_figure(saved.scene()));
    QVERIFY(runs_to(saved, 900) && runs_to(opened, 900));
    QVERIFY(lab_figure(opened.scene()) == lab_figure(saved.scene()));
  }

  void the_sample_session_still_opens() {
    Lab lab;
    lab.open(std::get<Session>(open_anything("tests/samples/session-1.pinnscope")));
    QVERIFY(settles(lab));
    QCOMPARE(lab.step(), 6);
    QCOMPARE(lab.scene().pins.size(), 1U);
    QCOMPARE(lab.settings().step_size, 0.05);
  }

  void readings_of_every_session_format_keep_their_meaning() {
    for (const char* name :
         {"tests/samples/session-1.pinnscope", "tests/samples/session-2.pinnscope",
          "tests/samples/session-3.pinnscope"}) {
      const Session session = decode_session(read_file(name, 1U << 20U), name);
      const Sample& last = session.history.samples().back();
      QCOMPARE(last.at(0, reading::first_term).middle + last.at(0, reading::first_term + 1).middle,
               last.at(0, reading::loss).middle);
      QCOMPARE(session.tracks.front().stretch.first_step + session.tracks.front().stretch.count,
               last.step);
    }
  }

  void a_caption_says_only_what_was_run_and_measured() {
    Lab lab;
    lab.load(quick_example({"training.methods=gd", "training.members=10", "training.steps=20"}));
    QVERIFY(settles(lab));
    const Figure figure = lab_figure(lab.scene());
    QVERIFY(figure.caption.find("full batch") != std::string::npos);
    QVERIFY(panel_in(figure, "sharpness").title.ends_with("of 3 of the 10 runs"));
  }

  void after_a_jump_no_panel_shows_another_step() {
    Lab lab;
    lab.load(quick_example({"training.steps=60"}));
    lab.set_view(
        {.plots = {"loss", "covariance", "sharpness", "profile", "landscape", "spectrum"}});
    QVERIFY(settles(lab));
    bool mixed = false;
    connect(&lab, &Lab::progressed, this, [&] {
      const Scene& scene = lab.scene();
      mixed |= !panel_in(lab_figure(scene), "spectrum").series.empty() &&
               scene.curvature.moment->step != lab.step();
      mixed |= sentence_of(lab, 0).outcome && scene.judgements.moment->step != lab.step();
    });
    for (const int step : {11, 50, 3}) {
      lab.go_to(step);
      QVERIFY(settles(lab));
      QVERIFY(!panel_in(lab_figure(lab.scene()), "spectrum").series.empty());
    }
    QVERIFY(!mixed);
  }

  void the_copied_command_gives_a_diagonal_network_too() {
    const Experiment diagonal = load_experiment("diagonal-linear"),
                     pinn = load_experiment("poisson-1d");
    QVERIFY(load_experiment("poisson-1d", overrides_between(pinn, diagonal)) == diagonal);
    QVERIFY(load_experiment("diagonal-linear", overrides_between(diagonal, pinn)) == pinn);
  }

  void a_damaged_session_is_refused_by_name() {
    const std::string whole = read_file("tests/samples/session-1.pinnscope", 1U << 20U);
    const auto replaced = [&](const char* from, const char* to) {
      return QString::fromStdString(whole).replace(from, to).toStdString();
    };
    for (const std::string& text :
         {whole.substr(0, whole.size() / 2), std::string("{}"),
          replaced("\"format\":1", "\"format\":4"), replaced("\"axes\":[", "\"axes\":[7"),
          replaced("seed = 0", "seed = 1")}) {
      try {
        static_cast<void>(decode_session(text, "talk.pinnscope"));
        QFAIL("a damaged session was read");
      } catch (const InputError& error) {
        QVERIFY2(std::string(error.what()).starts_with("talk.pinnscope"), error.what());
      }
    }
  }

  void limits_half_a_percent_apart_are_far_apart_on_the_slider() {
    const StepScale scale({1.000e-5, 1.005e-5, 1.010e-5}, {0.06});
    QVERIFY(scale.position(1.005e-5) - scale.position(1.000e-5) > 0.08);
    for (int notch = 0; notch <= 100; ++notch) {
      QVERIFY(std::abs(scale.position(scale.step_size(notch / 100.0)) - notch / 100.0) < 1e-9);
    }
    QVERIFY(scale.step_size(0) < 3e-6 && scale.step_size(1) > 0.06);
  }

  void an_equation_is_typeset_and_markup_stays_text() {
    QCOMPARE(equation_text("u_xx - 2*u^3 = pi"),
             "<i>u</i><sub>xx</sub> − 2\u2009<i>u</i><sup>3</sup> = π");
    QCOMPARE(equation_text("nu*laplace(T) + x1*2e-3"),
             "ν\u2009Δ<i>T</i> + <i>x</i><sub>1</sub>·2e−3");
    QCOMPARE(equation_text("menu_theta^(-t) < sin(x)"),
             "menu<sub>θ</sub><sup>−<i>t</i></sup> &lt; sin(<i>x</i>)");
    QVERIFY(!QString::fromStdString(equation_text("<img src=x>")).contains("<img"));
  }
};

QTEST_GUILESS_MAIN(LabTest)
#include "lab_test.moc"
