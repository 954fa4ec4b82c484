// Nothing in a student's file is believed but the settings: goals come from the lecturer's lesson.
#include "core/lab/lessons/marks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/lab/lab_files.h"
#include "core/lab/lessons/answers.h"
#include "core/lab/lessons/lesson_text.h"
#include "core/lab/lessons/review.h"
#include "core/lab/lessons/run_numbers.h"
#include "core/lab/offline_run.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

constexpr std::chrono::seconds longest_run(120);

struct Student {
  Answers answers;
  std::vector<std::string> files;
};

struct Mark {
  bool solved = false;
  std::string note;
};

Mark run_again(const LessonStep& step, const std::vector<std::string>& settings) {
  try {
    const Experiment experiment = with_overrides(step.session.experiment, settings);
    if (experiment.training.members > most_live_members ||
        objection_to(step, experiment) != Review::Goal::none) {
      return {false, "its settings are not those of a run of this exercise"};
    }
    OfflineRun run{Setup(experiment)};
    for (const auto began = std::chrono::steady_clock::now(); run.move_towards(limits::steps);) {
      if (std::chrono::steady_clock::now() > began + longest_run)
        return {false, fmt::format("its run was given up after {} s", longest_run.count())};
    }
    const Scene& scene = run.last_scene();
    const Review review = review_of(step, scene, scene.moment().settings);
    if (review.goal == Review::Goal::reached) return {true, {}};
    return {false, "the goal needs " + review.shortfall};
  } catch (const InputError& error) {
    return {false, fmt::format("its settings cannot be run: {}", error.what())};
  }
}

// The questions and choices may quote numbers of the start.
Poll poll_of(const Lesson& lesson, const LessonStep& step) {
  std::optional<Quantities> start;
  const auto plain = [&](const std::string& text) {
    if (!start && text.find('{') != std::string::npos) {
      OfflineRun run{Setup(step.session.experiment)};
      const Scene& scene = run.scene_at(0);
      start.emplace(scene, scene.moment().settings);
    }
    return plain_line(start ? start->filled_in(text) : text);
  };
  Poll poll{.lesson = plain_line(lesson.title),
            .step = plain_line(step.key),
            .question = plain(step.question),
            .votes = std::vector<int>(step.choices.size()),
            .expected = step.expected};
  for (const Choice& choice : step.choices) poll.choices.push_back(plain(choice.text));
  return poll;
}

bool marks_alike(const Lesson& first, const Lesson& second) {
  return std::ranges::equal(
      first.steps, second.steps, [](const LessonStep& a, const LessonStep& b) {
        return a.key == b.key && a.goal == b.goal && a.expected == b.expected &&
               a.controls == b.controls && a.session.experiment == b.session.experiment &&
               a.solution == b.solution &&
               std::ranges::equal(a.choices, b.choices, {}, &Choice::text, &Choice::text);
      });
}

class Marking {
 public:
  explicit Marking(const MarkingOptions& options) : options_(options) {}

  Marks mark(const std::filesystem::path& folder) {
    read_folder(folder);
    choose_lessons();
    if (students_.empty()) {
      marks_.notes.insert(marks_.notes.begin(), "has no answer file that can be marked");
      throw InputError(folder.string(), fmt::to_string(fmt::join(marks_.notes, "\n")));
    }
    std::ranges::stable_sort(students_, {},
                             [](const Student& one) { return folded(one.answers.student); });
    add_columns();
    for (double done = 0; const Student& student : students_) {
      add_row(student);
      if (options_.progress) options_.progress(++done / static_cast<double>(students_.size()));
    }
    return std::move(marks_);
  }

 private:
  void read_folder(const std::filesystem::path& folder) {
    using namespace std::filesystem;
    if (!is_directory(folder)) throw InputError(folder.string(), "is not a folder");
    std::vector<std::string> names;
    for (recursive_directory_iterator entry(folder, directory_options::skip_permission_denied), end;
         entry != end; ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (std::error_code ignored; entry->is_regular_file(ignored)) {
        names.push_back(entry->path().lexically_relative(folder).generic_string());
      }
    }
    // Lessons first, so that their pictures are not taken for answers.
    std::ranges::sort(names, {}, [](const std::string& name) {
      return std::pair(!lowered(name).ends_with(".toml"), name);
    });
    for (const std::string& name : names) {
      throw_if_cancelled();
      try {
        read((folder / name).string(), name);
      } catch (const InputError& error) {
        marks_.notes.push_back(fmt::format("skipped {}", error.what()));
      }
    }
  }

