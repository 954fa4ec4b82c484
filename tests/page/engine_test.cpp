// The page's engine on this machine, driven as the page drives it. tests/web has the browsers.
#include "app/web/engine/engine.h"

#include <QUrlQuery>
#include <random>
#include <thread>

#include "core/experiment/experiment_file.h"
#include "core/lab/lessons/named_controls.h"
#include "core/lab/offline_run.h"
#include "core/lab/plots/lab_figure.h"
#include "core/lab/problem_draft.h"
#include "tests/support.h"

using namespace pinnscope;
using namespace pinnscope::web;
using Json = nlohmann::json;

namespace {

class Tab {
 public:
  explicit Tab(const Pairs& link = {}, const PageContent& content = {})
      : engine(content.index() == 0 ? "" : encode_page_content(content), std::vector(190, 0.55)) {
    send({{"do", "open"}, {"link", link}});
    while (!lab().ready()) frame();
    frame();
  }

  void frame(const Json& commands = Json::array()) {
    const Json screen{{"dark", false},   {"touch", false}, {"scale", 1},
                      {"slider", width}, {"width", width}, {"height", 400}};
    const Json reply =
        engine.answer({{"commands", commands}, {"screen", screen}, {"elapsed", 100}});
    for (const auto& [key, value] : reply.items())
      key == "slots" ? told[key].update(value) : void(told[key] = value);
    if (engine.work(std::chrono::milliseconds(5)) > Strand::Clock::now())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  void send(const Json& command) { frame(Json::array({command})); }
  void settle() {
    do frame();
    while (told["awake"] == true);
  }
  void set(const std::string& name, const std::string& value = "true") {
    send({{"do", "set"}, {"name", name}, {"value", value}});
  }
  void stop() {
    send({{"do", "stop"}});
    settle();
  }
  void run_step() {
    set("speed", "0");
    set("run");
    settle();
  }

  [[nodiscard]] QString said(const std::string& name, const char* part = "label") {
    for (const Json& slot : told["slots"]) {
      for (const Json& control : slot) {
        if (control["name"] == name) return QString::fromStdString(control[part]);
      }
    }
    return {};
  }
  [[nodiscard]] const PageLab& lab() const { return engine.lab(); }

  Engine engine;
  Json told;
  double width = 1000;
};

Pairs short_run(Pairs link = {{"problem", "poisson-1d"}}) {
  link.insert(link.end(), {{"speed", "0"}, {"training.steps", "60"}, {"training.nudge", "0.01"}});
  return link;
}

}  // namespace

class EngineTest : public QObject {
  Q_OBJECT

 private slots:
  void taking_turns_gives_the_run_that_threads_give() {
    Tab tab(short_run());
    tab.settle();
    OfflineRun alone{Setup(tab.lab().experiment()), tab.lab().scene().view};
    const Figure expected = lab_figure(alone.last_scene()), shown = tab.lab().figure();
    QCOMPARE(tab.lab().step(), 60);
    for (const std::size_t panel : {0U, 1U})
      QCOMPARE(shown.panels[panel].series.back().y, expected.panels[panel].series.back().y);
  }

  void a_link_of_each_format_opens_and_is_written_again() {
    Pairs link;
    for (const auto& [key, value] :
         QUrlQuery(testing::content_of("tests/samples/link-1.txt").trimmed()).queryItems())
      link.emplace_back(key.toStdString(), value.toStdString());
    Tab tab(link);
    tab.stop();
    QCOMPARE(tab.lab().experiment().training.start.name, "high");
    QCOMPARE(tab.lab().scene().view.slice.at("y"), 0.25);
    QVERIFY(std::ranges::is_permutation(tab.told["link"]["pairs"].get<Pairs>(), link));
  }

  void a_link_has_the_drags_of_its_run() {
    Tab first(short_run());
    first.settle();
    first.set("timeline", "20");
    first.settle();
    first.set("ratio", "0,5");
    first.set("play");
    first.settle();
    Tab second(first.told["link"]["pairs"]);
    second.settle();
    QCOMPARE(second.lab().experiment().training.changes.size(), 1U);
    QCOMPARE(second.lab().scene().moment().tracks[1].state.parameters,
             first.lab().scene().moment().tracks[1].state.parameters);
  }

