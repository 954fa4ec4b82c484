// The window: its pages, with the menus, toolbar and messages around them.
#pragma once

#include <QMainWindow>
#include <cstdint>
#include <functional>
#include <memory>

class QStackedWidget;
class QTabBar;

namespace pinnscope {

class Appearance;
class FigureView;
class FileCommands;
class GalleryDialog;
class Lab;
class LabPage;
class LabTasks;
class LessonPanel;
class LessonPlayer;
class MessageBar;
class ProblemEditor;
class StudiesPage;
class TaskStatus;

class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  // The lessons are the lab, with their own column beside the plots.
  enum class Page : std::uint8_t { lab, lessons, studies };

  // It stays empty until files().open_session, open_study or open_lesson is called.
  MainWindow();
  ~MainWindow() override;

  [[nodiscard]] Lab& lab() const { return *lab_; }
  [[nodiscard]] LabTasks& tasks() const { return *tasks_; }
  [[nodiscard]] LabPage& lab_page() const { return *lab_page_; }
  [[nodiscard]] LessonPlayer& lessons() const { return *lessons_; }
  [[nodiscard]] LessonPanel& lesson_panel() const { return *lesson_panel_; }
  [[nodiscard]] StudiesPage& studies();
  [[nodiscard]] FileCommands& files() const { return *files_; }
  [[nodiscard]] Appearance& appearance() const { return *appearance_; }
  [[nodiscard]] MessageBar& messages() const { return *messages_; }
  [[nodiscard]] TaskStatus& task_status() const { return *task_status_; }

  void show_page(Page page);
  [[nodiscard]] Page page() const { return page_; }
  [[nodiscard]] bool shows_lab() const { return page_ != Page::studies; }
  [[nodiscard]] FigureView& figure_view();  // of the page in front

  void edit_problem();
  void open_gallery();  // at the shelf that goes with the page in front
  [[nodiscard]] bool has_unsaved_work() const;

  // An entry of `menu`, whose key works with the menu bar hidden too. Its objectName is its text,
  // without the & and the dots.
  QAction* add_command(QMenu& menu, const QString& text, const QKeySequence& key,
                       const QString& explanation, std::function<void()> work);
  // One that is offered only while the lab is in front and has a run.
  QAction* add_lab_command(QMenu& menu, const QString& text, const QKeySequence& key,
                           const QString& explanation, std::function<void()> work);

 signals:
  void page_changed();
  void plot_menu_requested(QPoint global_position);

 protected:
  bool event(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;
  bool focusNextPrevChild(bool forwards) override;
  void resizeEvent(QResizeEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void connect_lab();
  void choose_problem(const QString& name);
  void follow_lesson();
  void add_menus_and_toolbar();
  void offer_plot_menu(const FigureView& view);

  std::unique_ptr<Lab> lab_;
  std::unique_ptr<LabTasks> tasks_;
  std::unique_ptr<LessonPlayer> lessons_;
  Page page_ = Page::lab;
  MessageBar* messages_;
  TaskStatus* task_status_;
  QStackedWidget* pages_;
  QTabBar* tabs_;
  LessonPanel* lesson_panel_;
  LabPage* lab_page_;
  StudiesPage* studies_ = nullptr;  // made when first wanted, as are the next two
  ProblemEditor* editor_ = nullptr;
  GalleryDialog* gallery_ = nullptr;
  Appearance* appearance_;
  FileCommands* files_;
  bool problem_applied_ = false;  // by the editor, and not yet running
  QString warnings_;              // the last that were shown
};

}  // namespace pinnscope
