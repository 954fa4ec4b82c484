// The laboratory as a QObject: a timer drives it, and its announcements are signals.
#pragma once

#include <QTimer>

#include "core/lab/session/laboratory.h"
#include "ui/session/latest_job.h"

namespace pinnscope {

class Lab : public QObject, public Laboratory {
  Q_OBJECT

 public:
  explicit Lab(QObject* parent = nullptr);

 signals:
  void requested() override;
  void started() override;
  void settings_changed() override;
  void controls_changed() override;
  void playing_changed() override;
  void view_changed() override;
  void geometry_changed() override;
  void seeking() override;
  void progressed() override;
  void came_to_rest() override;
  void finished() override;
  void limit_moved() override;
  void failed(const QString& message);

 protected:
  void woken() override { timer_.start(); }
  void refused(const std::string& message) override {
    emit failed(QString::fromStdString(message));
  }
  void customEvent(QEvent* /*event*/) override { deliver(); }

 private:
  QTimer timer_;
};

// For a control that shows several things. The connections last as long as `context`.
template <class Show>
void on_any(const Lab& lab, std::initializer_list<void (Lab::*)()> changes, const QObject* context,
            const Show& show) {
  for (const auto change : changes) QObject::connect(&lab, change, context, show);
}

}  // namespace pinnscope