  void read(const std::string& path, const std::string& name) {
    const std::string text = read_file(path_of(path), most_answers_bytes);
    // What an earlier marking wrote.
    if (text.starts_with("student,file,") || text.starts_with("lesson,step,question,")) return;
    if (lowered(name).ends_with(".toml")) {
      const Source source{name, text, path_of(path).parent_path().string()};
      if (Document(source).root().has("lesson")) lessons_.push_back(parse_lesson(source));
      return;
    }
    for (const Lesson& lesson : lessons_) {
      if (std::ranges::count(lesson.pictures | std::views::values, text, &Picture::bytes) > 0)
        return;
    }
    Answers answers = decode_answers(text, name);
    if (answers.student.empty()) throw InputError(name, "has no student's name");
    const auto known = std::ranges::find_if(students_, [&](const Student& student) {
      return folded(student.answers.student) == folded(answers.student);
    });
    if (known == students_.end()) {
      students_.push_back({std::move(answers), {name}});
      return;
    }
    marks_.notes.push_back(fmt::format("{} has the same name in it as {}, so they share a row",
                                       name, known->files[0]));
    known->answers.merge(answers);
    known->files.push_back(name);
  }

  // Students hand in copies of a lesson too, so a file never wins by its name or its turn.
  void choose_lessons() {
    std::set<std::string> answered;
    for (const Student& student : students_) {
      for (const Answer& answer : student.answers.list) answered.insert(answer.lesson);
    }
    const std::vector<Lesson> handed_in = std::exchange(lessons_, {});
    const auto chosen_for = [&](const Lesson& lesson) {
      return std::ranges::find(lessons_, simplified(lesson.title),
                               [](const Lesson& one) { return simplified(one.title); });
    };
    const auto choose = [&](const Lesson& lesson) {
      if (answered.erase(simplified(lesson.title)) > 0) lessons_.push_back(lesson);
    };
    if (const auto& own = options_.only ? options_.only : options_.preferred) choose(*own);
    if (!options_.only) {
      const auto named = std::ssize(lessons_);
      std::vector<Lesson> candidates;
      std::ranges::copy_if(handed_in, std::back_inserter(candidates), [](const Lesson& lesson) {
        return !path_of(lesson.name).has_parent_path();
      });
      std::ranges::copy(options_.at_hand, std::back_inserter(candidates));
      std::ranges::move(built_in_lessons(), std::back_inserter(candidates));
      for (const Lesson& lesson : candidates) {
        choose(lesson);
        const auto chosen = chosen_for(lesson);
        if (chosen == lessons_.end() || chosen < lessons_.begin() + named ||
            marks_alike(*chosen, lesson))
          continue;
        throw InputError(
            fmt::format("{} and {} are both the lesson \"{}\", but differ, and one may be a "
                        "student's copy; name yours on the command line, or mark while it is open "
                        "in the window, or take the other out of the folder",
                        chosen->name, lesson.name, lesson.title));
      }
    }
    for (const Lesson& lesson : handed_in) {
      const auto chosen = chosen_for(lesson);
      if (chosen != lessons_.end() && !marks_alike(*chosen, lesson))
        marks_.notes.push_back(
            fmt::format("{} differs from {}, and was not used", lesson.name, chosen->name));
    }
    if (options_.only && lessons_.empty()) {
      marks_.notes.push_back(fmt::format("nobody answers \"{}\"", options_.only->title));
    }
    for (const std::string& title : options_.only ? std::set<std::string>() : answered) {
      marks_.notes.push_back(
          fmt::format("the answers to \"{}\" are left out; put that lesson's file into the folder, "
                      "and not into a subfolder",
                      title));
    }
    if (lessons_.empty()) students_.clear();
  }

  void add_columns() {
    std::vector<std::string>& columns = marks_.students.columns;
    columns = {"student", "file", "solved", "exercises", "predicted", "right", "questions"};
    for (const Lesson& lesson : lessons_) {
      marks_.lessons.push_back(fmt::format("{} ({})", lesson.title, lesson.name));
      for (const LessonStep& step : lesson.steps) {
        const std::string name =
            plain_line(lessons_.size() > 1 ? lesson.title + ": " + step.key : step.key);
        if (step.is_exercise()) {
          columns.insert(columns.end(), {name, name + " (settings)"});
          ++exercises_;
        } else if (!step.choices.empty()) {
          columns.push_back(name);
          marks_.polls.push_back(poll_of(lesson, step));
        }
      }
    }
    columns.emplace_back("notes");
  }

