// What the stability studies share: they begin at a minimizer, which may be a sharp one.
#pragma once

#include "core/study/drawing.h"
#include "core/study/trial.h"

namespace pinnscope {

// The c of split_neuron that turns the paper's flat minimizers into its sharp ones.
inline constexpr double paper_split = 25;

// Reads study.sharp.
[[nodiscard]] bool read_sharp(Keys& keys, bool fallback);

class StabilityPlan : public Plan {
 public:
  // `sharp` splits a neuron, unless the experiment has a minimizer named "high".
  StabilityPlan(const Setup& setup, bool sharp);

  [[nodiscard]] std::string setting() const override;

 protected:
  [[nodiscard]] double gd_limit() const { return 2 / setup_.mode().sharpness; }
  [[nodiscard]] bool at_sharp_minimizer() const {
    return sharp_ || training().start.name == "high";
  }
  [[nodiscard]] std::string start_label() const;  // "full nudge"

  // Given the peak losses of GD's runs past its limit: a sentence if some were frozen, or nothing.
  [[nodiscard]] std::string frozen_remark(std::span<const double> peaks) const;

  // Adds a notice if a batch loss may pass the threshold for leaving by sampling alone.
  void check_leaving_rule();

 private:
  bool sharp_;
  std::string minimizer_;
};

}  // namespace pinnscope