  void a_bad_link_is_named_and_leaves_the_run() {
    Tab tab(short_run());
    tab.settle();
    const Experiment before = tab.lab().experiment();
    const std::vector<std::pair<Pairs, const char*>> cases{
        {{{"v", "2"}}, "format 2"},
        {{{"problem", "poison-1d"}}, "poisson-1d"},
        {{{"problem", "/etc/hostname"}}, "built-in"},
        {{{"training.step_size", "-1"}}, "above 0"},
        {{{"problem.equation", "u_xx = sin("}}, "equation"},
        {{{"lesson", "1-parabola"}, {"step", "9"}}, "has 4"},
        {{{"trainin", ""}}, "trainin"},
        {{{"training.members", "5000"}}, "at most"}};
    for (const auto& [link, cause] : cases) {
      tab.send({{"do", "open"}, {"link", link}});
      tab.settle();
      VERIFY_CONTAINS(tab.said("notice"), cause);
      QVERIFY(tab.lab().experiment() == before && tab.lab().step() == 60);
      Tab fresh(link);
      VERIFY_CONTAINS(fresh.said("notice"), cause);
      QCOMPARE(fresh.lab().source(), "poisson-1d");
    }
  }

  void every_control_that_a_lesson_can_name_is_there() {
    Lesson lesson = built_in_lessons().front();
    lesson.steps[0].session.experiment = starter_problems()[2];
    for (const std::string& name : control_names()) {
      lesson.steps[0].controls = {name};
      Tab tab({}, lesson);
      QVERIFY2(!tab.told["slots"]["front"].empty(), name.c_str());
    }
  }

  void a_page_carries_its_lesson_whole() {
    std::vector<Lesson> lessons = built_in_lessons();
    lessons.push_back(parse_lesson(load_source("lessons", "tests/samples/lesson-2.toml")));
    for (const Lesson& lesson : lessons) {
      const std::string text = encode_page_content(lesson);
      QVERIFY(text.find('<') == std::string::npos && text.find("tests/") == std::string::npos);
      const Lesson read = std::get<Lesson>(decode_page_content(text));
      QCOMPARE(read.pictures.size(), lesson.pictures.size());
      for (std::size_t at = 0; at < lesson.steps.size(); ++at) {
        const LessonStep &one = lesson.steps[at], &other = read.steps.at(at);
        QVERIFY(one.session.experiment == other.session.experiment &&
                one.solution == other.solution);
        QVERIFY(one.key == other.key && one.goal == other.goal &&
                one.session.speed == other.session.speed);
      }
    }
  }

  void only_a_prediction_made_before_the_run_counts() {
    Tab tab(Pairs{{"lesson", "1-parabola"}});
    tab.set("choice 2");
    tab.set("step");
    tab.settle();
    tab.set("choice 1");
    tab.run_step();
    VERIFY_CONTAINS(tab.said("review"), "Not this time.");
    tab.set("again");
    tab.set("choice 1");
    tab.run_step();
    VERIFY_CONTAINS(tab.said("review"), "As you saw before");

    // With no prediction the first time, and in another tab.
    tab.set("next");
    tab.run_step();
    Tab other({{"lesson", "1-parabola"}, {"step", "2"}});
    other.send({{"do", "answers"}, {"text", tab.told["answers"]}});
    other.set(fmt::format("choice {}", other.lab().tutor.step().expected + 1));
    other.run_step();
    VERIFY_CONTAINS(other.said("review"), "As you saw before");
    const Answers& answers = other.lab().tutor.answers();
    QCOMPARE(answers.list.at(0).prediction, other.lab().tutor.lesson()->steps[0].choices[1].text);
    QVERIFY(answers.list.at(1).prediction.empty() && answers.list.at(1).revealed);
  }

