// Moving through a lesson, handing in, and marking.
#include "ui/window/lesson_commands.h"

#include <QFileDialog>
#include <QInputDialog>
#include <QMenu>
#include <QMessageBox>

#include <QSettings>

#include "core/files/files.h"
#include "ui/lessons/lesson_list.h"
#include "ui/lessons/lesson_panel.h"
#include "ui/lessons/lesson_player.h"
#include "ui/lessons/marks_dialog.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/path_dialog.h"
#include "ui/widgets/waiting.h"
#include "ui/window/appearance.h"
#include "ui/window/file_commands.h"
#include "ui/window/main_window.h"
#include "ui/window/message_bar.h"

namespace pinnscope {
namespace {

constexpr auto answers_key = "answers";

Answers remembered_answers() {
  try {
    return decode_answers(QSettings().value(answers_key).toString().toStdString(), answers_key);
  } catch (const InputError&) {
    return {};
  }
}

// Another window may have added to them in the meantime.
void remember_answers(Answers answers) {
  answers.merge(remembered_answers());
  QSettings().setValue(answers_key, to_qt(encode_answers(answers)));
}

void save_answers(MainWindow& window) {
  Answers answers = window.lessons().answers();
  if (answers.list.empty()) {
    throw InputError("There are no answers yet: make a prediction or try an exercise first");
  }
  bool given = false;
  const QString name = QInputDialog::getText(&window, QObject::tr("Save my answers"),
                                             QObject::tr("Your name, as your lecturer knows it:"),
                                             QLineEdit::Normal, to_qt(answers.student), &given)
                           .simplified();
  if (!given) return;
  if (name.isEmpty()) throw InputError("An answer file needs your name");
  answers.student = name.toStdString();
  window.lessons().set_answers(answers);
  const QString path =
      ask_to_save(&window, QObject::tr("Save my answers"), QObject::tr("Answer file (*.json)"),
                  to_qt(answers_file_name(answers.student, "")));
  if (path.isEmpty()) return;
  write_file(path.toStdU16String(), encode_answers(answers));
  window.files().report_saved(path);
}

void forget_answers(MainWindow& window) {
  if (QMessageBox::question(
          &window, QObject::tr("Forget my answers"),
          QObject::tr("Forget your name, and every prediction and exercise? Files that "
                      "you have saved stay as they are.")) != QMessageBox::Yes) {
    return;
  }
  QSettings().remove(answers_key);
  window.lessons().set_answers({});
}

void mark_class(MainWindow& window, const QString& folder) {
  MarkingOptions options{.at_hand = window.lesson_panel().list().from_files(),
                         .preferred = window.lessons().lesson()};
  Marks marks;
  if (!wait_for(&window, QObject::tr("Running each exercise again"), [&](const Progress& progress) {
        options.progress = progress;
        marks = mark_folder(folder.toStdU16String(), options);
      })) {
    return;
  }
  auto* dialog = new MarksDialog(std::move(marks), &window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->open();
}

void add_step_commands(MainWindow& window, QMenu& menu) {
  LessonPlayer& player = window.lessons();
  LessonPanel& panel = window.lesson_panel();
  const std::array always{
      window.add_command(menu, QObject::tr("&Run the lesson's step"), QObject::tr("Ctrl+R"),
                         QObject::tr("From the start, with any changes that you have made."),
                         [&player] { player.run(); }),
      window.add_command(menu, QObject::tr("&Next in the lesson"), Qt::Key_N,
                         QObject::tr("Sets up the next step."), [&panel] { panel.go_on(); }),
      window.add_command(menu, QObject::tr("&Back in the lesson"), Qt::Key_B,
                         QObject::tr("Sets up the step before."), [&panel] { panel.go_back(); })};
  // At other times these keys belong to the slider and to the scrolled text.
  const std::array clicker{
      window.add_command(menu, QObject::tr("Run or go on, when presenting"), Qt::Key_PageDown,
                         QObject::tr("Runs the step, and after that sets up the next."),
                         [&panel] { panel.advance(); }),
      window.add_command(menu, QObject::tr("Go back, when presenting"), Qt::Key_PageUp,
                         QObject::tr("Sets up the step before."), [&panel] { panel.go_back(); })};
  const auto offer = [&window, &player, always, clicker] {
    const bool in_lesson = window.page() == MainWindow::Page::lessons && player.lesson();
    for (QAction* action : always) action->setEnabled(in_lesson);
    for (QAction* action : clicker)
      action->setEnabled(in_lesson && window.appearance().presenting());
  };
  QObject::connect(&player, &LessonPlayer::moved, &menu, offer);
  QObject::connect(&window, &MainWindow::page_changed, &menu, offer);
  QObject::connect(&window.appearance(), &Appearance::changed, &menu, offer);
  offer();
}

}  // namespace

void add_lesson_commands(MainWindow& window, QMenu& menu) {
  LessonPlayer& player = window.lessons();
  player.set_answers(remembered_answers());
  QObject::connect(&player, &LessonPlayer::answers_changed, &window,
                   [&player] { remember_answers(player.answers()); });

  window.add_command(menu, QObject::tr("&All lessons"), {}, QObject::tr("Lists the lessons."), [&] {
    player.close();
    window.show_page(MainWindow::Page::lessons);
  });
  QAction* open = window.add_command(menu, QObject::tr("&Open a lesson…"), {},
                                     QObject::tr("A lesson file of your own or your lecturer's."),
                                     [&window] { window.files().ask_for_lesson(); });
  menu.addSeparator();
  add_step_commands(window, menu);
  menu.addSeparator();
  QAction* save =
      window.add_command(menu, QObject::tr("&Save my answers…"), {},
                         QObject::tr("One file with your predictions and exercises, to hand in "
                                     "or to open on another computer."),
                         [&window] { save_answers(window); });
  window.add_command(menu, QObject::tr("&Forget my answers…"), {},
                     QObject::tr("Starts afresh, as for the next student on this computer."),
                     [&window] { forget_answers(window); });
  window.add_command(
      menu, QObject::tr("&Mark a class…"), {},
      QObject::tr("Opens a folder of answer files, and checks each exercise by running it again."),
      [&window] {
        const QString folder = QFileDialog::getExistingDirectory(
            &window, QObject::tr("Choose the folder with the answer files"), working_folder());
        if (!folder.isEmpty()) mark_class(window, folder);
      });
  window.lesson_panel().list().offer({open, save});
}

bool open_homework(MainWindow& window, const QString& path) {
  if (QFileInfo(path).isDir()) {
    mark_class(window, path);
    return true;
  }
  if (!is_answer_file(path.toStdU16String())) return false;
  window.lessons().close();
  window.show_page(MainWindow::Page::lessons);
  take_answers(window, read_file(path.toStdU16String(), most_answers_bytes), path.toStdString());
  return true;
}

std::string answers_text(const MainWindow& window) {
  const Answers& answers = window.lessons().answers();
  return answers.list.empty() ? "" : encode_answers(answers);
}

void take_answers(MainWindow& window, const std::string& text, const std::string& name) {
  const Answers theirs = decode_answers(text, name);
  Answers own = window.lessons().answers();
  if (!own.student.empty() && !theirs.student.empty() &&
      folded(own.student) != folded(theirs.student)) {
    window.messages().show_message(
        MessageBar::Kind::note,
        QObject::tr("The answers in %1 are by %2, so they were not added to those of %3.")
            .arg(to_qt(name), to_qt(theirs.student), to_qt(own.student)));
    return;
  }
  own.merge(theirs);
  window.lessons().set_answers(std::move(own));
}

}  // namespace pinnscope
