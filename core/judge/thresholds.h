// The numbers that the judge goes by, and why. None has a unit.
#pragma once

namespace pinnscope::threshold {

// ---- A loss, over that of doing nothing ----
constexpr double negligible_loss = 1e-10;  // five digits of the residual are gone
constexpr double small_loss = 1e-4;        // two digits are
constexpr double well_down = 0.25;         // no batch gets from here to the next by chance
constexpr double learnt_nothing = 0.5;
constexpr double far_above_nothing = 1e4;  // no random start is this bad

// ---- One loss, over another of the same run ----
constexpr double clearly = 2;         // more than one batch differs from the next
constexpr double noisy_scatter = 3;   // between the means of blocks on a noise floor
constexpr double quiet_rise = 1.5;    // more than momentum overshoots by
constexpr double leap = 100;          // only an instability moves a loss so far at once
constexpr double spike_height = 30;   // more than the means of blocks scatter by
constexpr double came_down = 0.25;    // from a peak that is over
constexpr double real_fall = 1e-2;    // a digit of the residual
constexpr double sure_fall = 1e-3;    // an unstable direction would have shown by then
constexpr double sudden_fall = 1e-6;  // needs no trend to be believed
constexpr double level_range = 0.01;  // too little to see on a plot

// ---- Rounding, as a share of the loss ----
constexpr double last_digits = 1e-13;
constexpr double double_blur = 1e-9, single_blur = 1e-4;  // about half of the digits

// ---- Trends, as logarithms over half of the steps since the last change ----
constexpr double notable_change = 0.005;
constexpr double notable_in_swings = 0.1;  // blocks that cut a cycle differ by up to this
constexpr double noisy_rise = 1;           // the rise to a noise floor is slower by then
constexpr double edge_fall = 0.001, edge_half_fall = 0.003;  // progress there is slow
constexpr double certain = 4;  // standard errors, since a run is judged again and again
constexpr int fewest_steps = 8, fewest_noisy_steps = 20;  // to fit a trend to

// ---- Sharpness ----
constexpr double flatter = 0.98;    // past the error of a quick estimate
constexpr double reversal = 0.5;    // of the gradient by one step, which takes ηλ > 1.5
constexpr double calm_step = 0.75;  // of the limit: below it, no step overshoots enough to swing
// Over the method's threshold. Large swings take the sharpness further below it.
constexpr double edge_with_swings = 0.85, edge_without = 0.99;

// ---- The error, over the true solution's variation ----
constexpr double near_truth = 0.01, far_from_truth = 0.1;

constexpr int tiny_batch_size = 4;  // fewer points may all have a tiny loss by chance
constexpr double copy_work = 1e9;   // of a run without noise: a fraction of a second

}  // namespace pinnscope::threshold