  void an_exercise_names_the_steps_that_it_will_take() {
    Tab tab(
        {{"lesson", "10-adam"}, {"step", std::to_string(built_in_lessons().at(9).steps.size())}});
    VERIFY_CONTAINS(tab.said("statement"), "in 2000 steps");
  }

  void each_problem_comes_back_from_its_fields() {
    for (const std::string& name : built_in_names()) {
      const Experiment experiment = load_experiment(name);
      const ProblemFields fields(experiment);
      QVERIFY2(
          fields.valid() && (experiment.kind != ModelKind::pinn || fields.draft() == experiment),
          name.c_str());
    }
  }

  void a_typed_problem_gets_the_windows_messages_and_then_runs() {
    Tab tab(short_run());
    tab.set("edit");
    tab.set("field equation", "u_xx = k*u");
    VERIFY_CONTAINS(tab.said("field equation", "error"),
                    "The equation uses k, which is not defined");
    tab.set("run-draft");
    QVERIFY(!tab.lab().preparing());
    tab.set("field define", "k = 4");
    tab.set("field exact", "exp(2*x)");
    tab.set("field conditions", "x_min, x_max: u = exp(2*x)");
    tab.set("run-draft");
    tab.set("speed", "0");
    tab.settle();
    const Moment& end = tab.lab().scene().moment();
    QCOMPARE(end.setup.experiment().title, "Your own PDE");
    QVERIFY(end.setup.objective().loss(end.tracks[0].state.parameters) < 1e-6);
    QVERIFY(Tab(tab.told["link"]["pairs"]).lab().experiment() == tab.lab().experiment());
  }

  void every_view_stays_on_its_sheet_at_any_width() {
    for (const char* problem : {"poisson-1d", "helmholtz-2d", "parabola", "lorenz"}) {
      Tab tab(short_run({{"problem", problem}, {"training.polish", "0"}}));
      for (const char* view : {"Solution", "Network", "Landscape", "Errors", "Sharpness"}) {
        tab.set(std::string("view ") + view);
        tab.settle();
        for (const double width : {320, 600, 1400}) {
          drawing::Sheet sheet{
              drawing::Styling::light(), [](const std::string& text, const drawing::Font& font) {
                return 0.55 * font.size * static_cast<double>(QString::fromStdString(text).size());
              }};
          const drawing::Box whole{0, 0, width,
                                   draw_figure(sheet, tab.lab().figure(), width, 400).height};
          for (const drawing::Mark& mark : sheet.marks) {
            const auto* text = std::get_if<drawing::Text>(&mark);
            if (text == nullptr || text->upright) continue;
            const double wide = sheet.width_of(text->words, text->font),
                         left = text->at.x - text->align * wide;
            QVERIFY2(
                whole.grown(1, 0).contains({left, text->at.y}) && left + wide <= width + 1,
                fmt::format("{} in {} of {} at {}", text->words, view, problem, width).c_str());
          }
        }
      }
    }
  }

  void any_use_of_the_controls_ends_in_a_run_or_a_message() {
    // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure has to be repeatable
    std::mt19937 random(3);
    const std::vector<std::string> values{"true",  "false", "",    "0",   "2",   "-1",      "0.5",
                                          "1e400", "all",   "<b>", "low", "x y", "parabola"};
    Tab tab(short_run());
    for (int use = 0; use < 400; ++use) {
      std::vector<std::string> names;
      for (const Json& slot : tab.told["slots"]) {
        for (const Json& control : slot) names.push_back(control["name"]);
      }
      const std::string name = names[random() % names.size()];
      if (name == "solve" || name == "diagnose" || name == "advise" || name == "find-minimizer")
        continue;
      tab.set(name, values[random() % values.size()]);
      QVERIFY2(!tab.said("notice").contains("json.exception"), name.c_str());
    }
    tab.stop();
    QVERIFY(tab.lab().settled());
  }
};

QTEST_GUILESS_MAIN(EngineTest)
#include "engine_test.moc"
