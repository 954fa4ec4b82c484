// Opening and saving: the File menu, dropped files, and the prompt before work is lost.
#pragma once

#include <QObject>

class QMenu;

namespace pinnscope {

class MainWindow;
struct Lesson;
struct Session;
struct Figure;
struct StudyToOpen;

// A failure is shown in the window, and leaves the run as it was.
class FileCommands : public QObject {
 public:
  explicit FileCommands(MainWindow& window);

  void add_commands(QMenu& menu);

  // Any kind of file that the window reads. It first asks about unsaved work.
  void open(const QString& path);
  void open_session(Session session);
  // Runs it, and gives the lab its opening example if it has nothing. Throws InputError.
  void open_study(const StudyToOpen& study);
  void open_log(Figure log);
  void open_lesson(Lesson lesson);
  void ask_for_lesson();

  // Offers to save unsaved work. False if the user would rather stay.
  [[nodiscard]] bool may_discard();

  // For a file about the page in front, with no ending.
  [[nodiscard]] QString suggested_name() const;
  void report_saved(const QString& path);
  void remember(const QString& path);

 private:
  // Takes the bytes before it asks, since the run goes on behind the dialog. Returns the path, or
  // nothing if no file was written.
  QString save(const std::string& bytes, const QString& title, const QString& filter,
               const QString& ending);
  bool save_session();
  void save_experiment();
  void import_weights(const QString& path);
  void fill_recent(QMenu& menu);

  MainWindow& window_;
};

}  // namespace pinnscope
