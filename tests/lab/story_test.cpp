// The slider, the number beside it, the badges, the caption and the plots never conflict.
#include "core/analysis/minimize.h"
#include "core/experiment/experiment_file.h"
#include "core/lab/edits.h"
#include "core/lab/lessons/lesson_text.h"
#include "core/lab/lessons/run_numbers.h"
#include "core/lab/offline_run.h"
#include "core/lab/plots/lab_figure.h"
#include "core/lab/sentences.h"
#include "core/run/runner.h"
#include "core/support/number_text.h"
#include "tests/support.h"

using namespace pinnscope;
using Overrides = std::vector<std::string>;

namespace {

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// The first two statements that conflict; empty if none do.
std::string conflict_in(const Scene& scene) {
  const Moment& moment = scene.moment();
  const double step_size = moment.settings.step_size_at(moment.step);
  const Figure figure = lab_figure(scene);
  const GdLimit gd = gd_limit_of(scene);
  if (gd.step_size > 0 && !step_size_text(scene).empty() &&
      !has(figure.caption, ratio_text(step_size / gd.step_size) + " × " + gd.name))
    return "the caption has another ratio: " + figure.caption;
  const StepMarks all = marks_of(scene);
  for (std::size_t i = 0; i < all.limits.size(); ++i) {
    if (i > 0 && all.limits[i].step_size < 1.009 * all.limits[i - 1].step_size)
      return "two marks within 1%";
    if (all.limits[i].name.starts_with("GD") && all.limits[i].step_size != gd.step_size)
      return "two limits of GD";
  }
  for (std::size_t index = 0; const Sentence& sentence : sentences(scene, moment.settings)) {
    const Tone lane = marks_of(scene, sentence.method).tone_at(step_size);
    std::string said = sentence.text() + " / " + sentence.story();
    const Track& track = moment.members(index++).front();
    if (has(said, "nan") || has(said, "  ")) return said;
    if (!has_step_size(sentence.method)) continue;
    if (lane == Tone::bad &&
        (has(sentence.badge(true), "converged") || sentence.tone() == Tone::good))
      return "good news in the red: " + said;
    if ((sentence.forecast == Forecast::stays && lane > Tone::good) ||
        (sentence.forecast == Forecast::leaves && lane == Tone::good))
      return "the forecast is not the lane's: " + said;
    if (sentence.outcome == Outcome::diverged && !track.diverged &&
        !has_diverged(moment.setup.objective().loss(track.state.parameters)))
      return said;
    const double threshold =
        stability_threshold(modelled(sentence.method), moment.settings.rule) / step_size;
    if (std::ranges::none_of(figure.panels.back().series,
                             [&](const Series& series) {
                               return !series.y.empty() && series.y.back() == threshold;
                             }) &&
        figure.panels.back().note.empty())
      return "no threshold for " + sentence.name;
  }
  return "";
}

Scene scene_with_lanes(OfflineRun& run, std::int64_t step) {
  Scene scene = run.scene_at(step);
  scene.lanes = {scene.now.moment, lanes_of(scene.moment())};
  return scene;
}

std::string outcome_of(const std::string& name, Overrides keys) {
  for (std::string& key : keys) key.insert(0, "training.");
  return pinnscope::name(
      run_experiment(Setup(load_experiment(name, keys))).results[0].judgement.outcome);
}

}  // namespace

class StoryTest : public QObject {
  Q_OBJECT

 private slots:
  void no_two_statements_conflict_data() {
    QTest::addColumn<std::string>("name");
    for (const std::string& name : built_in_names()) QTest::newRow(name.c_str()) << name;
  }
  // Around each limit at a minimizer. From random weights the network is cut down, to be quick.
  void no_two_statements_conflict() {
    QFETCH(const std::string, name);
    Experiment experiment = built_in_like(name, opening_example());
    const bool random = experiment.minimizers.empty();
    if (experiment.kind == ModelKind::pinn) {
      if (experiment.training.start.random()) experiment.network.hidden = {4};
      experiment.points = {
          .layout = Layout::sobol, .interior = 48, .boundary = 16, .test = experiment.points.test};
    }
    Training& training = experiment.training;
    training.methods = random ? std::vector{Method::gd, Method::adam}
                              : std::vector{Method::gd,       Method::sgd,   Method::sde,
                                            Method::momentum, Method::lbfgs, Method::central};
    training.steps = 120;
    training.polish = 0;
    training.rule.batch = std::min(training.rule.batch, 8);
    training.rule.substeps = 4;
    const Setup first(experiment);
    const StepLimits limits = first.limits(training.rule);
    std::vector<double> sizes{0.5 * limits.gd, 1.1 * limits.gd};
    for (const double limit : {limits.gd, limits.sgd_mean_square, limits.sgd_typical,
                               first.limits(Method::momentum, training.rule).typical}) {
      if (!random) sizes.insert(sizes.end(), {0.995 * limit, 1.005 * limit});
    }
    training.step_ratio.reset();
    for (const double size : sizes) {
      training.step_size = size;
      OfflineRun run(first.with_training(training), {.plots = {"loss", "sharpness"}});
      for (const std::int64_t step :
           random ? std::vector<std::int64_t>{120} : std::vector<std::int64_t>{0, 40, 120})
        QCOMPARE(QString::fromStdString(conflict_in(scene_with_lanes(run, step))), "");
    }
  }

