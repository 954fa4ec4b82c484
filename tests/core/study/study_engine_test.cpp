// Study files, and the engine's promise: the same tables however the work is split or interrupted.
#include <fmt/format.h>

#include <QTemporaryDir>
#include <QTest>
#include <nlohmann/json.hpp>

#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/study/drawing.h"
#include "core/study/study.h"
#include "core/study/unit_store.h"
#include "core/support/parallel.h"
#include "core/training/simulation.h"

namespace pinnscope {
namespace {

namespace fs = std::filesystem;
using Overrides = std::vector<std::string>;

// Settings at which each built-in study takes a fraction of a second.
Overrides small(const std::string& study) {
  static const std::map<std::string, Overrides> own{
      {"critical-step", {"study.step_count=6", "training.steps=60"}},
      {"error-bands", {"training.steps=40", "points.test=200"}},
      {"covariance-tracking", {"training.steps=40", "study.samples=8"}},
      {"sharp-regime", {"training.steps=40", "points.test=200"}},
      {"stability-map",
       {"study.rows=2", "study.columns=5", "study.greatest_batch=32", "training.steps=200"}},
      {"sharpness-map", {"study.rows=3", "study.columns=5", "training.steps=200"}},
      {"paper",
       {"study.experiment=poisson-1d", "training.steps=5", "points.grid=[40]", "points.test=50"}},
      {"edge-of-stability", {"training.steps=20", "study.windows=2"}},
      {"sweep",
       {"training.steps=20", "study.samples=4",
        "study.vary=training.batch = 2, 4; training.methods = gd, sgd"}},
      {"weak-order", {}},
      {"exit-time", {"study.time=0.2"}},
      {"moments", {"study.step_count=3", "study.time=0.02"}},
      {"invariant-measure", {"training.steps=60"}},
      {"error-estimate", {"study.time=0.5"}},
      {"escape-time", {"study.step_sizes=[0.012, 0.02]", "study.half_width=0.02"}},
      {"implicit-bias", {"training.steps=30"}}};
  Overrides overrides = own.at(study);
  overrides.emplace_back("training.members=3");
  return overrides;
}

Study small_study(const std::string& name, const Overrides& more = {}) {
  Overrides overrides = small(name);
  overrides.insert(overrides.end(), more.begin(), more.end());
  return load_study(name, overrides);
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

#define VERIFY_MENTIONS(text, part)                                 \
  do {                                                              \
    const std::string whole = (text);                               \
    QVERIFY2(whole.find(part) != std::string::npos, whole.c_str()); \
  } while (false)

struct Folder {
  QTemporaryDir directory;
  fs::path operator/(const std::string& name) const {
    return fs::path(directory.path().toStdString()) / name;
  }
};

std::string value_of(const Study& study, const std::string& key) {
  const auto found = std::ranges::find(study.settings(), key, &StudySetting::key);
  return found == study.settings().end() ? "absent" : found->value;
}

}  // namespace

class StudyEngineTest : public QObject {
  Q_OBJECT
 private slots:
  void cleanup() { set_thread_count(0); }

  void threads_shards_and_saved_files_give_the_same_result_data() {
    QTest::addColumn<QString>("name");
    for (const std::string& name : study_names()) QTest::newRow(name.c_str()) << name.c_str();
  }

  void threads_shards_and_saved_files_give_the_same_result() {
    QFETCH(QString, name);
    const Study study = small_study(name.toStdString());
    set_thread_count(1);
    std::vector<StudyResult> partials;
    const StudyResult alone =
        study.run({.partial = [&](StudyResult result) { partials.push_back(std::move(result)); }});
    QVERIFY(alone.complete && alone.units > 0 && alone.claims.empty() == (name == "sweep"));
    QCOMPARE(alone.figures.size(), study.figure_count());
    QVERIFY(partials.front().units_done == 0 && partials.front().claims.empty());
    QCOMPARE(partials.front().figures.size(), alone.figures.size());
    for (const Table& table : alone.tables) {
      for (const auto& row : table.rows) QCOMPARE(row.size(), table.columns.size());
    }

    set_thread_count(3);
    const Folder folder;
    const Study reopened(Source{.name = "saved", .text = study.to_toml()});
    const std::vector shards{folder / "second", folder / "first"};
    QVERIFY(!study.run({.shard = {1, 2}, .directory = shards[1]}).complete);
    QVERIFY(!reopened.run({.shard = {2, 2}, .directory = shards[0]}).complete);
    QCOMPARE(to_json(merge_shards(shards, folder / "whole")), to_json(alone));
    QCOMPARE(read_file(folder / "whole" / (alone.tables[0].name + ".csv"), 1U << 24U),
             to_csv(alone.tables[0]));
  }

