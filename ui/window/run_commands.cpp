// The Edit, Run and Help menus.
#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QMessageBox>
#include <QStatusBar>
#include <QToolBar>

#include "core/lab/edits.h"
#include "core/lab/lab_files.h"
#include "ui/editors/lab_panels.h"
#include "ui/session/lab.h"
#include "ui/session/lab_tasks.h"
#include "ui/studies/studies_page.h"
#include "ui/widgets/controls.h"
#include "ui/window/appearance.h"
#include "ui/window/commands.h"
#include "ui/window/file_commands.h"
#include "ui/window/main_window.h"
#include "ui/window/manual.h"

namespace pinnscope {
namespace {

void copy_command(MainWindow& window, const std::string& command) {
  QApplication::clipboard()->setText(to_qt(command));
  window.statusBar()->showMessage(QObject::tr("Copied: %1").arg(to_qt(command).left(200)), 8000);
}

std::string lab_command(const Lab& lab, const std::string& program) {
  return program + ' ' + command_arguments(lab.experiment(), lab.source());
}

void show_message_box(MainWindow& window, const QString& title, const QString& rich_text) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, title, rich_text, QMessageBox::Close, &window);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setModal(false);
  box->show();
}

// From the commands themselves, in two columns.
QString key_table(const MainWindow& window) {
  QString table = "<table cellspacing='4'>";
  int count = 0;
  for (const QAction* action : window.actions()) {
    if (action->shortcut().isEmpty()) continue;
    table += QString("%1<td align='right'><b>%2</b></td><td><nobr>%3&nbsp;&nbsp;</nobr></td>")
                 .arg(count++ % 2 == 0 ? "<tr>" : "",
                      action->shortcut().toString(QKeySequence::NativeText).toHtmlEscaped(),
                      action->objectName().toHtmlEscaped());
  }
  return table + "</table><p>" +
         QObject::tr(
             "On the step size slider, the arrows move it, and Page Up and Page Down go to the "
             "next "
             "limit. On a plot, the wheel or + and − zoom, a drag or Ctrl with an arrow pans, and "
             "a "
             "double click resets. On the landscape, the arrows move the start. When presenting, "
             "Page Down and Page Up move through a lesson.") +
         "</p>";
}

}  // namespace

void add_edit_commands(MainWindow& window, QMenu& menu) {
  Lab& lab = window.lab();
  QAction* undo = window.add_command(menu, QObject::tr("&Undo"), QObject::tr("Ctrl+Z"),
                                     QObject::tr("Goes back to before the last change."),
                                     [&lab] { lab.undo(); });
  QAction* redo =
      window.add_command(menu, QObject::tr("&Redo"), QObject::tr("Ctrl+Shift+Z"),
                         QObject::tr("Makes the change again."), [&lab] { lab.redo(); });
  const auto offer = [&window, &lab, undo, redo] {
    const bool in_front = window.shows_lab();
    undo->setEnabled(in_front && lab.can_undo());
    redo->setEnabled(in_front && lab.can_redo());
  };
  QObject::connect(&lab, &Lab::settings_changed, &menu, offer);
  QObject::connect(&window, &MainWindow::page_changed, &menu, offer);
  offer();
  menu.addSeparator();
  window.add_lab_command(menu, QObject::tr("Edit the &problem…"), QObject::tr("Ctrl+P"),
                         QObject::tr("Change this equation, or type one of your own."),
                         [&window] { window.edit_problem(); });
  menu.addSeparator();
  window.add_command(menu, QObject::tr("&Copy as command"), QObject::tr("Ctrl+Shift+K"),
                     QObject::tr("The command line that gives what is on screen."),
                     [&window, &lab] {
                       if (window.page() == MainWindow::Page::studies) {
                         copy_command(window, window.studies().command());
                       } else if (lab.ready()) {
                         copy_command(window, lab_command(lab, "pinnscope"));
                       }
                     });
  window.add_lab_command(
      menu, QObject::tr("Copy as pinnscope-cli command"), {},
      QObject::tr("The command line that trains this experiment with no window."),
      [&window, &lab] { copy_command(window, lab_command(lab, "pinnscope-cli run")); });
}

