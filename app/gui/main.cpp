// pinnscope: opens the window, or exports a figure with no display.
#include <CLI/CLI.hpp>
#include <QApplication>
#include <iostream>

#include "ui/session/lab.h"
#include "ui/session/lab_files.h"
#include "ui/session/replay.h"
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
  std::string preset;
  std::vector<std::string> panels;
};

void declare(CLI::App& app, Arguments& arguments) {
  app.add_option("WHAT", arguments.name,
                 "A built-in name (pinnscope-cli list), or the path of an experiment, study, "
                 "session, checkpoint or exported picture");
  app.add_option("--set", arguments.overrides, "Overrides one key, as training.step_size=0.05")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  CLI::Option* file = app.add_option("--export", arguments.export_path,
                                     "Runs to the end with no display, and writes the figure: "
                                     ".png, .svg or .pdf, and for an experiment also .gif or .csv")
                          ->type_name("FILE");
  app.add_option("--preset", arguments.preset,
                 "The figure's size: one-column, two-columns or slide")
      ->needs(file);
  app.add_option("--panel", arguments.panels,
                 "Exports only this plot, such as loss; may be repeated")
      ->allow_extra_args(false)
      ->needs(file);
  app.set_version_flag("--version", PINNSCOPE_VERSION);
}

void export_figure(Opened opened, const Arguments& arguments) {
  ExportOptions options =
      arguments.preset.empty() ? ExportOptions{} : export_preset(arguments.preset);
  options.panels = arguments.panels;
  const std::filesystem::path file = path_of(arguments.export_path);
  if (auto* session = std::get_if<Session>(&opened)) {
    const auto warn = [](const std::string& text) { std::cerr << "warning: " << text << '\n'; };
    export_run(std::move(*session), file, options, warn);
  } else {
    export_study(arguments.name, arguments.overrides, file, options);
  }
}

int show_window(Opened opened, const Arguments& arguments) {
  MainWindow window;
  // Without a first run there is nothing to keep the window open for.
  QObject::connect(&window.lab(), &Lab::failed, &window, [&window](const QString& message) {
    if (window.lab().ready()) return;
    std::cerr << message.toStdString() << '\n';
    QApplication::exit(bad_input);
  });
  if (auto* session = std::get_if<Session>(&opened)) {
    window.files().open_session(std::move(*session));
  } else {
    window.files().open_study(std::get<StudyToOpen>(opened));
  }
  window.files().remember(QString::fromStdString(arguments.name));
  window.show();
  return QApplication::exec();
}

}  // namespace
}  // namespace pinnscope

int main(int argc, char** argv) {
  using namespace pinnscope;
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

    Opened opened = open_anything(arguments.name, arguments.overrides);
    const bool exporting = app.count("--export") > 0;
    if (exporting) qputenv("QT_QPA_PLATFORM", "offscreen");
    int program_only = 1;
    const QApplication application(program_only, argv);
    QApplication::setOrganizationName("pinnscope");
    QApplication::setApplicationName("pinnscope");
    QApplication::setDesktopFileName("pinnscope");
    if (!exporting) return show_window(std::move(opened), arguments);
    export_figure(std::move(opened), arguments);
    return 0;
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';
    return bad_input;
  } catch (const std::exception& error) {
    std::cerr << "pinnscope: " << error.what() << '\n';
    return 1;
  }
}
