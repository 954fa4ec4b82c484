// A diagnosis, with a button for each remedy.
#pragma once

#include <QWidget>

#include "core/advice/diagnosis.h"

namespace pinnscope {

class Lab;

// Beside the lab, which goes on. A remedy runs `experiment`, the one that was diagnosed, with its
// changes.
void show_diagnosis(QWidget& window, Lab& lab, const Diagnosis& diagnosis,
                    const Experiment& experiment);

}  // namespace pinnscope
