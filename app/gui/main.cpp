// pinnscope: opens the window, or with no display exports, checks a lesson or marks a class.
#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <QApplication>
#include <QScreen>
#include <iostream>

#include "app/progress_bar.h"
#include "app/signals.h"
#include "core/files/files.h"
#include "core/files/outputs.h"
#include "core/lab/lessons/answers.h"
#include "core/lab/lessons/lesson_check.h"
#include "core/lab/lessons/marks.h"
#include "core/support/parallel.h"
#include "core/support/text.h"
#include "ui/export/gif_writer.h"
#include "ui/export/replay.h"
#include "ui/export/web_page.h"
#include "ui/session/lab.h"
#include "ui/session/recipe.h"
#include "ui/studies/study_export.h"
#include "ui/window/file_commands.h"
#include "ui/window/main_window.h"

namespace pinnscope {
namespace {

constexpr int bad_input = 2;

struct Arguments {
  std::string name;
  std::vector<std::string> overrides;
  std::string export_path;
  std::string class_folder;
  std::string preset;
  std::vector<std::string> panels;
  bool slider = false, no_slider = false, bare = false;
  Animation animation;
  int seeds = 5;
  int threads = 0;
};

void declare(CLI::App& app, Arguments& arguments) {
  app.add_option(
      "WHAT", arguments.name,
      "A built-in name (pinnscope-cli list), or the path of an experiment, study, lesson, "
      "session, checkpoint, answer file, monitor's log, exported picture or study's folder");
  app.add_option("--set", arguments.overrides, "Overrides one key, as training.step_size=0.05")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  CLI::Option* file = app.add_option("--export", arguments.export_path,
                                     "Runs to the end with no display, and writes the figure: "
                                     ".png, .svg, .pdf or .csv, and for an experiment also .gif. "
                                     "An experiment or a lesson can be a web page, .html")
                          ->type_name("FILE");
  app.add_option("--preset", arguments.preset,
                 "The figure's size: one-column, two-columns or slide")
      ->needs(file);
  app.add_option("--panel", arguments.panels,
                 "Exports only this plot, such as loss; may be repeated")
      ->allow_extra_args(false)
      ->needs(file);
  app.add_flag("--slider", arguments.slider,
               "Puts the coloured slider under a run's plots, as a slide and a GIF have it")
      ->needs(file);
  app.add_flag("--no-slider", arguments.no_slider, "Leaves the slider out")->needs(file);
  app.add_flag("--bare", arguments.bare, "Leaves the title and the caption out")->needs(file);
  app.add_option("--from", arguments.animation.first, "A GIF's first step")->needs(file);
  app.add_option("--to", arguments.animation.last, "A GIF's last step")->needs(file);
  app.add_option("--speed", arguments.animation.speed, "A GIF's steps a second")
      ->check(CLI::Range(0.1, 1e9))
      ->needs(file);
  CLI::Option* check =
      app.add_flag("--check")
          ->description("Plays a lesson with no display, and checks what it says about each run")
          ->excludes(file);
  app.add_option("--seeds", arguments.seeds, "How many seeds --check tries")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str()
      ->needs(check);
  app.add_option("--grade", arguments.class_folder,
                 "Marks the answer files in this folder, with no display; --export saves the marks "
                 "as .csv. If WHAT is a lesson, only that one is marked")
      ->type_name("DIR")
      ->excludes(check);
  app.add_option("--threads", arguments.threads, "How many threads compute (default: every core)")
      ->check(CLI::Range(1, 1024));
  app.set_version_flag("--version", PINNSCOPE_VERSION);
}

void export_figure(Opened opened, const std::optional<Lesson>& lesson, const Arguments& arguments) {
  const std::filesystem::path file = path_of(arguments.export_path);
  check_outputs({&file, 1}, {&arguments.name, 1});
  const bool animated = lowered(file.extension().string()) == ".gif";
  const auto& [first, last, speed] = arguments.animation;
  if (!animated && (first != 0 || last || speed))
    throw InputError(arguments.export_path, "is no .gif, so --from, --to and --speed do not apply");
  ExportOptions options = !arguments.preset.empty() ? export_preset(arguments.preset)
                          : animated                ? GifWriter::default_options()
                                                    : ExportOptions{};
  options.panels = arguments.panels;
  if (arguments.bare) options.title = options.caption = false;
  options.slider = (options.slider || arguments.slider) && !arguments.no_slider;
  ProgressBar bar("exporting");
  const Progress progress = [&](double share) { bar.show(share); };
  if (auto* session = std::get_if<Session>(&opened)) {
    const auto warn = [](const std::string& text) { std::cerr << "warning: " << text << '\n'; };
    export_run(std::move(*session), file, options, {warn, progress}, arguments.animation);
  } else if (lesson) {
    if (!is_page_name(file))
      throw InputError(arguments.name,
                       "is a lesson, which can be exported only as a web page, .html");
    save_web_page(*lesson, file);
  } else if (const auto* log = std::get_if<Figure>(&opened)) {
    save_figure(*log, file, options);
  } else {
    export_study(std::get<StudyToOpen>(opened), file, options, progress);
  }
}

int print_checks(const Lesson& lesson, int seeds) {
  int count = 0;
  int false_ones = 0;
  check_lesson(lesson, seeds, [&](const CheckedStatement& statement) {
    ++count;
    false_ones += statement.holds ? 0 : 1;
    std::cout << (statement.holds ? "true " : "FALSE") << "  step " << statement.step + 1
              << ", seed " << statement.seed << ": " << statement.text << '\n'
              << std::flush;
  });
  std::cout << count - false_ones << " of " << count << " checks hold.\n";
  return false_ones == 0 && std::cout.flush() ? 0 : 1;
}

void print_marks(const Marks& marks) {
  for (const std::string& note : marks.notes) std::cerr << "warning: " << note << '\n';
  for (const std::string& lesson : marks.lessons) std::cout << "Lesson: " << lesson << '\n';
  std::cout << "\n   solved  predicted  right  student\n";
  for (const std::vector<Cell>& row : marks.students.rows) {
    const auto cell = [&](std::size_t column) { return display(row[column]); };
    std::cout << fmt::format("{:>9}  {:>9}  {:>5}  {}\n", cell(2) + " of " + cell(3),
                             cell(4) + " of " + cell(6), cell(5), cell(0));
  }
  for (const Poll& poll : marks.polls) {
    if (poll.voters() == 0) continue;
    std::cout << '\n' << poll.step << ": " << poll.question << '\n';
    for (std::size_t choice = 0; choice < poll.choices.size(); ++choice) {
      std::cout << fmt::format("{:>4.0f}% {:>4}  {}{}\n", 100 * poll.share(choice),
                               poll.votes[choice], poll.choices[choice],
                               choice == poll.expected ? " (expected)" : "");
    }
  }
}

int grade(std::optional<Lesson> lesson, const Arguments& arguments) {
  if (!lesson && !arguments.name.empty())
    throw InputError(arguments.name, "is no lesson, so --grade cannot mark it");
  const std::filesystem::path file = path_of(arguments.export_path);
  if (!file.empty()) check_marks_path(file);
  const Marks marks = [&] {
    ProgressBar bar("marking");
    return mark_folder(
        path_of(arguments.class_folder),
        {.only = std::move(lesson), .progress = [&](double share) { bar.show(share); }});
  }();
  print_marks(marks);
  const std::string note = file.empty() ? "" : save_marks(marks, file).note;
  if (!note.empty()) std::cerr << "warning: " << note << '\n';
  return std::cout.flush() ? 0 : 1;
}

// Qt aborts when it cannot reach a display, and has no way to ask first.
void say_why_no_window_opens(QtMsgType type, const QMessageLogContext& /*context*/,
                             const QString& message) {
  static std::string first;
  if (first.empty()) first = message.trimmed().toStdString();
  if (type != QtFatalMsg) return;
  std::cerr << "pinnscope: no window can be opened (" << first << ").\n"
            << "Run it from a desktop, or over `ssh -X`. With no display, `pinnscope --export "
               "FILE` saves "
               "a figure or a web page, and pinnscope-cli does the rest.\n";
  std::_Exit(1);
}

int show_window(Opened opened, std::optional<Lesson> lesson, const Arguments& arguments) {
  QApplication::setWindowIcon(QIcon(":/pinnscope.svg"));
  MainWindow window;
  // Without a first run there is nothing to keep the window open for.
  QObject::connect(&window.lab(), &Lab::failed, &window, [&window](const QString& message) {
    if (window.lab().ready()) return;
    std::cerr << message.toStdString() << '\n';
    QApplication::exit(bad_input);
  });
  if (auto* session = std::get_if<Session>(&opened)) {
    window.files().open_session(std::move(*session));
  } else if (lesson) {
    window.files().open_lesson(std::move(*lesson));
  } else if (auto* log = std::get_if<Figure>(&opened)) {
    window.files().open_log(std::move(*log));
  } else {
    window.files().open_study(std::get<StudyToOpen>(opened));
  }
  const QString name = QString::fromStdString(arguments.name);
  is_answer_file(path_of(arguments.name)) ? window.files().open(name)
                                          : window.files().remember(name);
  window.resize(window.size().boundedTo(window.screen()->availableSize()));
  window.show();
  return QApplication::exec();
}

}  // namespace
}  // namespace pinnscope

