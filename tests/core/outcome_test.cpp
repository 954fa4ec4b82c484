// Every word of the judge, held to its plain meaning on losses that are measured here, step by
// step.
#include <random>

#include "core/analysis/minimize.h"
#include "core/experiment/experiment_file.h"
#include "core/run/runner.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

Setup setup_of(const std::string& name, const Overrides& overrides) {
  return Setup(load_experiment(name, overrides));
}

std::string outcome_of(const Setup& setup) {
  return name(run_experiment(setup).results.front().judgement.outcome);
}

// The same run with every loss `factor` times as large.
Experiment in_other_units(Experiment experiment, double factor) {
  experiment.problem.equation_weights[0] *= factor;
  for (BoundaryBlock& block : experiment.problem.boundary) block.weight *= factor;
  experiment.training.step_size /= factor;
  for (Change& change : experiment.training.changes) {
    if (change.step_size) *change.step_size /= factor;
  }
  return experiment;
}

Experiment random_experiment(std::mt19937& random) {
  const auto pick = [&]<class Value>(std::initializer_list<Value> values) {
    return values.begin()[random() % values.size()];
  };
  const bool exact = random() % 3 > 0;
  Experiment experiment = load_experiment(
      exact ? "poisson-1d" : "one-neuron",
      Overrides{"points.grid=[60]", "points.test=60",
                "problem.boundary=[{ where = ['x_min', 'x_max'], condition = 'u = exact' }]"});
  Training& training = experiment.training;
  training.start = {.name = exact ? pick({"low", "low", "high", "random"}) : "random"};
  training.seed = static_cast<std::int64_t>(random() % 1000);
  training.methods = {pick({Method::gd, Method::gd, Method::sgd, Method::sgd, Method::sde,
                            Method::momentum, Method::adam, Method::lbfgs})};
  training.members = 1;
  training.rule.batch = pick({4, 8, 32, batch_all});
  training.nudge = pick({0.0, 1e-8, 2e-3, 0.2, 0.2});
  training.nudged = training.nudge < 1e-4 ? Nudged::all : Nudged::sharpest;
  training.steps = pick({1, 5, 30, 150, 600, 1500});
  training.step_ratio.reset();
  const double limit = 2 / std::abs(Setup(experiment).mode().sharpness);
  const auto step_size = [&] {
    return limit * pick({1e-9, 0.01, 0.3, 0.9, 0.97, 1.03, 1.1, 1.4, 2.5, 300.0});
  };
  training.step_size = step_size();
  if (random() % 2 == 0)
    training.changes = {{training.steps / 2, step_size(), {}, pick({0.0, 0.0, 0.002})}};
  return experiment;
}

// The full loss at each step since the last change.
struct Course {
  explicit Course(const Setup& setup) : track(start_track(setup, setup.training().methods[0], 0)) {
    const std::vector<Change>& changes = setup.training().changes;
    advance_track(setup, track, changes.empty() ? 0 : changes.back().step);
    while (track.state.step < setup.training().steps && !track.diverged) {
      advance_track(setup, track, track.state.step + 1);
      if (losses.empty()) losses.push_back(setup.objective().loss(track.stretch.start));
      losses.push_back(setup.objective().loss(track.state.parameters));
    }
  }

  [[nodiscard]] std::span<const double> late() const {
    return std::span(losses).subspan(losses.size() * 2 / 5);
  }

  Track track;
  std::vector<double> losses;
};

