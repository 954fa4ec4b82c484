// The File menu.
#include "ui/window/file_commands.h"

#include <fmt/format.h>

#include <QFileInfo>
#include <QMenu>
#include <QMessageBox>
#include <QSettings>
#include <QStatusBar>
#include <QTimer>

#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/reports/array_export.h"
#include "core/support/limits.h"
#include "ui/lessons/lesson_player.h"
#include "ui/plots/figure_view.h"
#include "ui/session/lab.h"
#include "ui/session/recipe.h"
#include "ui/studies/studies_page.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/path_dialog.h"
#include "ui/window/appearance.h"
#include "ui/window/lab_page.h"
#include "ui/window/lesson_commands.h"
#include "ui/window/log_dialog.h"
#include "ui/window/main_window.h"
#include "ui/window/message_bar.h"

namespace pinnscope {
namespace {

const Vector& shown_weights(const Scene& scene) {
  const std::size_t method = shown_method(scene.experiment().training, scene.view);
  return scene.moment().members(method).front().state.parameters;
}

}  // namespace

FileCommands::FileCommands(MainWindow& window) : QObject(&window), window_(window) {}

void FileCommands::add_commands(QMenu& menu) {
  const Lab& lab = window_.lab();
  const QString arrays = tr("NumPy arrays (*.npy)");
  window_.add_command(
      menu, tr("&Open…"), tr("Ctrl+O"),
      tr("An experiment, study, lesson, session or checkpoint, or an exported PNG or SVG."),
      [this] {
        const QString filter =
            tr("pinnscope's files (*.toml *%1 *.checkpoint *.json *.png *.svg);;"
               "All files (*)");
        const QString path = ask_to_open(&window_, tr("Open"), filter.arg(session_ending));
        if (!path.isEmpty()) open(path);
      });
  QMenu* recent = menu.addMenu(tr("Open &recent"));
  recent->setObjectName("Recent files");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { fill_recent(*recent); });
  menu.addSeparator();
  window_.add_lab_command(
      menu, tr("&Save session…"), tr("Ctrl+S"),
      tr("Everything in the lab: the run so far, its plots and the pinned runs."),
      [this] { save_session(); });
  window_.add_lab_command(menu, tr("Save &experiment…"), tr("Ctrl+Shift+S"),
                          tr("A TOML file with the settings, and the changes made along the run."),
                          [this] { save_experiment(); });
  window_.add_lab_command(
      menu, tr("Save &checkpoint…"), {},
      tr("The run at this step, to go on from here or with pinnscope-cli run --checkpoint."),
      [this, &lab] {
        const Scene& scene = lab.scene();
        remember(save(encode_checkpoint({scene.experiment(), scene.moment().tracks, {}}),
                      tr("Save checkpoint"), tr("Checkpoints (*.checkpoint)"), ".checkpoint"));
      });
  menu.addSeparator();
  window_.add_lab_command(menu, tr("&Import weights…"), {},
                          tr("Starts from the weights in a .npy file."), [this, arrays] {
                            const QString path =
                                ask_to_open(&window_, tr("Import weights"), arrays);
                            if (!path.isEmpty()) import_weights(path);
                          });
  window_.add_lab_command(
      menu, tr("Export &weights…"), {}, tr("The shown method's weights, for NumPy."),
      [this, &lab, arrays] {
        save(weights_npy(shown_weights(lab.scene()), lab.experiment().problem.scale),
             tr("Export weights"), arrays, "-weights.npy");
      });
  window_.add_lab_command(
      menu, tr("Export so&lution…"), {}, tr("The shown method's u at the test points, for NumPy."),
      [this, &lab, arrays] {
        save(solution_npy(lab.scene().moment().setup, shown_weights(lab.scene())),
             tr("Export solution"), arrays, "-solution.npy");
      });
  menu.addSeparator();
  window_.add_command(menu, tr("&Quit"), tr("Ctrl+Q"), tr("Closes the window."),
                      [this] { window_.close(); });
}

void FileCommands::open(const QString& path) {
  window_.messages().attempt([&] {
    if (path.endsWith(".npy", Qt::CaseInsensitive) && window_.lab().ready()) {
      import_weights(path);
      return;
    }
    if (open_homework(window_, path)) return;
    Opened opened = open_anything(path.toStdString());
    if (const auto* study = std::get_if<StudyToOpen>(&opened)) {
      open_study(*study);
    } else if (auto* log = std::get_if<Figure>(&opened)) {
      open_log(std::move(*log));
    } else if (const auto* file = std::get_if<LessonToOpen>(&opened)) {
      Lesson lesson = parse_lesson(file->source);
      if (may_discard()) open_lesson(std::move(lesson));
    } else if (may_discard()) {
      open_session(std::get<Session>(std::move(opened)));
    }
    remember(path);
  });
}

void FileCommands::open_session(Session session) {
  window_.lessons().close();
  window_.show_page(MainWindow::Page::lab);
  // The plot can be chosen only once the figure has it.
  connect(&window_.lab(), &Lab::progressed, this, [this, panel = to_qt(session.filling_panel)] {
    if (!window_.lab().preparing()) {
      window_.lab_page().figure_view().fill_with(panel);
      disconnect(&window_.lab(), &Lab::progressed, this, nullptr);
    }
  });
  const std::string answers = std::move(session.answers);
  window_.lab().open(std::move(session));
  if (!answers.empty())
    window_.messages().attempt([&] { take_answers(window_, answers, "this session"); });
}

