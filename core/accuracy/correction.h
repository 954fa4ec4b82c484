// The estimated error as a function, with a piece for each window of a march.
#pragma once

#include "core/accuracy/linear_form.h"

namespace pinnscope {

class Correction {
 public:
  struct Stretch {
    double from = -HUGE_VAL, until = HUGE_VAL;
    std::shared_ptr<const Fields> fields;
    Vector parameters;
    TrialSpace space;
    Vector weights;
  };
  std::vector<Stretch> pieces;
};

}  // namespace pinnscope
