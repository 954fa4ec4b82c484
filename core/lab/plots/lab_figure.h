// The lab's plots, as a figure.
#pragma once

#include "core/lab/scene.h"

namespace pinnscope {

// With the plots that the scene's view asks for.
[[nodiscard]] Figure lab_figure(const Scene& scene);

// "η = 0.07064 (1.10 × GD's limit at the start)"; empty if no method has a step size.
[[nodiscard]] std::string step_size_text(const Scene& scene);

// The run up to now, to compare later ones against.
[[nodiscard]] Pin pin_of(const Scene& scene);

// The SDE's noise floor, if it is known and above rounding.
[[nodiscard]] std::optional<double> noise_floor(const Scene& scene, const StepSettings& settings);

}  // namespace pinnscope