bool fits(Outcome outcome, const Setup& setup, const Course& course) {
  const Objective& objective = setup.objective();
  const Vector& end = course.track.state.parameters;
  if (outcome == Outcome::diverged)
    return course.track.diverged || has_diverged(objective.loss(end));
  if (course.track.diverged) return false;
  const double first = course.losses.front(), last = course.losses.back(),
               scale = setup.zero_loss();
  const double peak = std::ranges::max(course.losses);
  const auto [low, high] = std::ranges::minmax(course.late());
  const Method method = course.track.method;
  const bool random = uses_batch(method) && setup.training().rule.batch != batch_all;
  switch (outcome) {
    case Outcome::converged:
      return last < 1e-3 * scale && last <= 100 * first + 1e-10 * scale &&
             objective.relative_error(end) < 0.1;
    case Outcome::descending:
      return last < std::max(first, peak) && last < high;
    case Outcome::edge:
      return !random && last < peak && course.late().front() + course.late()[1] > 2 * low;
    case Outcome::growing:
      return last > std::ranges::min(course.losses) && (last > first || last > low);
    case Outcome::oscillating:
      return (!std::ranges::is_sorted(course.late()) &&
              !std::ranges::is_sorted(course.late(), std::greater{})) ||
             high < 1.1 * low;
    case Outcome::burst: {
      double least = first, rise = 0;
      for (const double loss : course.losses) {
        rise = std::max(rise, loss / least);
        least = std::min(least, loss);
      }
      return rise > 100 && last < peak / 10;
    }
    case Outcome::catapulted:
      return peak > first && last < peak / 2 &&
             sharpest_mode(objective, end).sharpness <
                 std::max(setup.mode().sharpness,
                          sharpest_mode(objective, course.track.stretch.start).sharpness);
    case Outcome::lost:
      return last > 0.1 * scale && (peak > first || last > 1e3 * scale);
    case Outcome::frozen:
      return peak - std::ranges::min(course.losses) < 1e-12 * scale;
    case Outcome::noisy:
      return random && high > low;
    case Outcome::stalled:
      return (last > 1e-20 * scale &&
              (random || last > 0.9 * course.losses[course.losses.size() - 2])) ||
             objective.relative_error(end) > 0.05;
    default:
      // Too few steps, too small a loss, or a short run that goes neither way.
      return course.losses.size() <= (random ? 31U : 8U) || last < 1e-9 * scale ||
             (course.losses.size() < 800 && !std::ranges::is_sorted(course.late()) &&
              !std::ranges::is_sorted(course.late(), std::greater{}));
  }
}

}  // namespace

class OutcomeTest : public QObject {
  Q_OBJECT

 private slots:
  void every_word_has_its_plain_meaning_in_any_units() {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same runs every time
    std::map<Outcome, int> counts;
    for (int trial = 0; trial < 800; ++trial) {
      const Experiment experiment = random_experiment(random);
      const Setup setup(experiment);
      const Course course(setup);
      const Judgement judgement = judgement_of(setup, course.track);
      const Outcome outcome = judgement.outcome;
      const std::string told = to_toml(experiment) + name(outcome) + ": " + judgement.reason;
      ++counts[outcome];
      QVERIFY2(fits(outcome, setup, course), told.c_str());
      QVERIFY2(judgement.reason.find("nan") == std::string::npos &&
                   judgement.reason.find("undefined") == std::string::npos,
               told.c_str());
      // A power of two changes no digit. Adam and L-BFGS do not step in proportion to the loss.
      const Method method = experiment.training.methods[0];
      const bool kicked =
          !experiment.training.changes.empty() && experiment.training.changes[0].kick > 0;
      if (method == Method::adam || method == Method::lbfgs || outcome == Outcome::diverged ||
          kicked || experiment.training.nudge > 1e-4)
        continue;
      QVERIFY2(outcome_of(Setup(in_other_units(experiment, 0x1p-20))) == name(outcome),
               told.c_str());
    }
    counts.erase(Outcome::edge);  // which edge_test reaches from a random start
    QCOMPARE(counts.size(), outcome_count - 1);
  }

