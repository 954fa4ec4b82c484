// Revises a problem's scales from its solution, and takes weights from one model to another.
#pragma once

#include "core/model/fields.h"

namespace pinnscope {

// The scales that the model has, as ranges.
[[nodiscard]] Typical ranges_of(const Fields& fields);

// The range about `middle`, but no narrower than an unknown of that size can usefully be.
[[nodiscard]] std::vector<double> range_about(double middle, double size);

// The experiment with the ranges that the unknowns have turned out to have and with guesses of the
// coefficients' sizes, if any is far from the present one. Ranges in `given` stay. On the way it
// may move the coefficients in θ to where they fit best.
[[nodiscard]] std::optional<Experiment> rescaled(const Fields& fields, Vector& parameters,
                                                 double loss, const Typical& given);

// The same function in a network whose layers are no narrower. New neurons feed nothing yet.
[[nodiscard]] Vector widened(const Vector& parameters, const Experiment& from,
                             const Experiment& to);

// The same function and coefficients under other scales, in another window or a wider network.
[[nodiscard]] Vector carried_over(const Vector& parameters, const Fields& from, const Fields& to);

}  // namespace pinnscope