  struct Row {
    double solved = 0, predicted = 0, right = 0;
    std::vector<Cell> cells;
    std::vector<std::string> notes;
  };

  void add_exercise(Row& row, const LessonStep& step, const Answer& answer) {
    if (!answer.settings) {
      row.cells.insert(row.cells.end(), 2, std::string());
      return;
    }
    const auto [known, fresh] = runs_.try_emplace({&step, *answer.settings});
    if (fresh) known->second = run_again(step, *answer.settings);
    const Mark& mark = known->second;
    row.solved += mark.solved ? 1 : 0;
    row.cells.emplace_back(mark.solved ? 1.0 : 0.0);
    row.cells.emplace_back(fmt::to_string(fmt::join(*answer.settings, "; ")));
    if (!mark.solved) {
      row.notes.push_back(fmt::format(
          "{}: {}{}", step.key, answer.solved ? "the file calls it solved, but " : "", mark.note));
    } else if (answer.saw_solution) {
      row.notes.push_back(step.key + ": solved after the solution was shown");
    }
  }

  static void add_prediction(Row& row, const LessonStep& step, const Answer& answer, Poll& poll) {
    const std::size_t choice = step.choice_of(answer.prediction).value_or(step.choices.size());
    if (choice == step.choices.size()) {
      row.cells.emplace_back(std::string());
      if (answer.prediction.empty()) return;
      row.notes.push_back(
          fmt::format("{}: \"{}\" is none of its choices", step.key, answer.prediction));
      return;
    }
    ++poll.votes[choice];
    ++row.predicted;
    row.right += choice == step.expected ? 1 : 0;
    row.cells.emplace_back(poll.choices[choice]);
  }

  void add_row(const Student& student) {
    Row row;
    auto poll = marks_.polls.begin();
    for (const Lesson& lesson : lessons_) {
      for (const LessonStep& step : lesson.steps) {
        const Answer answer = student.answers.to(lesson.title, step.key);
        if (step.is_exercise()) add_exercise(row, step, answer);
        if (!step.choices.empty()) add_prediction(row, step, answer, *poll++);
      }
      for (const Answer& answer : student.answers.list) {
        if (answer.lesson == simplified(lesson.title) &&
            std::ranges::count(lesson.steps, answer.step,
                               [](const LessonStep& step) { return simplified(step.key); }) == 0) {
          row.notes.push_back(answer.step + ": the lesson has no such step");
        }
      }
    }
    row.cells.insert(
        row.cells.begin(),
        {student.answers.student, fmt::to_string(fmt::join(student.files, "; ")), row.solved,
         exercises_, row.predicted, row.right, static_cast<double>(marks_.polls.size())});
    row.cells.emplace_back(fmt::to_string(fmt::join(row.notes, ". ")));
    marks_.students.rows.push_back(std::move(row.cells));
  }

  const MarkingOptions& options_;
  std::vector<Lesson> lessons_;
  std::vector<Student> students_;
  double exercises_ = 0;
  // Many students find the same settings.
  std::map<std::pair<const LessonStep*, std::vector<std::string>>, Mark> runs_;
  Marks marks_;
};

Table polls_table(const std::vector<Poll>& polls) {
  Table table{.columns = {"lesson", "step", "question", "choice", "expected", "students", "share"}};
  for (const Poll& poll : polls) {
    for (std::size_t choice = 0; choice < poll.choices.size(); ++choice) {
      table.rows.push_back({poll.lesson, poll.step, poll.question, poll.choices[choice],
                            choice == poll.expected ? 1.0 : 0.0,
                            static_cast<double>(poll.votes[choice]), poll.share(choice)});
    }
  }
  return table;
}

}  // namespace

int Poll::voters() const { return std::accumulate(votes.begin(), votes.end(), 0); }

double Poll::share(std::size_t choice) const {
  return voters() == 0 ? not_measured : static_cast<double>(votes[choice]) / voters();
}

Marks mark_folder(const std::filesystem::path& folder, const MarkingOptions& options) {
  return Marking(options).mark(folder);
}

void check_marks_path(const std::filesystem::path& csv) {
  if (lowered(csv.extension().string()) != ".csv")
    throw InputError(csv.string(), "the marks' file must end in .csv");
  check_writable(csv);
}

CompanionFile save_marks(const Marks& marks, const std::filesystem::path& csv) {
  check_marks_path(csv);
  return write_with_companion(csv, to_csv(marks.students), "_predictions.csv",
                              to_csv(polls_table(marks.polls)));
}

}  // namespace pinnscope
