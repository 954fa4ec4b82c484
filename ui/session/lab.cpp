#include "ui/session/lab.h"

namespace pinnscope {

Lab::Lab(QObject* parent) : QObject(parent), Laboratory(bell_of(this)) {
  // A large model is better served by the time that the frames in between would take.
  static constexpr std::chrono::milliseconds quick_frame(15), slow_frame(28);
  timer_.setTimerType(Qt::PreciseTimer);
  timer_.setInterval(quick_frame);
  connect(&timer_, &QTimer::timeout, this, [this] {
    tick(timer_.intervalAsDuration());
    if (!awake()) timer_.stop();
  });
  connect(this, &Lab::started, this, [this] {
    timer_.setInterval(is_small(scene().moment().setup.objective()) ? quick_frame : slow_frame);
  });
}

}  // namespace pinnscope
