// The step size slider, with the lab's limits on it.
#pragma once

#include "ui/editors/step_slider.h"

namespace pinnscope {

class Lab;

class StepSizeControl : public StepSlider {
 public:
  explicit StepSizeControl(Lab& lab, QWidget* parent = nullptr);
};

}  // namespace pinnscope
