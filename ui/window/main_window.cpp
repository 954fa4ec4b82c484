// Puts the window's parts together.
#include "ui/window/main_window.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QComboBox>
#include <QMenuBar>
#include <QMimeData>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>
#include <QToolBar>

#include "core/lab/lab_files.h"
#include "core/lab/step_marks.h"
#include "core/support/number_text.h"
#include "ui/editors/diagnosis_dialog.h"
#include "ui/editors/lab_panels.h"
#include "ui/editors/problem_editor.h"
#include "ui/lessons/lesson_panel.h"
#include "ui/lessons/lesson_player.h"
#include "ui/plots/figure_view.h"
#include "ui/session/lab.h"
#include "ui/session/lab_tasks.h"
#include "ui/studies/studies_page.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/reading_order.h"
#include "ui/window/appearance.h"
#include "ui/window/commands.h"
#include "ui/window/file_commands.h"
#include "ui/window/gallery_dialog.h"
#include "ui/window/lab_page.h"
#include "ui/window/lesson_commands.h"
#include "ui/window/message_bar.h"
#include "ui/window/task_status.h"

namespace pinnscope {

using Kind = MessageBar::Kind;

MainWindow::MainWindow()
    : lab_(std::make_unique<Lab>()),
      tasks_(std::make_unique<LabTasks>(*lab_)),
      lessons_(std::make_unique<LessonPlayer>(*lab_)),
      messages_(new MessageBar),
      task_status_(new TaskStatus),
      pages_(new QStackedWidget),
      tabs_(described(new QTabBar, tr("Page"),
                      tr("The live lab follows one setting as it trains. The lessons guide you "
                         "through it. A study maps out many settings."))),
      lesson_panel_(new LessonPanel(*lab_, *lessons_,
                                    [this](const Lesson& lesson) {
                                      if (files_->may_discard()) files_->open_lesson(lesson);
                                    })),
      lab_page_(
          new LabPage(*lab_, *tasks_, lesson_panel_,
                      {.choose_problem = [this](const QString& name) { choose_problem(name); },
                       .open_gallery = [this] { open_gallery(); },
                       .edit_problem = [this] { edit_problem(); },
                       .toggle_settings = [this] { appearance_->toggle_settings(); },
                       .begin_lessons =
                           [this] {
                             if (files_->may_discard())
                               files_->open_lesson(built_in_lessons().front());
                           }})),
      appearance_(new Appearance(*this)),
      files_(new FileCommands(*this)) {
  auto* centre = new QWidget;
  auto* column = new QVBoxLayout(centre);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(pages_, 1);
  pages_->addWidget(lab_page_);
  setCentralWidget(centre);
  messages_->float_over(*centre);
  statusBar()->addWidget(glossary_line(*lab_), 1);
  statusBar()->setSizeGripEnabled(false);
  statusBar()->addPermanentWidget(task_status_);
  connect(appearance_, &Appearance::changed, this,
          [this] { statusBar()->setVisible(!appearance_->presenting()); });
  connect(this, &MainWindow::page_changed, this,
          [this] { findChild<QWidget*>("Glossary")->setEnabled(shows_lab()); });
  setAcceptDrops(true);

  add_menus_and_toolbar();
  connect_lab();
  connect(lessons_.get(), &LessonPlayer::moved, this, &MainWindow::follow_lesson);
  connect(lessons_.get(), &LessonPlayer::changed, this, &MainWindow::follow_lesson);
  connect(appearance_, &Appearance::changed, lesson_panel_, &LessonPanel::set_theme);
  offer_plot_menu(lab_page_->figure_view());
  // A click leaves the focus where it was, so Space still plays; reached by Tab, they get Space.
  for (QWidget* widget : findChildren<QWidget*>()) {
    if (qobject_cast<QAbstractButton*>(widget) != nullptr ||
        qobject_cast<QComboBox*>(widget) != nullptr) {
      widget->setFocusPolicy(Qt::TabFocus);
      widget->installEventFilter(this);
    }
    // A toolbar's button has the name of its command.
    if (const auto* button = qobject_cast<QToolButton*>(widget);
        button != nullptr && button->defaultAction() != nullptr)
      widget->setAccessibleName(button->defaultAction()->objectName());
  }

  resize(1280, 720);
  const QSettings settings;
  restoreGeometry(settings.value("geometry").toByteArray());
  restoreState(settings.value("layout").toByteArray());
  appearance_->apply();
}

// The widgets refer to the lab, so they go first.
MainWindow::~MainWindow() { delete takeCentralWidget(); }

void MainWindow::add_menus_and_toolbar() {
  tabs_->addTab(tr("Live lab"));
  tabs_->addTab(tr("Lessons"));
  tabs_->addTab(tr("Studies"));
  tabs_->setDrawBase(false);
  tabs_->setUsesScrollButtons(false);
  connect(tabs_, &QTabBar::currentChanged, this,
          [this](int index) { show_page(static_cast<Page>(index)); });
  QToolBar* toolbar = addToolBar(tr("Run controls"));
  toolbar->setObjectName("Run controls");
  toolbar->setMovable(false);
  toolbar->toggleViewAction()->setVisible(false);
  toolbar->addWidget(tabs_);
  toolbar->addSeparator();

  const auto menu = [this](const char* title, const char* name) -> QMenu& {
    QMenu* added = menuBar()->addMenu(tr(title));
    added->setObjectName(name);
    added->setToolTipsVisible(true);
    return *added;
  };
  files_->add_commands(menu("&File", "File menu"));
  add_edit_commands(*this, menu("&Edit", "Edit menu"));
  add_run_commands(*this, menu("&Run", "Run menu"), *toolbar);
  add_figure_commands(*this, menu("Fi&gure", "Figure menu"), *toolbar);
  add_lesson_commands(*this, menu("&Lessons", "Lessons menu"));
  appearance_->add_commands(menu("&View", "View menu"), *toolbar);
  add_help_commands(*this, menu("&Help", "Help menu"));
}

void MainWindow::connect_lab() {
  const auto show_error = [this](const QString& text) {
    messages_->show_message(Kind::error, text);
    problem_applied_ = false;
    if (editor_ != nullptr && editor_->isVisible()) editor_->show_failure(text);
  };
  connect(lab_.get(), &Lab::failed, this, show_error);
  connect(lab_.get(), &Lab::settings_changed, this, [this] {
    const std::string& title = lab_->experiment().title;
    setWindowTitle((title.empty() ? tr("Your problem") : to_qt(title)).replace("[*]", "[*][*]") +
                   "[*] – pinnscope");
    setWindowModified(lab_->modified());
  });
  // Not when the run starts: an error that came up in between has yet to be read.
  connect(lab_.get(), &Lab::requested, this, [this] {
    if (messages_->kind() != Kind::warning) messages_->hide();
  });
  connect(lab_.get(), &Lab::limit_moved, this, [this] {
    if (const auto notice = moved_limit_notice(*lab_)) messages_->show_notice(*notice);
  });
  connect(lab_.get(), &Lab::progressed, this, [this] {
    const QString warnings = to_qt(warnings_text(lab_->scene()));
    if (std::exchange(warnings_, warnings) == warnings) return;
    if (messages_->kind() == Kind::warning) messages_->hide();
    const bool error_on_show = messages_->isVisible() && messages_->kind() == Kind::error;
    if (!warnings.isEmpty() && !error_on_show) messages_->show_message(Kind::warning, warnings);
  });
  connect(lab_.get(), &Lab::started, this, [this] {
    if (editor_ != nullptr && editor_->isVisible() && !editor_->modified() &&
        !editor_->experiment().same_model(lab_->experiment())) {
      editor_->set_experiment(lab_->experiment());
    }
  });

  connect(tasks_.get(), &LabTasks::progressed, this, [this](const std::string& task, double share) {
    task_status_->show_task(to_qt(task), share, [this] { tasks_->stop(); });
  });
  connect(tasks_.get(), &LabTasks::ended, task_status_, &QWidget::hide);
  connect(tasks_.get(), &LabTasks::diagnosed, this,
          [this](const Diagnosis& diagnosis, const Experiment& experiment) {
            show_diagnosis(*this, *lab_, diagnosis, experiment);
          });
  connect(tasks_.get(), &LabTasks::noticed, messages_, &MessageBar::show_notice);
}

void MainWindow::offer_plot_menu(const FigureView& view) {
  connect(
      &view, &FigureView::panel_menu_requested, this,
      [this](const QString& /*panel*/, QPoint position) { emit plot_menu_requested(position); });
}

StudiesPage& MainWindow::studies() {
  if (studies_ != nullptr) return *studies_;
  studies_ = new StudiesPage;
  pages_->addWidget(studies_);
  studies_->set_theme(appearance_->theme());
  offer_plot_menu(*studies_->figure_view());
  connect(appearance_, &Appearance::changed, studies_, &StudiesPage::set_theme);
  connect(studies_, &StudiesPage::experiment_chosen, this, [this](const Experiment& experiment) {
    if (files_->may_discard()) files_->open_session({.experiment = experiment, .speed = 300});
  });
  return *studies_;
}

void MainWindow::show_page(Page page) {
  if (page == Page::studies) {
    if (lab_->ready()) studies().set_lab_experiment(lab_->experiment());
    // Out of sight it would only take a core from the study.
    if (lab_->playing()) lab_->pause();
  }
  page_ = page;
  pages_->setCurrentWidget(shows_lab() ? static_cast<QWidget*>(lab_page_) : &studies());
  follow_lesson();
  const QSignalBlocker quiet(tabs_);
  tabs_->setCurrentIndex(static_cast<int>(page));
  emit page_changed();
}

void MainWindow::choose_problem(const QString& name) {
  if (files_->may_discard()) lab_->choose_problem(name.toStdString());
}

void MainWindow::open_gallery() {
  using Shelf = GalleryDialog::Shelf;
  if (gallery_ == nullptr) {
    gallery_ = new GalleryDialog(this);
    connect(gallery_, &GalleryDialog::own_problem_wanted, this, [this] {
      show_page(Page::lab);
      if (lab_->ready()) edit_problem();
    });
    connect(gallery_, &GalleryDialog::chosen, this, [this](Shelf shelf, const QString& name) {
      messages_->attempt([&] {
        if (shelf == Shelf::problems) {
          show_page(Page::lab);
          choose_problem(name);
        } else if (shelf == Shelf::studies) {
          files_->open_study({built_in_source("studies", name.toStdString()), {}});
        } else if (files_->may_discard()) {
          files_->open_lesson(parse_lesson(built_in_source("lessons", name.toStdString())));
        }
      });
    });
  }
  const Shelf shelf = page_ == Page::lab       ? Shelf::problems
                      : page_ == Page::lessons ? Shelf::lessons
                                               : Shelf::studies;
  const bool in_lesson = page_ == Page::lessons && lessons_->lesson();
  gallery_->open_at(shelf, to_qt(in_lesson ? lessons_->lesson()->name : lab_->source()),
                    appearance_->theme());
}

void MainWindow::follow_lesson() {
  lab_page_->set_lesson_layout(page_ == Page::lessons ? lessons_->layout() : LessonLayout{});
}

FigureView& MainWindow::figure_view() {
  return shows_lab() ? lab_page_->figure_view() : *studies().figure_view();
}

void MainWindow::edit_problem() {
  if (editor_ == nullptr) {
    editor_ = new ProblemEditor(this);
    connect(editor_, &ProblemEditor::applied, this, [this](const Experiment& typed) {
      problem_applied_ = true;
      lab_->take_problem(typed);
    });
    // It stays open until the problem runs, so that a refusal can be mended on the spot.
    connect(lab_.get(), &Lab::started, editor_, [this] {
      if (!std::exchange(problem_applied_, false)) return;
      editor_->hide();
      if (!lab_->experiment().training.start.random()) return;
      lab_->set_speed(watching_speed(lab_->experiment()));
      if (messages_->isVisible() && messages_->kind() == Kind::warning) return;
      messages_->show_message(Kind::note,
                              tr("Training from random weights gives a few digits. Solving takes "
                                 "up to half a minute, and gives many more."),
                              tr("Solve"), [this] { tasks_->solve(); });
    });
  }
  if (!editor_->modified()) editor_->set_experiment(lab_->experiment());
  editor_->show();
  editor_->raise();
}

bool MainWindow::has_unsaved_work() const {
  return (lab_->ready() && lab_->modified()) ||
         (editor_ != nullptr && editor_->isVisible() && editor_->modified());
}

QAction* MainWindow::add_command(QMenu& menu, const QString& text, const QKeySequence& key,
                                 const QString& explanation, std::function<void()> work) {
  QAction* action = menu.addAction(text);
  action->setObjectName(QString(text).remove('&').remove("…"));
  action->setShortcut(key);
  const QString keys = key.isEmpty() ? "" : " (" + key.toString(QKeySequence::NativeText) + ')';
  action->setToolTip("<p>" + (explanation + keys).toHtmlEscaped() + "</p>");
  addAction(action);
  connect(action, &QAction::triggered, this,
          [this, work = std::move(work)] { messages_->attempt(work); });
  return action;
}

QAction* MainWindow::add_lab_command(QMenu& menu, const QString& text, const QKeySequence& key,
                                     const QString& explanation, std::function<void()> work) {
  QAction* action = add_command(menu, text, key, explanation, std::move(work));
  const auto offer = [this, action] { action->setEnabled(lab_->ready() && shows_lab()); };
  connect(this, &MainWindow::page_changed, action, offer);
  connect(lab_.get(), &Lab::started, action, offer);
  action->setEnabled(false);
  return action;
}

bool MainWindow::event(QEvent* event) {
  if (event->type() != MessageEvent::kind) return QMainWindow::event(event);
  messages_->show_message(Kind::error, static_cast<MessageEvent*>(event)->text);
  return true;
}

bool MainWindow::focusNextPrevChild(bool forwards) {
  return focus_in_reading_order(*this, forwards);
}

void MainWindow::resizeEvent(QResizeEvent* event) {
  appearance_->fit_toolbar();
  QMainWindow::resizeEvent(event);
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::ShortcutOverride &&
      static_cast<QKeyEvent*>(event)->key() == Qt::Key_Space) {
    event->accept();
  }
  // A button takes no focus from a click, yet what was typed in a field has to count first.
  if (const auto* field = qobject_cast<NumberField*>(focusWidget());
      event->type() == QEvent::MouseButtonPress && field != nullptr && field->isModified()) {
    lab_page_->setFocus();
  }
  return QMainWindow::eventFilter(watched, event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if ((studies_ != nullptr && !studies_->may_close()) || !files_->may_discard()) {
    event->ignore();
    return;
  }
  appearance_->set_presenting(false);
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  settings.setValue("layout", saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->urls().value(0).isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  // Later, so that a prompt does not hold up the program that the file was dragged from.
  QTimer::singleShot(0, this, [this, path = event->mimeData()->urls().value(0).toLocalFile()] {
    files_->open(path);
  });
  event->acceptProposedAction();
}

}  // namespace pinnscope
