// The step size slider, with the lab's limits on it.
#pragma once

#include "ui/editors/step_slider.h"

namespace pinnscope {

class Lab;

class StepSizeControl : public StepSlider {
 public:
  explicit StepSizeControl(Lab& lab, QWidget* parent = nullptr);

  // Otherwise it has only the lane of the method in focus.
  void show_all_lanes(bool all);

 private:
  void refresh();

  Lab& lab_;
  bool all_lanes_ = false;
};

}  // namespace pinnscope
