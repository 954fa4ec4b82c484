// A solution that was marched has a network for each window of time. Its model is the loss of one
// window, which starts from the end of the one before, while the others stay as they were solved.
#pragma once

#include "core/model/pinn_parts.h"

namespace pinnscope {

// Narrows the problem to its trained window, and adds the others as pieces. The test points have
// to be placed before, since they cover all windows. The last term of a later window is its start.
void enter_window(PinnParts& parts);

// For each of the pieces, which follow each other, the rows of `points` that lie in it.
template <class Pieces>
[[nodiscard]] std::vector<std::vector<Index>> rows_by_piece(const Pieces& pieces,
                                                            const Matrix& points) {
  // A table's last time may be saved with few digits.
  const double slack = 1e-6 * (pieces.back().until - pieces.front().from);
  std::vector<std::vector<Index>> rows(pieces.size());
  for (Index row = 0; row < points.rows(); ++row) {
    const double time = points(row, points.cols() - 1);
    if (time < pieces.front().from - slack || time > pieces.back().until + slack) continue;
    const auto found = std::partition_point(pieces.begin(), pieces.end() - 1,
                                            [&](const auto& piece) { return piece.until < time; });
    rows.begin()[found - pieces.begin()].push_back(row);
  }
  return rows;
}

}  // namespace pinnscope
