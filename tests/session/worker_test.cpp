// The threads behind the window, with no widgets, so that the thread sanitizer can follow them.
#include "core/lab/session/worker.h"

#include <QSignalSpy>
#include <cmath>
#include <random>

#include "core/lab/plots/plot_list.h"
#include "core/lab/plots/timeline.h"
#include "tests/session/lab_support.h"
#include "tests/support.h"

using namespace pinnscope;

namespace {

void move(LiveRun& run, std::int64_t goal, History& history) {
  while (!run.at(goal)) run.move_towards(goal);
  run.take_recording().apply_to(history);
}

History replayed(const Experiment& experiment) {
  LiveRun run{Setup(experiment)};
  History history;
  move(run, experiment.training.steps, history);
  return history;
}

}  // namespace

class WorkerTest : public QObject {
  Q_OBJECT

 private slots:
  void a_spread_is_the_median_between_the_outer_tenths() {
    std::vector<double> values{not_measured};
    for (int value = 20; value >= 0; --value) values.push_back(value);
    const Spread spread = spread_of(values);
    QCOMPARE(spread.middle, 10.0);
    QCOMPARE(spread.low, 2.0);
    QCOMPARE(spread.high, 18.0);
    QCOMPARE(spread_of({1, 4}).middle, 2.5);
  }

