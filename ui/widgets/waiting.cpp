#include "ui/widgets/waiting.h"

#include <QProgressDialog>

#include "core/support/error.h"
#include "ui/session/latest_job.h"

namespace pinnscope {

bool wait_for(QWidget* parent, const QString& what,
              const std::function<void(const Progress&)>& work) {
  QProgressDialog dialog(what, QObject::tr("Cancel"), 0, 200, parent);
  dialog.setWindowTitle(what);
  dialog.setAutoReset(false);
  QString failure;
  LatestJob job;
  QObject::connect(&job, &LatestJob::progressed, &dialog,
                   [&](double share) { dialog.setValue(qRound(share * dialog.maximum())); });
  QObject::connect(&job, &LatestJob::failed, &dialog, [&](const QString& why) { failure = why; });
  QObject::connect(&job, &LatestJob::ended, &dialog, &QDialog::accept);
  job.submit([&](const Progress& progress) {
    work(progress);
    return [] {};
  });
  const bool finished = dialog.exec() == QDialog::Accepted;
  if (!failure.isEmpty()) throw InputError(failure.toStdString());
  return finished;
}

}  // namespace pinnscope
