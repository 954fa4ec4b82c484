// The dialog looks at the work's thread a few times a second.
#include "ui/widgets/waiting.h"

#include <QProgressDialog>
#include <QTimer>
#include <atomic>
#include <future>

namespace pinnscope {

bool wait_for(QWidget* parent, const QString& what,
              const std::function<void(const Progress&)>& work) {
  constexpr int notches = 1000;
  std::stop_source stop;
  std::atomic<double> done = 0;
  std::future<void> result = std::async(std::launch::async, [&] {
    const CancelScope scope(stop.get_token());
    work([&](double share) { done = share; });
  });

  QProgressDialog dialog(what, QObject::tr("Cancel"), 0, notches, parent);
  dialog.setWindowTitle(what);
  dialog.setAutoReset(false);
  QTimer timer;
  QObject::connect(&timer, &QTimer::timeout, &dialog, [&] {
    if (result.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      return dialog.accept();
    dialog.setValue(static_cast<int>(done * notches));
  });
  timer.start(50);
  const bool finished = dialog.exec() == QDialog::Accepted;
  stop.request_stop();
  if (finished) result.get();
  return finished;
}

}  // namespace pinnscope
