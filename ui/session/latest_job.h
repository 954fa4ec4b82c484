// A background job whose deliveries Qt's event loop runs.
#pragma once

#include <QCoreApplication>

#include "core/lab/session/background_job.h"

namespace pinnscope {

// The event only wakes the receiver's thread, in customEvent. The data changes hands under a lock.
inline BackgroundJob::Bell bell_of(QObject* receiver) {
  return [receiver] { QCoreApplication::postEvent(receiver, new QEvent(QEvent::User)); };
}

class LatestJob : public QObject, public BackgroundJob {
  Q_OBJECT

 public:
  LatestJob() : BackgroundJob(bell_of(this)) {}

 signals:
  void progressed(double share);
  void failed(const QString& message);
  void ended();

 protected:
  void customEvent(QEvent* /*event*/) override {
    const News news = deliver();
    if (news.share > 0) emit progressed(news.share);
    if (!news.failure.empty()) emit failed(QString::fromStdString(news.failure));
    if (news.ended && !busy()) emit ended();
  }
};

}  // namespace pinnscope
