#include "core/study/stability/stability_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/minimize.h"
#include "core/judge/outcome.h"

namespace pinnscope {

bool read_sharp(Keys& keys, bool fallback) {
  const bool sharp = keys.flag({"sharp", "Sharp minimizer",
                                "Begin at the minimizer named high, or if there is none, make a "
                                "sharp one by splitting a neuron."},
                               fallback);
  if (sharp && keys.experiment().minimizer("high") != nullptr) keys.prefer("training.start=high");
  return sharp;
}

StabilityPlan::StabilityPlan(const Setup& setup, bool sharp)
    : Plan(setup), sharp_(sharp && setup.experiment().minimizer("high") == nullptr) {
  move_to_minimizer();
  minimizer_ = training().start.parameters.empty() ? training().start.name : "given";
  if (sharp_) {
    if (setup_.experiment().kind != ModelKind::pinn) {
      throw Unsuitable(
          "This model has no neuron to split, so it has no sharp minimizer. Set "
          "study.sharp = false to use the one that it has.");
    }
    setup_ = setup_.changed_to(split_neuron(setup_.experiment(), setup_.centre(), paper_split));
    minimizer_ = "split";
    notices_.push_back(
        fmt::format("Splitting a neuron made a minimizer with a sharpness of {:.4g}.",
                    setup_.mode().sharpness));
  }
  if (!(gd_limit() > 0 && gd_limit() < infinity)) {
    throw Unsuitable(
        "The loss has no positive curvature at the start, so there is no step limit "
        "to measure against. Try training.start = \"random\".");
  }
}

std::string StabilityPlan::start_label() const {
  if (training().nudge == 0) return "no nudge";
  if (training().nudged == Nudged::idle) return "idle neurons nudged";
  return training().nudged == Nudged::all ? "full nudge" : "sharpest direction nudged";
}

std::string StabilityPlan::setting() const {
  return fmt::format("{}, {} minimizer, {}{}", Plan::setting(), minimizer_, start_label(),
                     training().precision == Precision::f32 ? ", f32" : "");
}

std::string StabilityPlan::frozen_remark(std::span<const double> peaks) const {
  const double level = setup_.rounding_loss();
  const auto frozen = std::ranges::count_if(peaks, [&](double peak) { return peak <= level; });
  if (frozen == 0) return "";
  return fmt::format(
      "{} of GD's {} runs past its limit were frozen: the loss never rose above rounding level, "
      "which says nothing about stability.",
      frozen, peaks.size());
}

void StabilityPlan::check_leaving_rule() {
  const Objective& objective = setup_.precise_objective();
  const double loss = objective.loss(setup_.centre());
  if (loss < leaving_loss(0, setup_.loss_scale()) / 100) return;
  notices_.push_back(fmt::format(
      "The minimizer's loss is {:.3g} rather than 0. A small batch can then pass the threshold for "
      "leaving by chance alone, and SGD's limits are approximate.",
      loss));
}

}  // namespace pinnscope