void add_run_commands(MainWindow& window, QMenu& menu, QToolBar& toolbar) {
  Lab& lab = window.lab();
  const auto add = [&](const char* text, const QKeySequence& key, const char* explanation,
                       std::function<void()> work, std::optional<Icon> icon = {}) {
    QAction* action = window.add_lab_command(menu, QObject::tr(text), key, QObject::tr(explanation),
                                             std::move(work));
    if (icon) {
      window.appearance().set_icon(*action, *icon);
      toolbar.addAction(action);
    }
    return action;
  };
  const auto add_widget = [&](QWidget* widget) {
    widget->setEnabled(false);
    toolbar.addWidget(widget);
    const auto offer = [&window, &lab, widget] {
      widget->setEnabled(lab.ready() && window.shows_lab());
    };
    QObject::connect(&lab, &Lab::started, widget, offer);
    QObject::connect(&window, &MainWindow::page_changed, widget, offer);
  };

  QAction* play = add(
      "&Play or pause", Qt::Key_Space, "Plays or pauses. A finished run goes on.",
      [&lab] { lab.playing() ? lab.pause() : lab.play(); }, Icon::play);
  QObject::connect(&lab, &Lab::playing_changed, play, [&window, &lab, play] {
    // As wide as each other, so that the toolbar holds still.
    play->setIconText(lab.playing() ? QObject::tr("Pause") : QObject::tr("Play  "));
    window.appearance().set_icon(*play, lab.playing() ? Icon::pause : Icon::play);
  });
  add("&Step", Qt::Key_Period, "Takes a single step.", [&lab] { lab.step_once(); }, Icon::step);
  add("Step &back", Qt::Key_Comma, "Goes back a single step.",
      [&lab] { lab.go_to(lab.step() - 1); });
  add(
      "&Reset", Qt::Key_R, "Starts again, with the present settings.", [&lab] { lab.reset(); },
      Icon::reset);
  add("&Kick", Qt::Key_K,
      "Pushes every run along its sharpest direction, to see whether it comes back.",
      [&lab] { lab.kick(visible_kick); });
  add("Faster", Qt::Key_BracketRight, "More steps a second.", [&lab] { change_speed(lab, 1); });
  add("Slower", Qt::Key_BracketLeft, "Fewer steps a second.", [&lab] { change_speed(lab, -1); });
  add_widget(speed_box(lab));
  add_widget(timeline(lab));
  toolbar.addSeparator();

  menu.addSeparator();
  add(
      "P&in", Qt::Key_P, "Keeps this run on the plots, faintly, to compare the next against it.",
      [&lab] { lab.pin(); }, Icon::pin);
  QAction* unpin = add("&Unpin", QObject::tr("Shift+P"), "Removes the pinned runs.",
                       [&lab] { lab.clear_pins(); });
  toolbar.addAction(unpin);
  unpin->setVisible(false);
  QObject::connect(&lab, &Lab::view_changed, unpin,
                   [&lab, unpin] { unpin->setVisible(!lab.scene().pins.empty()); });

  menu.addSeparator();
  add("Sol&ve", QObject::tr("Ctrl+Shift+M"),
      "Solves the PDE with nothing to tune, and says how far to trust the result.",
      [&window] { window.tasks().solve(); });
  add("Find a &minimizer", QObject::tr("Ctrl+M"),
      "Descends this loss, and starts the lab at the result.",
      [&window] { window.tasks().find_minimizer(); });
  add("&Take this state as the start", QObject::tr("Ctrl+T"),
      "Starts again from where the shown method is now, with the limits there.",
      [&lab] { lab.start_from_current_state(); });
  add("&Advise a step size", QObject::tr("Ctrl+I"), "Recommends one from a race of pilot runs.",
      [&window] { window.tasks().advise(); });
  add("Dia&gnose", QObject::tr("Ctrl+Shift+I"),
      "Says why the run is stuck or spiky, and tries what to change.",
      [&window] { window.tasks().diagnose(); });
}

void add_help_commands(MainWindow& window, QMenu& menu) {
  const auto show_page = [&window](const char* page) {
    auto* manual = static_cast<Manual*>(window.findChild<QDialog*>("Manual"));
    if (manual == nullptr) manual = new Manual(&window);
    manual->setObjectName("Manual");
    manual->open_at(page);
  };
  window.add_command(menu, QObject::tr("&Manual"), QObject::tr("Shift+F1"),
                     QObject::tr("How to use the window, the files and the command line."),
                     [show_page] { show_page("window.md"); });
  window.add_command(menu, QObject::tr("&Glossary"), {},
                     QObject::tr("Each term in a sentence or two."),
                     [show_page] { show_page("glossary.md"); });
  window.add_command(
      menu, QObject::tr("&Keys"), Qt::Key_F1, QObject::tr("Lists every key."),
      [&window] { show_message_box(window, QObject::tr("Keys"), key_table(window)); });
  window.add_command(
      menu, QObject::tr("&About pinnscope"), {}, QObject::tr("Its version and licence."),
      [&window] {
        show_message_box(
            window, QObject::tr("About pinnscope"),
            QObject::tr(
                "<p><b>pinnscope %1</b></p><p>How large a step can a neural PDE solver take, "
                "and what does SGD's noise do?</p><p>Free software under the GNU General "
                "Public License, version 3.</p>")
                .arg(PINNSCOPE_VERSION));
      });
}

}  // namespace pinnscope