int main(int argc, char** argv) {
  using namespace pinnscope;
  survive_failed_writes();
  try {
    CLI::App app(
        "Watch GD, SGD and the SDE train a neural PDE solver, and see how large a step "
        "they can take.",
        "pinnscope");
    Arguments arguments;
    declare(app, arguments);
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : bad_input;
    }

    set_thread_count(arguments.threads);
    const bool grading = app.count("--grade") > 0;
    const bool exporting = app.count("--export") > 0 && !grading;
    const bool checking = app.count("--check") > 0;
    const bool windowed = !exporting && !checking && !grading;
    const bool answers = windowed && is_answer_file(path_of(arguments.name));
    Opened opened = open_anything(answers ? "" : arguments.name, arguments.overrides);
    std::optional<Lesson> lesson;
    if (const auto* file = std::get_if<LessonToOpen>(&opened)) {
      lesson = parse_lesson(file->source, file->overrides);
    } else if (checking) {
      throw InputError("--check needs the name or the file of a lesson");
    }
    if (!windowed) qputenv("QT_QPA_PLATFORM", "offscreen");
    int program_only = 1;
    const QtMessageHandler usual = qInstallMessageHandler(say_why_no_window_opens);
    const QApplication application(program_only, argv);
    qInstallMessageHandler(usual);
    QApplication::setOrganizationName("pinnscope");
    QApplication::setApplicationName("pinnscope");
    QApplication::setDesktopFileName("pinnscope");
    if (checking) return print_checks(*lesson, arguments.seeds);
    if (grading) return grade(std::move(lesson), arguments);
    if (windowed) return show_window(std::move(opened), std::move(lesson), arguments);
    export_figure(std::move(opened), lesson, arguments);
    return 0;
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';
    return bad_input;
  } catch (const std::exception& error) {
    std::cerr << "pinnscope: " << error.what() << '\n';
    return 1;
  }
}