  void every_setting_can_be_typed_back() {
    for (const std::string& name : study_names()) {
      const Study study = load_study(name);
      QVERIFY(!study.description().empty());
      for (const StudySetting& setting : study.settings()) {
        if (name == "paper" && setting.key == "study.experiment") continue;
        const Study same = load_study(name, Overrides{setting.key + "=" + setting.value});
        QCOMPARE(value_of(same, setting.key), setting.value);
      }
    }
  }

  void a_stopped_study_goes_on_to_the_same_result() {
    const Study study = small_study("critical-step", {"training.members=60", "training.steps=300"});
    const Folder folder;
    std::stop_source stop;
    StudyResult stopped;
    {
      const CancelScope scope(stop.get_token());
      set_thread_count(1);
      stopped = study.run({.progress = [&](const StudyProgress&) { stop.request_stop(); },
                           .directory = folder / "out"});
    }
    QVERIFY(stopped.units_done > 0 && !stopped.complete && stopped.claims.empty());
    QVERIFY(!fs::exists(folder / "out" / "summary.json"));
    set_thread_count(0);
    std::optional<std::size_t> taken_up;
    const StudyResult resumed = study.run(
        {.partial =
             [&](const StudyResult& result) { taken_up = taken_up.value_or(result.units_done); },
         .directory = folder / "out"});
    QCOMPARE(*taken_up, stopped.units_done);
    QCOMPARE(to_json(resumed), to_json(study.run()));
    QCOMPARE(read_file(folder / "out" / "summary.json", 1U << 24U), to_json(resumed));
  }

  void merging_names_each_shard_at_fault() {
    const Folder folder;
    const auto make = [&](const char* name, Shard shard, const Overrides& more = {}) {
      static_cast<void>(
          small_study("critical-step", more).run({.shard = shard, .directory = folder / name}));
    };
    const auto merging = [&](std::initializer_list<const char*> names) {
      std::vector<fs::path> shards;
      for (const char* name : names) shards.push_back(folder / name);
      return refusal([&] { static_cast<void>(merge_shards(shards, folder / "out")); });
    };
    make("a", {1, 3});
    make("b", {2, 3});
    make("c", {3, 3});
    make("seeded", {3, 3}, {"training.seed=7"});
    make("finer", {3, 3}, {"study.step_count=7"});
    make("half", {2, 2});
    VERIFY_MENTIONS(merging({"a"}), "shards 2/3 and 3/3 are missing");
    VERIFY_MENTIONS(merging({"a", "b", "b", "c"}), "shard 2/3 is repeated");
    VERIFY_MENTIONS(merging({"a", "b", "seeded"}), "shard 3/3 has training.seed=7");
    VERIFY_MENTIONS(merging({"a", "b", "finer"}), "shard 3/3 has study.step_count=7");
    VERIFY_MENTIONS(merging({"a", "b", "c", "half"}), "shard 2/2 does not go with");
    VERIFY_MENTIONS(merging({"a", "nowhere"}), "nowhere: cannot be read");

    const fs::path file = folder / "c" / "units-3-of-3.txt";
    const std::string content = read_file(file, 1U << 20U);
    store_units(folder / "c", load_units(file).manifest, {});
    VERIFY_MENTIONS(merging({"a", "b", "c"}), "shard 3/3 is unfinished");
    write_file(file, content.substr(0, content.size() - 5));
    VERIFY_MENTIONS(merging({"a", "b", "c"}), "shard 3/3 is unfinished, with 1 of its");
    write_file(file, content.substr(0, 100));
    VERIFY_MENTIONS(merging({"a", "b", "c"}), "units-3-of-3.txt: is cut off or damaged");
    write_file(file, "pinnscope-units 3 0\n");
    VERIFY_MENTIONS(merging({"a", "b", "c"}), "has format 3");
    QVERIFY(!fs::exists(folder / "out"));
  }

  void a_directory_of_another_study_is_left_untouched() {
    const Folder folder;
    const StudyResult first = small_study("critical-step").run({.directory = folder / "out"});
    const Study other = small_study("critical-step", {"training.batch=8"});
    VERIFY_MENTIONS(refusal([&] { static_cast<void>(other.run({.directory = folder / "out"})); }),
                    "belongs to another study, with training.batch=32");
    QCOMPARE(read_file(folder / "out" / "summary.json", 1U << 24U), to_json(first));
  }

