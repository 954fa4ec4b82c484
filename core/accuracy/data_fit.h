// What measurements say about inferred coefficients, and whether the model fits them at all.
#pragma once

#include "core/model/fields.h"

namespace pinnscope {

// At a minimizer of the loss, by name. The noise of each measured quantity is estimated from its
// residuals, so they are NaN if the fit has left none over.
[[nodiscard]] NamedValues standard_errors(const Fields& fields, const Vector& parameters);

// The warning "misfit", if neighbouring measurements are missed alike, which noise would not do.
[[nodiscard]] std::optional<Warning> misfit_of(const Fields& fields, const Vector& parameters);

}  // namespace pinnscope
