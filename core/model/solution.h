// A function that is meant to solve a PDE, apart from the loss that it was trained on.
#pragma once

#include "core/model/fields.h"

namespace pinnscope {

// Plots, exports and reports evaluate a result through this alone.
class Solution {
 public:
  Solution(const Fields& fields, Vector parameters)
      : fields_(fields.shared_from_this()), parameters_(std::move(parameters)) {}

  // Formulas of the unknowns and their derivatives, a column each. Throws InputError for a bad one.
  // They are NaN at times that a march has not reached.
  [[nodiscard]] Matrix values(std::span<const std::string> formulas, const Matrix& points) const;
  [[nodiscard]] Vector values(const std::string& formula, const Matrix& points) const {
    return values({&formula, 1}, points);
  }
  [[nodiscard]] Matrix unknowns(const Matrix& points) const {
    return values(fields_->unknowns(), points);
  }

 private:
  std::shared_ptr<const Fields> fields_;
  Vector parameters_;
};

// The same for windows. `trained` stands for the piece that has no model, and may be null.
[[nodiscard]] Matrix values_by_piece(const std::vector<Piece>& pieces, const Piece* trained,
                                     std::span<const std::string> formulas, const Matrix& points);

}  // namespace pinnscope
