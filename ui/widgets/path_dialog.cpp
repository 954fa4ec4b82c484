// The file dialogs.
#include "ui/widgets/path_dialog.h"

#include <QFileDialog>
#include <QSettings>

namespace pinnscope {
namespace {

QString chosen_path(QFileDialog& dialog) {
  if (dialog.exec() != QDialog::Accepted) return {};
  QString path = dialog.selectedFiles().value(0);
  QSettings().setValue("folder", QFileInfo(path).absolutePath());
  return path;
}

}  // namespace

QString working_folder() {
  const QString last = QSettings().value("folder").toString();
  return !last.isEmpty() && QDir(last).exists() ? last : QDir::currentPath();
}

QString ask_to_save(QWidget* parent, const QString& title, const QString& filter,
                    const QString& suggestion) {
  QFileDialog dialog(parent, title, working_folder(), filter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(QFileInfo(suggestion).suffix());
  QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&dialog](const QString& kind) {
    dialog.setDefaultSuffix(kind.section("*.", 1).chopped(1));
  });
  dialog.selectFile(suggestion);
  return chosen_path(dialog);
}

QString ask_to_open(QWidget* parent, const QString& title, const QString& filter) {
  QFileDialog dialog(parent, title, working_folder(), filter);
  dialog.setFileMode(QFileDialog::ExistingFile);
  return chosen_path(dialog);
}

QString both_names(const QString& path, const CompanionFile& companion) {
  const QString names =
      QObject::tr("%1 and %2")
          .arg(path, QString::fromStdU16String(companion.path.filename().u16string()));
  return companion.note.empty() ? names
                                : names + " (" + QString::fromStdString(companion.note) + ")";
}

}  // namespace pinnscope