  void bad_input_names_its_place_and_cause_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("override");
    QTest::addColumn<QString>("message");
    const QString sweep = "[study]\nkind = 'critical-step'\n";
    QTest::newRow("an experiment")
        << "[training]\nsteps = 3" << "" << "s.toml: has no [study] table";
    QTest::newRow("no kind") << "[study]\nrows = 3" << "" << "study.kind is missing";
    QTest::newRow("kind") << "[study]\nkind = 'week-order'" << "" << "s.toml:2: study.kind";
    QTest::newRow("key") << sweep + "step_cont = 3" << "" << "did you mean \"step_count\"";
    QTest::newRow("range") << sweep + "step_count = 1" << ""
                           << "s.toml:3: study.step_count is 1, but";
    QTest::newRow("NaN") << sweep << "study.least_ratio=nan" << "--set: study.least_ratio is nan";
    QTest::newRow("order") << sweep + "greatest_ratio = 0.01" << "" << "leaves no range";
    QTest::newRow("its experiment")
        << sweep + "[training]\nsteps = 5\nbatch = -1" << "" << "s.toml:5: training.batch";
    QTest::newRow("override") << sweep << "training.stps=3" << "--set: training.stps";
    QTest::newRow("experiment") << sweep << "study.experiment=poison-1d"
                                << "did you mean \"poisson-1d\"";
    QTest::newRow("format") << "format = 2\n" + sweep << "" << "s.toml:1: format is 2";
    QTest::newRow("no parts") << "[study]\nkind = 'collection'" << ""
                              << "study.parts makes 0 studies";
    QTest::newRow("nested") << "[study]\nkind = 'collection'\nparts = [{study = 'paper'}]" << ""
                            << "cannot be part of another";
    QTest::newRow("too much") << sweep << "training.members=1000000" << "lower training.members";
    QTest::newRow("no escape") << "[study]\nkind = 'escape-time'\nhalf_width = 0.2" << ""
                               << "study.half_width is 0.2";
  }

  void bad_input_names_its_place_and_cause() {
    QFETCH(QString, text);
    QFETCH(QString, override);
    QFETCH(QString, message);
    const Overrides overrides =
        override.isEmpty() ? Overrides{} : Overrides{override.toStdString()};
    VERIFY_MENTIONS(
        refusal([&] {
          static_cast<void>(Study({.name = "s.toml", .text = text.toStdString()}, overrides).run());
        }),
        message.toStdString());
  }

  void shards_count_from_one() {
    QVERIFY(parse_shard(" 2 / 8 ") == (Shard{2, 8}));
    for (const char* text : {"0/2", "3/2", "2", "1.5/2", "a/b", "1/2/3", ""}) {
      VERIFY_MENTIONS(refusal([&] { static_cast<void>(parse_shard(text)); }), "must be K/N");
    }
  }

  void a_file_as_people_save_it_is_the_same_study() {
    const Folder folder;
    fs::create_directory(folder / "mes études");
    write_file(folder / "mes études" / "pde.toml", load_source("experiments", "poisson-1d").text);
    write_file(folder / "mes études" / "s.toml",
               "\xEF\xBB\xBF[Study]\r\n\tKind = \"Critical-Step\"\r\nexperiment = 'pde.toml'\r\n"
               "step_count = 6.0\r\n[Training]\r\nMethods = ['GD', 'SGD']\r\nSteps = "
               "6e1\r\nmembers = 3\r\n");
    const StudyResult messy = load_study((folder / "mes études" / "s.toml").string()).run();
    QCOMPARE(to_csv(*messy.table("sweep")),
             to_csv(*small_study("critical-step").run().table("sweep")));
  }

  void defaults_follow_the_experiment_and_yield_to_overrides() {
    const Overrides plane{"study.experiment=helmholtz-2d"};
    QCOMPARE(value_of(load_study("critical-step"), "training.steps"), "300");
    QCOMPARE(value_of(load_study("critical-step", plane), "training.steps"), "3000");
    QCOMPARE(value_of(load_study("sharp-regime", plane), "training.start"), "high");
    QCOMPARE(
        value_of(load_study("sharp-regime", Overrides{"training.start=low"}), "training.start"),
        "low");
    const Study fixed = small_study("covariance-tracking", {"training.step_size=0.01"});
    QCOMPARE(fixed.run().value("step_size"), 0.01);
    VERIFY_MENTIONS(small_study("critical-step", {"training.step_size=0.01"}).run().notices.at(0),
                    "training.step_size has no effect");
  }

