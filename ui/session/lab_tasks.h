// The lab's long jobs as a QObject.
#pragma once

#include "core/lab/session/long_tasks.h"
#include "ui/session/latest_job.h"

namespace pinnscope {

class LabTasks : public QObject, public LongTasks {
  Q_OBJECT

 public:
  explicit LabTasks(Laboratory& lab) : LongTasks(lab, bell_of(this)) {}

 signals:
  void progressed(const std::string& task, double share) override;
  void ended() override;
  void noticed(const pinnscope::Notice& notice) override;
  void diagnosed(const pinnscope::Diagnosis& diagnosis,
                 const pinnscope::Experiment& experiment) override;

 protected:
  void customEvent(QEvent* /*event*/) override { deliver(); }
};

}  // namespace pinnscope
