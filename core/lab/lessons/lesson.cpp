// Reads a lesson file, and checks all that can be checked without running it.
#include "core/lab/lessons/lesson.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include <boost/algorithm/string/replace.hpp>
#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/formula/graph.h"

#include "core/lab/lessons/answers.h"
#include "core/lab/lessons/lesson_text.h"
#include "core/lab/lessons/named_controls.h"
#include "core/lab/lessons/run_numbers.h"
#include "core/lab/plots/plot_list.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Overrides = std::vector<std::string>;

constexpr std::size_t most_steps = 200;
constexpr std::size_t most_picture_bytes = 2U << 20U;

Picture picture_at(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, most_picture_bytes);
  if (bytes.starts_with("\x89PNG\r\n") && bytes.find("IEND") != std::string::npos)
    return {"png", bytes};
  if (bytes.starts_with("\xFF\xD8\xFF")) return {"jpeg", bytes};
  if (bytes.find("<svg") != std::string::npos && trimmed(bytes).ends_with('>'))
    return {"svg", bytes};
  throw InputError(path.string(), "is not a PNG, JPEG or SVG picture");
}

// An experiment file, and what the lesson has changed in it so far.
struct Recipe {
  Source source;
  Overrides overrides;
  std::string built_in_name;
  std::optional<Experiment> experiment;  // nothing after a mistake, which has been reported
};

class Reader {
 public:
  Reader(const Source& source, std::span<const std::string> overrides)
      : document_(source), source_(source), last_overrides_(overrides) {}

  Lesson run() {
    document_.check_format(lesson_format);
    const Section root = document_.root();
    earlier_ = root.integer("format").value_or(1) < 3;
    const Section heading = root.table("lesson");
    Lesson lesson{.name = source_.name,
                  .title = required(heading, "title"),
                  .summary = text(heading, "summary")};
    std::optional<Recipe> shared;
    if (heading.has("experiment") || heading.has("set")) shared = recipe_in(heading, {});

    const std::vector<Section> steps = root.tables("step");
    if (steps.empty() || steps.size() > most_steps) {
      root.fail("step", fmt::format("must be given from 1 to {} times, as [[step]]", most_steps));
    } else {
      std::set<std::string> keys;
      for (const Section& section : steps) {
        LessonStep& step = lesson.steps.emplace_back(read_step(section, shared));
        step.key = step.title;
        for (int count = 2; !keys.insert(simplified(step.key)).second; ++count)
          step.key = fmt::format("{} ({})", step.title, count);
        read_pictures(section, lesson, root.integer("format") == 1);
      }
    }
    document_.finish();
    for (LessonStep& step : lesson.steps) {
      apply_last_overrides(step.session.experiment);
      if (step.solution) apply_last_overrides(*step.solution);
    }
    return lesson;
  }

 private:
  static std::string text(const Section& section, std::string_view key) {
    std::string text = section.text(key).value_or("");
    // In double quotes, TOML has taken the start of these LaTeX commands for an escape.
    for (const auto& [escape, command] : {std::pair("\frac", "\\frac"),
                                          {"\beta", "\\beta"},
                                          {"\bar", "\\bar"},
                                          {"\theta", "\\theta"},
                                          {"\tau", "\\tau"},
                                          {"\times", "\\times"},
                                          {"\text{", "\\text{"},
                                          {"\tanh", "\\tanh"},
                                          {"\tilde", "\\tilde"},
                                          {"\rho", "\\rho"},
                                          {"\right", "\\right"},
                                          {"\nabla", "\\nabla"},
                                          {"$\nu", "$\\nu"}})
      boost::replace_all(text, escape, command);
    std::erase(text, '\r');
    return std::string(trimmed(text));
  }

  static std::string required(const Section& section, std::string_view key) {
    std::string found = text(section, key);
    if (found.empty()) section.fail(key, "is missing");
    return found;
  }

  void apply_last_overrides(Experiment& experiment) const {
    if (!last_overrides_.empty()) experiment = with_overrides(experiment, last_overrides_);
    // Its places are those of files and overrides that the student never sees.
    experiment.origin = {};
  }

  // Adds the overrides under `key`, whose line any mistake is then given.
  static Recipe extended(Recipe recipe, const Section& section, std::string_view key) {
    const Overrides more = section.as_overrides(key);
    recipe.overrides.insert(recipe.overrides.end(), more.begin(), more.end());
    if (!recipe.experiment) return recipe;
    try {
      recipe.experiment = parse_experiment(recipe.source, recipe.overrides);
    } catch (const InputError& error) {
      recipe.experiment.reset();
      for (Diagnostic mistake : error.diagnostics()) {
        if (mistake.line == 0) mistake.file.clear();
        section.fail(section.has(key) ? key : "experiment", "has a mistake: " + mistake.text());
      }
    }
    return recipe;
  }

  [[nodiscard]] Recipe recipe_in(const Section& section,
                                 const std::optional<Recipe>& shared) const {
    const std::string name = text(section, "experiment");
    if (name.empty() && shared) return extended(*shared, section, "set");
    Recipe recipe{.experiment = Experiment{}};
    // The numbers in an earlier lesson are those of the defaults that it was written under.
    if (earlier_) recipe.overrides = {"format=1"};
    if (is_resource("experiments", name)) {
      recipe.built_in_name = lowered(name);
      recipe.source = built_in_source("experiments", name);
    } else if (!name.empty()) {
      try {
        const std::filesystem::path path = path_of(name);
        recipe.source =
            load_source("experiments",
                        path.has_extension() ? (path_of(source_.directory) / path).string() : name);
        if (Document(recipe.source).root().has("format")) recipe.overrides.clear();
      } catch (const InputError& error) {
        recipe.experiment.reset();
        section.fail("experiment", fmt::format("cannot be opened: {}", error.what()));
      }
    } else if (!section.has("set")) {
      recipe.experiment.reset();
      section.fail("experiment", "is missing, both here and under [lesson]");
    }
    return extended(std::move(recipe), section, "set");
  }