  void every_study_takes_another_kind_of_experiment_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("experiment");
    for (const std::string& name : study_names()) {
      if (name == "paper") continue;
      for (const char* experiment : {"poisson-1d", "one-neuron", "diagonal-linear"}) {
        QTest::addRow("%s on %s", name.c_str(), experiment) << name.c_str() << experiment;
      }
    }
  }

  void every_study_takes_another_kind_of_experiment() {
    QFETCH(QString, name);
    QFETCH(QString, experiment);
    Overrides overrides = small(name.toStdString());
    std::erase_if(overrides, [](const std::string& one) {
      return one.starts_with("points.") || one.starts_with("study.half_width");
    });
    overrides.push_back("study.experiment=" + experiment.toStdString());
    overrides.emplace_back("training.members=1");
    if (experiment == "diagonal-linear") {
      overrides.insert(overrides.end(), {"model.samples=4", "model.features=6", "model.nonzero=1"});
    }
    const StudyResult result = load_study(name.toStdString(), overrides).run();
    QVERIFY(result.complete && result.figures.size() == 1);
    QVERIFY(result.units > 0 || !result.notices.empty());
    QVERIFY(nlohmann::json::parse(to_json(result))["summary"].is_object());
  }

  void the_long_run_theory_says_when_there_is_no_noise() {
    const StudyResult result =
        small_study("invariant-measure", {"study.experiment=poisson-1d"}).run();
    VERIFY_MENTIONS(result.notices.at(0), "Σ is zero there");
    QVERIFY(result.claims.empty());
  }

  void a_clicked_cell_opens_the_very_runs_that_it_counts() {
    const StudyResult result =
        small_study("stability-map",
                    {"study.least_ratio=1.08", "study.greatest_ratio=1.2", "training.members=6"})
            .run();
    int mixed = 0;
    for (const auto& row : result.table("cells")->rows) {
      const double batch = std::get<double>(row[1]), step_size = std::get<double>(row[2]);
      Simulation simulation{Setup(result.experiment_at.at("map")(1.01 * step_size, 1.1 * batch))};
      simulation.advance_to(200);
      const auto left = std::ranges::count_if(simulation.tracks(), [&](const Track& track) {
        return track.diverged ||
               track.losses.peak > leaving_loss(0, simulation.setup().loss_scale());
      });
      QCOMPARE(static_cast<double>(left), std::get<double>(row[5]));
      mixed += left > 0 && left < 6 ? 1 : 0;
    }
    QVERIFY(mixed > 0);  // or other random numbers would pass as well
  }

  void captions_have_powers_of_ten() {
    QCOMPARE(typeset("δ of 1.21e-09, 1e-10 and 21e+05 on one-neuron, |θ|^20"),
             "δ of 1.21×10⁻⁹, 10⁻¹⁰ and 21×10⁵ on one-neuron, |θ|²⁰");
    QCOMPARE(typeset("|θ|^2.5"), "|θ|^2.5");
  }

  void text_stays_text_in_tables() {
    const Table table{.columns = {"a", "b", "c"}, .rows = {{"=1+1, \"x\"", not_a_number, 0.1}}};
    QCOMPARE(to_csv(table), "a,b,c\n\"'=1+1, \"\"x\"\"\",,0.1\n");
  }

  void the_stored_samples_still_open() {
    const Folder folder;
    const std::vector<fs::path> shards{"tests/samples/study-shards-1"};
    const auto merged = nlohmann::json::parse(to_json(merge_shards(shards, folder / "out")));
    const auto fresh =
        nlohmann::json::parse(to_json(load_study("tests/samples/study-1.toml").run()));
    const auto stored =
        nlohmann::json::parse(read_file("tests/samples/study-summary-1.json", 1U << 20U));
    const auto flat_merged = merged.flatten(), flat_stored = stored.flatten();
    for (const auto& [key, value] : flat_stored.items())
      QVERIFY2(flat_merged.contains(key), key.c_str());
    const std::vector<fs::path> later{"tests/samples/study-shards-2"};
    const auto merged_later = nlohmann::json::parse(to_json(merge_shards(later, folder / "later")));
    for (const auto& result : {merged, merged_later, fresh}) {
      for (const char* method : {"gd", "sgd"}) {
        QCOMPARE(result["summary"]["critical_ratio"][method].get<double>(),
                 stored["summary"]["critical_ratio"][method].get<double>());
      }
    }
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::StudyEngineTest)
#include "study_engine_test.moc"