void FileCommands::open_study(const StudyToOpen& study) {
  window_.studies().open_study(study.source, study.overrides, study.stored);
  Lab& lab = window_.lab();
  if (!lab.ready() && !lab.preparing()) lab.open(std::get<Session>(open_anything({})));
  window_.show_page(MainWindow::Page::studies);
  window_.studies().run();
}

void FileCommands::open_log(Figure log) {
  Lab& lab = window_.lab();
  if (!lab.ready() && !lab.preparing()) lab.open(std::get<Session>(open_anything({})));
  QDialog* dialog = log_dialog(std::move(log), window_.appearance().theme(), &window_);
  // After the window itself, which may not be on screen yet.
  QTimer::singleShot(0, dialog, &QDialog::show);
}

void FileCommands::open_lesson(Lesson lesson) {
  window_.lessons().open(std::move(lesson));
  window_.show_page(MainWindow::Page::lessons);
}

void FileCommands::ask_for_lesson() {
  const QString path = ask_to_open(&window_, tr("Open a lesson"), tr("Lessons (*.toml)"));
  if (!path.isEmpty()) open(path);
}

void FileCommands::import_weights(const QString& path) {
  const std::string name = path.toStdString();
  auto [weights, scaled] = load_weights(path_of(name));
  const std::int64_t wanted = window_.lab().experiment().parameter_count();
  if (std::ssize(weights) != wanted) {
    throw InputError(
        name, fmt::format("has {} weights, but this network has {}", weights.size(), wanted));
  }
  window_.lab().start_from(std::move(weights));
  // Weights keep the scaling that they were trained under. Of unmarked ones, a file may know
  // better.
  const Experiment& now = window_.lab().experiment();
  const Scaling scale = scaled ? Scaling::automatic : Scaling::none;
  if (scale == now.problem.scale || (!scaled && now.scale_notice.empty())) return;
  window_.lab().edit([&](Experiment& experiment) {
    experiment.problem.scale = scale;
    experiment.problem.typical.clear();
    experiment.problem.windows.clear();
    experiment.minimizers.clear();
    experiment.scale_notice.clear();
  });
}

bool FileCommands::may_discard() {
  if (!window_.has_unsaved_work()) return true;
  const auto answer = QMessageBox::question(
      &window_, tr("Unsaved work"), tr("The lab has changes that are not saved. Save the session?"),
      QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
  bool saved = false;
  if (answer == QMessageBox::Save) window_.messages().attempt([&] { saved = save_session(); });
  return saved || answer == QMessageBox::Discard;
}

QString FileCommands::suggested_name() const {
  if (window_.page() == MainWindow::Page::studies) return "study";
  const QString source = QFileInfo(to_qt(window_.lab().source())).completeBaseName();
  return source.isEmpty() ? "experiment" : source;
}

void FileCommands::report_saved(const QString& path) {
  window_.statusBar()->showMessage(tr("Saved %1").arg(path), 10000);
}

QString FileCommands::save(const std::string& bytes, const QString& title, const QString& filter,
                           const QString& ending) {
  QString path = ask_to_save(&window_, title, filter, suggested_name() + ending);
  if (path.isEmpty()) return {};
  write_file(path_of(path.toStdString()), bytes);
  report_saved(path);
  return path;
}

bool FileCommands::save_session() {
  Lab& lab = window_.lab();
  Session session = lab.session();
  session.answers = answers_text(window_);
  session.filling_panel = window_.lab_page().figure_view().filling_panel().toStdString();
  const QString path = save(encode_session(session), tr("Save session"),
                            tr("Sessions (*%1)").arg(session_ending), session_ending);
  if (path.isEmpty()) return false;
  lab.mark_saved(lab.source());
  remember(path);
  return true;
}

void FileCommands::save_experiment() {
  Lab& lab = window_.lab();
  const QString path =
      save(to_toml(lab.experiment()), tr("Save experiment"), tr("Experiments (*.toml)"), ".toml");
  if (path.isEmpty()) return;
  lab.mark_saved(path.toStdString());
  remember(path);
}

void FileCommands::remember(const QString& path) {
  constexpr qsizetype most_files = 8;
  if (!QFileInfo(path).isFile()) return;
  QSettings settings;
  QStringList paths = settings.value("recent").toStringList();
  paths.prepend(QFileInfo(path).absoluteFilePath());
  paths.removeDuplicates();
  settings.setValue("recent", paths.mid(0, most_files));
}

void FileCommands::fill_recent(QMenu& menu) {
  menu.clear();
  for (const QString& path : QSettings().value("recent").toStringList()) {
    menu.addAction(QString(path).replace("&", "&&"), this, [this, path] { open(path); });
  }
  if (menu.isEmpty()) menu.addAction(tr("None yet"))->setEnabled(false);
}

}  // namespace pinnscope
