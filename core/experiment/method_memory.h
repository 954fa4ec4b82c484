// What validation needs to know of a method. Like the names, it comes from the list in
// core/dynamics.
#pragma once

#include "core/experiment/method.h"

namespace pinnscope {

// About how many vectors of θ's size a run remembers, beside θ.
[[nodiscard]] int memory_vectors(Method method);

}  // namespace pinnscope
