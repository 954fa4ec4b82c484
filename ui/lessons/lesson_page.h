// A lesson as a web page: predict, run and reveal, and save the predictions.
#pragma once

#include "core/lab/lessons/lesson.h"
#include "core/support/parallel.h"

namespace pinnscope {

// It holds no exercise's goal or solution. It needs an application, but no particular thread.
// Throws InputError.
[[nodiscard]] std::string lesson_page(const Lesson& lesson, const Progress& progress = {});

}  // namespace pinnscope