  void thinning_keeps_a_burst_and_both_phases_of_a_cycle() {
    History history;
    for (std::int64_t step = 0; step < 100'000; ++step) {
      const double loss = step == 1234 ? 1e6 : 1.0 + static_cast<double>(step % 2);
      history.add({step, 0.1, {{{loss, loss, loss}}}});
      QVERIFY(history.samples().size() <= History::capacity);
    }
    double peak = 0;
    for (const Sample& sample : history.samples()) {
      const Spread& loss = sample.methods[0][reading::loss];
      peak = std::max(peak, loss.high);
      if (!std::isnan(loss.before)) QVERIFY(loss.low == 1 && loss.high >= 2);
    }
    QCOMPARE(peak, 1e6);
    QCOMPARE(history.last_step(), 99'999);
  }

  // At even strides, a cycle would come back as a slower one: the same phase every so many samples.
  void thinning_invents_no_period() {
    const Schedule schedule{Setup(quick_example())};
    std::vector<std::int64_t> steps{1000};
    while (steps.size() < 1500) steps.push_back(schedule.next_after(steps.back(), {}));
    for (std::int64_t period = 2; period <= 8; ++period) {
      for (std::size_t lag = 2; lag <= 30; ++lag) {
        double repeats = 0;
        for (std::size_t i = lag; i < steps.size(); ++i)
          repeats += (steps[i] - steps[i - lag]) % period == 0 ? 1 : 0;
        QVERIFY(repeats / static_cast<double>(steps.size()) <
                1.0 / static_cast<double>(period) + 0.12);
      }
    }
  }

  void a_thinned_two_step_cycle_is_a_band_with_a_level_mean() {
    const History history = replayed(quick_example({"training.steps=1200", "training.methods=gd"}));
    Samples late;
    for (const Sample& sample : history.samples()) {
      if (sample.step > 500) late.push_back(&sample);
    }
    const Series series = curve(late, 0, reading::preconditioned_sharpness, {}, "");
    QVERIFY(series.x.size() >= 16 && series.shape == Series::Shape::line);
    for (std::size_t i = 1; i < series.x.size(); ++i) {
      QVERIFY(series.high[i] - series.low[i] > 10);
      VERIFY_NEAR(series.y[i], series.y[1], 0.1);
    }
    late.resize(12);
    QVERIFY(curve(late, 0, reading::preconditioned_sharpness, {}, "").shape ==
            Series::Shape::points);
  }

  void a_large_model_has_its_sharpness_over_all_points() {
    const Setup setup(load_experiment(
        "burgers", std::vector<std::string>{"network.hidden=[20, 20, 20]", "points.interior=4000",
                                            "training.steps=400", "training.polish=0"}));
    QVERIFY(!is_small(setup.objective()));
    Simulation simulation(setup);
    simulation.advance_to(400);
    const Track& track = simulation.tracks().front();
    const StepRule& rule = setup.training().rule;
    const Vector root =
        ((track.state.memory[1] / (1 - std::pow(0.999, 400))).array().sqrt() + rule.epsilon).sqrt();
    const LinearMap map = [&](const Vector& v) -> Vector {
      return setup.precise_objective()
          .curvature_product(track.state.parameters, v.cwiseQuotient(root), Curvature::hessian, {})
          .cwiseQuotient(root);
    };
    const double exact = lanczos(map, root.size(), {.tolerance = 1e-6}).values[0];
    const Sample last = replayed(setup.experiment()).samples().back();
    QCOMPARE(last.step, 400);
    VERIFY_NEAR(last.at(0, reading::preconditioned_sharpness).middle, exact, 0.01 * exact);
  }

  void ten_million_steps_take_few_samples() {
    const Schedule schedule{Setup(quick_example())};
    std::size_t count = 0;
    for (std::int64_t step = 0; step < 10'000'000; ++count) {
      const std::int64_t next = schedule.next_after(step, {});

      QVERIFY(step >= 300 || next == step + 1);
      step = next;
    }
    QVERIFY(count < History::capacity);
  }

  void a_deep_network_spends_a_bounded_share_on_measuring() {
    const Setup setup(load_experiment("deep-helmholtz"));
    const Schedule schedule(setup);
    const Objective& objective = setup.objective();
    constexpr std::int64_t steps = 100'000;
    double sharpness_work = 0;
    double loss_work = 0;
    for (std::int64_t step = 0, next = 0; (next = schedule.next_after(step, {})) <= steps;
         step = next) {
      if (schedule.extras_at(next, step).loss) loss_work += objective.full_cost();
      if (schedule.extras_at(next, step).sharpness) sharpness_work += quick_mode_cost(objective);
    }
    const double training_work = steps * step_cost(Method::sgd, objective, setup.settings());
    // One is at the start, and one may fall into the last stride, which is cut short.
    QVERIFY(sharpness_work > 0 && sharpness_work - 2 * quick_mode_cost(objective) <=
                                      (training_work + sharpness_work) / 3);
    QVERIFY(loss_work <= 0.1 * training_work);
  }

  void a_sample_agrees_with_the_command_line() {
    const Setup setup(quick_example({"training.steps=50"}));
    Simulation simulation(setup);
    simulation.advance_to(50);
    const Sample last = replayed(setup.experiment()).samples().back();
    QCOMPARE(last.step, 50);
    for (std::size_t method = 0; method < 3; ++method) {
      const Measurement expected = measure(setup, simulation.tracks()[method]);
      QCOMPARE(last.at(method, reading::loss).middle, expected.loss);
      QCOMPARE(last.at(method, reading::covariance_norm).middle, expected.covariance_norm);
    }
  }

  void a_burst_between_two_samples_stays_in_the_band() {
    const Setup setup(quick_example({"training.steps=2000", "training.methods=sgd"}));
    Track track = start_track(setup, Method::sgd, 0);
    const History history = replayed(setup.experiment());
    advance_track(setup, track, 1000);
    advance_track(setup, track, history.last_step());
    double peak = 0;
    for (const Sample& sample : history.samples()) {
      if (sample.step > 1000) peak = std::max(peak, sample.at(0, reading::loss).high);
    }
    QVERIFY(peak >= track.peak_lately);
  }

  void any_wandering_leaves_the_history_of_a_straight_run_data() {
    QTest::addColumn<unsigned>("seed");
    for (const unsigned seed : {1U, 2U, 3U}) QTest::addRow("seed %u", seed) << seed;
  }

  void any_wandering_leaves_the_history_of_a_straight_run() {
    QFETCH(unsigned, seed);
    std::mt19937 random(seed);
    LiveRun run{Setup(quick_example({"training.steps=1200", "training.methods=['gd','sgd']"}))};
    History history;
    for (int turn = 0; turn < 12; ++turn) {
      move(run, static_cast<std::int64_t>(random() % 1100), history);
      const double step_size = 0.04 + 0.001 * static_cast<double>(random() % 30);
      if (turn % 3 == 0) run.change({.step_size = step_size});
      if (turn % 4 == 1) run.change({.batch = 16, .kick = small_kick});
    }
    move(run, 1200, history);
    QVERIFY(identical(history, replayed(run.moment()->setup.experiment())));
  }

  void a_rewritten_log_gives_the_history_of_a_straight_run() {
    LiveRun run{Setup(quick_example({"training.steps=200", "training.methods=['gd','sgd']"}))};
    History history;
    move(run, 40, history);
    run.change({.step_size = 0.05});
    move(run, 90, history);
    const Training earlier = run.moment()->setup.training();
    run.change({.batch = 8, .kick = small_kick});
    move(run, 150, history);
    const Training later = run.moment()->setup.training();
    for (const Training& training : {earlier, later}) {
      run.rewrite(training);
      move(run, 200, history);
      QVERIFY(run.moment()->setup.training() == training);
      QVERIFY(identical(history, replayed(run.moment()->setup.experiment())));
    }
  }

  void a_run_opened_midway_repeats_its_start_only_once() {
    const Setup setup(quick_example({"training.steps=1000", "training.methods=gd"}));
    Simulation simulation(setup);
    simulation.advance_to(900);
    LiveRun run(setup, simulation.tracks(), 900);
    History history;
    move(run, 899, history);
    run.move_towards(898);
    QVERIFY(run.step() > 850);
  }

  void the_pool_does_each_task_once_for_callers_that_nest_race_and_throw() {
    set_thread_count(4);
    const auto call = [](std::vector<int>& done) {
      for (std::size_t round = 0; round < 200; ++round) {
        try {
          parallel_for(8, [&](std::size_t outer) {
            parallel_for(5, [&](std::size_t inner) { ++done[5 * outer + inner]; });
          });
          parallel_for(8, [&](std::size_t task) {
            if (task == round % 8) throw Cancelled();
          });
        } catch (const Cancelled&) {
          ++done.back();
        }
      }
    };
    std::vector<int> own(41), other(41);
    std::jthread rival(call, std::ref(other));
    call(own);
    rival.join();
    set_thread_count(0);
    QCOMPARE(own, std::vector(41, 200));
    QCOMPARE(other, own);
  }

  void only_the_latest_run_delivers_frames() {
    const Setup setup(quick_example({"training.steps=1000000"}));
    Worker worker;
    for (int seed = 0; seed <= 60; ++seed) {
      Training training = setup.training();
      training.seed = seed;
      worker.start(std::make_shared<LiveRun>(setup.with_training(training)));
      worker.advance(1'000'000, seed < 60 ? 1'000'000 : 100);
    }
    std::vector<Frame> frames;
    QVERIFY(QTest::qWaitFor(
        [&] {
          std::ranges::move(worker.drain(), std::back_inserter(frames));
          return !frames.empty() && frames.back().arrived &&
                 frames.back().orders_done == worker.orders_given();
        },
        patience));
    for (const Frame& frame : frames) QCOMPARE(frame.moment->setup.training().seed, 60);
    QCOMPARE(frames.back().moment->step, 100);
  }

  void a_job_delivers_only_what_is_still_wanted() {
    LatestJob jobs;
    std::atomic<bool> begun = false;
    int delivered = 0;
    jobs.submit([&](const Progress&) -> LatestJob::Delivery {
      begun = true;
      while (true) throw_if_cancelled();
    });
    QTRY_VERIFY_WITH_TIMEOUT(begun, patience);
    jobs.cancel();
    for (int job = 1; job <= 50; ++job) {
      jobs.submit([&, job](const Progress&) { return [&, job] { delivered = job; }; });
    }
    QTRY_VERIFY_WITH_TIMEOUT(!jobs.busy(), patience);
    QCOMPARE(delivered, 50);
  }

  void a_job_that_throws_or_is_interrupted_still_ends() {
    LatestJob jobs;
    const QSignalSpy failures(&jobs, &LatestJob::failed), ends(&jobs, &LatestJob::ended);
    jobs.submit([](const Progress&) -> LatestJob::Delivery { throw InputError("no such key"); });
    QTRY_COMPARE_WITH_TIMEOUT(ends.size(), 1, patience);
    QCOMPARE(failures.at(0).at(0).toString(), "no such key");

    jobs.submit([](const Progress&) -> LatestJob::Delivery {
      while (true) throw_if_cancelled();
    });
    jobs.interrupt();
    QTRY_COMPARE_WITH_TIMEOUT(ends.size(), 2, patience);
    QVERIFY(!jobs.busy() && failures.size() == 1);
  }

  void the_lab_survives_a_storm_of_orders_and_closing_mid_run() {
    // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure has to be repeatable
    std::mt19937 random(7);
    Lab lab;
    const QSignalSpy failures(&lab, &Lab::failed);
    lab.load(quick_example({"training.members=2", "training.steps=100000"}));
    QTRY_VERIFY_WITH_TIMEOUT(lab.ready(), patience);
    lab.set_speed(unlimited_speed);
    const auto share = [&] { return static_cast<double>(random() % 100) / 100; };
    const std::vector<std::function<void()>> orders{
        [&] { lab.set_step_size(lab.scene().geometry->limits.gd * (0.5 + share())); },
        [&] { lab.set_split(5 * share()); },
        [&] { lab.set_batch(1 + static_cast<int>(random() % 64)); },
        [&] { lab.set_view({}); },
        [&] { lab.go_to(lab.step() / 2); },
        [&] {
          lab.set_view(
              arranged(lab.scene().view, arrangements()[random() % arrangements().size()]));
        },
        [&] { lab.aim_start({share(), share()}); },
        [&] { lab.move_start({share() / 10, 0}); },
        [&] { lab.redo(); },
        [&] { lab.kick(small_kick); },
        [&] { lab.play(); },
        [&] { lab.reset(); },
        [&] { lab.undo(); }};
    for (int turn = 0; turn < 400; ++turn) {
      orders[random() % orders.size()]();
      if (turn % 4 == 0) QTest::qWait(15);
    }
    lab.pause();
    QVERIFY(settles(lab));
    QCOMPARE(failures.size(), 0);
    const std::int64_t paused_at = lab.step();
    lab.play();
    QTRY_VERIFY_WITH_TIMEOUT(lab.step() != paused_at, patience);
  }
};

QTEST_GUILESS_MAIN(WorkerTest)
#include "worker_test.moc"