  void a_word_holds_for_a_while_before_it_is_shown() {
    OfflineRun run{Setup(opening_example())};
    Scene playing;
    std::string last;
    std::int64_t shown_since = -100;
    int changes = 0;
    for (std::int64_t step = 1; step <= 300; ++step) {
      const Scene& now = run.scene_at(step);
      playing.now = now.now;
      playing.geometry = now.geometry;
      playing.playing = true;
      take_judgements(playing, now.judgements);
      const Sentence sgd = sentences(playing, now.moment().settings)[1];
      QVERIFY(sgd.badge() != "converged");
      if (!sgd.outcome || std::exchange(last, sgd.badge()) == sgd.badge()) continue;
      QCOMPARE_GE(step - std::exchange(shown_since, step), 30);
      ++changes;
    }
    QCOMPARE_LE(changes, 4);
  }

  void a_schedule_moves_the_handle_and_not_the_lane() {
    OfflineRun run{Setup(load_experiment(
                       "ripple", Overrides{"training.steps=100", "training.schedule=cosine"})),
                   {.plots = {"sharpness"}}};
    const Scene scene = scene_with_lanes(run, 60);
    const double sharpness =
        sharpest_mode(scene.moment().setup.objective(), scene.moment().tracks[0].state.parameters)
            .sharpness;
    VERIFY_NEAR(marks_of(scene).limits.at(0).step_size * sharpness, 2, 0.02);
    QCOMPARE(QString::fromStdString(conflict_in(scene)), "");
  }

  void the_words_fit_slow_falls_turns_and_spikes() {
    QCOMPARE(outcome_of("diagonal-linear", {"methods=gd"}), "converged");
    for (int steps = 40; steps <= 1600; steps += steps / 6) {
      for (const char* ratio : {"step_ratio=1.005", "step_ratio=0.995"}) {
        const std::string word =
            outcome_of("poisson-1d", {"start=high", "methods=gd", "nudged=sharpest", "nudge=0.2",
                                      ratio, "steps=" + std::to_string(steps)});
        QVERIFY2(word != "undecided" && word != "stalled", (word + std::to_string(steps)).c_str());
      }
    }
  }

  void gd_at_half_its_limit_does_not_oscillate_at_a_minimizer() {
    for (int seed = 0; seed < 20; ++seed) {
      const Setup setup(load_experiment(
          "one-neuron", Overrides{"network.hidden=[3]", "points.grid=[40]", "training.start=random",
                                  "training.seed=" + std::to_string(seed)}));
      const Vector found = minimize(setup.objective(), setup.centre(), 1500).parameters;
      const Setup there(with_overrides(
          starting_from(setup.experiment(), found, "found"),
          Overrides{"training.methods=gd", "training.step_ratio=0.5", "training.steps=300"}));
      const Judgement judgement = run_experiment(there).results[0].judgement;
      QVERIFY2(judgement.outcome != Outcome::oscillating, judgement.reason.c_str());
    }
  }

  void lessons_take_latex() {
    const Quantities numbers = Quantities::of_any_run();
    QCOMPARE(plain_line(numbers.filled_in(R"($\frac{ds}{dt} = -\lambda s$)")), "ds/dt = −λ s");
    QCOMPARE(lesson_paragraphs(R"($$\eta \le \frac{2}{\lambda_{\text{max}}}$$)"),
             lesson_paragraphs("$η ≤ frac(2, λ_{max})$"));
    QCOMPARE(plain_line(numbers.filled_in(R"(\(\sqrt{1 + x}\,\sin\theta\) at {step_size})")),
             "√(1 + x) sinθ at …");
    QVERIFY(!has(lesson_line(R"($\text{<img src=x>} \frac{$)"), "<img"));
  }
};

QTEST_GUILESS_MAIN(StoryTest)
#include "story_test.moc"