  void plain_cases_get_their_word_data() {
    QTest::addColumn<QString>("experiment");
    QTest::addColumn<QStringList>("settings");
    QTest::addColumn<QString>("outcome");
    const auto row = [](const char* title, const char* experiment, const QStringList& settings,
                        const char* outcome) {
      QTest::newRow(title) << experiment << settings << outcome;
    };
    const QStringList opening{"step_ratio=1.1", "nudged=sharpest", "nudge=0.2", "steps=330"};
    row("a slow rise", "parabola", {"step_ratio=1.02", "steps=50", "nudge=1e-3"}, "growing");
    row("the last step counts", "poisson-1d",
        {"methods=gd", "step_size=1e6", "steps=1", "nudge=1e-3"}, "growing");
    row("too few steps", "parabola", {"steps=3"}, "undecided");
    row("a swing with one loss at both ends", "parabola", {"step_ratio=1"}, "oscillating");
    row("a smaller cycle after a drag", "poisson-1d",
        opening + QStringList{"methods=gd", "changes=[{step = 200, step_size = 0.069}]"},
        "oscillating");
    row("calm after a drag", "poisson-1d",
        opening + QStringList{"methods=sgd", "changes=[{step = 200, step_size = 0.0356}]"},
        "converged");
    row("steps too small to matter", "poisson-1d",
        {"methods=adam", "step_size=1e-12", "nudge=0.02"}, "stalled");
    row("a noise floor", "one-neuron", {"methods=sgd", "steps=3000"}, "noisy");
    row("injected noise", "poisson-1d", {"methods=sde", "noise=1e-8", "steps=600"}, "noisy");
    row("too small a network", "one-neuron", {"methods=gd", "steps=3000"}, "stalled");
    // One long step, and then none to speak of. A network that is thrown far lands by chance.
    row("thrown far", "parabola", {"step_ratio=5", "decay=0.01", "decay_steps=1", "steps=100"},
        "lost");
    row("far up from the start", "parabola", {"step_size=1e-12", "nudge=1e6", "steps=100"}, "lost");
  }
  void plain_cases_get_their_word() {
    QFETCH(const QString, experiment);
    QFETCH(const QStringList, settings);
    QFETCH(const QString, outcome);
    Overrides overrides;
    for (const QString& setting : settings)
      overrides.push_back("training." + setting.toStdString());
    QCOMPARE(outcome_of(setup_of(experiment.toStdString(), overrides)), outcome.toStdString());
  }

  void equal_runs_get_one_name() {
    const Setup setup(parse_experiment(
        {"", "[problem]\ndomain = { x = [0, 1] }\nequation = 'u_x = 2*x'\nexact = 'x^2'"}));
    for (const RunResult& run : run_experiment(setup).results)
      QCOMPARE(name(run.judgement.outcome), "descending");
  }

  // The loss is met exactly by u = 1000, which misses all that varies by only 0.07% of u.
  void an_offset_does_not_hide_a_wrong_solution() {
    const Setup setup(parse_experiment({"", R"x([problem]
      domain = { x = [0, 1] }
      equation = "u_xx + pi^2*(u - 1000) = 0"
      exact = "1000 + sin(pi*x)"
      [network]
      hidden = [1]
      [training]
      start = [1, 0, 0, 1000]
      methods = "gd"
      nudge = 0)x"}));
    QCOMPARE(outcome_of(setup), "stalled");
    const Minimum minimum = minimize(setup.objective(), setup.centre());
    QVERIFY(minimum.stop == Stop::stalled);
  }

  void only_a_minimizer_is_called_one() {
    QVERIFY(setup_of("one-neuron", {"training.start=[1.8018355, 0.6463798, 1.1194997]"})
                .at_minimizer());
    QVERIFY(
        !setup_of("one-neuron", {"training.start=[1.75, 0.6463798, 1.1194997]"}).at_minimizer());
    QVERIFY(!setup_of("one-neuron", {"training.start=[0, 0, 0]"}).at_minimizer());  // a saddle
    const Setup singular =
        setup_of("one-neuron", {"problem.equation=u_xx + 1/u = f", "problem.exact=2 + sin(x)",
                                "training.start=[1, 2, 1]"});
    QVERIFY(!std::isfinite(singular.zero_loss()) && std::isfinite(singular.loss_scale()) &&
            !singular.at_minimizer());
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::OutcomeTest)
#include "outcome_test.moc"
