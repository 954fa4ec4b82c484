// The numbers of a run by name, for a lesson's conditions and for the gaps in its text.
#pragma once

#include <map>
#include <string>

#include "core/lab/scene.h"

namespace pinnscope {

// A quantity that the run lacks, such as one of a method that is switched off, is NaN.
// The functions that read a formula throw formula::Error for a mistake in it.
class Quantities {
 public:
  // `settings` may be newer than the scene's.
  Quantities(const Scene& scene, const StepSettings& settings);
  // Every name, and no value: for checking a lesson's formulas.
  [[nodiscard]] static Quantities of_any_run();

  [[nodiscard]] Quantities with(const std::string& name, double value) && {
    values_[name] = value;
    return std::move(*this);
  }
  [[nodiscard]] double value(std::string_view formula) const;

  // Comparisons joined by "and", as in "0.9 < ratio < 1 and gd_left = 0". False where one has NaN.
  [[nodiscard]] bool holds(const std::string& condition) const;

  // The first chain of comparisons that is false, with the values of the quantities in it, as in
  // "gd_loss < 1e-6, but gd_loss is 0.3". Empty if the condition holds.
  [[nodiscard]] std::string shortfall(const std::string& condition) const;
  // Each {formula} replaced by its value. Braces after _ or ^ belong to a printed formula.
  [[nodiscard]] std::string filled_in(const std::string& text) const;

 private:
  Quantities() = default;

  std::map<std::string, double> values_;
};

}  // namespace pinnscope