  // Format 1 had no pictures, so there a line that names none stays text.
  void read_pictures(const Section& section, Lesson& lesson, bool lenient) const {
    for (const char* key : {"text", "explanation"}) {
      for (const std::string& file : pictures_in(text(section, key))) {
        try {
          lesson.pictures[file] = picture_at(path_of(source_.directory) / path_of(file));
        } catch (const InputError& error) {
          if (!lenient) section.fail(key, fmt::format("has a bad picture: {}", error.what()));
        }
      }
    }
  }

  static void read_view(const Section& section, LessonStep& step) {
    for (const std::size_t plot :
         section.choices("plots", plot_ids()).value_or(std::vector<std::size_t>{})) {
      step.plots.push_back(plot_ids()[plot]);
    }
    step.session.view = LabView{.plots = step.plots};

    for (const std::size_t control :
         section.choices("controls", control_names()).value_or(std::vector<std::size_t>{})) {
      step.controls.push_back(control_names()[control]);
    }
    step.hides_colours = section.flag("hide_colours").value_or(false);

    const std::int64_t speed = section.integer("speed").value_or(usual_speed);
    if (speed < 0 || speed > 1'000'000) {
      section.fail("speed", fmt::format("is {}, but must be from 1 to 1000000 steps a second, or 0 "
                                        "for full speed",
                                        speed));
    }
    step.session.speed = static_cast<int>(speed);
  }

  [[nodiscard]] LessonStep read_step(const Section& section,
                                     const std::optional<Recipe>& shared) const {
    const Recipe recipe = recipe_in(section, shared);
    LessonStep step{.title = required(section, "title")};
    step.session.experiment = recipe.experiment.value_or(Experiment{});
    step.session.source = recipe.built_in_name;
    read_view(section, step);

    const Quantities names = Quantities::of_any_run();
    const auto checked = [&](const Section& in, std::string_view key, std::string words) {
      try {
        if (key == "when" || key == "goal") {
          if (!words.empty()) static_cast<void>(names.holds(words));
        } else {
          static_cast<void>(names.filled_in(words));
        }
      } catch (const formula::Error& error) {
        in.fail(key, error.what());
      }
      return words;
    };
    const auto statement = [&](const Section& in) {
      return Statement{checked(in, "text", required(in, "text")),
                       checked(in, "when", required(in, "when"))};
    };
    step.text = checked(section, "text", required(section, "text"));
    step.question = checked(section, "question", text(section, "question"));
    step.explanation = checked(section, "explanation", text(section, "explanation"));
    step.goal = checked(section, "goal", text(section, "goal"));
    for (const Section& finding : section.tables("finding")) {
      step.findings.push_back(statement(finding));
    }
    int expected = 0;
    for (const Section& choice : section.tables("choice")) {
      if (choice.flag("expected").value_or(false)) {
        step.expected = step.choices.size();
        ++expected;
      }
      auto [words, when] = statement(choice);
      step.choices.push_back(
          {std::move(words), std::move(when), checked(choice, "hint", text(choice, "hint"))});
    }
    for (const Section& hint : section.tables("hint")) {
      step.hints.push_back({checked(hint, "text", required(hint, "text")),
                            checked(hint, "when", text(hint, "when"))});
    }
    if (section.has("solution")) step.solution = extended(recipe, section, "solution").experiment;
    check_parts(section, step, expected);
    return step;
  }

  static void check_parts(const Section& section, const LessonStep& step, int expected) {
    if (step.question.empty()) {
      if (!step.choices.empty()) section.fail("question", "is missing, but the step has choices");
      if (step.hides_colours && !step.is_exercise())
        section.fail("hide_colours", "needs a question or a goal, whose answer shows them again");
    } else if (step.is_exercise()) {
      section.fail("goal", "makes this step an exercise, which cannot also have a question");
    } else if (step.choices.size() < 2 || step.choices.size() > LessonStep::most_choices) {
      section.fail("question", fmt::format("needs from 2 to {} answers, each a [[step.choice]]",
                                           LessonStep::most_choices));
    } else if (expected != 1) {
      section.fail("question", "needs exactly one choice with expected = true");
    }
    if (section.has("solution") && !step.is_exercise()) {
      section.fail("solution", "needs a goal, the condition that it meets");
    }
    if (section.has("hint") && !step.is_exercise()) {
      section.fail("hint", "needs a goal; the hint for a wrong prediction goes into its choice");
    }
  }

  Document document_;
  bool earlier_ = false;
  const Source& source_;
  std::span<const std::string> last_overrides_;
};

}  // namespace

std::optional<std::size_t> LessonStep::choice_of(std::string_view prediction) const {
  for (std::size_t choice = 0; choice < choices.size(); ++choice) {
    if (simplified(choices[choice].text) == simplified(prediction)) return choice;
  }
  return {};
}

Lesson parse_lesson(const Source& source, std::span<const std::string> overrides) {
  return Reader(source, overrides).run();
}

std::vector<Lesson> built_in_lessons() {
  std::vector<Lesson> lessons;
  for (const std::string& name : resource_names("lessons")) {
    lessons.push_back(parse_lesson(built_in_source("lessons", name)));
  }
  // The names begin with a number, and 10 comes after 9.
  std::ranges::stable_sort(lessons, {}, [](const Lesson& lesson) { return lesson.name.find('-'); });
  return lessons;
}

}  // namespace pinnscope
