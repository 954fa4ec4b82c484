// The tutor as a QObject, which follows the lab's signals.
#pragma once

#include "core/lab/session/tutor.h"
#include "ui/session/lab.h"

namespace pinnscope {

class LessonPlayer : public QObject, public Tutor {
  Q_OBJECT

 public:
  explicit LessonPlayer(Lab& lab) : Tutor(lab) {
    connect(&lab, &Lab::started, this, [this] { run_started(); });
    connect(&lab, &Lab::progressed, this, [this] { run_progressed(); });
    connect(&lab, &Lab::finished, this, [this] { run_finished(); });
  }

 signals:
  void opened() override;
  void moved() override;
  void changed() override;
  void answers_changed() override;
};

}  // namespace pinnscope
