// The progress of a long job.
#include "ui/window/task_status.h"

#include <QHBoxLayout>
#include <QProgressBar>
#include <QToolButton>

#include "ui/widgets/controls.h"

namespace pinnscope {

TaskStatus::TaskStatus(QWidget* parent)
    : QWidget(parent),
      task_(new QLabel),
      progress_(described(new QProgressBar, tr("Progress"), tr("How much of the job is done."))) {
  auto* stop = described(new QToolButton, tr("Stop"),
                         tr("Ends the job. The search for a minimizer keeps the best so far."));
  stop->setText(tr("Stop"));
  progress_->setFixedWidth(160);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->addWidget(task_);
  row->addWidget(progress_);
  row->addWidget(stop);
  connect(stop, &QToolButton::clicked, this, [this] {
    if (const auto stop_job = stop_) stop_job();
  });
  hide();
}

void TaskStatus::show_task(const QString& task, double share, std::function<void()> stop) {
  task_->setText(task + "…");
  progress_->setValue(static_cast<int>(100 * share));
  stop_ = std::move(stop);
  show();
}

}  // namespace pinnscope
