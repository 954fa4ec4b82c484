// Warnings that depend on where a run starts.
#pragma once

#include "core/training/setup.h"

namespace pinnscope {

[[nodiscard]] std::optional<Warning> not_finite_at_start(const Setup& setup);

// Throws InputError for a random start where a coefficient jumps, since training would end at a
// wrong function with a small loss.
void refuse_unfelt_jump(const Setup& setup);

// The limits are those of L, but training descends L + δ|θ|^(2s).
[[nodiscard]] std::optional<Warning> strong_regularizer(const Setup& setup);

}  // namespace pinnscope
