// The Figure menu: pictures, animations and data of the page in front.
#include <QDir>
#include <QMenu>
#include <QPointer>
#include <QStatusBar>
#include <QToolBar>

#include "core/files/outputs.h"
#include "core/lab/edits.h"
#include "core/lab/lab_files.h"
#include "core/lab/plots/lab_figure.h"
#include "ui/export/data_export.h"

#include "ui/export/export_dialog.h"
#include "ui/export/replay.h"

#include "ui/lessons/lesson_player.h"
#include "ui/plots/figure_view.h"
#include "ui/session/lab.h"
#include "ui/studies/studies_page.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/path_dialog.h"
#include "ui/window/appearance.h"
#include "ui/window/commands.h"
#include "ui/window/file_commands.h"
#include "ui/window/main_window.h"
#include "ui/window/message_bar.h"
#include "ui/window/task_status.h"

namespace pinnscope {
namespace {

enum class Extent : std::uint8_t { all_plots, this_plot };

// The figure as it is at this instant, while the run goes on.
struct Snapshot {
  Figure figure;
  ExportOptions options;
};

Snapshot take_snapshot(MainWindow& window, Extent extent = Extent::all_plots) {
  FigureView& view = window.figure_view();
  // The scene may be a frame ahead of the view, and the recipe is the scene's.
  if (window.page() != MainWindow::Page::studies && window.lab().ready())
    view.set_figure(lab_figure(window.lab().scene()));
  Snapshot snapshot{view.shown_figure(), {}};
  if (snapshot.figure.panels.empty()) throw InputError("There is no figure yet");
  if (extent == Extent::this_plot) snapshot.options.panels = {view.current_panel().toStdString()};
  if (window.page() == MainWindow::Page::studies) {
    snapshot.options.recipe = window.studies().recipe();
  } else {
    Session recipe = window.lab().recipe();
    recipe.filling_panel = view.filling_panel().toStdString();
    snapshot.options.recipe = encode_session(recipe);
    snapshot.options.run = setting_of(window.lab().scene(), false);
  }
  return snapshot;
}

void copy(MainWindow& window, Extent extent) {
  const Snapshot snapshot = take_snapshot(window, extent);
  copy_figure(snapshot.figure, snapshot.options);
  window.statusBar()->showMessage(QObject::tr("Copied the picture"), 5000);
}

void save_numbered(MainWindow& window) {
  const Snapshot snapshot = take_snapshot(window);
  const QDir folder(working_folder());
  QString path;
  for (int number = 1; path.isEmpty() || QFileInfo::exists(path); ++number) {
    path = folder.filePath(QString("pinnscope-%1.png").arg(number, 3, 10, QChar('0')));
  }
  save_figure(snapshot.figure, path_of(path.toStdString()), snapshot.options);
  window.files().report_saved(path);
}

void export_data(MainWindow& window) {
  const Snapshot snapshot = take_snapshot(window);
  const QString path =
      ask_to_save(&window, QObject::tr("Export data"), QObject::tr("CSV files (*.csv)"),
                  window.files().suggested_name() + ".csv");
  if (path.isEmpty()) return;
  check_outputs(std::vector{path_of(path.toStdString())}, window.lab().experiment().input_files);
  window.files().report_saved(
      both_names(path, save_figure_data(snapshot.figure, path_of(path.toStdString()))));
}

void record(MainWindow& window, const QPointer<GifRecorder>& recorder, const QString& path) {
  const auto end = [&window, recorder] {
    window.task_status().hide();
    if (recorder.isNull()) return;
    recorder->disconnect();
    recorder->deleteLater();
  };
  QObject::connect(recorder, &GifRecorder::progressed, &window, [&window, end](double share) {
    window.task_status().show_task(QObject::tr("Recording the animation"), share, end);
  });
  QObject::connect(recorder, &GifRecorder::finished, &window, [&window, end, path] {
    window.files().report_saved(path);
    end();
  });
  QObject::connect(recorder, &GifRecorder::failed, &window, [&window, end](const QString& text) {
    window.messages().show_message(MessageBar::Kind::error, text);
    end();
  });
}

// Of the run as it is at this instant.
RunExports exports_of(MainWindow& window) {
  const Lab& lab = window.lab();
  const Session recipe = lab.recipe();
  Experiment experiment = restarted(lab.scene().experiment(), lab.settings());
  experiment.training.steps = recipe.experiment.training.steps > 0
                                  ? recipe.experiment.training.steps
                                  : experiment.training.steps;
  RunExports exports{
      .steps = experiment.training.steps,
      .animate =
          [&window, recipe, steps = experiment.training.steps](
              const QString& path, const ExportOptions& options, const Animation& animation) {
            Session session = recipe;
            session.experiment.training.steps = steps;
            record(window,
                   new GifRecorder(std::move(session), path_of(path.toStdString()), options,
                                   animation, &window),
                   path);
          },
      .page = {.experiment = restarted(lab.scene().experiment(), lab.settings()),
               .source = lab.source(),
               .view = lab.scene().view,
               .speed = lab.controls().speed}};
  if (window.page() == MainWindow::Page::lessons) exports.lesson = window.lessons().lesson();
  return exports;
}

void export_with_dialog(MainWindow& window, Extent extent,
                        ExportDialog::Kind kind = ExportDialog::Kind::picture) {
  Snapshot snapshot = take_snapshot(window, extent);
  auto* dialog = new ExportDialog(std::move(snapshot.figure), snapshot.options,
                                  window.files().suggested_name(), &window);
  if (window.shows_lab()) {
    RunExports exports = exports_of(window);
    if (kind == ExportDialog::Kind::page && exports.lesson) kind = ExportDialog::Kind::lesson_page;
    dialog->offer(std::move(exports), kind);
  }
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &ExportDialog::saved, &window.files(), &FileCommands::report_saved);
  dialog->open();
}

}  // namespace

void add_figure_commands(MainWindow& window, QMenu& menu, QToolBar& toolbar) {
  QAction* export_all = window.add_command(
      menu, QObject::tr("&Export figure…"), QObject::tr("Ctrl+E"),
      QObject::tr("Saves the plots as PNG, SVG or PDF, at a size of your choice."),
      [&window] { export_with_dialog(window, Extent::all_plots); });
  export_all->setIconText(QObject::tr("Export"));
  window.appearance().set_icon(*export_all, Icon::camera);
  toolbar.addAction(export_all);
  QAction* export_one =
      window.add_command(menu, QObject::tr("Export this &plot…"), QObject::tr("Ctrl+Shift+E"),
                         QObject::tr("The plot that was last clicked."),
                         [&window] { export_with_dialog(window, Extent::this_plot); });
  window.add_command(
      menu, QObject::tr("&Snapshot"), Qt::Key_S,
      QObject::tr("Saves a numbered PNG in the folder that was last used, with no dialog."),
      [&window] { save_numbered(window); });
  menu.addSeparator();
  window.add_command(menu, QObject::tr("&Copy figure"), QObject::tr("Ctrl+C"),
                     QObject::tr("All plots, to the clipboard."),
                     [&window] { copy(window, Extent::all_plots); });
  QAction* copy_one =
      window.add_command(menu, QObject::tr("Copy &this plot"), QObject::tr("Ctrl+Shift+C"),
                         QObject::tr("The plot that was last clicked, to the clipboard."),
                         [&window] { copy(window, Extent::this_plot); });
  menu.addSeparator();
  window.add_command(
      menu, QObject::tr("Export &data…"), QObject::tr("Ctrl+D"),
      QObject::tr("The plots' numbers as CSV, with a matplotlib script that draws them again."),
      [&window] { export_data(window); });
  window.add_lab_command(
      menu, QObject::tr("Export &animation…"), QObject::tr("Ctrl+G"),
      QObject::tr("The run up to now, as an animated GIF."),
      [&window] { export_with_dialog(window, Extent::all_plots, ExportDialog::Kind::animation); });
  window.add_lab_command(
      menu, QObject::tr("Export &web page…"), {},
      QObject::tr("The experiment with its slider, or the open lesson, for any browser."),
      [&window] { export_with_dialog(window, Extent::all_plots, ExportDialog::Kind::page); });

  QObject::connect(
      &window, &MainWindow::plot_menu_requested, &window, [=, &window](QPoint position) {
        auto* popup = new QMenu(&window);
        popup->setAttribute(Qt::WA_DeleteOnClose);
        if (window.shows_lab()) {
          popup->addActions({window.findChild<QAction*>("Make this plot the large one"),
                             window.findChild<QAction*>("Hide this plot")});
        }
        popup->addActions({window.findChild<QAction*>("Fill the window with this plot"),
                           window.findChild<QAction*>("Reset zoom"), copy_one, export_one});
        popup->popup(position);
      });
}

}  // namespace pinnscope
